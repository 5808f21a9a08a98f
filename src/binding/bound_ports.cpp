#include "binding/bound_ports.hpp"

#include <algorithm>

#include "tensor/composite.hpp"

namespace ortbind::core {

BoundPorts::BoundPorts(const Session& session, Gate& gate, bool strict)
    : session_(session),
      gate_(gate),
      strict_(strict),
      inputs_(session.inputs().size()),
      outputs_(session.outputs().size()) {
  bound_outputs_.reserve(outputs_.size());
}

void BoundPorts::replace(BoundPort& bound, ValuePtr value, bool writes) {
  if (value && value->kind() == ValueKind::kTensor) {
    bound.use.set(gate_, static_cast<const Tensor&>(*value), writes);
  } else {
    bound.use.clear();
  }
  bound.value = std::move(value);
  bound.memory = nullptr;
  bound.result.reset();
  bound.written = false;
  bound.stamp = ++last_stamp_;
}

void BoundPorts::bind_input(const Port& port, ValuePtr value) {
  BoundPort& bound = inputs_[port.index];
  if (bound.value == value) {
    return;
  }
  port.check_value(*value);
  if (const Value* content = content_of(*value); strict_ && content != nullptr) {
    refuse_copy(Feed{&port, content});
  }
  replace(bound, std::move(value), false);
}

void BoundPorts::note_output(const Port& port) {
  if (!outputs_[port.index].is_bound()) {
    bound_outputs_.push_back(&port);
  }
}

void BoundPorts::bind_output(const Port& port, TensorPtr tensor) {
  BoundPort& bound = outputs_[port.index];
  if (bound.value == tensor) {
    return;
  }
  if (port.type.kind() != ValueKind::kTensor) {
    fail(Code::kTypeMismatch, port.title(), " is ", port.description(),
         ", which cannot be written into the tensor ", tensor->description(),
         "; bind it to a memory instead");
  }
  port.check_tensor(tensor->type(), tensor->shape());
  if (tensor->flags().read_only) {
    tensor->require_writable(text("bound to ", port.title()));
  }
  if (strict_) {
    refuse_copy(Fetch{&port, tensor.get()}, false);
  }
  note_output(port);
  replace(bound, std::move(tensor), true);
}

Fetch BoundPorts::fetch_for(const Port& port, Memory& memory) const {
  if (port.type.kind() == ValueKind::kUnsupported) {
    fail(Code::kUnsupported, port.title(), " has a sparse, opaque or nested type, which ortbind ",
         "lacks; bind only the other outputs");
  }
  Fetch fetch = {.port = &port,
                 .memory = port.type.is_numeric_tensor() ? &memory : &Memory::host()};
  if (strict_) {
    refuse_copy(fetch, session_.graphs() != nullptr);
  }
  return fetch;
}

void BoundPorts::bind_output(const Port& port, Memory& memory) {
  BoundPort& bound = outputs_[port.index];
  Memory* const wanted = fetch_for(port, memory).memory;
  if (bound.memory != wanted) {
    note_output(port);
    replace(bound, nullptr, true);
    bound.memory = wanted;
  }
}

void BoundPorts::unbind_input(const Port& port) { replace(inputs_[port.index], nullptr, false); }

void BoundPorts::clear_inputs() {
  for (BoundPort& bound : inputs_) {
    replace(bound, nullptr, false);
  }
}

void BoundPorts::clear_outputs() {
  for (BoundPort& bound : outputs_) {
    replace(bound, nullptr, true);
  }
  bound_outputs_.clear();
}

void BoundPorts::check_overlap(const Port& output) const {
  const BoundPort& written = at(output);
  const Tensor& tensor = *written.use.tensor();
  for (const auto* ports : {&session_.inputs(), &session_.outputs()}) {
    for (const Port& port : *ports) {
      const BoundPort& other = at(port);
      const bool is_new = std::max(written.stamp, other.stamp) > checked_stamp_;
      if (is_new && &port != &output && other.use.tensor() != nullptr &&
          tensor.overlaps(*other.use.tensor())) {
        fail(Code::kInvalidArgument, output.title(), " overlaps ", port.title(),
             " in memory, and the run would write the one while it uses the other");
      }
    }
  }
}

void BoundPorts::check(const State& state, bool all_optional) {
  for (const Port& port : session_.ports(Role::kInput)) {
    if (!inputs_[port.index].value && !port.type.optional && !all_optional && !state.feeds(port)) {
      fail(Code::kInvalidState, port.title(), " is not bound; it expects ", port.description());
    }
  }
  if (checked_stamp_ == last_stamp_) {
    return;
  }
  for (const Port* port : bound_outputs_) {
    if (at(*port).value) {
      check_overlap(*port);
    }
  }
  checked_stamp_ = last_stamp_;
}

void BoundPorts::require_lasting() const {
  for (const auto* ports : {&session_.inputs(), &session_.outputs()}) {
    for (const Port& port : *ports) {
      const Tensor* tensor = at(port).use.tensor();
      if (tensor != nullptr && tensor->flags().call_scoped) {
        tensor->require_lasting(text(port.title(), " of a started run"));
      }
    }
  }
}

void BoundPorts::fill(Request& request, const State& state) const {
  request.feeds.clear();
  request.fetches.clear();
  request.worth_a_graph = true;
  request.may_queue = true;
  request.uploads = nullptr;
  for (const Port& port : session_.inputs()) {
    const BoundPort& bound = inputs_[port.index];
    // ORT takes an optional input that is left out as empty.
    if (const Value* content = bound.value ? content_of(*bound.value) : nullptr) {
      request.feeds.push_back({&port, content, bound.stamp, false, &bound.value});
    }
  }
  for (const Port* port : bound_outputs_) {
    const BoundPort& bound = outputs_[port->index];
    request.fetches.push_back({port, bound.use.tensor(), bound.memory, bound.stamp});
  }
  if (!bound_outputs_.empty()) {
    return;
  }
  for (const Port& port : session_.outputs()) {
    // A model may list one output twice.
    if (session_.find_output(port.name) == &port && !state.owns(port)) {
      request.fetches.push_back(fetch_for(port, session_.memory()));
    }
  }
}

void BoundPorts::take_results(Request& request) {
  for (Fetch& fetch : request.fetches) {
    BoundPort& bound = outputs_[fetch.port->index];
    bound.result = std::move(fetch.result);
    bound.written = bound.value != nullptr;
  }
}

void BoundPorts::drop_results() {
  for (BoundPort& bound : outputs_) {
    bound.result.reset();
    bound.written = false;
  }
}

}  // namespace ortbind::core
