// The scheduler alone: tickets instead of requests, and a clock that the test moves.
#include "serving/batch_policy.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <deque>
#include <functional>
#include <random>

#include "serving/batch_tuner.hpp"

namespace ortbind::core {
namespace {

using std::chrono::microseconds;
using std::chrono::nanoseconds;
using Lengths = std::vector<int64_t>;

class BatchPolicyTest : public testing::Test {
 protected:
  BatchTicket& add(int64_t length, int64_t rows = 1, int64_t priority = 0) {
    BatchTicket& ticket = tickets.emplace_back();
    ticket.group = "usual";
    ticket.length = length;
    ticket.rows = rows;
    ticket.priority = priority;
    ticket.queued_at = now;
    queue.push(ticket);
    return ticket;
  }

  void add_all(const Lengths& lengths) {
    for (const int64_t length : lengths) {
      add(length);
    }
  }

  BatchPlan take(const BatchBudget& budget, int session = 0) {
    const BatchPlan plan = plan_batch(queue, session, budget);
    for (BatchTicket* member : plan.members) {
      if (member == plan.members.front()) {
        queue.take(*member);
      } else {
        queue.withdraw(*member);
      }
    }
    return plan;
  }

  Lengths take_lengths(const BatchBudget& budget, int session = 0) {
    Lengths lengths;
    for (const BatchTicket* member : take(budget, session).members) {
      lengths.push_back(member->length);
    }
    return lengths;
  }

  /// Serves 64 callers, who ask again at once, on a device that takes `time` for so many padded
  /// tokens. Returns the tokens served in each microsecond, once the tuner has had time to learn.
  double serve(const std::function<int64_t()>& length, const std::function<double(double)>& time) {
    constexpr int kBatches = 1000;
    while (queue.entries().size() < 64) {
      add(length());
    }
    double served = 0;
    double spent = 0;
    for (int batch = 0; batch < 2 * kBatches; ++batch) {
      const auto& oldest = static_cast<const BatchTicket&>(queue.entries().front());
      const BatchPlan plan =
          take(tuner.budget({.rows = 256, .run_cost = BatchBudget::kNoLimit}, oldest.length));
      const int64_t padded = plan.rows * plan.length;
      const double taken = time(static_cast<double>(padded));
      tuner.record(padded, nanoseconds(static_cast<int64_t>(1000 * taken)));
      for (const BatchTicket* member : plan.members) {
        served += batch < kBatches ? 0 : static_cast<double>(member->length);
        add(length());
      }
      spent += batch < kBatches ? 0 : taken;
    }
    return served / spent;
  }

  Condition::Time now;
  ServingMutex mutex;
  std::deque<BatchTicket> tickets;
  RequestQueue queue{"batcher", {}, mutex};
  BatchTuner tuner;
};

TEST_F(BatchPolicyTest, AnEmptyQueueGivesNoBatch) {
  EXPECT_EQ(take_lengths({.rows = 8}), Lengths{});
}

TEST_F(BatchPolicyTest, WithNoPaddingOnlyEqualLengthsOfOneGroupJoin) {
  add_all({5, 6, 5});
  add(5).group = "other";
  add(5).group = "";
  add(5).group = "";
  for (const Lengths& expected : std::vector<Lengths>{{5, 5}, {6}, {5}, {5}, {5}}) {
    EXPECT_EQ(take_lengths({.rows = 8}), expected);
  }
}

TEST_F(BatchPolicyTest, NeighboursInLengthJoinWhileTheirPaddingCostsLessThanARun) {
  add_all({10, 200, 12, 9, 190, 40});
  const BatchBudget budget = {.rows = 8, .run_cost = 10};
  EXPECT_EQ(take_lengths(budget), (Lengths{10, 9, 12}));
  EXPECT_EQ(take_lengths(budget), (Lengths{200, 190}));
  EXPECT_EQ(take_lengths(budget), Lengths{40});
}

TEST_F(BatchPolicyTest, SmallStepsInLengthDoNotAddUpToMuchPadding) {
  add_all({10, 11, 12, 13, 14, 15, 16});
  EXPECT_EQ(take_lengths({.rows = 8, .run_cost = 6}), (Lengths{10, 11, 12, 13}));
}

TEST_F(BatchPolicyTest, TheBudgetCountsPaddedTokens) {
  add_all({10, 10, 12, 12});
  EXPECT_EQ(take_lengths({.rows = 8, .tokens = 47, .run_cost = 100}), (Lengths{10, 10, 12}));
}

TEST_F(BatchPolicyTest, ARequestIsNeverSplitAndOneOverTheBudgetRunsAlone) {
  add(1, 3);
  add(1, 9);
  add(1, 1);
  const BatchBudget budget = {.rows = 4};
  EXPECT_EQ(take(budget).rows, 4);
  EXPECT_EQ(take(budget).rows, 9);
}

TEST_F(BatchPolicyTest, ASessionTakesOnlyTheStreamsThatItHas) {
  add(1).session = 1;
  add(1).session = 0;
  add(1).session = 1;
  EXPECT_EQ(take(BatchBudget{.rows = 8}, 0).rows, 1);
  EXPECT_EQ(take(BatchBudget{.rows = 8}, 0).rows, 0);
  EXPECT_EQ(take(BatchBudget{.rows = 8}, 1).rows, 2);
}

TEST_F(BatchPolicyTest, ABatchStartsAtOnceIfItIsFullAndElseAfterItsOldestRequestsDelay) {
  const Condition::Time first = now;
  add(1);
  now += microseconds(30);
  add(1);
  EXPECT_EQ(plan_batch(queue, 0, {.rows = 3}).start_time(microseconds(0)), first);
  EXPECT_EQ(plan_batch(queue, 0, {.rows = 3}).start_time(microseconds(100)),
            first + microseconds(100));
  EXPECT_EQ(plan_batch(queue, 0, {.rows = 2}).start_time(microseconds(100)), first);
}

TEST_F(BatchPolicyTest, PriorityChoosesWhoLeadsAndWhoJoins) {
  add(1);
  add(1);
  const BatchTicket& second = add(1, 1, 1);
  const BatchTicket& first = add(1, 1, 2);
  EXPECT_THAT(take({.rows = 2}).members, testing::ElementsAre(&first, &second));
}

TEST_F(BatchPolicyTest, AnOddRequestOfLowPriorityDoesNotStarve) {
  const BatchTicket& odd = add(500, 1, -1);
  int batches = 0;
  for (; odd.is_linked() && batches < 1000; ++batches) {
    add_all({10, 10, 10, 10});
    take({.rows = 2, .run_cost = 10});
  }
  EXPECT_EQ(batches, RequestQueue::kMaxOvertakes + 1);
}

TEST_F(BatchPolicyTest, RandomQueuesAreServedWholeAndWithinTheBudget) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): the same each time
  const auto up_to = [&](int64_t most) {
    return std::uniform_int_distribution<int64_t>(1, most)(random);
  };
  for (int round = 0; round < 200; ++round) {
    const int64_t count = up_to(60);
    for (int64_t i = 0; i < count; ++i) {
      add(up_to(30), up_to(4), up_to(3)).group = std::to_string(up_to(2));
    }
    const BatchBudget budget = {.rows = up_to(20), .tokens = up_to(300), .run_cost = up_to(40)};
    int64_t served = 0;
    while (!queue.empty()) {
      const BatchPlan plan = take(budget);
      int64_t rows = 0;
      for (const BatchTicket* member : plan.members) {
        ASSERT_EQ(member->group, plan.members.front()->group);
        ASSERT_LE(member->length, plan.length);
        rows += member->rows;
        ++served;
      }
      ASSERT_EQ(plan.rows, rows);
      ASSERT_TRUE(plan.members.size() == 1 ||
                  (rows <= budget.rows && rows * plan.length <= budget.tokens));
    }
    ASSERT_EQ(served, count);
  }
}

int64_t eight_tokens() { return 8; }

TEST_F(BatchPolicyTest, WhereARunCostsMuchTheTunerTakesAllThatWaits) {
  const double rate = serve(eight_tokens, [](double tokens) { return 5000 + tokens; });
  EXPECT_EQ(tuner.best_size(), 512);
  EXPECT_GT(rate, 0.9 * 512 / 5512);
}

TEST_F(BatchPolicyTest, WhereLargeBatchesOutgrowTheCacheTheTunerStaysBelow) {
  const double rate =
      serve(eight_tokens, [](double tokens) { return 20 + (tokens * (tokens > 64 ? 2 : 1)); });
  EXPECT_EQ(tuner.best_size(), 64);
  EXPECT_GT(rate, 0.85 * 64 / 84);
}

TEST_F(BatchPolicyTest, WhereBatchingOnlyCostsTheTunerRunsRequestsAlone) {
  serve(eight_tokens, [](double tokens) { return tokens * (100 + tokens); });
  EXPECT_EQ(tuner.best_size(), 8);
}

TEST_F(BatchPolicyTest, AfterALightLoadABurstIsStillBatched) {
  EXPECT_EQ(tuner.budget({}, 8).tokens, 256);
  for (int run = 0; run < 3; ++run) {
    tuner.record(8, microseconds(100));
  }
  EXPECT_EQ(tuner.best_size(), 8);
  EXPECT_EQ(tuner.budget({}, 8).tokens, 256);
}

TEST_F(BatchPolicyTest, TheTunerFollowsADeviceThatChanges) {
  serve(eight_tokens, [](double tokens) { return tokens * (100 + tokens); });
  serve(eight_tokens, [](double tokens) { return 500 + tokens; });
  EXPECT_EQ(tuner.best_size(), 512);
}

TEST_F(BatchPolicyTest, MixedLengthsAreServedFasterThanAlone) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): the same each time
  const auto length = [&] { return std::uniform_int_distribution<int64_t>(4, 124)(random); };
  const double rate = serve(length, [](double tokens) { return 20 + tokens; });
  EXPECT_GT(rate, 1.1 * 64 / (20 + 64));
}

}  // namespace
}  // namespace ortbind::core
