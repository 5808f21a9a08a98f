#include "serving/batch_request.hpp"

#include "serving/batcher.hpp"
#include "tensor/access.hpp"
#include "tensor/composite.hpp"
#include "tensor/copying.hpp"

namespace ortbind::core {
namespace {

/// What the queue's bound on bytes counts.
int64_t bytes_held_by(const Value& value) {
  if (value.kind() != ValueKind::kTensor) {
    int64_t total = 0;
    for (int64_t part = 0; part < part_count(value); ++part) {
      total += bytes_held_by(*part_of(value, part));
    }
    return total;
  }
  const auto& tensor = static_cast<const Tensor&>(value);
  if (!tensor.holds_strings()) {
    return tensor.bytes();
  }
  const Access access(&tensor, nullptr);
  return static_cast<int64_t>(ask<size_t>(ort().GetStringTensorDataLength, tensor.native()));
}

std::string_view name_of_axis(const Port& port, size_t axis) {
  return port.shape ? std::string_view(port.dimension_names[axis]) : "";
}

void append_number(std::string& key, int64_t number) {
  key.append(reinterpret_cast<const char*>(&number), sizeof number);
}

}  // namespace

BatchRequest::BatchRequest(Batcher& batcher, std::vector<ValuePtr> values,
                           const RequestOptions& options, std::shared_ptr<BatchStream> stream)
    : Completion(options.timeout),
      batcher_(batcher),
      inputs_(std::move(values)),
      stream_(std::move(stream)),
      output_count_(batcher.layout().outputs.size()) {
  priority = options.priority;
  session = stream_ ? stream_->session : kAnySession;
  check_inputs();
  measure();
}

void BatchRequest::check_inputs() const {
  const BatchLayout& layout = batcher_.layout();
  if (!layout.state.empty() && !stream_) {
    fail(Code::kInvalidState, "the batcher has state, so its requests go through a stream");
  }
  for (const BatchLayout::Input& input : layout.inputs) {
    const Port& port = *input.port;
    const ValuePtr& value = inputs_[port.index];
    if (value && input.is_state) {
      fail(Code::kInvalidState, port.title(), " is state, which the stream keeps for itself");
    }
    if (value) {
      port.check_value(*value);
    } else if (!input.is_state && port.role == Role::kInput && !port.type.optional) {
      fail(Code::kInvalidState, port.title(), " is missing; it expects ", port.description());
    }
  }
}

void BatchRequest::measure() {
  const BatchLayout& layout = batcher_.layout();
  const BatchLayout::Input* first = nullptr;
  std::optional<int64_t> tokens;
  can_share_ = layout.unbatched_because.empty();
  is_paddable_ = layout.pads && layout.unpadded_because.empty();
  for (const BatchLayout::Input& input : layout.inputs) {
    const Port& port = *input.port;
    if (!inputs_[port.index]) {
      continue;
    }
    bytes += bytes_held_by(*inputs_[port.index]);
    if (!input.batch_axis) {
      continue;
    }
    const Shape& shape = tensor(port.index).shape();
    if (std::max(*input.batch_axis, input.token_axis.value_or(0)) >= shape.size()) {
      can_share_ = false;
      continue;
    }
    const int64_t own_rows = shape[*input.batch_axis];
    can_share_ = can_share_ && tensor(port.index).bytes() > 0;
    if (first == nullptr) {
      first = &input;
      rows = own_rows;
      for (size_t axis = 0; axis < shape.size(); ++axis) {
        const bool is_free = !port.shape || (*port.shape)[axis] == kFreeDimension;
        length *= is_free && axis != input.batch_axis ? shape[axis] : 1;
      }
    } else if (own_rows != rows) {
      const std::string_view name = name_of_axis(port, *input.batch_axis);
      if (!name.empty() && name == name_of_axis(*first->port, first->batch_axis.value_or(0))) {
        fail(Code::kShapeMismatch, first->port->title(), " has ", rows, " rows, but ", port.title(),
             " has ", own_rows);
      }
      can_share_ = false;
    }
    if (input.token_axis) {
      is_paddable_ =
          is_paddable_ && tokens.value_or(shape[*input.token_axis]) == shape[*input.token_axis];
      tokens = shape[*input.token_axis];
    }
  }
  is_paddable_ = is_paddable_ && tokens;
  length = is_paddable_ ? tokens.value_or(0) : length;
}

void BatchRequest::copy_inputs() {
  for (ValuePtr& value : inputs_) {
    // Other kinds of value never change.
    if (value && value->kind() == ValueKind::kTensor) {
      const TensorPtr given = as_tensor(value);
      const Access access(given.get(), nullptr);
      value = clone(*given, Memory::host());
    }
  }
  if (!can_share_) {
    return;
  }
  group = is_paddable_ ? "padded" : "exact";
  for (const BatchLayout::Input& input : batcher_.layout().inputs) {
    if (!inputs_[input.port->index]) {
      group += '-';
      continue;
    }
    const Tensor& given = tensor(input.port->index);
    group += static_cast<char>('0' + given.shape().size());
    for (size_t axis = 0; axis < given.shape().size(); ++axis) {
      if (axis != input.batch_axis && !(is_paddable_ && axis == input.token_axis)) {
        append_number(group, given.shape()[axis]);
      }
    }
    if (!input.batch_axis && given.bytes() > 0) {
      group.append(static_cast<const char*>(given.address().data),
                   static_cast<size_t>(given.bytes()));
    }
  }
}

void BatchRequest::interrupt(StopReason reason) noexcept {
  stop_reason_ = reason;
  stopped_ = true;
  if (run_options_ != nullptr) {
    run_options_->stop(reason);
  }
}

bool BatchRequest::end_if_stopped() noexcept {
  if (!stopped_) {
    return false;
  }
  fail_with(stop_reason_.describe());
  return true;
}

void BatchRequest::keep(BatchResult result) noexcept {
  outputs_ = std::move(result.outputs);
  if (stream_) {
    stream_->state = std::move(result.state);
  }
}

void BatchRequest::succeed(BatchResult result) noexcept {
  if (!end_if_stopped()) {
    keep(std::move(result));
    end(std::nullopt, nullptr);
  }
}

void BatchRequest::succeed_all(std::span<const BatchRequestPtr> requests,
                               std::span<BatchResult> results) noexcept {
  for (size_t i = 0; i < requests.size(); ++i) {
    BatchRequest& request = *requests[i];
    request.is_unannounced_ = !request.end_if_stopped();
    if (request.is_unannounced_) {
      request.keep(std::move(results[i]));
      request.succeed_unannounced();
    }
  }
  for (const BatchRequestPtr& request : requests) {
    if (request->is_unannounced_) {
      request->announce();
    }
  }
}

void BatchRequest::release(std::optional<Code> failure, bool was_interrupted) noexcept {
  if (was_interrupted && run_options_ != nullptr) {
    run_options_->resume();
  }
  inputs_.clear();
  batcher_.note_end(*this, failure);
  // It is in no list now, so no other thread looks at these.
  group = std::string();
  stream_.reset();
  self.reset();
}

std::vector<ValuePtr> BatchRequest::take_outputs() {
  wait();
  if (taken_.exchange(true)) {
    fail(Code::kInvalidState, "the outputs of this request have been taken");
  }
  return std::move(outputs_);
}

}  // namespace ortbind::core
