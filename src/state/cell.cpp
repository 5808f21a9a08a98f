#include "state/cell.hpp"

#include <utility>

#include "tensor/copying.hpp"

namespace ortbind::core {

Cell::Cell(Layout layout, TensorPtr initial, int64_t capacity, const CopyContext& context)
    : layout_(std::move(layout)), initial_(std::move(initial)), capacity_(capacity) {
  accept(restarted(context));
  if (has_two_buffers()) {
    static_cast<void>(spare(layout_.start));
  }
}

bool Cell::has_two_buffers() const {
  return growth() == Growth::kFixed || growth() == Growth::kSwapped;
}

Shape Cell::with_length(Shape shape, int64_t length) const {
  if (growth() != Growth::kFixed) {
    shape[layout_.axis] = length;
  }
  return shape;
}

Shape Cell::shape() const { return with_length(now_.tensor->shape(), now_.length); }

Cell::Contents Cell::spare(Shape shape) {
  const int64_t length = growth() == Growth::kFixed ? 0 : shape[layout_.axis];
  if (growth() == Growth::kUnbounded || growth() == Growth::kOnce) {
    return {Tensor::allocate(memory(), type(), std::move(shape), Fill::kAnything), length};
  }
  written_ = std::max(written_, length);
  Shape full = with_length(shape, capacity_);
  const int64_t room = checked_bytes(type(), full);
  if (spare_ && spare_->storage().bytes() < room) {
    spare_.reset();
  }
  if (growth() != Growth::kInPlace) {
    spare_ = Tensor::reuse(spare_, memory(), type(), std::move(shape), room);
  } else if (spare_) {
    spare_ = Tensor::reuse(spare_, memory(), type(), std::move(full));
  } else {
    // Kernels may multiply what lies past the length by zero, which a stray NaN would survive.
    spare_ = Tensor::allocate(memory(), type(), std::move(full), Fill::kZeros);
  }
  return {spare_, length};
}

void Cell::accept(Contents contents) noexcept {
  if (contents.tensor == spare_) {
    spare_ = std::move(now_.tensor);
  }
  now_ = std::move(contents);
}

TensorPtr Cell::read(const CopyContext& context) const {
  if (growth() == Growth::kInPlace) {
    return slice(*now_.tensor, static_cast<int64_t>(layout_.axis), 0, now_.length, context);
  }
  return clone(*now_.tensor, memory(), context);
}

void Cell::plan(Request& request, int64_t tokens) {
  const bool in_place = growth() == Growth::kInPlace;
  request.feeds.push_back({.port = layout_.input, .value = now_.tensor.get(), .stays = in_place});
  if (growth() == Growth::kOnce && now_.length > 0) {
    // A merged export gives a dummy for it from the second run on.
    request.feeds.back().stays = true;
    return;
  }
  Fetch fetch = {.port = layout_.output, .stays = in_place};
  if (in_place) {
    fetch.target = now_.tensor.get();
    written_ = std::max(written_, now_.length + tokens);
  } else if (has_two_buffers()) {
    fetch.target = spare(with_length(now_.tensor->shape(), now_.length + tokens)).tensor.get();
  } else {
    fetch.memory = &memory();
  }
  request.fetches.push_back(std::move(fetch));
  request.worth_a_graph = request.worth_a_graph && (in_place || growth() == Growth::kFixed);
}

Cell::Contents Cell::after(Request& request, int64_t tokens) const {
  switch (growth()) {
    case Growth::kFixed:
      return {spare_};
    case Growth::kSwapped:
      return {spare_, now_.length + tokens};
    case Growth::kInPlace:
      return {now_.tensor, now_.length + tokens};
    default:
      break;
  }
  Fetch* fetch = request.fetch_of(*layout_.output);
  if (fetch == nullptr) {
    return now_;
  }
  TensorPtr result = as_tensor(std::exchange(fetch->result, nullptr));
  if (result->shape().size() != layout_.start.size() || !layout_.input->admits(result->shape())) {
    fail(Code::kShapeMismatch, layout_.output->title(), " came out as ", result->description(),
         ", which cannot feed ", layout_.input->title(), ", ", layout_.input->description());
  }
  const int64_t length = result->shape()[layout_.axis];
  if (growth() == Growth::kOnce && length == 0) {
    fail(Code::kUnsupported, layout_.output->title(),
         " came out empty: the model does not compute ",
         "its cross-attention. Use the merged export of the decoder");
  }
  return {std::move(result), length};
}

Cell::Contents Cell::restarted(const CopyContext& context) {
  if (growth() == Growth::kInPlace && now_.tensor &&
      with_length(layout_.start, capacity_) == now_.tensor->shape()) {
    return {now_.tensor, 0};
  }
  Contents fresh = spare(layout_.start);
  if (initial_) {
    copy_tensor(*initial_, *fresh.tensor, context);
  } else if (growth() == Growth::kFixed) {
    fill_with_zeros(*fresh.tensor);
  }
  return fresh;
}

Cell::Contents Cell::first_of(const Cell& source, int64_t length, const CopyContext& context) {
  const Tensor& from = *source.now_.tensor;
  Contents copy = spare(with_length(from.shape(), length));
  if (growth() == Growth::kFixed) {
    copy_tensor(from, *copy.tensor, context);
    return copy;
  }
  CopyBatch copies(context);
  copies.copy(copy.tensor, from, {{.axis = layout_.axis, .count = length}});
  copies.finish();
  return copy;
}

Cell::Contents Cell::truncated(int64_t length, const CopyContext& context) {
  switch (growth()) {
    case Growth::kFixed:
      if (length > 0) {
        fail(Code::kInvalidState, "the state in ", layout_.input->title(),
             " has a fixed shape and keeps no history, so it can only go back to 0");
      }
      return restarted(context);
    case Growth::kOnce:
      return length > 0 ? now_ : first_of(*this, 0, context);
    case Growth::kInPlace:
      return {now_.tensor, length};
    default:
      if (length > now_.length) {
        fail(Code::kInvalidArgument, "cannot keep ", length, " positions of ",
             layout_.input->title(), ", which has ", now_.length);
      }
      return first_of(*this, length, context);
  }
}

Cell::Contents Cell::reordered(std::span<const int64_t> rows, const CopyContext& context) {
  if (!layout_.batch_axis) {
    fail(Code::kInvalidState, "the state in ", layout_.input->title(),
         " has no batch axis; bind it with the option batch_axis");
  }
  const size_t axis = *layout_.batch_axis;
  Shape new_shape = shape();
  std::vector<Selection::Span> spans;
  for (const int64_t row : rows) {
    if (row < 0 || row >= new_shape[axis]) {
      fail(Code::kInvalidArgument, "there is no row ", row, " in a batch of ", new_shape[axis]);
    }
    if (!spans.empty() && spans.back().start + spans.back().count == row) {
      ++spans.back().count;
    } else {
      spans.push_back({row, 1});
    }
  }
  new_shape[axis] = std::ssize(rows);
  layout_.input->check_tensor(type(), new_shape);
  Contents copy = spare(std::move(new_shape));
  if (growth() == Growth::kInPlace) {
    copy_used_rows(rows, copy.tensor, context);
  } else {
    select_along(*now_.tensor, axis, std::move(spans), *copy.tensor, context);
  }
  return copy;
}

void Cell::copy_used_rows(std::span<const int64_t> rows, const TensorPtr& target,
                          const CopyContext& context) const {
  CopyBatch copies(context);
  for (size_t row = 0; row < rows.size(); ++row) {
    copies.copy(target, *now_.tensor,
                {{*layout_.batch_axis, static_cast<int64_t>(row), rows[row], 1},
                 {.axis = layout_.axis, .count = now_.length}});
  }
  copies.finish();
}

Cell::Contents Cell::copied_from(const Cell& source, const CopyContext& context) {
  const auto family = [](Growth growth) {
    return growth == Growth::kInPlace ? Growth::kSwapped : growth;
  };
  const Shape source_shape = source.shape();
  layout_.input->check_tensor(source.type(), source_shape);
  if (family(growth()) != family(source.growth()) || layout_.axis != source.layout_.axis ||
      layout_.start.size() != source_shape.size()) {
    fail(Code::kInvalidState, "the state in ", layout_.input->title(),
         " does not grow in the same way in both bindings");
  }
  return first_of(source, source.length(), context);
}

void Cell::scrub(CopyBatch& copies) {
  if (growth() != Growth::kInPlace && growth() != Growth::kSwapped) {
    return;
  }
  const int64_t token_bytes =
      byte_count(type(), element_count(ShapeView(layout_.start).subspan(layout_.axis + 1)));
  for (const TensorPtr& buffer : {now_.tensor, spare_}) {
    if (!buffer || token_bytes == 0) {
      continue;
    }
    // It may have held a larger batch than it does now.
    const int64_t heads = buffer->storage().bytes() / (capacity_ * token_bytes);
    if (growth() == Growth::kInPlace) {
      copies.zero(Tensor::view(buffer, ElementType::kUint8, {heads, capacity_, token_bytes}),
                  {{.axis = 1, .count = written_}});
    } else {
      copies.zero(Tensor::view(buffer, ElementType::kUint8, {heads * written_ * token_bytes}));
    }
  }
}

}  // namespace ortbind::core
