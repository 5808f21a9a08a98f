// The parts of State that take it through one run of a binding.
#include <algorithm>
#include <array>

#include "state/state.hpp"

namespace ortbind::core {
namespace {

bool admits_size(const Port& port, std::optional<size_t> axis, int64_t size) {
  return !axis || !port.shape || *axis >= port.shape->size() ||
         (*port.shape)[*axis] == kFreeDimension || (*port.shape)[*axis] == size;
}

}  // namespace

bool State::takes_in_padding() const {
  // The caller may be feeding the model's recurrent state by hand.
  return session_->layout()->find(PortRole::kRecurrent) != nullptr ||
         std::ranges::any_of(
             cells_, [](const auto& cell) { return cell->spec().kind == CellKind::kRecurrent; });
}

std::string State::obstacle_to_splitting(const Request& request) const {
  const SequenceLengths& lengths = cache_->step_lengths();
  const char* const advice = "; run prompts of one length together";
  for (const auto& cell : cells_) {
    const CellSpec& spec = cell->spec();
    if (spec.kind == CellKind::kUnbounded ||
        (spec.kind == CellKind::kCrossAttention && !lengths.compact)) {
      return text("the state in ", spec.input->title(), " has no length for each row", advice);
    }
    if (!admits_size(*spec.input, spec.batch_axis, 1)) {
      return text(spec.input->title(), " has a fixed batch size", advice);
    }
    if (cell->batch() != lengths.batch()) {
      return text("the state in ", spec.input->title(), " does not have the cache's ",
                  lengths.batch(), " rows; bind it with the options batch and batch_axis");
    }
  }
  for (const Feed& feed : request.feeds) {
    const Port& port = *feed.port;
    const PortLayout& layout = cache_->layout().of(port);
    if (cache_->supplies(port) && layout.role != PortRole::kPositions) {
      continue;
    }
    if (!admits_size(port, layout.batch.axis, 1) ||
        (lengths.expects_padding() && !admits_size(port, layout.tokens.axis, 1))) {
      return text(port.title(), " has the fixed shape ", port.description(), advice);
    }
    if (may_mix_rows(feed, *cache_)) {
      return text("it is unknown which axis of ", port.title(), ", ", port.description(),
                  ", is the batch; ", advise_axis("batch_axis", port));
    }
  }
  return "";
}

bool State::can_realign() const {
  const SequenceLengths& lengths = cache_->step_lengths();
  // A window would drop real tokens to make room for the padding.
  const auto ignores_padding = [](const auto& cell) {
    return cell->spec().kind == CellKind::kCrossAttention ||
           (cell->spec().is_attention() && !cell->spec().slides);
  };
  return session_->facts().has_grouped_attention && lengths.length == 0 &&
         lengths.expects_padding() && !cache_->step_is_for_one_row() && !takes_in_padding() &&
         std::ranges::max(lengths.padding) < cache_->step_tokens() &&
         std::ranges::all_of(cells_, ignores_padding);
}

void State::choose_route(Request& request, bool strict, const CopyContext& context) {
  const SequenceLengths& lengths = cache_->step_lengths();
  const bool for_padding = (lengths.expects_padding() && (lengths.compact || takes_in_padding())) ||
                           cache_->step_miscounts_positions();
  if (!for_padding && (strict || !cache_->step_is_for_one_row())) {
    return;
  }
  if (strict) {
    fail_strict(cache_->tokens_input(), "the model needs each row without its padding");
  }
  const std::string obstacle = obstacle_to_splitting(request);
  if (obstacle.empty()) {
    row_split_.emplace(request, *cache_);
  } else if (can_realign()) {
    realignment_.emplace(request, *cache_, context);
  } else {
    fail(Code::kUnsupported, "each row has to run alone, since the model ",
         for_padding ? "would take in its padding" : "takes one new token for a batch", ", but ",
         obstacle);
  }
}

void State::plan(Request& request, bool strict, const CopyContext& context) {
  CellStep step = {.may_allocate = !strict || session_->graphs() == nullptr};
  has_advanced_ = false;
  if (cache_) {
    cache_->begin_step(request, strict, context);
    choose_route(request, strict, context);
    if (row_split_) {
      return;
    }
    step.lengths = &cache_->step_lengths();
    step.tokens = cache_->step_tokens();
  }
  // No other work uses the state's buffers, so these need not wait on the caller's stream.
  CopyBatch& copies = uploads_.emplace(context.queued ? context : CopyContext{context.tally});
  if (cache_) {
    cache_->supply(request, strict, copies);
  }
  for (const auto& cell : cells_) {
    if (strict && cell->spec().slides) {
      fail_strict(*cell->spec().input, "a sliding window is copied before the model shifts it");
    }
    cell->plan(request, step, copies);
  }
  request.uploads = context.queued ? nullptr : &copies;
}

State State::one_row(int64_t tokens, const CopyContext& context) const {
  std::vector<CellSpec> specs;
  for (const auto& cell : cells_) {
    CellSpec& spec = specs.emplace_back(cell->spec());
    if (spec.batch_axis) {
      spec.start[*spec.batch_axis] = 1;
    }
    spec.initial.reset();
    spec.capacity = spec.capacity_for(tokens);
  }
  Cache::Settings settings = cache_->settings();
  settings.batch = 1;
  settings.max_tokens = tokens;
  CopyBatch copies(context);
  State alone(*session_);
  alone.cells_ = make_cells(specs, copies);
  alone.cache_ = std::make_unique<Cache>(*session_, std::move(settings), specs, copies);
  return alone;
}

void State::run_rows(const Execute& execute, const CopyContext& context) {
  const SequenceLengths& before = cache_->step_lengths();
  const int64_t tokens = cache_->step_tokens();
  const SequenceLengths after = before.extended(tokens);
  State alone = one_row(after.length, context);
  for (int64_t row = 0; row < before.batch(); ++row) {
    // A row of padding alone runs its last token, for the shapes of the outputs.
    const bool is_padding = before.padding_among(row, tokens) == tokens;
    const int64_t skipped = std::min(before.padding_among(row, tokens), tokens - 1);
    // Where the cache holds the padding, the row's has it too, since positions may count it.
    const int64_t held = before.tokens_in(row);
    const int64_t length = before.compact ? held : before.length + skipped;
    alone.replace_rows(std::array{RowSource{this, row}},
                       {length, {length - held}, true, before.compact}, context);
    Request part = row_split_->request_for(row, skipped, context);
    alone.plan(part, false, context);
    execute(part);
    alone.advance(part, context);
    alone.end_step();

    CopyBatch copies(context);
    row_split_->collect(part, row, skipped, is_padding, copies);
    for (size_t i = 0; i < cells_.size(); ++i) {
      Cell& cell = *cells_[i];
      if (row == 0) {
        cell.make_room(*alone.cells_[i], {before.batch(), after.length, true}, copies);
      }
      RowMove move = {
          .target_row = row, .target_start = after.start_of(row), .tokens = after.tokens_in(row)};
      if (is_padding && cell.spec().kind != CellKind::kCrossAttention) {
        move.source_row = row;
        cell.fill(cell, move, copies);
      } else {
        move.source_start = alone.cache_->lengths().start_of(0);
        cell.fill(*alone.cells_[i], move, copies);
      }
    }
    copies.finish();
  }
  row_split_->deliver_outputs(context);
}

void State::run(Request& request, const Execute& execute, const CopyContext& context) {
  if (row_split_) {
    run_rows(execute, context);
  } else {
    execute(request);
  }
}

void State::advance(Request& request, const CopyContext& context) {
  if (uploads_) {
    uploads_->note_arrived();
  }
  if (realignment_) {
    realignment_->restore_outputs(request, context);
  }
  for (size_t i = 0; !row_split_ && i < cells_.size(); ++i) {
    cells_[i]->take_result(request);
  }
  if (cache_) {
    cache_->end_step(cache_->step_lengths().extended(cache_->step_tokens()));
  }
  for (const auto& cell : cells_) {
    cell->accept();
  }
  has_advanced_ = true;
  ++runs_;
}

void State::end_step() noexcept {
  if (cache_ && uploads_ && !uploads_->has_arrived()) {
    cache_->abandon_step();
  }
  uploads_.reset();
  row_split_.reset();
  realignment_.reset();
  for (size_t i = 0; !has_advanced_ && i < cells_.size(); ++i) {
    cells_[i]->discard();
  }
}

}  // namespace ortbind::core
