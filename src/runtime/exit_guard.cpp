#include "runtime/exit_guard.hpp"

#include <array>
#include <bit>
#include <chrono>
#include <cstdlib>
#include <thread>

#include "runtime/error.hpp"

namespace ortbind::core {
namespace {

/// One for each kind of object that runs models, with room to spare.
std::array<std::atomic<bool (*)()>, 8> interrupters{};

/// A hung device must not keep the process from ending.
constexpr std::chrono::seconds kLongestWait{20};
/// Each handler costs memory for good, so after this many they are added ever more seldom.
constexpr uint64_t kEagerHandlers = 1024;

}  // namespace

void ExitGuard::refuse() { fail(Code::kCancelled, "the process is exiting"); }

void ExitGuard::arm() {
  static std::atomic<uint64_t> calls{0};
  const uint64_t call = ++calls;
  if (call <= kEagerHandlers || std::has_single_bit(call)) {
    static_cast<void>(std::atexit(drain));
  }
}

void ExitGuard::on_exit(bool (*interrupt)()) {
  for (auto& slot : interrupters) {
    // Threads would fight over the cache line if each call wrote it.
    auto held = slot.load(std::memory_order_relaxed);
    if ((held == nullptr && slot.compare_exchange_strong(held, interrupt)) || held == interrupt) {
      return;
    }
  }
}

void ExitGuard::drain() {
  if (exiting_.exchange(true)) {
    return;
  }
#ifndef _WIN32  // Windows has ended all other threads by the time a library's handlers run.
  const auto deadline = std::chrono::steady_clock::now() + kLongestWait;
  bool busy = true;
  while (busy && std::chrono::steady_clock::now() < deadline) {
    // Also the first time: a guard that was made just before the flag was set must become visible.
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
    busy = false;
    for (const auto& slot : interrupters) {
      const auto interrupt = slot.load();
      busy = (interrupt != nullptr && interrupt()) || busy;
    }
    PerThread<Depth>::for_each([&busy](const Depth& depth) { busy = busy || depth.guards != 0; });
  }
#endif
}

}  // namespace ortbind::core
