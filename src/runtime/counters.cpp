#include "runtime/counters.hpp"

#include <atomic>

#include "runtime/exit_guard.hpp"

namespace ortbind::core {
namespace {

struct alignas(kCacheLine) Shard {
  std::array<std::atomic<int64_t>, kCounterCount> values{};
};

std::array<Shard, kShards> shards;

}  // namespace

void add_to_process(Counter counter, int64_t amount) {
  auto& value = shards[thread_shard()].values[static_cast<size_t>(counter)];
  value.fetch_add(amount, std::memory_order_relaxed);
}

int64_t process_count(Counter counter) {
  int64_t total = 0;
  for (const Shard& shard : shards) {
    total += shard.values[static_cast<size_t>(counter)].load(std::memory_order_relaxed);
  }
  return total;
}

}  // namespace ortbind::core
