#ifndef ORTBIND_CPP_COMPLETION_HPP
#define ORTBIND_CPP_COMPLETION_HPP

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <optional>

#include "ortbind/cpp/error.hpp"
#include "ortbind/cpp/handle.hpp"
#include "ortbind/ortbind.h"

namespace ortbind {

/// Lets one thread wait for any number of runs. See Completion::notify.
///
/// Closing it wakes those that poll with Code::kClosed.
class CompletionQueue : public Handle<ortbind_completion_queue_close> {
 public:
  using Handle::Handle;

  [[nodiscard]] static CompletionQueue create() {
    return detail::make<CompletionQueue>(ortbind_completion_queue_create);
  }

  /// The tag of a run that has ended, waiting as long as it takes.
  [[nodiscard]] std::int64_t poll() const { return take(-1).value_or(0); }

  /// The same, or nothing after `timeout`.
  [[nodiscard]] std::optional<std::int64_t> poll(std::chrono::microseconds timeout) const {
    return take(std::max<std::int64_t>(timeout.count(), 0));
  }

 private:
  [[nodiscard]] std::optional<std::int64_t> take(std::int64_t microseconds) const {
    std::int64_t tag = 0;
    const auto count =
        detail::get<std::int64_t>(ortbind_completion_queue_poll, handle(), microseconds, &tag, 1);
    return count == 1 ? std::optional(tag) : std::nullopt;
  }
};

/// The outcome of one run that Binding::submit started. Any thread may use it, also after the
/// binding has gone on to other runs. Closing it neither waits for the run nor cancels it.
class Completion : public Handle<ortbind_completion_close> {
 public:
  using Handle::Handle;

  /// Waits for the run and throws its error, if any. The binding is usable again afterwards.
  void wait() const { check(ortbind_completion_wait(handle())); }

  /// Asks this run to stop with Code::kCancelled. It never affects a later one.
  void cancel() const { check(ortbind_completion_cancel(handle())); }

  /// Has `queue` report `tag` when the run has ended, after which `wait` returns at once.
  void notify(const CompletionQueue& queue, std::int64_t tag) const {
    check(ortbind_completion_notify(handle(), queue.handle(), tag));
  }
};

}  // namespace ortbind

#endif  // ORTBIND_CPP_COMPLETION_HPP
