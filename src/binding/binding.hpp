#pragma once

#include "binding/ort_binding_cache.hpp"
#include "binding/run_control.hpp"
#include "binding/slots.hpp"

namespace ortbind::core {

/// The inputs, outputs and state of a series of runs. Each call but wait and cancel is refused as
/// busy while another is going on.
class Binding {
 public:
  Binding(SessionPtr session, Options options);
  ~Binding();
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

  /// `declaration.initial` is still the caller's tensor here.
  void declare_state(Declaration declaration);
  [[nodiscard]] int64_t state_length();
  /// For calls that change the state outside a run.
  void edit_state(const std::function<void(State&, const CopyContext&)>& edit);
  void fork_state_from(Binding& source);

  void run() {
    const bool active = gate_->begin_run();
    if (active && settled_ && !session_->wants_shrink()) [[likely]] {
      repeat_run();
    } else {
      run_in_full(active);
    }
  }
  void start();
  void wait();
  /// Waits for a started run, whose outcome no one wants.
  void finish() noexcept;
  void cancel() { control_.cancel(Code::kCancelled); }

 private:
  friend class BindingTemplate;
  struct Started;

  /// Holds the gate for a call that is not a run.
  class Call {
   public:
    explicit Call(Binding& binding) : gate_(*binding.gate_) { gate_.enter(); }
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
  void clear_ort_binding();

  void repeat_run();
  void run_in_full(bool active);
  [[nodiscard]] Turn prepare(bool active);
  /// True if the work is only queued.
  bool execute(const Turn& turn, bool may_queue);
  void dispatch(const CopyContext& context);
  void commit();
  void collect_queued(Fence& fence);
  /// Cleans up after the exception that is being handled, and throws what the caller should get.
  [[noreturn]] void abandon(bool began);
  void run_started(Started& started, const Turn& turn, bool on_stream) noexcept;

  Live live_;
  SessionPtr session_;
  Options options_;
  bool strict_;
  std::shared_ptr<Gate> gate_ = std::make_shared<Gate>();
  Tally tally_;
  Slots slots_;
  State state_;
  RunControl control_;
  OrtBindingCache ort_binding_;
  Request request_;

  /// Nothing has changed since a run that needed no more than RunWithBinding.
  bool settled_ = false;
  /// Whether the state counts as a result: not before it has been used, nor after a failed run.
  bool state_is_result_ = false;

  std::mutex started_mutex_;
  std::shared_ptr<Started> started_;
};

using BindingPtr = std::shared_ptr<Binding>;

}  // namespace ortbind::core
