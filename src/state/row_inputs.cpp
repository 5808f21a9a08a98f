#include "state/row_inputs.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "runtime/warning.hpp"
#include "tensor/copying.hpp"

namespace ortbind::core {
namespace {

/// The axis along which an input may have an entry for each row, and none for each new token.
std::optional<size_t> row_axis(const Feed& feed, const ModelLayout& model, int64_t batch) {
  const PortLayout& layout = model.of(*feed.port);
  const Tensor* tensor = feed.tensor();
  // Once cross-attention is computed, the model no longer reads the encoder's output.
  const bool is_read =
      layout.role == PortRole::kOther || layout.role == PortRole::kEncoderMask ||
      (layout.role == PortRole::kEncoderOutput && model.find(PortRole::kCrossAttention) == nullptr);
  if (!is_read || layout.tokens.axis || tensor == nullptr || tensor->bytes() == 0 ||
      bits_of(tensor->type()) < 8 || (batch == 1 && layout.role != PortRole::kEncoderMask)) {
    return std::nullopt;
  }
  const auto& declared = feed.port->shape;
  for (size_t axis = 0; axis < tensor->shape().size(); ++axis) {
    const bool may_be_batch = layout.batch.is_known()
                                  ? axis == layout.batch.axis
                                  : !declared || (*declared)[axis] == kFreeDimension;
    if (may_be_batch && tensor->shape()[axis] == batch) {
      return axis;
    }
  }
  return std::nullopt;
}

/// On the host this is a check and not a transfer, so it is not counted.
TensorPtr snapshot(const Tensor& tensor, CopyBatch& copies) {
  const bool on_host = tensor.memory().on_host();
  TensorPtr copy = Tensor::allocate(on_host ? Memory::host() : tensor.memory(), tensor.type(),
                                    tensor.shape(), Fill::kAnything);
  if (on_host) {
    std::memcpy(copy->address().data, tensor.address().data, static_cast<size_t>(tensor.bytes()));
  } else {
    copies.copy(copy, tensor);
  }
  return copy;
}

/// `kept` is on the host.
bool holds_the_same(const Tensor& kept, const Tensor& tensor, const CopyContext& context) {
  if (kept.type() != tensor.type() || kept.shape() != tensor.shape()) {
    return false;
  }
  const TensorPtr copy =
      tensor.memory().on_host() ? nullptr : clone(tensor, Memory::host(), context);
  return std::memcmp(kept.address().data, (copy ? *copy : tensor).address().data,
                     static_cast<size_t>(kept.bytes())) == 0;
}

/// For each row of `tensor`, the first row of `kept` that holds the same; empty if one has none.
/// Both are on the host.
std::vector<int64_t> find_rows(const Tensor& tensor, const Tensor& kept, size_t axis) {
  Shape shape = tensor.shape();
  if (tensor.type() != kept.type() || shape.size() != kept.shape().size()) {
    return {};
  }
  const int64_t kept_rows = kept.shape()[axis];
  const int64_t rows = std::exchange(shape[axis], kept_rows);
  if (shape != kept.shape()) {
    return {};
  }
  const int64_t item = byte_count(kept.type(), element_count(ShapeView(shape).subspan(axis + 1)));
  const auto at = [item](const Tensor& source, int64_t index) {
    return static_cast<const char*>(source.address().data) + (index * item);
  };
  const auto are_equal = [&](int64_t row, int64_t kept_row) {
    for (int64_t outer = 0; outer * kept_rows * item < kept.bytes(); ++outer) {
      if (std::memcmp(at(tensor, (outer * rows) + row), at(kept, (outer * kept_rows) + kept_row),
                      static_cast<size_t>(item)) != 0) {
        return false;
      }
    }
    return true;
  };
  std::vector<int64_t> found;
  for (int64_t row = 0; row < rows; ++row) {
    int64_t first = 0;
    while (first < kept_rows && !are_equal(row, first)) {
      ++first;
    }
    if (first == kept_rows) {
      return {};
    }
    found.push_back(first);
  }
  return found;
}

TensorPtr pick_rows(const Tensor& tensor, size_t axis, std::span<const int64_t> rows,
                    Memory& memory, const CopyContext& context) {
  Shape shape = tensor.shape();
  shape[axis] = std::ssize(rows);
  std::vector<Selection::Span> spans;
  for (const int64_t row : rows) {
    spans.push_back({row, 1});
  }
  TensorPtr picked = Tensor::allocate(memory, tensor.type(), std::move(shape), Fill::kAnything);
  select_along(tensor, axis, std::move(spans), *picked, context);
  return picked;
}

}  // namespace

bool RowInputs::is_stale(Record& record, const Feed& feed, bool is_encoders,
                         const CopyContext& context) const {
  // What any other input means is unknown, so one that was bound since is taken as it is.
  const bool is_new = feed.stamp > moved_after_;
  if (record.rows.empty() || feed.tensor() == nullptr || (!is_encoders && is_new)) {
    return false;
  }
  if (!record.contents) {
    if (!is_new) {
      warn_once(text("the rows of a strict binding's cache were reordered, and ",
                     feed.port->title(),
                     " is on a device, where it cannot be checked; it must be reordered too"));
    }
    return false;
  }
  if (!record.contents->memory().on_host()) {
    record.contents = clone(*record.contents, Memory::host(), context);
  }
  if (record.first_equal.empty()) {
    record.first_equal = find_rows(*record.contents, *record.contents, record.axis);
  }
  const auto first_equal_to = [&record](int64_t row) {
    return record.first_equal[static_cast<size_t>(row)];
  };
  const auto is_right = [&](const std::vector<int64_t>& order) {
    return std::ranges::equal(record.rows, order, {}, first_equal_to);
  };
  // As for the beams of one input, each row may have taken the place of one just like it.
  if ((!is_encoders || record.stamp == feed.stamp) && is_right(record.first_equal)) {
    record.rows.clear();
    return false;
  }
  const Tensor& tensor = *feed.tensor();
  if (!is_encoders) {
    return holds_the_same(*record.contents, tensor, context);
  }
  // The caller may have followed only the first of several reorders.
  const TensorPtr copy =
      tensor.memory().on_host() ? nullptr : clone(tensor, Memory::host(), context);
  const auto order = find_rows(copy ? *copy : tensor, *record.contents, record.axis);
  return !order.empty() && !is_right(order);
}

void RowInputs::follow(Request& request, const ModelLayout& layout, int64_t batch, bool strict,
                       const CopyContext& context) {
  CopyBatch copies(context);
  std::map<std::string, Record> fresh;
  for (Feed& feed : request.feeds) {
    const Port& port = *feed.port;
    const PortRole role = layout.of(port).role;
    const bool is_encoders = role == PortRole::kEncoderMask || role == PortRole::kEncoderOutput;
    const auto found = records_.find(port.name);
    if (found != records_.end() && is_stale(found->second, feed, is_encoders, context)) {
      Record& record = found->second;
      if (!is_encoders || strict) {
        fail(Code::kInvalidState, "the cache's rows were reordered, but ", port.title(),
             " still has the old order; bind it in the new one, or, if it does not belong to the ",
             "rows, set the option batch_axis.", port.name, " to none");
      }
      if (!record.followed) {
        record.followed =
            pick_rows(*record.contents, record.axis, record.rows, *port.place, context);
      }
      feed = {.port = &port, .value = record.followed.get()};
      continue;
    }
    const auto axis = row_axis(feed, layout, batch);
    if (!axis) {
      records_.erase(port.name);
      continue;
    }
    const Tensor& tensor = *feed.tensor();
    const bool on_host = tensor.memory().on_host();
    if (found != records_.end() && found->second.stamp == feed.stamp &&
        found->second.rows.empty()) {
      // Only a mask on the host is cheap enough to look at in every run.
      if (!on_host || role != PortRole::kEncoderMask ||
          holds_the_same(*found->second.contents, tensor, context)) {
        continue;
      }
    }
    fresh[port.name] = {feed.stamp, *axis, strict && !on_host ? nullptr : snapshot(tensor, copies)};
  }
  copies.finish();
  for (auto& [name, record] : fresh) {
    records_[name] = std::move(record);
  }
}

RowInputs RowInputs::reordered(std::span<const int64_t> rows, uint64_t last_stamp) const {
  RowInputs moved = *this;
  moved.moved_after_ = last_stamp;
  for (auto& [name, record] : moved.records_) {
    std::vector<int64_t> picked;
    picked.reserve(rows.size());
    for (const int64_t row : rows) {
      picked.push_back(record.rows.empty() ? row : record.rows[static_cast<size_t>(row)]);
    }
    record.rows = std::move(picked);
    record.followed.reset();
  }
  return moved;
}

RowInputs RowInputs::forked(uint64_t last_stamp) const {
  RowInputs copy = *this;
  copy.moved_after_ = last_stamp;
  for (auto& [name, record] : copy.records_) {
    record.stamp = kUnstamped;
    record.followed.reset();
  }
  return copy;
}

}  // namespace ortbind::core
