#include "runtime/counters.hpp"

#include "runtime/per_thread.hpp"

namespace ortbind::core {
namespace {

struct Counts {
  std::array<std::atomic<int64_t>, kCounterCount> values{};
};

}  // namespace

void add_to_process(Counter counter, int64_t amount) {
  add_to_own(PerThread<Counts>::mine().values[static_cast<size_t>(counter)], amount);
}

int64_t process_count(Counter counter) {
  int64_t total = 0;
  PerThread<Counts>::for_each(
      [&](const Counts& counts) { total += counts.values[static_cast<size_t>(counter)].load(); });
  return total;
}

}  // namespace ortbind::core
