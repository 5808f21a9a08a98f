#include "runtime/exit_guard.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <chrono>
#include <cstdlib>
#include <thread>

#include "runtime/error.hpp"

namespace ortbind::core {
namespace {

struct alignas(kCacheLine) GuardCount {
  std::atomic<int> guards{0};
};

std::array<GuardCount, kShards> guard_counts;
std::atomic<bool (*)()> interrupter{nullptr};

/// A hung device must not keep the process from ending.
constexpr std::chrono::seconds kLongestWait{20};
/// Each handler costs memory for good, so after this many they are added ever more seldom.
constexpr uint64_t kEagerHandlers = 1024;

}  // namespace

size_t thread_shard() {
  static std::atomic<size_t> threads{0};
  thread_local const size_t shard = threads++ % kShards;
  return shard;
}

ExitGuard::ExitGuard() : shard_(thread_shard()) { ++guard_counts[shard_].guards; }

ExitGuard::~ExitGuard() { --guard_counts[shard_].guards; }

void ExitGuard::refuse() { fail(Code::kCancelled, "the process is exiting"); }

void ExitGuard::arm() {
  static std::atomic<uint64_t> calls{0};
  const uint64_t call = ++calls;
  if (call <= kEagerHandlers || std::has_single_bit(call)) {
    static_cast<void>(std::atexit(drain));
  }
}

void ExitGuard::on_exit(bool (*interrupt)()) { interrupter = interrupt; }

void ExitGuard::drain() {
  if (exiting_.exchange(true)) {
    return;
  }
#ifndef _WIN32  // Windows has ended all other threads by the time a library's handlers run.
  const auto deadline = std::chrono::steady_clock::now() + kLongestWait;
  const auto guarded = [](const GuardCount& shard) { return shard.guards.load() != 0; };
  while (std::chrono::steady_clock::now() < deadline) {
    const auto interrupt = interrupter.load();
    const bool unguarded = interrupt != nullptr && interrupt();
    if (!unguarded && std::ranges::none_of(guard_counts, guarded)) {
      return;
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
#endif
}

}  // namespace ortbind::core
