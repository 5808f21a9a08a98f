#include "binding/binding_template.hpp"

#include <algorithm>

#include "tensor/copying.hpp"

namespace ortbind::core {

BindingTemplate::BindingTemplate(Binding& prototype)
    : session_(prototype.session_), options_(prototype.options_) {
  const Binding::Call call(prototype);
  timeout_ = prototype.control_.timeout();
  declarations_ = prototype.state_.declarations();
  for (const Port& port : session_->inputs()) {
    note(port, prototype.slots_.at(port));
  }
  for (const Port* port : prototype.slots_.bound_outputs()) {
    note(*port, prototype.slots_.at(*port));
  }
}

void BindingTemplate::note(const Port& port, const Slots::Slot& slot) {
  if (!slot.is_bound()) {
    return;
  }
  Entry entry = {&port, slot.value, slot.memory};
  if (const Tensor* tensor = slot.claim.tensor()) {
    const Access access(tensor, nullptr);
    const TensorPtr copy = clone(*tensor, tensor->memory());
    if (tensor->flags().read_only) {
      copy->make_read_only();
    }
    entry.value = copy;
  }
  entries_.push_back(std::move(entry));
}

BindingTemplate::Copy BindingTemplate::make() const {
  Copy copy = {std::make_shared<Binding>(session_, options_),
               std::vector<TensorPtr>(entries_.size())};
  restore(copy);
  return copy;
}

void BindingTemplate::clear(Copy& copy) const {
  Binding& binding = *copy.binding;
  binding.finish();
  binding.slots_.clear_inputs();
  binding.slots_.clear_outputs();
  binding.state_is_result_ = false;
  binding.settled_ = false;
  const auto same = [](const Declaration& one, const Declaration& other) {
    return one.serial == other.serial;
  };
  copy.needs_state = !std::ranges::equal(binding.state_.declarations(), declarations_, same);
  if (copy.needs_state) {
    binding.state_ = State(*session_);
  }
}

ValuePtr BindingTemplate::own_value(const Entry& entry, TensorPtr& own) {
  if (entry.value->kind() != ValueKind::kTensor || as_tensor(entry.value)->flags().read_only) {
    return entry.value;
  }
  const Tensor& original = *as_tensor(entry.value);
  // An earlier user who still holds the tensor keeps it, and must not see the next one's data.
  if (own && own.use_count() == 1) {
    const Access access(nullptr, own.get());
    copy_tensor(original, *own);
  } else {
    own = clone(original, original.memory());
  }
  return own;
}

void BindingTemplate::restore(Copy& copy) const {
  Binding& binding = *copy.binding;
  binding.ort_binding_.renew();
  if (copy.needs_state) {
    for (const Declaration& declaration : declarations_) {
      binding.state_.declare(declaration, binding.check_free(), {});
    }
  } else if (!declarations_.empty()) {
    binding.state_.reset({});
    binding.state_.scrub();
  }
  for (size_t i = 0; i < entries_.size(); ++i) {
    const Entry& entry = entries_[i];
    if (entry.memory != nullptr) {
      binding.slots_.bind_output(*entry.port, *entry.memory);
    } else if (entry.port->role == Role::kOutput) {
      binding.slots_.bind_output(*entry.port, as_tensor(own_value(entry, copy.tensors[i])));
    } else {
      binding.slots_.bind_input(*entry.port, own_value(entry, copy.tensors[i]));
    }
  }
  binding.control_.set_timeout(timeout_);
  binding.tally_ = {};
}

}  // namespace ortbind::core
