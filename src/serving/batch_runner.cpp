#include "serving/batch_runner.hpp"

#include <cstring>

#include "tensor/composite.hpp"
#include "tensor/copy_batch.hpp"
#include "tensor/copying.hpp"

namespace ortbind::core {
namespace {

Memory& staging_memory_for(const Session& session) {
  return session.memory().kind() == MemoryKind::kCuda
             ? open_memory(text("cuda-pinned:", session.device().id))
             : Memory::host();
}

/// `tensor` is on the host. An empty `element` is zero.
void fill_with(const Tensor& tensor, const std::string& element) {
  auto* const data = static_cast<char*>(tensor.address().data);
  const auto bytes = static_cast<size_t>(tensor.bytes());
  if (element.empty()) {
    std::memset(data, 0, bytes);
    return;
  }
  std::ranges::copy(element, data);
  for (size_t done = element.size(); done < bytes; done *= 2) {
    std::memcpy(data + done, data, std::min(done, bytes - done));
  }
}

int64_t rows_of(BatchMembers members) {
  int64_t rows = 0;
  for (const BatchRequestPtr& member : members) {
    rows += member->rows;
  }
  return rows;
}

bool has_padding(BatchMembers members, BatchShape shape) {
  return std::ranges::any_of(members, [&](const auto& one) { return one->length != shape.length; });
}

void require_same_state(const Port& output, const Tensor& made, const Tensor& before) {
  if (made.shape() != before.shape()) {
    fail(Code::kShapeMismatch, "a stream's state must keep its shape, but ", output.title(), " is ",
         made.description(), " after a run on ", before.description());
  }
}

}  // namespace

BatchRunner::BatchRunner(SessionPtr session, const BatchLayout& layout)
    : session_(std::move(session)),
      layout_(layout),
      staging_memory_(staging_memory_for(*session_)),
      options_(*session_, {}),
      // Shapes change from batch to batch, so on the host an I/O binding would gain nothing.
      executor_(session_, options_, {.one_shot = true}),
      staging_(layout.inputs.size()) {}

BatchResult BatchRunner::run(const std::vector<ValuePtr>& values, Memory& memory,
                             bool worth_a_graph) {
  if (ExitGuard::exiting()) {
    ExitGuard::refuse();
  }
  Request request = {.worth_a_graph = worth_a_graph};
  for (const Port& port : session_->inputs()) {
    if (const Value* content = values[port.index] ? content_of(*values[port.index]) : nullptr) {
      request.feeds.push_back({&port, content});
    }
  }
  for (const BatchLayout::Output& output : layout_.outputs) {
    const Port& port = session_->outputs()[output.port->index];
    request.fetches.push_back(
        {.port = &port, .memory = port.type.is_numeric_tensor() ? &memory : &Memory::host()});
  }
  for (const BatchLayout::Output& output : layout_.state) {
    request.fetches.push_back({.port = &session_->outputs()[output.port->index],
                               .memory = session_->inputs()[output.feeds].place});
  }
  try {
    executor_.run(request, {.tally = &tally_, .stream = session_->stream()});
  } catch (...) {
    const Failure failure = executor_.recover();
    throw_error(failure.code, failure.message);
  }
  session_->note_run();

  BatchResult result;
  auto fetch = request.fetches.begin();
  for (; result.outputs.size() < layout_.outputs.size(); ++fetch) {
    result.outputs.push_back(std::move(fetch->result));
  }
  for (const BatchLayout::Output& output : layout_.state) {
    result.state.push_back(as_tensor((fetch++)->result));
    require_same_state(*output.port, *result.state.back(), *as_tensor(values[output.feeds]));
  }
  return result;
}

TensorPtr BatchRunner::state_of(const BatchRequest& request, size_t index) const {
  if (const std::vector<TensorPtr>& state = request.stream()->state; !state.empty()) {
    return state[index];
  }
  const Port& port = session_->inputs()[layout_.state[index].feeds];
  Shape shape = port.shape.value_or(Shape());
  std::ranges::replace(shape, kFreeDimension, request.rows);
  return Tensor::allocate(*port.place, port.type.element, std::move(shape), Fill::kZeros);
}

BatchResult BatchRunner::run_alone(const BatchRequest& request, bool worth_a_graph) {
  if (layout_.state.empty()) {
    return run(request.inputs(), Memory::host(), worth_a_graph);
  }
  std::vector<ValuePtr> values = request.inputs();
  for (size_t i = 0; i < layout_.state.size(); ++i) {
    values[layout_.state[i].feeds] = state_of(request, i);
  }
  return run(values, Memory::host(), worth_a_graph);
}

TensorPtr BatchRunner::gather_input(const BatchLayout::Input& input, BatchMembers members,
                                    BatchShape shape) {
  const size_t index = input.port->index;
  const size_t batch_axis = input.batch_axis.value_or(0);
  const auto token_axis = has_padding(members, shape) ? input.token_axis : std::nullopt;
  const Tensor& first = members.front()->tensor(index);
  Shape extents = first.shape();
  extents[batch_axis] = shape.rows;
  if (token_axis) {
    extents[*token_axis] = shape.length;
  }
  TensorPtr& whole = staging_[index];
  whole = Tensor::reuse(whole, staging_memory_, first.type(), std::move(extents));
  if (token_axis || rows_of(members) < shape.rows) {
    fill_with(*whole, input.padding);
  }
  CopyBatch copies({});
  int64_t row = 0;
  for (const BatchRequestPtr& member : members) {
    Region region = {{.axis = batch_axis, .target = row, .count = member->rows}};
    if (token_axis) {
      region.push_back({.axis = *token_axis, .count = member->length});
    }
    copies.copy(whole, member->tensor(index), region);
    row += member->rows;
  }
  copies.finish();
  return whole;
}

TensorPtr BatchRunner::gather_state(size_t index, BatchMembers members, BatchShape shape) {
  const BatchLayout::Output& output = layout_.state[index];
  const size_t batch_axis = output.batch_axis.value_or(0);
  // They must outlive the copies.
  std::vector<TensorPtr> parts;
  for (const BatchRequestPtr& member : members) {
    parts.push_back(state_of(*member, index));
  }
  const Tensor& first = *parts.front();
  Shape extents = first.shape();
  extents[batch_axis] = shape.rows;
  TensorPtr& whole = staging_[output.feeds];
  whole = Tensor::reuse(whole, first.memory(), first.type(), std::move(extents));
  CopyBatch copies({});
  int64_t row = 0;
  for (const TensorPtr& part : parts) {
    const int64_t rows = part->shape()[batch_axis];
    copies.copy(whole, *part, {{.axis = batch_axis, .target = row, .count = rows}});
    row += rows;
  }
  if (row < shape.rows) {
    copies.zero(whole, {{.axis = batch_axis, .target = row, .count = shape.rows - row}});
  }
  copies.finish();
  return whole;
}

std::vector<TensorPtr> BatchRunner::cut_apart(const BatchLayout::Output& output,
                                              const Tensor& whole, BatchMembers members,
                                              BatchShape shape, Memory& memory) {
  const auto require_extent = [&](size_t axis, int64_t extent, const char* what) {
    if (axis >= whole.shape().size() || whole.shape()[axis] != extent) {
      fail(Code::kShapeMismatch, "axis ", axis, " of ", output.port->title(), " does not count ",
           what);
    }
  };
  const bool is_padded = has_padding(members, shape);
  const auto token_axes =
      std::span(output.token_axes).first(is_padded ? output.token_axes.size() : 0);
  if (output.batch_axis) {
    require_extent(*output.batch_axis, shape.rows, "the rows");
  }
  for (const size_t axis : token_axes) {
    require_extent(axis, shape.length, "the tokens");
  }
  std::vector<TensorPtr> parts;
  CopyBatch copies({});
  int64_t row = 0;
  for (const BatchRequestPtr& member : members) {
    Region region;
    if (output.batch_axis) {
      region.push_back({.axis = *output.batch_axis, .source = row, .count = member->rows});
    }
    for (const size_t axis : token_axes) {
      region.push_back({.axis = axis, .count = member->length});
    }
    Shape extents = whole.shape();
    for (const AxisRange& range : region) {
      extents[range.axis] = range.count;
    }
    parts.push_back(Tensor::allocate(memory, whole.type(), std::move(extents), Fill::kAnything));
    copies.copy(parts.back(), whole, region);
    row += member->rows;
  }
  copies.finish();
  return parts;
}

std::vector<BatchResult> BatchRunner::run_together(BatchMembers members, BatchShape shape) {
  std::vector<ValuePtr> values = members.front()->inputs();
  for (const BatchLayout::Input& input : layout_.inputs) {
    if (input.batch_axis && !input.is_state) {
      values[input.port->index] = gather_input(input, members, shape);
    }
  }
  for (size_t i = 0; i < layout_.state.size(); ++i) {
    values[layout_.state[i].feeds] = gather_state(i, members, shape);
  }
  const BatchResult whole = run(values, staging_memory_, /*worth_a_graph=*/true);

  std::vector<BatchResult> results(members.size());
  for (size_t i = 0; i < whole.outputs.size(); ++i) {
    auto parts =
        cut_apart(layout_.outputs[i], *as_tensor(whole.outputs[i]), members, shape, Memory::host());
    for (size_t member = 0; member < parts.size(); ++member) {
      results[member].outputs.push_back(std::move(parts[member]));
    }
  }
  for (size_t i = 0; i < whole.state.size(); ++i) {
    const Tensor& state = *whole.state[i];
    auto parts = cut_apart(layout_.state[i], state, members, shape, state.memory());
    for (size_t member = 0; member < parts.size(); ++member) {
      results[member].state.push_back(std::move(parts[member]));
    }
  }
  return results;
}

std::vector<ValuePtr> repeat_rows(const BatchLayout& layout, const BatchRequest& request,
                                  int64_t times) {
  std::vector<ValuePtr> values = request.inputs();
  for (const BatchLayout::Input& input : layout.inputs) {
    if (times > 1 && input.batch_axis && !input.is_state) {
      const Tensor& sample = request.tensor(input.port->index);
      Shape shape = sample.shape();
      shape[*input.batch_axis] *= times;
      const TensorPtr repeated =
          Tensor::allocate(Memory::host(), sample.type(), std::move(shape), Fill::kAnything);
      const Selection::Span all_rows = {0, request.rows};
      select_along(sample, *input.batch_axis, std::vector(static_cast<size_t>(times), all_rows),
                   *repeated, {});
      values[input.port->index] = repeated;
    }
  }
  return values;
}

}  // namespace ortbind::core
