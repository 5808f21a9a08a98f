#pragma once

#include <atomic>
#include <chrono>
#include <compare>
#include <map>

#include "runtime/lock_order.hpp"
#include "session/captured_graphs.hpp"
#include "session/session.hpp"

namespace ortbind::core {

/// Why a run is being stopped.
struct StopReason {
  /// The time-out that has passed, or zero if someone cancelled the run.
  std::chrono::microseconds timeout{0};

  [[nodiscard]] Failure describe() const noexcept;
};

/// A binding's OrtRunOptions, through which ORT can also be told to stop its run.
class RunOptions {
 public:
  /// How a run differs from an ordinary one.
  struct Variant {
    int graph = CapturedGraphs::kNoGraph;
    bool queued = false;
    bool shrinks = false;

    auto operator<=>(const Variant&) const = default;
  };

  /// The options are those of ortbind_binding_create.
  RunOptions(const Session& session, const Options& options);

  [[nodiscard]] bool has_adapters() const { return !adapters_.empty(); }
  [[nodiscard]] const OrtRunOptions* ordinary() const { return ordinary_.get(); }
  [[nodiscard]] const OrtRunOptions* get(Variant variant);

  /// From any thread: stops the run in progress at its next operator, and all runs until resume.
  void stop(StopReason reason) noexcept;
  void resume() noexcept;
  [[nodiscard]] bool is_stopped() const { return stopped_; }
  /// Call only while it is stopped.
  [[nodiscard]] StopReason stop_reason() const { return reason_; }

 private:
  [[nodiscard]] Owned<OrtRunOptions> make(Variant variant) const;

  const Session& session_;
  Pairs entries_;
  std::vector<Owned<OrtLoraAdapter>> adapters_;
  Owned<OrtRunOptions> ordinary_;
  Mutex<LockRank::kLeaf> mutex_;
  /// Each is kept, since ORT logs a warning whenever an entry is set again.
  std::map<Variant, Owned<OrtRunOptions>> variants_;
  StopReason reason_;
  std::atomic<bool> stopped_{false};
};

}  // namespace ortbind::core
