#include "state/state.hpp"

#include <algorithm>
#include <iterator>

namespace ortbind::core {
namespace {

std::string input_names(const std::vector<std::unique_ptr<Cell>>& cells) {
  std::vector<std::string_view> names;
  names.reserve(cells.size());
  for (const auto& cell : cells) {
    names.push_back(cell->spec().input->name);
  }
  std::ranges::sort(names);
  return join(names);
}

Cache::Settings cache_settings(const Session& session, const Declaration& declaration) {
  const Options& options = declaration.options;
  options.allow_only("cache", {"batch", "in_place", "window_only", "refuse_new_encoder_output",
                               "pair.", "sequence_axis", "batch_axis", "batch_axis.", "token_axis.",
                               "tokens_input", "mask_input", "positions_input", "dimension."});
  return {
      .layout = ModelLayout::depends_on(options)
                    ? std::make_shared<const ModelLayout>(session, options)
                    : session.layout(),
      .max_tokens = declaration.max_tokens,
      .refuses_new_encoder_output = options.boolean("refuse_new_encoder_output").value_or(false),
      .builds_mask_on_gpu = declaration.for_slots};
}

/// Whether declaring `specs` puts an end to an earlier cell.
bool is_replaced(const Cell& cell, std::span<const CellSpec> specs) {
  const CellSpec& first = specs.front();
  return first.in_cache ? cell.spec().in_cache
                        : !cell.spec().in_cache && cell.spec().input == first.input;
}

/// Refuses a batch that a cell cannot have.
void check_batch(const Cell& cell, int64_t rows) {
  const Port& input = *cell.spec().input;
  const auto axis = cell.spec().batch_axis;
  if (!axis) {
    fail(Code::kInvalidState, "the state in ", input.title(),
         " has no batch axis; bind it with the option batch_axis");
  }
  if (input.shape && (*input.shape)[*axis] != kFreeDimension && (*input.shape)[*axis] != rows) {
    fail(Code::kShapeMismatch, input.title(), " is ", input.description(),
         ", which cannot have a batch of ", rows);
  }
}

}  // namespace

const Cell* State::find(const Port& port) const {
  const auto found = std::ranges::find_if(cells_, [&port](const auto& cell) {
    return cell->spec().input == &port || cell->spec().output == &port;
  });
  return found != cells_.end() ? found->get() : nullptr;
}

const Cell& State::counterpart(const Cell& cell) const {
  return *find(session_->input(cell.spec().input->name));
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
  const auto growing = std::ranges::find_if(
      cells_, [](const auto& cell) { return cell->spec().kind == CellKind::kUnbounded; });
  return growing != cells_.end() ? (*growing)->length() : runs_;
}

void State::check_free_of_state(std::span<const CellSpec> specs,
                                const CheckFree& check_free) const {
  for (const CellSpec& spec : specs) {
    for (const Port* port : {spec.input, spec.output}) {
      check_free(*port);
      const Cell* other = find(*port);
      if (other != nullptr ? !is_replaced(*other, specs) : !spec.in_cache && feeds(*port)) {
        fail(Code::kInvalidState, port->title(), " is already part of other state");
      }
    }
  }
}

State::Cells State::make_cells(std::span<const CellSpec> specs, CopyBatch& copies) {
  Cells cells;
  cells.reserve(specs.size());
  for (const CellSpec& spec : specs) {
    cells.emplace_back(Cell::make(spec))->start(copies);
  }
  copies.finish();
  return cells;
}

void State::declare(Declaration declaration, const CheckFree& check_free,
                    const CopyContext& context) {
  Cache::Settings settings;
  std::vector<CellSpec> specs;
  if (declaration.max_tokens > 0) {
    settings = cache_settings(*session_, declaration);
    specs = cache_specs(*session_, *settings.layout, declaration.max_tokens, declaration.options);
    settings.batch = specs.front().batch();
  } else {
    specs = {state_spec(*session_, session_->output(declaration.output),
                        session_->input(declaration.input), declaration.initial,
                        declaration.options)};
  }
  check_free_of_state(specs, check_free);
  CopyBatch copies(context);
  Cells cells = make_cells(specs, copies);
  cells_.reserve(cells_.size() + cells.size());
  declarations_.reserve(declarations_.size() + 1);
  if (settings.layout) {
    auto cache = std::make_unique<Cache>(*session_, std::move(settings), specs, copies);
    for (const auto& cell : cells_) {
      if (!cell->spec().in_cache && cache->supplies(*cell->spec().input)) {
        fail(Code::kInvalidState, cell->spec().input->title(), " is already part of other state");
      }
    }
    cache_ = std::move(cache);
  }
  std::erase_if(cells_, [&specs](const auto& cell) { return is_replaced(*cell, specs); });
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

void State::change(const Prepare& prepare, const CopyContext& context) {
  require_state();
  try {
    CopyBatch copies(context);
    for (const auto& cell : cells_) {
      prepare(*cell, copies);
    }
    copies.finish();
  } catch (...) {
    for (const auto& cell : cells_) {
      cell->discard();
    }
    throw;
  }
  for (const auto& cell : cells_) {
    cell->accept();
  }
}

void State::reset(const CopyContext& context) {
  Cache::Contents contents = cache_ ? cache_->start() : Cache::Contents{};
  change([](Cell& cell, CopyBatch& copies) { cell.restart(copies); }, context);
  if (cache_) {
    cache_->accept(std::move(contents));
  }
  runs_ = 0;
}

void State::scrub() {
  change([](Cell& cell, CopyBatch& copies) { cell.scrub(copies); }, {});
  for (const auto& cell : cells_) {
    cell->note_scrubbed();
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
  const SequenceLengths* lengths = cache_ ? &cache_->lengths() : nullptr;
  SequenceLengths shorter = cache_ ? lengths->truncated(length) : SequenceLengths{};
  change([&](Cell& cell, CopyBatch& copies) { cell.truncate(length, lengths, copies); }, context);
  if (cache_ && length == 0) {
    cache_->accept(Cache::Contents{std::move(shorter)});
  } else if (cache_) {
    cache_->accept(std::move(shorter));
  }
  runs_ = std::min(runs_, length);
}

void State::gather(Cell& cell, std::span<const RowSource> rows, const SequenceLengths* lengths,
                   bool overwrites, CopyBatch& copies) {
  const auto count = std::ssize(rows);
  const auto source_of = [&](int64_t row) -> const RowSource& {
    return rows[static_cast<size_t>(row)];
  };
  const auto move_to = [&](int64_t row) {
    const auto [state, source_row] = source_of(row);
    RowMove move = {row, source_row};
    if (cell.spec().is_attention()) {
      move.target_start = lengths->start_of(row);
      move.source_start = state->cache_->lengths().start_of(source_row);
      move.tokens = lengths->tokens_in(row);
    }
    return move;
  };
  cell.make_room(rows.empty() ? cell : rows.back().state->counterpart(cell),
                 {count, lengths != nullptr ? lengths->length : 0, overwrites}, copies);
  for (int64_t row = 0; row < count;) {
    RowMove move = move_to(row);
    const State* state = source_of(row).state;
    for (++row; row < count && source_of(row).state == state; ++row, ++move.rows) {
      const RowMove next = move_to(row);
      if (next.source_row != move.source_row + move.rows || next.tokens != move.tokens) {
        break;
      }
    }
    cell.fill(state->counterpart(cell), move, copies);
  }
}

void State::reorder(std::span<const int64_t> rows, uint64_t last_stamp,
                    const CopyContext& context) {
  if (rows.empty()) {
    fail(Code::kInvalidArgument, "a batch needs at least one row");
  }
  std::vector<RowSource> sources;
  for (const int64_t row : rows) {
    sources.push_back({this, row});
  }
  for (const auto& cell : cells_) {
    check_batch(*cell, std::ssize(rows));
    for (const int64_t row : rows) {
      if (row < 0 || row >= cell->batch()) {
        fail(Code::kInvalidArgument, "there is no row ", row, " in a batch of ", cell->batch());
      }
    }
  }
  Cache::Contents contents = cache_ ? cache_->contents() : Cache::Contents{};
  if (cache_) {
    contents.lengths = contents.lengths.reordered(rows);
    contents.row_inputs = contents.row_inputs.reordered(rows, last_stamp);
  }
  change([&](Cell& cell,
             CopyBatch& copies) { gather(cell, sources, &contents.lengths, false, copies); },
         context);
  if (cache_) {
    cache_->accept(std::move(contents));
  }
}

void State::replace_rows(std::span<const RowSource> rows, SequenceLengths lengths,
                         const CopyContext& context) {
  change([&](Cell& cell, CopyBatch& copies) { gather(cell, rows, &lengths, true, copies); },
         context);
  cache_->accept(Cache::Contents{std::move(lengths)});
}

void State::fork_from(const State& source, uint64_t last_stamp, const CheckFree& check_free,
                      const CopyContext& context) {
  source.require_state();
  if (!empty()) {
    copy_from(source, last_stamp, context);
    return;
  }
  State fresh(*session_);
  for (const Declaration& declaration : source.declarations_) {
    fresh.declare(declaration, check_free, context);
  }
  fresh.copy_from(source, last_stamp, context);
  *this = std::move(fresh);
}

void State::copy_from(const State& source, uint64_t last_stamp, const CopyContext& context) {
  if (input_names(cells_) != input_names(source.cells_) || !cache_ != !source.cache_) {
    fail(Code::kInvalidState, "the source's state is in ", input_names(source.cells_),
         source.cache_ ? " (a cache)" : "", ", but the target's is in ", input_names(cells_),
         cache_ ? " (a cache)" : "");
  }
  Cache::Contents contents;
  std::vector<RowSource> rows;
  if (cache_) {
    cache_->check_can_follow(*source.cache_);
    contents = source.cache_->contents();
    contents.lengths.compact = cache_->lengths().compact;
    contents.row_inputs = contents.row_inputs.forked(last_stamp);
    for (int64_t row = 0; row < contents.lengths.batch(); ++row) {
      rows.push_back({&source, row});
    }
  }
  const auto prepare = [&](Cell& cell, CopyBatch& copies) {
    cell.check_can_follow(source.counterpart(cell));
    if (cell.spec().is_attention()) {
      // Only an empty cache has nothing to lose if the fork fails.
      gather(cell, rows, &contents.lengths, cache_->lengths().length == 0, copies);
    } else {
      cell.copy(source.counterpart(cell), copies);
    }
  };
  change(prepare, context);
  if (cache_) {
    cache_->accept(std::move(contents));
  }
  runs_ = source.runs_;
}

}  // namespace ortbind::core
