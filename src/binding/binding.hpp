#pragma once

#include "binding/binding_template.hpp"
#include "binding/bound_ports.hpp"
#include "binding/executor.hpp"
#include "binding/run_control.hpp"

namespace ortbind::core {

/// What is bound for a series of runs, with their state and results. Each call but wait, finish and
/// cancel is refused as busy while another is going on.
class Binding final : Runnable {
 public:
  /// A `one_shot` binding is made for a single run.
  Binding(SessionPtr session, Options options, bool one_shot = false);
  ~Binding() override;
  Binding(const Binding&) = delete;
  Binding& operator=(const Binding&) = delete;

  [[nodiscard]] OrtIoBinding* native();
  [[nodiscard]] int64_t count(Counter counter);

  void bind_input(std::string_view name, ValuePtr value);
  void bind_output(std::string_view name, TensorPtr tensor);
  void bind_output(std::string_view name, Memory& memory);
  void unbind_input(std::string_view name);
  void clear_inputs();
  void clear_outputs();
  [[nodiscard]] std::vector<std::string> output_names();
  [[nodiscard]] ValuePtr input(std::string_view name);
  [[nodiscard]] ValuePtr output(std::string_view name);
  void set_timeout(std::chrono::microseconds timeout);
  void set_graph_capture(bool enabled);

  /// `declaration.initial` is still the caller's tensor here.
  void declare_state(Declaration declaration);
  [[nodiscard]] int64_t state_length();
  /// For calls that change the state outside a run.
  void edit_state(const std::function<void(State&, const CopyContext&)>& edit);
  void reorder_state(std::span<const int64_t> rows);
  void fork_state_from(Binding& source);

  void run() { control_.run(); }
  CompletionPtr start() { return control_.start(); }
  void wait() { control_.wait(); }
  void cancel() { control_.cancel(); }

  /// This binding as it is now, with its state at the start.
  [[nodiscard]] BindingTemplate make_template();
  /// Waits for a started run, and lets go of all that was bound or given as a result, and of state
  /// that `original` does not have. No other thread may be using the binding.
  void clear_for(const BindingTemplate& original) noexcept;
  /// Makes a new or cleared binding like `original`. It binds the tensors in `own`, which are made
  /// or refilled here, in place of the template's writable ones.
  void reset_to(const BindingTemplate& original, std::vector<TensorPtr>& own);

 private:
  /// Holds the gate for a call that is not a run.
  class Call {
   public:
    explicit Call(Binding& binding) : gate_(binding.gate_) { gate_.enter(); }
    ~Call() { gate_.leave(); }
    Call(const Call&) = delete;
    Call& operator=(const Call&) = delete;

   private:
    Gate& gate_;
  };

  [[nodiscard]] CopyContext copy_context() {
    return {.tally = &tally_, .stream = session_->stream()};
  }
  [[nodiscard]] const Port& bindable(Role role, std::string_view name) const;
  [[nodiscard]] State::CheckFree check_free() const;

  void check_run(bool started) override;
  bool execute(bool may_queue) override;
  void complete_queued(Fence& fence) override;
  void discard_results() noexcept override;
  void build_request();
  void take_results();
  /// Call inside a catch block, once the model has begun to run.
  [[noreturn]] void fail_run_cleanly();

  Live live_;
  SessionPtr session_;
  Options options_;
  bool strict_;
  bool graph_capture_ = true;
  Gate gate_;
  Tally tally_;
  BoundPorts ports_;
  State state_;
  RunOptions run_options_;
  Executor executor_;
  RunControl control_;
  Request request_;

  /// Nothing has changed since a run that the executor can repeat.
  bool repeatable_ = false;
  /// Whether the state counts as a result: not before it has been used, nor after a failed run.
  bool state_is_result_ = false;
};

using BindingPtr = std::shared_ptr<Binding>;

}  // namespace ortbind::core
