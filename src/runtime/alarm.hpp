#pragma once

#include <chrono>
#include <functional>
#include <map>

namespace ortbind::core {

/// The time `delay` from now. Delays too long for the clock become a century.
std::chrono::steady_clock::time_point deadline_after(std::chrono::microseconds delay);

/// Calls `ring` on a thread of the core's. Setting and clearing it allocate nothing.
class Alarm {
 public:
  explicit Alarm(std::function<void()> ring);
  ~Alarm() { clear(); }
  Alarm(const Alarm&) = delete;
  Alarm& operator=(const Alarm&) = delete;

  /// It must be clear.
  void set(std::chrono::microseconds delay);
  /// Once this returns, `ring` is not running and will not.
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
