// What a generator decides without a model: its next step, when an answer ends, and what it reuses.
#include <gtest/gtest.h>

#include <deque>

#include "generation/prefix_index.hpp"
#include "generation/step_scheduler.hpp"
#include "generation/stop_rules.hpp"
#include "runtime/error.hpp"

namespace ortbind::core {
namespace {

/// Plays prompts of these lengths, each with `steps` decode steps, and names what is run: "p5" is
/// a prefill of 5 tokens, and "d2" a decode step of 2 rows.
std::string schedule(int64_t slots, int64_t chunk, std::deque<int64_t> prompts, int steps) {
  StepScheduler scheduler(slots, chunk);
  std::vector<std::string> runs;
  std::vector<int> rows;
  int64_t left = 0;
  while (true) {
    const auto [action, tokens] = scheduler.next({!prompts.empty(), std::ssize(rows), left});
    if (action == StepScheduler::Action::kRest) {
      return join(runs, " ");
    }
    if (action == StepScheduler::Action::kAdmit) {
      left = prompts.front();
      prompts.pop_front();
    } else if (action == StepScheduler::Action::kPrefill) {
      runs.push_back(text("p", tokens));
      left -= tokens;
      rows.resize(rows.size() + (left == 0 ? 1 : 0), steps);
    } else {
      runs.push_back(text("d", rows.size()));
      for (int& row : rows) {
        --row;
      }
      std::erase(rows, 0);
    }
  }
}

TEST(StepScheduler, DecodesBetweenTheChunksOfALongPrompt) {
  EXPECT_EQ(schedule(4, 8, {2, 20}, 5), "p2 d1 p8 d1 p8 d1 p4 d2 d2 d1 d1 d1");
}

TEST(StepScheduler, PrefillsWithoutAPauseWhileNothingIsDecoded) {
  EXPECT_EQ(schedule(4, 8, {20}, 1), "p8 p8 p4 d1");
}

TEST(StepScheduler, AdmitsShortPromptsTogetherUpToOneChunk) {
  EXPECT_EQ(schedule(8, 8, {3, 3, 2, 3, 3, 3}, 2), "p3 p3 p2 d3 p3 p3 d5 p3 d3 d1");
}

TEST(StepScheduler, FillsASlotAsSoonAsItIsFreeAndNoSooner) {
  EXPECT_EQ(schedule(2, 8, {1, 1, 1}, 2), "p1 p1 d2 d2 p1 d1 d1");
  EXPECT_EQ(schedule(1, 8, {3, 4}, 2), "p3 d1 d1 p4 d1 d1");
  EXPECT_EQ(schedule(1, 8, {}, 2), "");
}

std::pair<FinishReason, size_t> verdict_on(const Sampling& sampling, const TokenIds& answer,
                                           int64_t room = 100) {
  const StopVerdict verdict = apply_stop_rules(sampling, answer, room);
  return {verdict.reason, verdict.settled};
}

TEST(StopRules, LeaveOutWhatStopsAnAnswerAndHoldBackWhatMight) {
  using enum FinishReason;
  using Verdict = std::pair<FinishReason, size_t>;
  const Sampling sampling = {
      .max_new_tokens = 6, .stop_tokens = {9}, .stop_sequences = {{1, 1, 2}, {3, 4}, {5, 3, 4}}};
  EXPECT_EQ(verdict_on(sampling, {7}), Verdict(kNone, 1));
  EXPECT_EQ(verdict_on(sampling, {9}), Verdict(kStopToken, 0));
  EXPECT_EQ(verdict_on(sampling, {7, 1}), Verdict(kNone, 1));
  EXPECT_EQ(verdict_on(sampling, {7, 1, 7}), Verdict(kNone, 3));
  EXPECT_EQ(verdict_on(sampling, {7, 1, 9}), Verdict(kStopToken, 2));
  EXPECT_EQ(verdict_on(sampling, {1, 1, 1}), Verdict(kNone, 1));
  EXPECT_EQ(verdict_on(sampling, {1, 1, 1, 2}), Verdict(kStopSequence, 1));
  EXPECT_EQ(verdict_on(sampling, {7, 5, 3, 4}), Verdict(kStopSequence, 1));
  EXPECT_EQ(verdict_on(sampling, {7, 7, 7, 7, 1, 1}), Verdict(kMaxNewTokens, 6));
  EXPECT_EQ(verdict_on(sampling, {7, 7, 7, 7, 7, 9}), Verdict(kStopToken, 5));
  EXPECT_EQ(verdict_on(sampling, {7, 1}, 2), Verdict(kMaxTokens, 2));
}

TEST(PrefixMatch, LeavesTheLastTokenAndCutsOnlyStateWithHistory) {
  const auto match = [](bool has_history, const TokenIds& prompt, const std::string& scope = "a") {
    const PrefixMatch found = match_prefix({"a", TokenIds{1, 2, 3}, has_history}, scope, prompt);
    return TokenIds{found.shared, found.usable};
  };
  EXPECT_EQ(match(true, {1, 2, 3, 4}), (TokenIds{3, 3}));
  EXPECT_EQ(match(true, {1, 2, 3}), (TokenIds{2, 2}));
  EXPECT_EQ(match(true, {1, 9, 3, 4}), (TokenIds{1, 1}));
  EXPECT_EQ(match(true, {1}), (TokenIds{0, 0}));
  EXPECT_EQ(match(true, {1, 2, 3, 4}, "b"), (TokenIds{0, 0}));
  EXPECT_EQ(match(false, {1, 2, 3, 4}), (TokenIds{3, 3}));
  EXPECT_EQ(match(false, {1, 2, 9, 4}), (TokenIds{2, 0}));
}

class PrefixIndexTest : public testing::Test {
 protected:
  bool save(const TokenIds& tokens, int64_t bytes, bool has_history = true, const char* key = "") {
    const auto scope = std::make_shared<const std::string>(key);
    const bool has_room = index.make_room({*scope, tokens, has_history}, bytes);
    if (has_room) {
      index.add({scope, tokens, has_history, bytes, nullptr});
    }
    return has_room;
  }

  [[nodiscard]] std::vector<TokenIds> kept() const {
    std::vector<TokenIds> all;
    for (const PrefixIndex::Entry& entry : index.entries()) {
      all.push_back(entry.tokens);
    }
    return all;
  }

  PrefixIndex index{1000};
};

TEST_F(PrefixIndexTest, DropsTheLeastRecentlyUsedToStayWithinItsBytes) {
  save({1}, 400);
  save({2}, 400);
  index.touch(index.entries().back());
  save({3}, 400);
  EXPECT_FALSE(save({4}, 1001));
  EXPECT_EQ(kept(), (std::vector<TokenIds>{{3}, {1}}));
  EXPECT_EQ(index.bytes(), 800);
}

TEST_F(PrefixIndexTest, KeepsOnlyTheLongestTurnOfAConversation) {
  save({1, 2}, 20);
  save({1, 2}, 20, true, "another user");
  EXPECT_TRUE(save({1, 2, 3}, 30));
  EXPECT_FALSE(save({1}, 10));
  EXPECT_EQ(kept(), (std::vector<TokenIds>{{1, 2, 3}, {1, 2}}));
  EXPECT_EQ(index.bytes(), 50);
}

TEST_F(PrefixIndexTest, KeepsEachPointOfStateWithNoHistory) {
  save({1, 2}, 20, false);
  EXPECT_TRUE(save({1, 2, 3}, 30, false));
  EXPECT_FALSE(save({1, 2}, 20, false));
  EXPECT_EQ(kept(), (std::vector<TokenIds>{{1, 2}, {1, 2, 3}}));
}

TEST_F(PrefixIndexTest, BoundsItsEntriesHoweverSmall) {
  for (int64_t token = 0; token < 300; ++token) {
    save({token}, 1);
  }
  EXPECT_EQ(index.entries().size(), PrefixIndex::kMostEntries);
}

}  // namespace
}  // namespace ortbind::core
