#include "state/state.hpp"

#include <algorithm>
#include <iterator>

namespace ortbind::core {
namespace {

int64_t batch_of(const std::vector<Layout>& layouts) {
  const auto extent = [](const Layout& layout) {
    return layout.batch_axis ? layout.start[*layout.batch_axis] : 1;
  };
  for (const Layout& layout : layouts) {
    if (extent(layout) != extent(layouts.front()) || extent(layout) == 0) {
      fail(Code::kShapeMismatch, "the cache's tensors need one batch size, but ",
           layout.input->title(), " has ", extent(layout), "; check the option batch_axis");
    }
  }
  return extent(layouts.front());
}

std::string input_names(const std::vector<Cell>& cells) {
  std::vector<std::string_view> names;
  names.reserve(cells.size());
  for (const Cell& cell : cells) {
    names.push_back(cell.layout().input->name);
  }
  std::ranges::sort(names);
  return join(names);
}

}  // namespace

const Cell* State::find(const Port& port) const {
  const auto found = std::ranges::find_if(cells_, [&port](const Cell& cell) {
    return cell.layout().input == &port || cell.layout().output == &port;
  });
  return found != cells_.end() ? &*found : nullptr;
}

void State::require_state() const {
  if (empty()) {
    fail(Code::kInvalidState, "the binding has no state; bind state or a KV cache first");
  }
}

bool State::feeds(const Port& input) const {
  return owns(input) || (cache_ && cache_->supplies(input));
}

TensorPtr State::read(const Port& port, const CopyContext& context) const {
  return find(port)->read(context);
}

int64_t State::length() const {
  require_state();
  if (cache_) {
    return cache_->lengths().length;
  }
  const auto growing = std::ranges::find(cells_, Growth::kUnbounded, &Cell::growth);
  return growing != cells_.end() ? growing->length() : runs_;
}

std::vector<Layout> State::layouts_of(const Declaration& declaration) const {
  if (declaration.max_tokens > 0) {
    return cache_layouts(*session_, declaration.options);
  }
  return {state_layout(*session_, session_->output(declaration.output),
                       session_->input(declaration.input), declaration.initial.get(),
                       declaration.options)};
}

void State::declare(Declaration declaration, const CheckFree& check_free,
                    const CopyContext& context) {
  const bool is_cache = declaration.max_tokens > 0;
  const std::vector<Layout> layouts = layouts_of(declaration);
  const auto is_replaced = [&](const Cell& cell) {
    return is_cache ? cell.is_cache()
                    : !cell.is_cache() && cell.layout().input == layouts.front().input;
  };
  for (const Layout& layout : layouts) {
    for (const Port* port : {layout.input, layout.output}) {
      check_free(*port);
      const Cell* other = find(*port);
      if (other != nullptr ? !is_replaced(*other) : !is_cache && feeds(*port)) {
        fail(Code::kInvalidState, port->title(), " is already part of other state");
      }
    }
  }
  std::vector<Cell> cells;
  cells.reserve(layouts.size());
  for (const Layout& layout : layouts) {
    cells.emplace_back(layout, declaration.initial, declaration.max_tokens, context);
  }
  std::optional<Cache> cache;
  if (is_cache) {
    const bool in_place = std::ranges::count(layouts, Growth::kInPlace, &Layout::growth) > 0;
    cache.emplace(*session_, declaration.max_tokens, batch_of(layouts), in_place,
                  declaration.options, context);
    for (const Cell& cell : cells_) {
      if (!cell.is_cache() && cache->supplies(*cell.layout().input)) {
        fail(Code::kInvalidState, cell.layout().input->title(), " is already part of other state");
      }
    }
    cache_ = std::move(cache);
  }
  std::erase_if(cells_, is_replaced);
  std::ranges::move(cells, std::back_inserter(cells_));
  std::erase_if(declarations_,
                [&](const Declaration& other) { return other.input == declaration.input; });
  declarations_.push_back(std::move(declaration));
  runs_ = 0;
}

void State::set_padding(std::span<const int64_t> counts) {
  if (!cache_) {
    fail(Code::kInvalidState, "the binding has no KV cache to pad");
  }
  cache_->set_padding(counts);
}

void State::change(const std::function<Cell::Contents(Cell&)>& prepare) {
  require_state();
  std::vector<Cell::Contents> prepared;
  prepared.reserve(cells_.size());
  for (Cell& cell : cells_) {
    prepared.push_back(prepare(cell));
  }
  for (size_t i = 0; i < cells_.size(); ++i) {
    cells_[i].accept(std::move(prepared[i]));
  }
}

void State::reset(const CopyContext& context) {
  change([&context](Cell& cell) { return cell.restarted(context); });
  if (cache_) {
    cache_->accept(cache_->start());
  }
  runs_ = 0;
}

void State::scrub() {
  CopyBatch copies({});
  for (Cell& cell : cells_) {
    cell.scrub(copies);
  }
  copies.finish();
  for (Cell& cell : cells_) {
    cell.note_scrubbed();
  }
}

void State::truncate(int64_t length, const CopyContext& context) {
  const int64_t before = this->length();
  if (length < 0 || length > before) {
    fail(Code::kInvalidArgument, "cannot truncate the state to ", length, ": its length is ",
         before);
  }
  if (length == before && length > 0) {
    return;
  }
  change([&](Cell& cell) { return cell.truncated(length, context); });
  if (cache_) {
    cache_->accept(cache_->lengths().truncated(length));
  }
  runs_ = std::min(runs_, length);
}

void State::reorder(std::span<const int64_t> rows, const CopyContext& context) {
  if (rows.empty()) {
    fail(Code::kInvalidArgument, "a batch needs at least one row");
  }
  change([&](Cell& cell) { return cell.reordered(rows, context); });
  if (cache_) {
    cache_->accept(cache_->lengths().reordered(rows));
  }
}

void State::fork_from(const State& source, const CheckFree& check_free,
                      const CopyContext& context) {
  source.require_state();
  if (!empty()) {
    copy_from(source, context);
    return;
  }
  State fresh(*session_);
  for (const Declaration& declaration : source.declarations_) {
    fresh.declare(declaration, check_free, context);
  }
  fresh.copy_from(source, context);
  *this = std::move(fresh);
}

void State::copy_from(const State& source, const CopyContext& context) {
  if (input_names(cells_) != input_names(source.cells_) ||
      cache_.has_value() != source.cache_.has_value()) {
    fail(Code::kInvalidState, "the source's state is in ", input_names(source.cells_),
         source.cache_ ? " (a cache)" : "", ", but the target's is in ", input_names(cells_),
         cache_ ? " (a cache)" : "");
  }
  if (cache_ && source.cache_) {
    cache_->check_can_follow(*source.cache_);
  }
  change([&](Cell& cell) {
    return cell.copied_from(*source.find(source.session_->input(cell.layout().input->name)),
                            context);
  });
  if (cache_ && source.cache_) {
    cache_->accept(source.cache_->lengths());
  }
  runs_ = source.runs_;
}

void State::plan(Request& request, bool strict, const CopyContext& context) {
  step_tokens_ = cache_ ? cache_->plan(request, strict, context) : 0;
  for (Cell& cell : cells_) {
    cell.plan(request, step_tokens_);
  }
}

void State::advance(Request& request, const CopyContext& context) {
  SequenceLengths lengths = cache_ ? cache_->after(request, context) : SequenceLengths{};
  change([&](Cell& cell) { return cell.after(request, step_tokens_); });
  if (cache_) {
    cache_->accept(std::move(lengths));
  }
  ++runs_;
}

void State::end_step() noexcept {
  if (cache_) {
    cache_->end_step();
  }
}

}  // namespace ortbind::core
