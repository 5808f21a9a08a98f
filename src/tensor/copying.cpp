#include "tensor/copying.hpp"

#include <algorithm>

#include "device/copy.hpp"
#include "tensor/strings.hpp"

namespace ortbind::core {
namespace {

/// `selection` counts strings where it would count bytes.
void select_strings(const Tensor& source, const Selection& selection, const Tensor& target,
                    const CopyContext& context) {
  const std::vector<std::string> all = read_strings(source, context);
  std::vector<std::string_view> picked(static_cast<size_t>(target.count()));
  selection.for_each_span([&](int64_t to, int64_t from, int64_t count) {
    for (int64_t row = 0; row < selection.outer; ++row) {
      std::copy_n(all.begin() + (row * selection.extent * selection.item_bytes) + from, count,
                  picked.begin() + (row * selection.width() * selection.item_bytes) + to);
    }
  });
  write_strings(target, picked, context);
}

}  // namespace

void check_copy(const Tensor& source, const Tensor& target) {
  if (source.type() != target.type() || source.shape() != target.shape()) {
    fail(source.type() != target.type() ? Code::kTypeMismatch : Code::kShapeMismatch,
         "cannot copy ", source.description(), " into ", target.description());
  }
  target.require_writable("written");
  if (!source.memory().on_host() && source.overlaps(target) &&
      source.address().data != target.address().data) {
    fail(Code::kInvalidArgument, "cannot copy between tensors that overlap on a device");
  }
}

void copy_tensor(const Tensor& source, const Tensor& target, const CopyContext& context) {
  check_copy(source, target);
  if (source.holds_strings()) {
    const std::vector<std::string> strings = read_strings(source, context);
    write_strings(target, std::vector<std::string_view>(strings.begin(), strings.end()), context);
  } else {
    copy_bytes(target.address(), source.address(), source.bytes(), context);
  }
}

TensorPtr clone(const Tensor& tensor, Memory& memory, const CopyContext& context) {
  TensorPtr copy = Tensor::allocate(memory, tensor.type(), tensor.shape(), Fill::kAnything);
  copy_tensor(tensor, *copy, context);
  return copy;
}

void select_along(const Tensor& source, size_t axis, std::vector<Selection::Span> spans,
                  const Tensor& target, const CopyContext& context) {
  const ShapeView shape = source.shape();
  const int64_t item = element_count(shape.subspan(axis + 1));
  if (item * bits_of(source.type()) % 8 != 0) {
    fail(Code::kUnsupported, "cannot cut ", source.description(), " along axis ", axis,
         ", because its packed elements do not fill whole bytes there");
  }
  const Selection selection = {
      .outer = element_count(shape.first(axis)),
      .extent = shape[axis],
      .item_bytes = source.holds_strings() ? item : byte_count(source.type(), item),
      .spans = std::move(spans)};
  if (source.holds_strings()) {
    select_strings(source, selection, target, context);
  } else {
    select_items(target.address(), source.address(), selection, context);
  }
}

TensorPtr slice(const Tensor& tensor, int64_t axis, int64_t start, int64_t end,
                const CopyContext& context) {
  Shape shape = tensor.shape();
  const size_t along = checked_axis(axis, shape.size());
  if (start < 0 || end < start || end > shape[along]) {
    fail(Code::kShapeMismatch, "cannot slice [", start, ", ", end, ") from axis ", axis, " of ",
         tensor.description());
  }
  shape[along] = end - start;
  TensorPtr part =
      Tensor::allocate(tensor.memory(), tensor.type(), std::move(shape), Fill::kAnything);
  select_along(tensor, along, {{start, end - start}}, *part, context);
  return part;
}

}  // namespace ortbind::core
