#include "tensor/gate.hpp"

#include "runtime/error.hpp"
#include "tensor/tensor.hpp"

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

bool Gate::end_direct_run(bool failed) noexcept {
  const uint64_t word = word_.fetch_and(~kDirect);
  if ((word & kWatched) != 0) {
    Wakeups wakeups;
    for (TensorUse& use : uses_) {
      use.tensor()->storage().users().end_direct_run(use, failed, wakeups);
    }
  }
  return (word & kCancel) != 0;
}

uint64_t Gate::flag_direct_run(uint64_t flag) {
  uint64_t word = word_.load();
  while ((word & kDirect) != 0 && !word_.compare_exchange_weak(word, word | flag)) {
  }
  return word;
}

bool Gate::request_cancel() { return (flag_direct_run(kCancel) & (kDirect | kCancel)) == kDirect; }

bool Gate::watch_direct_run() { return (flag_direct_run(kWatched) & kDirect) != 0; }

}  // namespace ortbind::core
