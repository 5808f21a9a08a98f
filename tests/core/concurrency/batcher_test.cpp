// Batchers under many callers at once, and under more load than they can serve.
#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <iterator>
#include <optional>
#include <random>
#include <thread>
#include <vector>

#include "support/batching.hpp"

namespace ortbind::test {
namespace {

using namespace std::chrono_literals;

constexpr unsigned kCallers = 12;
constexpr int kRequests = 60;

void on_each_caller(const std::function<void(std::mt19937&)>& call) {
  std::vector<std::jthread> callers;
  callers.reserve(kCallers);
  for (unsigned index = 0; index < kCallers; ++index) {
    callers.emplace_back([&call, index] {
      SCOPED_TRACE(::testing::Message() << "caller " << index << " of seed " << seed());
      std::mt19937 random((seed() * kCallers) + index);
      call(random);
    });
  }
}

int between(std::mt19937& random, int least, int most) {
  return std::uniform_int_distribution(least, most)(random);
}

enum class Fate : std::uint8_t {
  kWrong,
  kPoisoned,
  kCancelled,
  kExpired,
  kEmpty,
  kRun,
  kSubmitted
};

Fate draw_fate(std::mt19937& random) {
  const int drawn = between(random, 0, 14);
  return static_cast<Fate>(drawn < 5 ? drawn : 5 + (drawn % 2));
}

/// Makes a request of a Batcher or a Stream. Nothing if it was stopped, as its fate allows.
template <class Target>
std::optional<Tensor> meet(Fate fate, const Target& target, const Tensor& x, std::mt19937& random) {
  Options options = {{"priority", between(random, -1, 1)}};
  if (fate == Fate::kExpired) {
    options.add("timeout_us", between(random, 1, 3000));
  }
  try {
    if (fate == Fate::kRun) {
      return target.run({{"x", x}}, options).at(0).template as<Tensor>();
    }
    const PendingRequest request = target.submit({{"x", x}}, options);
    if (fate == Fate::kCancelled) {
      std::this_thread::sleep_for(std::chrono::microseconds(between(random, 0, 1000)));
      request.cancel();
    }
    return request.take_outputs().at(0).as<Tensor>();
  } catch (const Error& error) {
    EXPECT_TRUE((fate == Fate::kCancelled && error.code() == Code::kCancelled) ||
                (fate == Fate::kExpired && error.code() == Code::kTimedOut))
        << error.what();
    return std::nullopt;
  }
}

void expect_each_ended_once(const RequestCounts& counts) {
  EXPECT_EQ(counts.accepted,
            counts.succeeded + counts.failed + counts.cancelled + counts.timed_out);
  EXPECT_EQ(counts.queued, 0);
  EXPECT_EQ(counts.queued_bytes, 0);
}

TEST(ManyCallers, EachGetsWhatItGetsAloneAmongWrongCancelledExpiredAndEmptyOnes) {
  const Session session = open_gated("gated_tokens");
  // The delay makes sure of batches, even if the callers never overlap by themselves.
  for (const int delay : {0, 2000}) {
    const Batcher batcher(session, {{"padding.x", 9}, {"max_delay_us", delay}});
    std::atomic<std::int64_t> succeeded = 0;
    std::atomic<std::int64_t> poisoned = 0;
    on_each_caller([&](std::mt19937& random) {
      for (int i = 0; i < kRequests; ++i) {
        const Fate fate = draw_fate(random);
        const std::int64_t count = fate == Fate::kEmpty ? 0 : between(random, 1, 3);
        const std::int64_t length = between(random, 1, 6);
        const auto first = static_cast<float>(between(random, 0, 200));
        if (fate == Fate::kWrong) {
          EXPECT_ERROR(batcher.run({{"x", rows({1, 2})}}), Code::kShapeMismatch);
        } else if (fate == Fate::kPoisoned) {
          EXPECT_ERROR(batcher.run({{"x", tokens(count, length, Gate::poison())}}), Code::kFailed);
          ++poisoned;
        } else if (const auto y = meet(fate, batcher, tokens(count, length, first), random)) {
          EXPECT_EQ(y->shape(), (Shape{count, length, 2}));
          EXPECT_EQ(floats(*y), linear(counting(2 * count * length, first)));
          ++succeeded;
        }
      }
    });
    const BatcherStatistics statistics = batcher.statistics();
    expect_each_ended_once(statistics.requests);
    EXPECT_EQ(statistics.requests.succeeded, succeeded);
    EXPECT_EQ(statistics.requests.failed, poisoned);
    EXPECT_EQ(statistics.unbatched_because + statistics.unpadded_because, "");
    if (delay > 0) {
      EXPECT_LT(statistics.batch_rows.count, statistics.waiting_us.count);
    }
  }
}

TEST(ManyCallers, EachStreamHasTheTotalOfItsOwnSuccessfulChunks) {
  const Batcher batcher(open_gated("gated_stream"), {{"state.next_total", "total"}});
  on_each_caller([&](std::mt19937& random) {
    const Stream stream = batcher.open_stream();
    Floats total = {0, 0};
    for (int i = 0; i < kRequests; ++i) {
      const Fate fate = draw_fate(random);
      const Floats step = {static_cast<float>(between(random, 0, 9)), 1};
      if (fate == Fate::kWrong || fate == Fate::kEmpty) {
        EXPECT_ERROR(stream.run({{"x", rows({})}}), Code::kShapeMismatch);
      } else if (fate == Fate::kPoisoned) {
        EXPECT_ERROR(stream.run({{"x", rows({Gate::poison() - total[0], 0})}}), Code::kFailed);
      } else if (const auto y = meet(fate, stream, rows(step), random)) {
        total = {total[0] + step[0], total[1] + step[1]};
        EXPECT_EQ(floats(*y), linear(total));
      }
    }
  });
  expect_each_ended_once(batcher.statistics().requests);
  EXPECT_EQ(batcher.statistics().unbatched_because, "");
}

TEST(ManyCallers, ClosingUnderThemEndsEveryAcceptedRequestOnce) {
  const Session session = open("linear_stream");
  for (int round = 1; round <= 5; ++round) {
    const Batcher batcher(session, {{"state.next_total", "total"}, {"max_queued_requests", 16}});
    const CompletionQueue ended = CompletionQueue::create();
    std::atomic<std::int64_t> accepted = 0;
    on_each_caller([&](std::mt19937& /*random*/) {
      const auto call_until_closed = [&] {
        const Stream stream = batcher.open_stream();
        while (true) {
          const auto request = stream.submit({{"x", rows({1, 2})}}, {{"wait_for_room_us", -1}});
          const std::int64_t tag = accepted++;
          request.notify(ended, tag);
          if (tag == 20L * round) {
            batcher.close();
          }
        }
      };
      EXPECT_ERROR(call_until_closed(), Code::kClosed);
    });
    std::vector<int> ends(static_cast<std::size_t>(accepted.load()));
    for (std::size_t i = 0; i < ends.size(); ++i) {
      ++ends.at(static_cast<std::size_t>(ended.poll(60s).value_or(-1)));
    }
    EXPECT_THAT(ends, ::testing::Each(1));
    EXPECT_EQ(ended.poll(0s), std::nullopt);
  }
}

std::ptrdiff_t thread_count() {
  return std::distance(std::filesystem::directory_iterator("/proc/self/task"), {});
}

// The gate is the clock: while one batch runs, ten times as many requests arrive as it serves.
TEST(Overload, AtTenTimesTheLoadMemoryAndThreadsStayFlatAndEveryBatchIsFull) {
  constexpr std::int64_t kBatch = 8;
  constexpr std::int64_t kRounds = 25;
  const Batcher batcher =
      one_worker(open_gated(), {{"max_batch_rows", kBatch}, {"max_queued_requests", kBatch}});
  const Tensor x = rows({1, 2});
  Longs bytes;
  std::vector<std::ptrdiff_t> threads;
  for (int round = 0; round < kRounds; ++round) {
    Blocker blocker(batcher, {{"x", rows(counting(2 * kBatch))}});
    std::vector<PendingRequest> accepted;
    const std::int64_t allocations = runtime::allocations();
    for (int i = 0; i < 10 * kBatch; ++i) {
      // A refusal that waited for room would wait for ever, since the gate is closed.
      const auto error = error_of([&] { accepted.push_back(batcher.submit({{"x", x}})); });
      EXPECT_EQ(error ? std::optional(error->code()) : std::nullopt,
                i < kBatch ? std::nullopt : std::optional(Code::kQueueFull));
    }
    EXPECT_EQ(runtime::allocations() - allocations, kBatch) << "a refusal copies nothing";
    bytes.push_back(runtime::live_bytes());
    threads.push_back(thread_count());
    blocker.open();
    for (const PendingRequest& request : accepted) {
      EXPECT_EQ(floats(request), (Floats{7, 10}));
    }
  }
  EXPECT_LE(std::ranges::max(bytes), std::max(bytes.at(1), bytes.at(2)));
  EXPECT_LE(std::ranges::max(threads), threads.at(1));
  const BatcherStatistics statistics = batcher.statistics();
  EXPECT_EQ(statistics.requests.refused, 9 * kBatch * kRounds);
  EXPECT_EQ(statistics.batch_rows.mean(), kBatch);
  expect_each_ended_once(statistics.requests);
}

}  // namespace
}  // namespace ortbind::test
