#pragma once

#include <chrono>

#include "state/state.hpp"

namespace ortbind::core {

/// A binding as it was at one moment, from which others can be made, and made new again.
struct BindingTemplate {
  struct Entry {
    const Port* port = nullptr;
    /// A private copy, if it is a tensor. Null for an output that is bound to `memory`.
    ValuePtr value;
    Memory* memory = nullptr;

    /// What one binding is to bind: the value itself if nothing can write it, or else `own`, which
    /// this makes a copy of it.
    [[nodiscard]] ValuePtr value_for(TensorPtr& own) const;
  };

  /// Notes what is bound to a port, if anything is.
  void add(const Port& port, const ValuePtr& value, Memory* memory);
  /// Whether this is how a binding's state has been declared.
  [[nodiscard]] bool declares(const State& state) const;

  SessionPtr session;
  Options options;
  std::chrono::microseconds timeout{0};
  bool graph_capture = true;
  std::vector<Declaration> declarations;
  std::vector<Entry> entries;
};

}  // namespace ortbind::core
