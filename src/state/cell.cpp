#include "state/cell.hpp"

#include <utility>

#include "state/attention_cells.hpp"
#include "state/plain_cells.hpp"
#include "tensor/copying.hpp"

namespace ortbind::core {

std::unique_ptr<Cell> Cell::make(CellSpec spec) {
  switch (spec.kind) {
    case CellKind::kRecurrent:
      return std::make_unique<RecurrentCell>(std::move(spec));
    case CellKind::kUnbounded:
      return std::make_unique<UnboundedCell>(std::move(spec));
    case CellKind::kCrossAttention:
      return std::make_unique<CrossAttentionCell>(std::move(spec));
    case CellKind::kGrowing:
      return std::make_unique<GrowingCell>(std::move(spec));
    case CellKind::kInPlace:
      return std::make_unique<InPlaceCell>(std::move(spec));
    default:
      return std::make_unique<FixedSizeCell>(std::move(spec));
  }
}

void Cell::start(CopyBatch& copies) {
  restart(copies);
  accept();
  if (spec_.kind != CellKind::kInPlace) {
    static_cast<void>(room_for(spec_.start, copies));
  }
}

int64_t Cell::batch() const {
  return spec_.batch_axis ? now_.tensor->shape()[*spec_.batch_axis] : 1;
}

TensorPtr Cell::read(const CopyContext& context) const {
  return clone(*now_.tensor, memory(), context);
}

void Cell::check_can_follow(const Cell& source) const {
  const CellSpec& other = source.spec_;
  Shape shape = tensor_of(source).shape();
  const bool alike = (spec_.kind == other.kind || (spec_.is_attention() && other.is_attention())) &&
                     spec_.token_axis == other.token_axis && spec_.start.size() == shape.size();
  if (alike && spec_.is_attention()) {
    shape[spec_.token_axis] = spec_.capacity;
  }
  spec_.input->check_tensor(source.type(), shape);
  if (!alike || (spec_.in_cache && spec_.batch_axis != other.batch_axis)) {
    fail(Code::kInvalidState, "the state in ", spec_.input->title(),
         " does not grow in the same way in both bindings");
  }
}

Shape Cell::with_tokens(Shape shape, int64_t tokens) const {
  shape[spec_.token_axis] = tokens;
  return shape;
}

Shape Cell::with_rows(Shape shape, int64_t rows) const {
  if (spec_.batch_axis) {
    shape[*spec_.batch_axis] = rows;
  }
  return shape;
}

Region Cell::rows_of(const RowMove& move) const {
  if (!spec_.batch_axis) {
    return {};
  }
  return {{*spec_.batch_axis, move.target_row, move.source_row, move.rows}};
}

Region Cell::tokens_of(const RowMove& move, int64_t target, int64_t count) const {
  Region region = rows_of(move);
  region.push_back({spec_.token_axis, target, move.source_start, count});
  return region;
}

TensorPtr Cell::reuse_spare(Shape shape, int64_t bytes) {
  if (spare_ && spare_->storage().bytes() < bytes) {
    spare_.reset();
  }
  spare_ = Tensor::reuse(spare_, memory(), type(), std::move(shape), bytes);
  return spare_;
}

TensorPtr Cell::adopt_result(Request& request) const {
  TensorPtr result = as_tensor(std::exchange(request.fetch_of(*spec_.output)->result, nullptr));
  if (result->shape().size() != spec_.start.size() || !spec_.input->admits(result->shape())) {
    fail(Code::kShapeMismatch, spec_.output->title(), " came out as ", result->description(),
         ", which cannot feed ", spec_.input->title(), ", ", spec_.input->description());
  }
  return result;
}

void Cell::restart(CopyBatch& copies) {
  const bool has_length = spec_.kind != CellKind::kRecurrent;
  next_ = {room_for(spec_.start, copies), has_length ? spec_.start[spec_.token_axis] : 0};
  if (spec_.initial) {
    copies.copy(next_.tensor, *spec_.initial);
  } else {
    copies.zero(next_.tensor);
  }
}

void Cell::copy(const Cell& source, CopyBatch& copies) {
  next_ = {room_for(tensor_of(source).shape(), copies), source.length()};
  copies.copy(next_.tensor, tensor_of(source));
}

void Cell::make_room(const Cell& like, const NewBatch& batch, CopyBatch& copies) {
  next_ = {room_for(with_rows(tensor_of(like).shape(), batch.rows), copies), like.length()};
}

void Cell::fill(const Cell& source, const RowMove& move, CopyBatch& copies) {
  copies.copy(next_.tensor, tensor_of(source), rows_of(move));
}

void Cell::accept() noexcept {
  if (!next_.tensor) {
    return;
  }
  if (next_.tensor == spare_) {
    spare_ = std::move(now_.tensor);
  }
  now_ = std::exchange(next_, {});
}

}  // namespace ortbind::core
