#pragma once

#include "state/state.hpp"
#include "tensor/tensor_use.hpp"

namespace ortbind::core {

/// What the caller has bound to each port of a session, and the last run's results.
class BoundPorts {
 public:
  struct BoundPort {
    /// An input's value, or the tensor that an output is written to.
    ValuePtr value;
    /// For an output that gets a new result from each run.
    Memory* memory = nullptr;
    ValuePtr result;
    uint64_t stamp = kUnstamped;
    /// The last run wrote `value`.
    bool written = false;
    /// After `value`, so that it goes first.
    TensorUse use;

    [[nodiscard]] bool is_bound() const { return value || memory != nullptr; }
  };

  BoundPorts(const Session& session, Gate& gate, bool strict);

  [[nodiscard]] const BoundPort& at(const Port& port) const {
    return (port.role == Role::kOutput ? outputs_ : inputs_)[port.index];
  }
  /// In the order in which they were first bound.
  [[nodiscard]] const std::vector<const Port*>& bound_outputs() const { return bound_outputs_; }

  /// Whatever is bound later gets a higher one.
  [[nodiscard]] uint64_t last_stamp() const { return last_stamp_; }

  void bind_input(const Port& port, ValuePtr value);
  void bind_output(const Port& port, TensorPtr tensor);
  void bind_output(const Port& port, Memory& memory);
  void unbind_input(const Port& port);
  void clear_inputs();
  void clear_outputs();

  /// Refuses a run that lacks an input, unless `all_optional`, or whose output overlaps something.
  void check(const State& state, bool all_optional);
  /// Refuses memory that could be freed under a run that outlasts its call.
  void require_lasting() const;
  /// Replaces the contents of `request` with the caller's ports.
  void fill(Request& request, const State& state) const;

  void take_results(Request& request);
  void drop_results();

 private:
  void replace(BoundPort& bound, ValuePtr value, bool writes);
  void note_output(const Port& port);
  [[nodiscard]] Fetch fetch_for(const Port& port, Memory& memory) const;
  void check_overlap(const Port& output) const;

  const Session& session_;
  Gate& gate_;
  bool strict_;
  std::vector<BoundPort> inputs_;
  std::vector<BoundPort> outputs_;
  std::vector<const Port*> bound_outputs_;
  uint64_t last_stamp_ = kUnstamped;
  /// Tensors with stamps up to this one are known not to overlap.
  uint64_t checked_stamp_ = kUnstamped;
};

}  // namespace ortbind::core
