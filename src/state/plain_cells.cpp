#include "state/plain_cells.hpp"

namespace ortbind::core {

TensorPtr RecurrentCell::room_for(Shape shape, CopyBatch& /*copies*/) {
  const int64_t bytes = checked_bytes(type(), shape);
  return reuse_spare(std::move(shape), bytes);
}

void RecurrentCell::plan(Request& request, const CellStep& step, CopyBatch& copies) {
  request.feeds.push_back({.port = spec_.input, .value = now_.tensor.get()});
  if (spec_.takes_shape_from_run && now_.length == 0 && step.may_allocate) {
    request.fetches.push_back({.port = spec_.output, .memory = &memory()});
    request.worth_a_graph = false;
    return;
  }
  next_ = {room_for(now_.tensor->shape(), copies), 1};
  request.fetches.push_back({.port = spec_.output, .target = next_.tensor.get()});
}

void RecurrentCell::take_result(Request& request) {
  if (!next_.tensor) {
    next_ = {adopt_result(request), 1};
  }
}

void RecurrentCell::truncate(int64_t length, const SequenceLengths* /*lengths*/,
                             CopyBatch& copies) {
  if (length > 0) {
    fail(Code::kInvalidState, "the state in ", spec_.input->title(),
         " has a fixed shape and keeps no history, so it can only go back to 0");
  }
  if (!spec_.in_cache) {
    restart(copies);
    return;
  }
  // A cache keeps its batch size.
  next_ = {room_for(now_.tensor->shape(), copies), 0};
  copies.zero(next_.tensor);
}

TensorPtr UnboundedCell::room_for(Shape shape, CopyBatch& /*copies*/) {
  return Tensor::allocate(memory(), type(), std::move(shape), Fill::kAnything);
}

void UnboundedCell::plan(Request& request, const CellStep& /*step*/, CopyBatch& /*copies*/) {
  request.feeds.push_back({.port = spec_.input, .value = now_.tensor.get()});
  request.fetches.push_back({.port = spec_.output, .memory = &memory()});
  request.worth_a_graph = false;
}

void UnboundedCell::take_result(Request& request) {
  next_.tensor = adopt_result(request);
  next_.length = next_.tensor->shape()[spec_.token_axis];
}

void UnboundedCell::truncate(int64_t length, const SequenceLengths* /*lengths*/,
                             CopyBatch& copies) {
  if (length > now_.length) {
    fail(Code::kInvalidArgument, "cannot keep ", length, " positions of ", spec_.input->title(),
         ", which has ", now_.length);
  }
  next_ = {room_for(with_tokens(now_.tensor->shape(), length), copies), length};
  copies.copy(next_.tensor, *now_.tensor, {{.axis = spec_.token_axis, .count = length}});
}

void CrossAttentionCell::plan(Request& request, const CellStep& step, CopyBatch& copies) {
  if (now_.length == 0) {
    UnboundedCell::plan(request, step, copies);
  } else {
    // It is not fetched, since a merged export gives a dummy for it from the second run on.
    request.feeds.push_back({.port = spec_.input, .value = now_.tensor.get(), .stays = true});
  }
}

void CrossAttentionCell::take_result(Request& request) {
  if (now_.length > 0) {
    return;
  }
  UnboundedCell::take_result(request);
  if (next_.length == 0) {
    fail(Code::kUnsupported, spec_.output->title(), " came out empty: the model does not compute ",
         "its cross-attention. Use the merged export of the decoder");
  }
}

void CrossAttentionCell::truncate(int64_t length, const SequenceLengths* lengths,
                                  CopyBatch& copies) {
  if (length == 0) {
    UnboundedCell::truncate(0, lengths, copies);
  }
}

}  // namespace ortbind::core
