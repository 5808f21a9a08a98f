// The check of the order of locks, which every other test of a build with assertions relies on.
#undef NDEBUG
#include "../../src/runtime/lock_order.hpp"

#include <gtest/gtest.h>

#include <mutex>

namespace ortbind::core {
namespace {

TEST(LockOrderOnCpu, TakingLocksAgainstTheOrderEndsTheProcess) {
  Mutex<LockRank::kRunControl> earlier;
  Mutex<LockRank::kLeaf> later;
  {
    const std::scoped_lock first(earlier);
    const std::scoped_lock second(later);
  }
  const std::scoped_lock first(later);
  EXPECT_DEATH(earlier.lock(), "lock order violated");
}

TEST(LockOrderOnCpu, WaitingUnderAShortLockEndsTheProcess) {
  Mutex<LockRank::kLeaf> storage;
  lock_order::about_to_wait();
  const std::scoped_lock lock(storage);
  EXPECT_DEATH(lock_order::about_to_wait(), "waiting while holding a short lock");
}

}  // namespace
}  // namespace ortbind::core
