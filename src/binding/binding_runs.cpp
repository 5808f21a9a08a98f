// The parts of Binding that run the model.
#include <condition_variable>
#include <utility>

#include "binding/binding.hpp"
#include "device/fence.hpp"
#include "runtime/exit_guard.hpp"
#include "runtime/ort_messages.hpp"

namespace ortbind::core {
namespace {

/// Started runs mostly wait, for a device or for each other, so there may be more than cores.
Workers& workers() {
  constexpr size_t kMostThreads = 256;
  static auto* const pool = new Workers(kMostThreads);
  return *pool;
}

/// Ends an active run on every way out.
class Ending {
 public:
  explicit Ending(RunControl& control) : control_(control) {}
  ~Ending() { control_.end(true); }
  Ending(const Ending&) = delete;
  Ending& operator=(const Ending&) = delete;

 private:
  RunControl& control_;
};

/// Whether an error before the model began was the caller's mistake, which changes nothing.
bool is_refusal(Code code) {
  return code != Code::kFailed && code != Code::kOutOfMemory && code != Code::kCancelled &&
         code != Code::kTimedOut;
}

}  // namespace

struct Binding::Started {
  std::mutex mutex;
  std::condition_variable changed;
  /// The run is over, or all of it is on the caller's stream.
  bool executed = false;
  bool collected = false;
  /// The end of it on that stream.
  std::shared_ptr<Fence> fence;
  std::optional<Failure> failure;
};

void Binding::repeat_run() {
  const Ending ending(control_);
  control_.begin();
  try {
    const DeviceScope scope(session_->memory());
    OrtStatus* status =
        ort().RunWithBinding(session_->native(), control_.ordinary(), ort_binding_.native());
    if (status != nullptr) [[unlikely]] {
      fail_run(status, request_);
    }
    tally_.add(Counter::kRuns);
  } catch (...) {
    abandon(true);
  }
}

void Binding::run_in_full(bool active) {
  const Ending ending(control_);
  const Turn turn = prepare(active);
  execute(turn, false);
  commit();
}

Turn Binding::prepare(bool active) {
  slots_.check(state_, control_.has_adapters());
  Turn turn = active ? Turn() : Turn(*gate_, slots_.claims());
  control_.begin();
  return turn;
}

bool Binding::execute(const Turn& turn, bool may_queue) {
  CopyContext on = copy_context();
  bool began = false;
  settled_ = false;
  try {
    on.queued = may_queue;
    turn.await(*gate_, on);
    control_.stop_if_cancelled();
    slots_.fill(request_, state_);
    if (!state_.empty()) {
      state_.plan(request_, strict_, copy_context());
      for (size_t i = 0; strict_ && i < request_.fetches.size(); ++i) {
        refuse_copy(request_.fetches[i], session_->graphs() != nullptr);
      }
    }
    on.queued = may_queue && request_.may_queue;
    began = true;
    // First, so that the run can reuse the memory of results that no one else holds.
    slots_.drop_results();
    dispatch(on);
  } catch (...) {
    abandon(began);
  }
  return on.queued;
}

void Binding::dispatch(const CopyContext& context) {
  CapturedGraphs* const graphs = session_->graphs();
  if (graphs == nullptr) [[likely]] {
    const DeviceScope scope(session_->memory());
    const bool shrinks = session_->take_shrink();
    const OrtRunOptions* options =
        shrinks || context.queued
            ? control_.options_for({.queued = context.queued, .shrinks = shrinks})
            : control_.ordinary();
    settled_ = ort_binding_.run(request_, options, context) && state_.empty();
    return;
  }
  const auto turn = graphs->take_turn();
  control_.stop_if_cancelled();
  const DeviceScope scope(session_->memory());
  const auto options = [this](int graph) { return control_.options_for({.graph = graph}); };
  if (!graphs->run(request_, strict_, options, context)) {
    graphs->run_without_graph([&] {
      ort_binding_.run(request_, control_.options_for({.queued = context.queued}), context);
    });
    tally_.add(Counter::kRunsWithoutGraph);
  }
}

void Binding::commit() {
  if (!state_.empty()) {
    try {
      state_.advance(request_, copy_context());
    } catch (...) {
      abandon(true);
    }
    state_.end_step();
    state_is_result_ = true;
  }
  slots_.take_results(request_);
  tally_.add(Counter::kRuns);
  session_->note_run();
}

void Binding::abandon(bool began) {
  const Failure failure = current_failure();
  settled_ = false;
  if (began) {
    session_->await_failed_run();
  }
  if (began || !is_refusal(failure.code)) {
    slots_.drop_results();
    state_is_result_ = false;
    gate_->mark_failed();
  }
  request_.fetches.clear();
  state_.end_step();
  if (began) {
    clear_ort_binding();
  }
  if (failure.code == Code::kFailed) {
    control_.stop_if_cancelled();
  }
  if (began && failure.code == Code::kOutOfMemory) {
    const bool at_limit = reports_arena_limit(failure.message);
    fail(failure.code, "out of memory on ", session_->device().name,
         at_limit ? ", at the session's memory_limit; " : "; ", failure.message);
  }
  throw_error(failure.code, failure.message);
}

void Binding::start() {
  const bool active = gate_->begin_run();
  const bool on_stream = session_->stream() != nullptr;
  std::shared_ptr<Started> started;
  Turn turn;
  try {
    slots_.require_lasting();
    started = std::make_shared<Started>();
    turn = prepare(active);
    if (!on_stream) {
      workers().submit([this, started, turn] { run_started(*started, turn, false); });
    }
  } catch (...) {
    control_.end(true);
    throw;
  }
  {
    const std::scoped_lock lock(started_mutex_);
    started_ = started;
  }
  if (on_stream) {
    run_started(*started, turn, true);
  }
}

void Binding::run_started(Started& started, const Turn& turn, bool on_stream) noexcept {
  std::shared_ptr<Fence> fence;
  std::optional<Failure> failure;
  const ExitGuard guard;
  try {
    if (ExitGuard::exiting()) {
      ExitGuard::refuse();
    }
    if (!on_stream) {
      session_->select_gpu_on_this_thread();
    }
    if (execute(turn, on_stream)) {
      // Whoever uses these tensors next waits for the fence, and no longer for this binding.
      fence = std::make_shared<Fence>(session_->memory(), session_->stream());
      for (const Claim* claim : slots_.claims()) {
        extend_claim(*claim, fence);
      }
    } else {
      commit();
    }
  } catch (...) {
    failure = current_failure();
    settled_ = false;
    gate_->mark_failed();
  }
  control_.end(false);
  // The binding may be gone as soon as this is seen.
  const std::scoped_lock lock(started.mutex);
  started.fence = std::move(fence);
  started.failure = std::move(failure);
  started.executed = true;
  started.changed.notify_all();
}

void Binding::wait() {
  std::unique_lock finding(started_mutex_);
  const std::shared_ptr<Started> started = started_;
  finding.unlock();
  if (!started) {
    return;
  }
  std::unique_lock lock(started->mutex);
  started->changed.wait(lock, [&started] { return started->executed; });
  if (!std::exchange(started->collected, true)) {
    try {
      if (started->fence && !started->failure) {
        collect_queued(*started->fence);
      }
    } catch (...) {
      started->failure = current_failure();
    }
    finding.lock();
    started_.reset();
    gate_->leave();
  }
  if (started->failure) {
    throw_error(started->failure->code, started->failure->message);
  }
}

void Binding::collect_queued(Fence& fence) {
  try {
    fence.wait();
  } catch (...) {
    abandon(true);
  }
  commit();
}

void Binding::finish() noexcept {
  try {
    wait();
  } catch (...) {  // NOLINT(bugprone-empty-catch)
  }
}

}  // namespace ortbind::core
