// One generator's requests, from the queue to their end.
#include <chrono>
#include <ranges>
#include <thread>

#include "generation/reference.hpp"

namespace ortbind::test {
namespace {

static_assert(std::ranges::input_range<Generation>);

TEST(GeneratorWithKernels, EndsAnAnswerForEachReason) {
  const Generator generator(open("decoder_gqa"), {{"max_tokens", 12}});
  const Sampling varied = {.frequency_penalty = 100};
  const Generation whole = generator.submit({3, 1, 4}, varied);
  const Longs tokens = whole.wait();
  ASSERT_EQ(tokens.size(), 9);
  EXPECT_EQ(whole.finish_reason(), FinishReason::kMaxTokens);

  const auto expect = [&](Sampling sampling, std::ptrdiff_t count, FinishReason reason) {
    sampling.frequency_penalty = varied.frequency_penalty;
    const Generation generation = generator.submit({3, 1, 4}, sampling);
    EXPECT_EQ(generation.wait(), Longs(tokens.begin(), tokens.begin() + count));
    EXPECT_EQ(generation.finish_reason(), reason);
  };
  expect({.max_new_tokens = 1}, 1, FinishReason::kMaxNewTokens);
  expect({.stop_tokens = {tokens[4], tokens[6]}}, 4, FinishReason::kStopToken);
  expect({.stop_tokens = {tokens[0]}}, 0, FinishReason::kStopToken);
  expect({.stop_sequences = {{tokens[1], tokens[3]}, {tokens[5], tokens[6]}}}, 5,
         FinishReason::kStopSequence);
}

TEST(GeneratorOnCpu, ServesHalfPrecisionLogits) {
  const Generator generator(open("decoder_concat_f16"));
  const Generation generation = generator.submit({3, 1, 4}, telling(4));
  EXPECT_TRUE(agrees(plain(), {3, 1, 4}, tokens_of(generation), 1, 0.05F));
}

TEST(Generator, RefusesABadRequestAtOnceWithItsCause) {
  const Session session = open("decoder_gqa");
  const Generator generator(session, {{"max_tokens", 8}});
  EXPECT_ERROR(generator.submit({}), Code::kInvalidArgument, "empty");
  EXPECT_ERROR(generator.submit({1, 32}), Code::kInvalidArgument, "32 at index 1", "0 to 31");
  EXPECT_ERROR(generator.submit({-1}), Code::kInvalidArgument, "-1 at index 0");
  EXPECT_ERROR(generator.submit(Longs(8, 1)), Code::kInvalidArgument, "8 tokens",
               "max_tokens is 8");
  EXPECT_ERROR(generator.submit({1}, {.top_p = 1.5}), Code::kInvalidArgument, "top_p", "'1.5'");
  EXPECT_ERROR(generator.submit({1}, {.temperature = NAN}), Code::kInvalidArgument, "temperature");
  EXPECT_ERROR(generator.submit({1}, {.stop_tokens = {99}}), Code::kInvalidArgument, "stop_tokens");
  EXPECT_ERROR(generator.submit({1}, {}, {{"beams", 2}}), Code::kInvalidArgument, "'beams'");
  const Tensor mask = tensor_of({{1}});
  EXPECT_ERROR(generator.submit_with({{"attention_mask", mask}}, {1}), Code::kInvalidArgument,
               "attention_mask");
  EXPECT_ERROR(generator.submit_with({{"mask", mask}}, {1}), Code::kUnknownName, "'mask'");
  EXPECT_EQ(generator.statistics().requests.accepted, 0);
  EXPECT_ERROR(Generator(session).submit(Longs(64, 1)), Code::kInvalidArgument,
               "the model has 64 positions");
}

/// The first request is held in its prefill until the gate opens.
class GatedGeneratorWithKernels : public ::testing::Test {
 protected:
  void start(const Options& options) {
    generator = Generator(open_gated("decoder_concat_gated"), options);
    first = generator.submit({3, 1, 4}, telling(8));
    gate.await();
  }

  [[nodiscard]] GeneratorStatistics statistics() const { return generator.statistics(); }

  Generator generator;
  Generation first;
  Gate gate;
};

TEST_F(GatedGeneratorWithKernels, DecodesRequestsTogetherAndCountsItsWork) {
  start({});
  const Generation unread = generator.submit({2, 7}, telling(3));
  const Generation sharing = generator.submit({3, 1, 5}, telling(5));
  EXPECT_EQ(statistics().slots_in_use, 1);
  EXPECT_EQ(statistics().requests.queued, 2);
  gate.open();
  EXPECT_TRUE(agrees(plain(), {3, 1, 4}, tokens_of(first)));
  EXPECT_TRUE(agrees(plain(), {3, 1, 5}, tokens_of(sharing)));
  EXPECT_EQ(sharing.cached_tokens(), 2);
  // The first token of each comes from its prefill.
  const GeneratorStatistics done = statistics();
  EXPECT_EQ(done.batch_rows.count, 7);
  EXPECT_EQ(done.batch_rows.sum, 13);
  EXPECT_EQ(done.requests.succeeded, 3);
  EXPECT_EQ(done.batch_rows.max, 3);
  EXPECT_EQ(done.generated_tokens, 16);
  EXPECT_EQ(done.prefix_hits, 1);
  EXPECT_EQ(done.prompt_tokens, 8);
  EXPECT_EQ(done.cached_tokens, 2);
  EXPECT_EQ(done.slots_in_use, 0);
  EXPECT_EQ(done.first_token_us.count, 3);
  EXPECT_EQ(done.between_tokens_us.count, 13);
  EXPECT_DOUBLE_EQ(done.tokens_per_second(), 16e6 / static_cast<double>(done.busy_us));
}

TEST_F(GatedGeneratorWithKernels, KeepsAnswersFlowingWhileALongPromptIsPrefilled) {
  start({{"prefill_chunk", 4}});
  const Longs prompt(40, 7);
  const Generation late = generator.submit(prompt, telling(2));
  const auto queue = CompletionQueue::create();
  late.notify(0, queue, 2);
  first.notify(7, queue, 1);
  gate.open();
  EXPECT_EQ(queue.poll(), 1);
  EXPECT_EQ(queue.poll(), 2);
  EXPECT_TRUE(agrees(plain(), prompt, tokens_of(late)));
}

TEST_F(GatedGeneratorWithKernels, FreesACancelledSlotBeforeTheNextStep) {
  start({{"max_sequences", 2}});
  const Generation queued = generator.submit({5});
  Generation vanished = generator.submit({6});
  queued.cancel();
  vanished.close();
  EXPECT_ERROR(queued.wait(), Code::kCancelled);
  EXPECT_EQ(statistics().requests.queued, 0);
  first.cancel();
  gate.open();
  EXPECT_EQ(first.finish_reason(), FinishReason::kCancelled);
  EXPECT_EQ(tokens_of(first).size(), 1);
  EXPECT_EQ(statistics().batch_rows.count, 0);
  EXPECT_EQ(statistics().slots_in_use, 0);
  EXPECT_EQ(statistics().requests.cancelled, 3);
}

TEST_F(GatedGeneratorWithKernels, BoundsItsQueueAndServesItByPriorityAndDeadline) {
  start({{"max_sequences", 1}, {"max_queued_requests", 2}});
  const Generation expired = generator.submit({4}, {}, {{"timeout_us", 1}});
  EXPECT_ERROR(expired.wait(), Code::kTimedOut);
  EXPECT_EQ(expired.finish_reason(), FinishReason::kTimedOut);
  const Generation ordinary = generator.submit({5}, telling(2));
  const Generation urgent = generator.submit({6}, telling(2), {{"priority", 1}});
  EXPECT_ERROR(generator.submit({7}), Code::kQueueFull, "2 of 2");
  const auto queue = CompletionQueue::create();
  ordinary.notify(0, queue, 2);
  urgent.notify(0, queue, 1);
  gate.open();
  EXPECT_EQ(generator.submit({7}, telling(1), {{"wait_for_room_us", -1}}).wait().size(), 1);
  EXPECT_EQ(queue.poll(), 1);
  EXPECT_EQ(queue.poll(), 2);
  EXPECT_EQ(statistics().requests.refused, 1);
  EXPECT_EQ(statistics().requests.timed_out, 1);
}

TEST_F(GatedGeneratorWithKernels, EndsEveryRequestWhenItIsClosed) {
  start({{"max_queued_requests", 1}});
  const Generation queued = generator.submit({5});
  std::thread closing([this] { generator.close(); });
  EXPECT_ERROR(generator.submit({6}, {}, {{"wait_for_room_us", -1}}), Code::kClosed);
  gate.open();
  closing.join();
  EXPECT_ERROR(first.wait(), Code::kCancelled, "closed");
  EXPECT_ERROR(queued.wait(), Code::kCancelled, "closed");
}

TEST_F(GatedGeneratorWithKernels, FailsOnlyThePromptWhoseRunFailed) {
  start({});
  const Generation next = generator.submit({3, 1, 5}, telling(3));
  Gate::fail_next();
  gate.open();
  EXPECT_ERROR(first.wait(), Code::kFailed);
  EXPECT_EQ(first.finish_reason(), FinishReason::kFailed);
  EXPECT_TRUE(agrees(plain(), {3, 1, 5}, tokens_of(next)));
}

TEST(GeneratorOnCpu, LetsTheProcessExitInTheMiddleOfAnAnswer) {
  EXPECT_IN_CHILD([] {
    static const auto* const generator = new Generator(open("decoder_gqa"));
    std::thread([] {
      while (!error_of([] { generator->submit({3, 1}).wait(); })) {
      }
    }).detach();
    generator->submit({4}, telling(2)).wait();
  });
}

TEST(GeneratorOnCpu, HoldsNoMoreMemoryAfterTenThousandRequests) {
  const Generator generator(open("decoder_one_token"),
                            {{"max_sequences", 8}, {"prefix_cache_bytes", 4000}});
  const std::int64_t empty = runtime::live_bytes();
  for (std::int64_t round = 0; round < 1250; ++round) {
    std::vector<Generation> batch;
    batch.reserve(8);
    for (std::int64_t row = 0; row < 8; ++row) {
      batch.push_back(generator.submit({(round + row) % kVocabulary}, {.max_new_tokens = 1}));
    }
    batch.back().wait();
  }
  EXPECT_EQ(generator.statistics().requests.succeeded, 10000);
  // A step may still be saving one sequence.
  EXPECT_LE(runtime::live_bytes() - empty, 2 * 4000);
}

}  // namespace
}  // namespace ortbind::test
