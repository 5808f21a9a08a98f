#pragma once

#include <chrono>
#include <functional>
#include <map>

namespace ortbind::core {

/// The time `delay` from now. Delays too long for the clock become a century.
std::chrono::steady_clock::time_point deadline_after(std::chrono::microseconds delay);

/// Calls `ring` on the one timer thread of the core, with no lock held. Setting and clearing it
/// allocate nothing.
class Alarm {
 public:
  /// `ring` must not throw or wait. It may clear or destroy any alarm, its own too.
  explicit Alarm(std::function<void()> ring);
  ~Alarm() { clear(); }
  Alarm(const Alarm&) = delete;
  Alarm& operator=(const Alarm&) = delete;

  /// The alarm must be clear.
  void set(std::chrono::microseconds delay);
  /// Once this returns, `ring` is not running on another thread and will not be called.
  void clear();

 private:
  struct Clock;
  using Schedule = std::multimap<std::chrono::steady_clock::time_point, Alarm*>;

  std::function<void()> ring_;
  /// Its entry, which is either here or, while it is set, in the clock's schedule.
  Schedule::node_type node_;
  Schedule::iterator entry_;
};

}  // namespace ortbind::core
