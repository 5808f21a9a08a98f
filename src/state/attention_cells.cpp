#include "state/attention_cells.hpp"

#include <algorithm>
#include <utility>

#include "tensor/copying.hpp"

namespace ortbind::core {
namespace {

TensorPtr first_bytes(const TensorPtr& buffer, int64_t bytes) {
  return Tensor::view(buffer, ElementType::kUint8, {std::min(bytes, buffer->storage().bytes())});
}

/// The same rows, as both the source and the target.
RowMove target_of(const RowMove& move) { return {move.target_row, move.target_row, move.rows}; }

void require_history(const Cell& source, const Cell& target, const RowMove& move) {
  if (move.tokens > std::min(source.spec().capacity, target.spec().capacity)) {
    fail(Code::kUnsupported, target.spec().input->title(), " has room for ", target.spec().capacity,
         " tokens in the target and for ", source.spec().capacity, " in the source, and a row has ",
         move.tokens, "; bind both caches with the option window_only");
  }
}

}  // namespace

TensorPtr GrowingCell::room_for(Shape shape, CopyBatch& /*copies*/) {
  const int64_t bytes = checked_bytes(type(), with_tokens(shape, spec_.capacity));
  TensorPtr room = reuse_spare(std::move(shape), bytes);
  written_bytes_ = std::max(written_bytes_, room->bytes());
  return room;
}

void GrowingCell::plan(Request& request, const CellStep& step, CopyBatch& copies) {
  const int64_t length = now_.length + step.tokens;
  next_ = {room_for(with_tokens(now_.tensor->shape(), length), copies), length};
  request.feeds.push_back({.port = spec_.input, .value = now_.tensor.get()});
  request.fetches.push_back({.port = spec_.output, .target = next_.tensor.get()});
  request.worth_a_graph = false;
}

void GrowingCell::truncate(int64_t length, const SequenceLengths* /*lengths*/, CopyBatch& copies) {
  next_ = {room_for(with_tokens(now_.tensor->shape(), length), copies), length};
  copies.copy(next_.tensor, *now_.tensor, {{.axis = spec_.token_axis, .count = length}});
}

void GrowingCell::make_room(const Cell& like, const NewBatch& batch, CopyBatch& copies) {
  const Shape shape = with_tokens(with_rows(tensor_of(like).shape(), batch.rows), batch.length);
  next_ = {room_for(shape, copies), batch.length};
}

void GrowingCell::fill(const Cell& source, const RowMove& move, CopyBatch& copies) {
  require_history(source, *this, move);
  const int64_t end = move.target_start + move.tokens;
  copies.copy(next_.tensor, tensor_of(source), tokens_of(move, move.target_start, move.tokens));
  // A mask hides these, but would not hide a NaN.
  copies.zero(next_.tensor, tokens_of(target_of(move), 0, move.target_start));
  copies.zero(next_.tensor, tokens_of(target_of(move), end, next_.length - end));
}

void GrowingCell::scrub(CopyBatch& copies) {
  for (const TensorPtr& buffer : {now_.tensor, spare_}) {
    if (buffer && spec_.leaves_gaps) {
      copies.zero(first_bytes(buffer, written_bytes_));
    }
  }
}

TensorPtr InPlaceCell::room_for(Shape shape, CopyBatch& copies) {
  if (spare_ && shape[0] <= std::ssize(spare_written_)) {
    spare_ = Tensor::reuse(spare_, memory(), type(), std::move(shape));
    return spare_;
  }
  spare_.reset();
  spare_written_.assign(static_cast<size_t>(shape[0]), 0);
  spare_ = copies.allocate_zeros(memory(), type(), std::move(shape));
  is_being_zeroed_ = true;
  return spare_;
}

TensorPtr InPlaceCell::read(const CopyContext& context) const {
  return slice(*now_.tensor, static_cast<int64_t>(spec_.token_axis), 0, now_.length, context);
}

void InPlaceCell::wipe_leftovers(const CellStep& step, CopyBatch& copies) {
  next_written_ = written_;
  for (int64_t row = 0; row < step.lengths->batch(); ++row) {
    const int64_t end = step.lengths->tokens_in(row) + step.tokens;
    const int64_t stale_end = std::exchange(next_written_[static_cast<size_t>(row)], end);
    if (stale_end > end) {
      copies.zero(now_.tensor, tokens_of({row, row}, end, stale_end - end));
    }
  }
}

void InPlaceCell::plan(Request& request, const CellStep& step, CopyBatch& copies) {
  for (size_t row = 0; row < step.lengths->padding.size(); ++row) {
    const int64_t end = step.lengths->tokens_in(static_cast<int64_t>(row)) + step.tokens;
    written_[row] = std::max(written_[row], end);
  }
  if (spec_.is_read_whole) {
    wipe_leftovers(step, copies);
  }
  next_ = {now_.tensor, now_.length + step.tokens};
  request.feeds.push_back({.port = spec_.input, .value = now_.tensor.get(), .stays = true});
  request.fetches.push_back({.port = spec_.output, .target = now_.tensor.get(), .stays = true});
}

void InPlaceCell::restart(CopyBatch& copies) {
  make_room(*this, {.rows = spec_.batch(), .overwrites = true}, copies);
}

void InPlaceCell::truncate(int64_t length, const SequenceLengths* /*lengths*/,
                           CopyBatch& /*copies*/) {
  next_ = {now_.tensor, length};
}

void InPlaceCell::make_room(const Cell& /*like*/, const NewBatch& batch, CopyBatch& copies) {
  Shape shape = with_tokens(with_rows(spec_.start, batch.rows), spec_.capacity);
  const bool stays = batch.overwrites && now_.tensor && batch.rows <= std::ssize(written_);
  next_ = {stays ? Tensor::reuse(now_.tensor, memory(), type(), std::move(shape))
                 : room_for(std::move(shape), copies),
           batch.length};
  next_written_ = stays ? written_ : spare_written_;
}

void InPlaceCell::fill(const Cell& source, const RowMove& move, CopyBatch& copies) {
  require_history(source, *this, move);
  const bool stays = &next_.tensor->storage() == &now_.tensor->storage();
  if (stays && &source == this && move.source_row == move.target_row) {
    return;
  }
  std::vector<int64_t>& written = stays ? written_ : spare_written_;
  int64_t stale_end = move.tokens;
  for (int64_t row = move.target_row; row < move.target_row + move.rows; ++row) {
    int64_t& end = written[static_cast<size_t>(row)];
    end = std::max(end, move.tokens);
    stale_end = std::max(stale_end, end);
    next_written_[static_cast<size_t>(row)] = move.tokens;
  }
  copies.copy(next_.tensor, tensor_of(source), tokens_of(move, 0, move.tokens));
  copies.zero(next_.tensor, tokens_of(target_of(move), move.tokens, stale_end - move.tokens));
}

void InPlaceCell::scrub_buffer(const TensorPtr& buffer, const std::vector<int64_t>& written,
                               CopyBatch& copies) const {
  const TensorPtr all =
      Tensor::reuse(buffer, memory(), type(), with_rows(buffer->shape(), std::ssize(written)));
  for (auto first = written.begin(); first != written.end();) {
    const auto last =
        std::find_if(first, written.end(), [=](int64_t end) { return end != *first; });
    const int64_t row = first - written.begin();
    copies.zero(all, tokens_of({row, row, last - first}, 0, *first));
    first = last;
  }
}

void InPlaceCell::scrub(CopyBatch& copies) {
  scrub_buffer(now_.tensor, written_, copies);
  if (spare_) {
    scrub_buffer(spare_, spare_written_, copies);
  }
}

void InPlaceCell::note_scrubbed() noexcept {
  std::ranges::fill(written_, 0);
  std::ranges::fill(spare_written_, 0);
}

void InPlaceCell::accept() noexcept {
  if (next_.tensor && next_.tensor == spare_) {
    written_.swap(spare_written_);
  }
  if (!next_written_.empty()) {
    written_.swap(next_written_);
    next_written_.clear();
  }
  is_being_zeroed_ = false;
  Cell::accept();
}

void InPlaceCell::discard() noexcept {
  if (std::exchange(is_being_zeroed_, false)) {
    spare_.reset();
  }
  next_written_.clear();
  Cell::discard();
}

TensorPtr FixedSizeCell::room_for(Shape shape, CopyBatch& /*copies*/) {
  shape[spec_.token_axis] = spec_.capacity;
  const int64_t bytes = checked_bytes(type(), shape);
  return reuse_spare(std::move(shape), bytes);
}

TensorPtr FixedSizeCell::read(const CopyContext& context) const {
  return slice(*now_.tensor, static_cast<int64_t>(spec_.token_axis), 0,
               std::min(now_.length, spec_.capacity), context);
}

void FixedSizeCell::plan(Request& request, const CellStep& step, CopyBatch& copies) {
  next_ = {room_for(now_.tensor->shape(), copies), now_.length + step.tokens};
  if (spec_.slides) {
    // The operator shifts its one buffer, so it gets a copy that a failed run can leave behind.
    // For the same reason it cannot bear the three executions of a graph's capture.
    copies.copy(next_.tensor, *now_.tensor);
    request.worth_a_graph = false;
  }
  request.feeds.push_back(
      {.port = spec_.input, .value = (spec_.slides ? next_ : now_).tensor.get()});
  request.fetches.push_back({.port = spec_.output, .target = next_.tensor.get()});
}

void FixedSizeCell::truncate(int64_t length, const SequenceLengths* lengths, CopyBatch& copies) {
  for (int64_t row = 0; length > 0 && row < lengths->batch(); ++row) {
    if (lengths->tokens_in(row) > spec_.capacity) {
      fail(Code::kInvalidState, spec_.input->title(), " is a sliding window that keeps only its ",
           "last ", spec_.capacity, " tokens, so it can only go back to 0");
    }
  }
  if (!spec_.is_read_whole) {
    next_ = {now_.tensor, length};
    return;
  }
  const SequenceLengths kept = lengths->truncated(length);
  make_room(*this, {kept.batch(), length}, copies);
  for (int64_t row = 0; row < kept.batch(); ++row) {
    fill(*this, {.target_row = row, .source_row = row, .tokens = kept.tokens_in(row)}, copies);
  }
}

void FixedSizeCell::make_room(const Cell& /*like*/, const NewBatch& batch, CopyBatch& copies) {
  next_ = {room_for(with_rows(spec_.start, batch.rows), copies), batch.length};
}

void FixedSizeCell::fill(const Cell& source, const RowMove& move, CopyBatch& copies) {
  // A window that has slid is only of use to one of the same size.
  if (spec_.capacity != source.spec().capacity) {
    require_history(source, *this, move);
  }
  const int64_t tokens = std::min(move.tokens, spec_.capacity);
  copies.copy(next_.tensor, tensor_of(source), tokens_of(move, 0, tokens));
  copies.zero(next_.tensor, tokens_of(target_of(move), tokens, spec_.capacity - tokens));
}

void FixedSizeCell::scrub(CopyBatch& copies) {
  // The restart has zeroed the present tensor, but its buffer may have held more rows.
  for (const TensorPtr& buffer : {now_.tensor, spare_}) {
    if (buffer && (buffer == spare_ || buffer->bytes() < buffer->storage().bytes())) {
      copies.zero(first_bytes(buffer, buffer->storage().bytes()));
    }
  }
}

}  // namespace ortbind::core
