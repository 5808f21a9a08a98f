#include "runtime/alarm.hpp"

#include <algorithm>
#include <condition_variable>
#include <map>
#include <mutex>
#include <thread>

namespace ortbind::core {
namespace {

using Time = std::chrono::steady_clock::time_point;

struct Clock {
  std::mutex mutex;
  std::condition_variable earlier;
  std::map<Alarm::Key, std::function<void()>> alarms;
  uint64_t serial = 0;
  /// Runs mostly end long before their time-out, so the thread is woken only for an earlier one.
  Time wakes_at = Time::max();

  [[noreturn]] void tick() {
    std::unique_lock lock(mutex);
    while (true) {
      if (alarms.empty()) {
        wakes_at = Time::max();
        earlier.wait(lock);
        continue;
      }
      const auto first = alarms.begin();
      wakes_at = first->first.first;
      if (wakes_at <= std::chrono::steady_clock::now()) {
        first->second();
        alarms.erase(first);
      } else {
        earlier.wait_until(lock, Time(wakes_at));
      }
    }
  }
};

/// Never destroyed: its thread runs until the process ends.
Clock& the_clock() {
  static Clock* const instance = [] {
    auto* clock = new Clock;
    std::thread([clock] { clock->tick(); }).detach();
    return clock;
  }();
  return *instance;
}

}  // namespace

Time deadline_after(std::chrono::microseconds delay) {
  constexpr std::chrono::microseconds kCentury = std::chrono::years(100);
  return std::chrono::steady_clock::now() + std::min(delay, kCentury);
}

Alarm::Alarm(std::chrono::microseconds delay, std::function<void()> ring) {
  Clock& clock = the_clock();
  const std::scoped_lock lock(clock.mutex);
  key_ = {deadline_after(delay), clock.serial++};
  clock.alarms.emplace(key_, std::move(ring));
  if (key_.first < clock.wakes_at) {
    clock.earlier.notify_one();
  }
}

Alarm::~Alarm() {
  Clock& clock = the_clock();
  const std::scoped_lock lock(clock.mutex);
  clock.alarms.erase(key_);
}

}  // namespace ortbind::core
