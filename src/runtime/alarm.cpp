#include "runtime/alarm.hpp"

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <thread>
#include <utility>

namespace ortbind::core {

using Time = std::chrono::steady_clock::time_point;

struct Alarm::Clock {
  std::mutex mutex;
  std::condition_variable earlier;
  Schedule schedule;
  /// Runs mostly end long before their time-out, so the thread is woken only for an earlier one.
  Time wakes_at = Time::max();

  /// Never destroyed: its thread runs until the process ends.
  static Clock& get() {
    static Clock* const instance = [] {
      auto* clock = new Clock;
      std::thread([clock] { clock->tick(); }).detach();
      return clock;
    }();
    return *instance;
  }

  [[noreturn]] void tick() {
    std::unique_lock lock(mutex);
    while (true) {
      if (schedule.empty()) {
        wakes_at = Time::max();
        earlier.wait(lock);
        continue;
      }
      wakes_at = schedule.begin()->first;
      if (wakes_at <= std::chrono::steady_clock::now()) {
        Alarm& alarm = *schedule.begin()->second;
        alarm.node_ = schedule.extract(schedule.begin());
        alarm.ring_();
      } else {
        earlier.wait_until(lock, Time(wakes_at));
      }
    }
  }
};

Time deadline_after(std::chrono::microseconds delay) {
  constexpr std::chrono::microseconds kCentury = std::chrono::years(100);
  return std::chrono::steady_clock::now() + std::min(delay, kCentury);
}

Alarm::Alarm(std::function<void()> ring) : ring_(std::move(ring)) {
  Clock::get();
  Schedule maker;
  node_ = maker.extract(maker.emplace(Time(), this));
}

void Alarm::set(std::chrono::microseconds delay) {
  Clock& clock = Clock::get();
  const Time deadline = deadline_after(delay);
  const std::scoped_lock lock(clock.mutex);
  node_.key() = deadline;
  entry_ = clock.schedule.insert(std::exchange(node_, {}));
  if (deadline < clock.wakes_at) {
    clock.earlier.notify_one();
  }
}

void Alarm::clear() {
  Clock& clock = Clock::get();
  const std::scoped_lock lock(clock.mutex);
  if (node_.empty()) {
    node_ = clock.schedule.extract(entry_);
  }
}

}  // namespace ortbind::core
