#include "runtime/alarm.hpp"

#include <algorithm>
#include <thread>
#include <utility>

#include "runtime/lock_order.hpp"

namespace ortbind::core {

using Time = std::chrono::steady_clock::time_point;

struct Alarm::Clock {
  Mutex<LockRank::kLeaf> mutex;
  Condition earlier;
  Condition rung;
  Schedule schedule;
  /// Runs mostly end long before their time-out, so the thread is woken only for an earlier one.
  Time wakes_at = Time::max();
  const Alarm* ringing = nullptr;
  std::thread::id thread;

  /// Never destroyed: its thread runs until the process ends.
  static Clock& get() {
    static Clock* const instance = [] {
      auto* clock = new Clock;
      std::thread([clock] { clock->tick(); }).detach();
      return clock;
    }();
    return *instance;
  }

  [[nodiscard]] Time next_deadline() const {
    return schedule.empty() ? Time::max() : schedule.begin()->first;
  }

  [[noreturn]] void tick() {
    std::unique_lock lock(mutex);
    thread = std::this_thread::get_id();
    while (true) {
      wakes_at = next_deadline();
      if (wakes_at > std::chrono::steady_clock::now()) {
        earlier.wait(mutex, [this] { return next_deadline() < wakes_at; }, wakes_at);
        continue;
      }
      Alarm& alarm = *schedule.begin()->second;
      alarm.node_ = schedule.extract(schedule.begin());
      ringing = &alarm;
      // A copy, since ringing may destroy the alarm.
      const std::function<void()> ring = alarm.ring_;
      lock.unlock();
      ring();
      lock.lock();
      ringing = nullptr;
      rung.notify_all();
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
  } else if (clock.ringing == this && clock.thread != std::this_thread::get_id()) {
    clock.rung.wait(clock.mutex, [&] { return clock.ringing != this; });
  }
}

}  // namespace ortbind::core
