#include "binding/slots.hpp"

#include <algorithm>

#include "tensor/composite.hpp"

namespace ortbind::core {

Slots::Slots(const Session& session, Gate& gate, bool strict)
    : session_(session),
      gate_(gate),
      strict_(strict),
      inputs_(session.inputs().size()),
      outputs_(session.outputs().size()) {
  bound_outputs_.reserve(outputs_.size());
}

void Slots::replace(Slot& slot, ValuePtr value, bool writes) {
  if (value && value->kind() == ValueKind::kTensor) {
    slot.use.set(gate_, static_cast<const Tensor&>(*value), writes);
  } else {
    slot.use.clear();
  }
  slot.value = std::move(value);
  slot.memory = nullptr;
  slot.result.reset();
  slot.written = false;
  slot.stamp = ++last_stamp_;
}

void Slots::bind_input(const Port& port, ValuePtr value) {
  Slot& slot = inputs_[port.index];
  if (slot.value == value) {
    return;
  }
  port.check_value(*value);
  if (const Value* content = content_of(*value); strict_ && content != nullptr) {
    refuse_copy(Feed{&port, content});
  }
  replace(slot, std::move(value), false);
}

void Slots::note_output(const Port& port) {
  if (!outputs_[port.index].is_bound()) {
    bound_outputs_.push_back(&port);
  }
}

void Slots::bind_output(const Port& port, TensorPtr tensor) {
  Slot& slot = outputs_[port.index];
  if (slot.value == tensor) {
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
  replace(slot, std::move(tensor), true);
}

Fetch Slots::fetch_for(const Port& port, Memory& memory) const {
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

void Slots::bind_output(const Port& port, Memory& memory) {
  Slot& slot = outputs_[port.index];
  Memory* const wanted = fetch_for(port, memory).memory;
  if (slot.memory != wanted) {
    note_output(port);
    replace(slot, nullptr, true);
    slot.memory = wanted;
  }
}

void Slots::unbind_input(const Port& port) { replace(inputs_[port.index], nullptr, false); }

void Slots::clear_inputs() {
  for (Slot& slot : inputs_) {
    replace(slot, nullptr, false);
  }
}

void Slots::clear_outputs() {
  for (Slot& slot : outputs_) {
    replace(slot, nullptr, true);
  }
  bound_outputs_.clear();
}

void Slots::check_overlap(const Port& output) const {
  const Slot& written = at(output);
  const Tensor& tensor = *written.use.tensor();
  for (const auto* ports : {&session_.inputs(), &session_.outputs()}) {
    for (const Port& port : *ports) {
      const Slot& other = at(port);
      const bool is_new = std::max(written.stamp, other.stamp) > checked_stamp_;
      if (is_new && &port != &output && other.use.tensor() != nullptr &&
          tensor.overlaps(*other.use.tensor())) {
        fail(Code::kInvalidArgument, output.title(), " overlaps ", port.title(),
             " in memory, and the run would write the one while it uses the other");
      }
    }
  }
}

void Slots::check(const State& state, bool all_optional) {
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

void Slots::require_lasting() const {
  for (const auto* ports : {&session_.inputs(), &session_.outputs()}) {
    for (const Port& port : *ports) {
      const Tensor* tensor = at(port).use.tensor();
      if (tensor != nullptr && tensor->flags().call_scoped) {
        tensor->require_lasting(text(port.title(), " of a started run"));
      }
    }
  }
}

void Slots::fill(Request& request, const State& state) const {
  request.feeds.clear();
  request.fetches.clear();
  request.worth_a_graph = true;
  request.may_queue = true;
  request.uploads = nullptr;
  for (const Port& port : session_.inputs()) {
    const Slot& slot = inputs_[port.index];
    // ORT takes an optional input that is left out as empty.
    if (const Value* content = slot.value ? content_of(*slot.value) : nullptr) {
      request.feeds.push_back({&port, content, slot.stamp, false, &slot.value});
    }
  }
  for (const Port* port : bound_outputs_) {
    const Slot& slot = outputs_[port->index];
    request.fetches.push_back({port, slot.use.tensor(), slot.memory, slot.stamp});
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

void Slots::take_results(Request& request) {
  for (Fetch& fetch : request.fetches) {
    Slot& slot = outputs_[fetch.port->index];
    slot.result = std::move(fetch.result);
    slot.written = slot.value != nullptr;
  }
}

void Slots::drop_results() {
  for (Slot& slot : outputs_) {
    slot.result.reset();
    slot.written = false;
  }
}

}  // namespace ortbind::core
