#pragma once

#include "binding/binding.hpp"

namespace ortbind::core {

/// A binding as it was at one moment, from which others can be made and made new again.
class BindingTemplate {
 public:
  /// One such binding, with its own copies of the tensors.
  struct Copy {
    BindingPtr binding;
    std::vector<TensorPtr> tensors;
    /// Its state is no longer declared as in the template.
    bool needs_state = true;
  };

  explicit BindingTemplate(Binding& prototype);

  [[nodiscard]] Copy make() const;
  /// Lets go of all that the last user bound or was given.
  void clear(Copy& copy) const;
  /// Makes a cleared copy as it was when new.
  void restore(Copy& copy) const;

 private:
  struct Entry {
    const Port* port = nullptr;
    /// A private copy, if it is a tensor.
    ValuePtr value;
    Memory* memory = nullptr;
  };

  void note(const Port& port, const Slots::Slot& slot);
  [[nodiscard]] static ValuePtr own_value(const Entry& entry, TensorPtr& own);

  SessionPtr session_;
  Options options_;
  std::chrono::microseconds timeout_{0};
  std::vector<Entry> entries_;
  std::vector<Declaration> declarations_;
};

}  // namespace ortbind::core
