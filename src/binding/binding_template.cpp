#include "binding/binding_template.hpp"

#include <algorithm>

#include "tensor/access.hpp"
#include "tensor/copying.hpp"

namespace ortbind::core {

ValuePtr BindingTemplate::Entry::value_for(TensorPtr& own) const {
  if (value->kind() != ValueKind::kTensor || as_tensor(value)->flags().read_only) {
    return value;
  }
  const Tensor& original = *as_tensor(value);
  // An earlier user who still holds the tensor keeps it, and must not see the next one's data.
  if (own && own.use_count() == 1) {
    const Access access(nullptr, own.get());
    copy_tensor(original, *own);
  } else {
    own = clone(original, original.memory());
  }
  return own;
}

void BindingTemplate::add(const Port& port, const ValuePtr& value, Memory* memory) {
  if (!value && memory == nullptr) {
    return;
  }
  Entry entry = {&port, value, memory};
  if (value && value->kind() == ValueKind::kTensor) {
    const Tensor& tensor = *as_tensor(value);
    const Access access(&tensor, nullptr);
    const TensorPtr copy = clone(tensor, tensor.memory());
    if (tensor.flags().read_only) {
      copy->make_read_only();
    }
    entry.value = copy;
  }
  entries.push_back(std::move(entry));
}

bool BindingTemplate::declares(const State& state) const {
  return std::ranges::equal(state.declarations(), declarations, {}, &Declaration::serial,
                            &Declaration::serial);
}

}  // namespace ortbind::core
