#include "tensor/gate.hpp"

#include "runtime/error.hpp"

namespace ortbind::core {

void Gate::enter_with(uint64_t bits) {
  uint64_t word = word_.load(std::memory_order_relaxed);
  do {
    if ((word & kCall) != 0) {
      fail(Code::kBusy, "the binding is busy with ",
           (word & kRun) != 0 ? "a run that has not been waited for" : "a call on another thread",
           "; a binding serves one run at a time, so give each thread its own or use a pool");
    }
  } while (!word_.compare_exchange_weak(word, word | bits));
}

void Gate::enter() { enter_with(kCall); }

void Gate::leave() { word_ &= ~(kCall | kRun | kFailed); }

bool Gate::begin_slowly() {
  enter_with(kCall | kRun);
  return false;
}

void Gate::settle() {
  if ((word_.load() & kHoldMask) != 0) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return (word_.fetch_or(kAwaited) & kHoldMask) == 0; });
  }
  word_ &= ~(kAttention);
}

bool Gate::activate(bool needs_attention) {
  uint64_t word = word_.load();
  do {
    if ((word & kAttention) != 0) {
      return false;
    }
  } while (!word_.compare_exchange_weak(word, word | kActive | (needs_attention ? kAttention : 0)));
  return true;
}

bool Gate::request_cancel() {
  uint64_t word = word_.load();
  do {
    if ((word & kActive) == 0 || (word & kCancel) != 0) {
      return false;
    }
  } while (!word_.compare_exchange_weak(word, word | kCancel));
  return true;
}

bool Gate::hold() {
  uint64_t word = word_.load(std::memory_order_relaxed);
  do {
    if ((word & kRun) != 0) {
      return false;
    }
  } while (!word_.compare_exchange_weak(word, word + kHold));
  return true;
}

uint64_t Gate::active_run() const {
  const uint64_t word = word_.load();
  return (word & kActive) != 0 ? word & (kSerialMask | kActive) : 0;
}

bool Gate::await_run(uint64_t run, std::chrono::milliseconds patience) {
  std::unique_lock lock(mutex_);
  return changed_.wait_for(lock, patience, [this, run] {
    return (word_.fetch_or(kAwaited) & (kSerialMask | kActive)) != run;
  });
}

void Gate::wake() {
  const std::scoped_lock lock(mutex_);
  word_ &= ~kAwaited;
  changed_.notify_all();
}

}  // namespace ortbind::core
