#pragma once

#include <chrono>
#include <compare>
#include <map>
#include <mutex>
#include <optional>

#include "runtime/alarm.hpp"
#include "session/captured_graphs.hpp"
#include "session/session.hpp"
#include "tensor/gate.hpp"

namespace ortbind::core {

/// A binding's run options, and with them the means to stop its run.
class RunControl {
 public:
  /// How a run differs from an ordinary one.
  struct Variant {
    int graph = CapturedGraphs::kNoGraph;
    bool queued = false;
    bool shrinks = false;

    auto operator<=>(const Variant&) const = default;
  };

  /// The options are those of ortbind_binding_create.
  RunControl(const Session& session, Gate& gate, const Options& options);

  [[nodiscard]] bool has_adapters() const { return !adapters_.empty(); }
  [[nodiscard]] const OrtRunOptions* ordinary() const { return ordinary_; }
  [[nodiscard]] const OrtRunOptions* options_for(Variant variant);

  [[nodiscard]] std::chrono::microseconds timeout() const { return timeout_; }
  void set_timeout(std::chrono::microseconds timeout);

  /// For a run that has become active: starts its time-out.
  void begin() {
    if (alarm_) [[unlikely]] {
      alarm_->set(timeout_);
    }
  }
  /// Ends the run at the gate, and with `leaving` the call too.
  void end(bool leaving) noexcept {
    if (alarm_) [[unlikely]] {
      alarm_->clear();
    }
    while (!gate_.finish(leaving)) [[unlikely]] {
      take_back_cancel();
    }
  }

  /// From any thread.
  void cancel(Code reason);
  /// Throws if the active run has been asked to stop.
  void stop_if_cancelled();

 private:
  void take_back_cancel() noexcept;

  const Session& session_;
  Gate& gate_;
  Pairs entries_;
  std::vector<Owned<OrtLoraAdapter>> adapters_;
  std::mutex mutex_;
  /// Each is kept, since ORT logs a warning whenever an entry is set again.
  std::map<Variant, Owned<OrtRunOptions>> variants_;
  const OrtRunOptions* ordinary_ = nullptr;
  Code reason_ = Code::kCancelled;
  std::chrono::microseconds timeout_{0};
  std::optional<Alarm> alarm_;
};

}  // namespace ortbind::core
