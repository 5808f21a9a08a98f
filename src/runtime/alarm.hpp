#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <utility>

namespace ortbind::core {

/// The time `delay` from now. Delays too long for the clock become a century.
std::chrono::steady_clock::time_point deadline_after(std::chrono::microseconds delay);

/// Calls `ring` on a thread of the core's after `delay`, unless destroyed first. Once the
/// destructor returns, `ring` is not running and never will.
class Alarm {
 public:
  Alarm(std::chrono::microseconds delay, std::function<void()> ring);
  ~Alarm();
  Alarm(const Alarm&) = delete;
  Alarm& operator=(const Alarm&) = delete;

  /// The deadline, and a serial number that tells equal deadlines apart.
  using Key = std::pair<std::chrono::steady_clock::time_point, uint64_t>;

 private:
  Key key_;
};

}  // namespace ortbind::core
