#include "bench/runner.hpp"

#include <algorithm>
#include <array>

namespace ortbind::cli {
namespace {

/// Whether the inputs' shapes decide this output's, as opposed to their values or chance.
bool has_steady_shape(const Port& output, const std::vector<Input>& inputs) {
  if (output.kind != Kind::kTensor || output.type == ElementType::kString || !output.shape) {
    return false;
  }
  for (std::size_t axis = 0; axis < output.shape->size(); ++axis) {
    const std::string& name = output.dimension_names.at(axis);
    const auto has_name = [&](const Input& input) {
      return !name.empty() && std::ranges::count(input.port.dimension_names, name) != 0;
    };
    if ((*output.shape)[axis] < 0 && std::ranges::none_of(inputs, has_name)) {
      return false;
    }
  }
  return true;
}

/// On these devices ORT's run only queues the work, and timing that would flatter binding.
bool only_queues_work(const Tensor& result) {
  const std::string_view memory = result.memory_name();
  return result.size() != 0 && (memory.starts_with("webgpu") || memory.starts_with("directml"));
}

}  // namespace

Runner::Runner(const Session& session, const std::vector<Input>& inputs) : binding_(session) {
  bind_absent_optionals(binding_, session, inputs);
}

Runner Runner::plain(const Session& session, const std::vector<Input>& inputs) {
  Runner runner(session, inputs);
  for (const Input& input : inputs) {
    runner.binding_.bind_input(input.port.name, input.tensor);
  }
  for (const Port& output : session.outputs()) {
    runner.binding_.bind_output(output.name, Memory::cpu());
  }
  return runner;
}

Runner Runner::bound(const Session& session, const std::vector<Input>& inputs) {
  Runner runner(session, inputs);
  Binding& binding = runner.binding_;
  for (const auto& [port, tensor] : inputs) {
    const Memory wanted(port.memory);
    binding.bind_input(port.name,
                       wanted == tensor.memory() ? tensor.retain() : tensor.clone(wanted));
  }
  const std::vector<Port> outputs = session.outputs();
  for (const Port& output : outputs) {
    binding.bind_output(output.name, Memory(output.memory));
  }
  binding.run();  // Shows the shapes of the outputs.
  std::vector<std::pair<std::string, Tensor>> reused;
  for (const Port& output : outputs) {
    if (output.kind != Kind::kTensor) {
      continue;
    }
    const Tensor result = binding.output(output.name);
    if (only_queues_work(result)) {
      runner.awaited_ = output.name;
    }
    if (has_steady_shape(output, inputs)) {
      reused.emplace_back(output.name,
                          Tensor::allocate(result.memory(), result.type(), result.shape()));
    }
  }
  for (const auto& [name, tensor] : reused) {
    binding.bind_output(name, tensor);
  }
  return runner;
}

void Runner::run() {
  binding_.run();
  if (awaited_) {
    if (const Tensor result = binding_.output(*awaited_); result.size() != 0) {
      std::array<double, 1> element{};
      result.read(element, 0);
    }
  }
}

}  // namespace ortbind::cli
