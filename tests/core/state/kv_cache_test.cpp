// What a cache feeds a model, on every target. The logits of "decoder_sum" are, for each row, the
// sum of its unmasked tokens and the sum of their positions.
#include <limits>

#include "decoding.hpp"
#include "support/support.hpp"

namespace ortbind::test {
namespace {

constexpr const char* kKey = "past_key_values.0.key";

Binding summing(std::int64_t max_tokens = 8, std::int64_t batch = 1) {
  return with_cache(open("decoder_sum"), max_tokens, {{"batch", batch}});
}

TEST(KvCache, FindsThePairsOfAnExportAndStartsThemEmpty) {
  const Session session = open("decoder_sum");
  EXPECT_THAT(session.state_pairs(),
              ::testing::ElementsAre(StatePair{"present.0.key", kKey},
                                     StatePair{"present.0.value", "past_key_values.0.value"}));
  const Binding binding = with_cache(session, 8, {{"batch", 3}});
  EXPECT_EQ(binding.state_length(), 0);
  EXPECT_EQ(binding.input(kKey).shape(), (Shape{3, 2, 0, 2}));
}

TEST(KvCache, KeepsTheMaskAndPositionsThroughChunksAndSingleTokens) {
  Binding binding = summing();
  EXPECT_EQ(feed(binding, {{100, 200}}), (Floats{300, 1}));
  EXPECT_EQ(feed(binding, {{10, 20, 30}}), (Floats{360, 10}));
  EXPECT_EQ(feed(binding, {{1}}), (Floats{361, 15}));
  EXPECT_EQ(feed(binding, {{2}}), (Floats{363, 21}));
  EXPECT_EQ(binding.state_length(), 7);
}

TEST(KvCache, IsReadAsACopyOfTheLengthInUse) {
  Binding binding = summing();
  feed(binding, {{1, 10}});
  const Tensor held = binding.output("present.0.key");
  feed(binding, {{5}});
  feed(binding, {{6}});
  EXPECT_EQ(held.memory(), device_memory());
  EXPECT_EQ(held.shape(), (Shape{1, 2, 2, 2}));
  EXPECT_EQ(floats(held), (Floats{1, 2, 10, 20, 3, 4, 30, 40}));
}

TEST(KvCache, RefusesTokensBeyondItsRoomAndGoesOn) {
  Binding binding = summing(4);
  EXPECT_ERROR(feed(binding, {{1, 1, 1, 1, 1}}), Code::kInvalidState, "4");
  feed(binding, {{1, 2, 3}});
  EXPECT_ERROR(feed(binding, {{9, 9}}), Code::kInvalidState, "4");
  EXPECT_EQ(binding.state_length(), 3);
  EXPECT_EQ(feed(binding, {{4}}), (Floats{10, 6}));
  EXPECT_ERROR(binding.run(), Code::kInvalidState, "4");
  binding.truncate_state(3);
  EXPECT_EQ(feed(binding, {{40}}), (Floats{46, 6}));
}

TEST(KvCache, RefusesTokensForAnotherBatchSize) {
  Binding binding = summing(8, 2);
  EXPECT_ERROR(feed(binding, {{1}}), Code::kShapeMismatch, "input_ids", "batch");
  EXPECT_EQ(feed(binding, {{1}, {2}}), (Floats{1, 0, 2, 0}));
}

TEST(KvCache, NeedsItsTokensBound) {
  Binding binding = summing();
  EXPECT_ERROR(binding.run(), Code::kInvalidState, "input_ids");
}

TEST(KvCache, TakesAMaskThatAgreesAndRefusesAnyOther) {
  Binding binding = summing();
  feed(binding, {{1, 2}});
  const auto feed_with = [&](const Longs& mask) {
    binding.bind_input("attention_mask", tensor_of({mask}));
    return feed(binding, {{3}});
  };
  EXPECT_ERROR(feed_with({1}), Code::kShapeMismatch, "attention_mask", "3");
  EXPECT_ERROR(feed_with({1, 1, 1, 1}), Code::kShapeMismatch, "attention_mask", "3");
  EXPECT_ERROR(feed_with({0, 1, 1}), Code::kInvalidArgument, "attention_mask");
  EXPECT_EQ(feed_with({1, 1, 1}), (Floats{6, 3}));

  // The same mask is stale one token later.
  EXPECT_ERROR(binding.run(), Code::kShapeMismatch, "attention_mask");
  binding.unbind_input("attention_mask");
  EXPECT_EQ(feed(binding, {{4}}), (Floats{10, 6}));
}

TEST(KvCache, ChecksAMaskAsItIsWhenTheRunStarts) {
  Binding binding = summing();
  feed(binding, {{1, 2}});
  const Tensor mask = tensor_of({{1, 1, 1}}).clone(device_memory());
  binding.bind_input("attention_mask", mask);
  mask.write({0, 1, 1});
  EXPECT_ERROR(feed(binding, {{3}}), Code::kInvalidArgument, "attention_mask");
  mask.write({1, 1, 1});
  EXPECT_EQ(feed(binding, {{3}}), (Floats{6, 3}));
}

TEST(KvCache, UsesTheCallersPositionsWhileTheyAreBound) {
  Binding binding = summing();
  binding.bind_input("position_ids", tensor_of({{100, 200}}));
  EXPECT_EQ(feed(binding, {{1, 2}}), (Floats{3, 300}));
  binding.clear_inputs();
  EXPECT_EQ(feed(binding, {{3}}), (Floats{6, 302}));
}

TEST(KvCache, HidesPaddingAndCountsPositionsAfterIt) {
  Binding binding = summing(8, 2);
  binding.set_padding({0, 2});
  EXPECT_EQ(feed(binding, {{1, 2, 3}, {99, 99, 10}}), (Floats{6, 3, 10, 0}));
  EXPECT_EQ(feed(binding, {{4}, {20}}), (Floats{10, 6, 30, 1}));
  EXPECT_EQ(binding.state_length(), 4);
}

TEST(KvCache, TakesThePaddingFromTheFirstMask) {
  Binding binding = summing(8, 2);
  binding.bind_input("attention_mask", tensor_of({{0, 1, 1}, {1, 1, 1}}));
  EXPECT_EQ(feed(binding, {{99, 1, 2}, {10, 20, 30}}), (Floats{3, 1, 60, 3}));
  binding.bind_input("attention_mask", tensor_of({{1, 1, 1, 1}, {1, 1, 1, 1}}));
  EXPECT_ERROR(feed(binding, {{3}, {40}}), Code::kInvalidArgument, "attention_mask");
  binding.unbind_input("attention_mask");
  EXPECT_EQ(feed(binding, {{3}, {40}}), (Floats{6, 3, 100, 6}));
}

TEST(KvCache, KeepsPaddingThatSpansSeveralChunks) {
  Binding binding = summing(8, 2);
  binding.set_padding({3, 0});
  EXPECT_EQ(feed(binding, {{99, 99}, {1, 2}}), (Floats{0, 0, 3, 1}));
  EXPECT_EQ(feed(binding, {{99, 10, 20}, {3, 4, 5}}), (Floats{30, 1, 15, 10}));
}

TEST(KvCache, KeepsPaddingThatSpansTheMasksOfSeveralChunks) {
  Binding binding = summing(8, 2);
  binding.bind_input("attention_mask", tensor_of({{0, 0}, {1, 1}}));
  feed(binding, {{99, 99}, {1, 2}});
  binding.bind_input("attention_mask", tensor_of({{0, 0, 0, 1}, {1, 1, 1, 1}}));
  EXPECT_EQ(feed(binding, {{99, 10}, {3, 4}}), (Floats{10, 0, 10, 6}));
  binding.unbind_input("attention_mask");
  EXPECT_EQ(feed(binding, {{20}, {5}}), (Floats{30, 1, 15, 10}));
}

TEST(KvCache, RefusesAMaskThatIsNotPaddedOnTheLeft) {
  Binding binding = summing();
  for (const Longs& mask : {Longs{1, 1, 0}, Longs{1, 0, 1}, Longs{1, 2, 1}}) {
    binding.bind_input("attention_mask", tensor_of({mask}));
    EXPECT_ERROR(feed(binding, {{1, 2, 3}}), Code::kInvalidArgument, "attention_mask");
  }
  binding.unbind_input("attention_mask");
  EXPECT_EQ(feed(binding, {{1, 2, 3}}), (Floats{6, 3}));
}

TEST(KvCache, RefusesPaddingThatDoesNotFit) {
  Binding binding = summing(8, 2);
  EXPECT_ERROR(binding.set_padding({1}), Code::kShapeMismatch, "2");
  EXPECT_ERROR(binding.set_padding({1, -1}), Code::kInvalidArgument, "-1");
  EXPECT_ERROR(binding.set_padding({1, 9}), Code::kInvalidArgument, "9");
  EXPECT_EQ(feed(binding, {{1}, {2}}), (Floats{1, 0, 2, 0}));
  EXPECT_ERROR(binding.set_padding({1, 0}), Code::kInvalidState, "empty");
}

TEST(KvCache, CarriesPaddingThroughReorderForkAndTruncateButNotReset) {
  Binding source = summing(8, 2);
  source.set_padding({0, 2});
  feed(source, {{1, 2, 3, 4}, {99, 99, 10, 20}});
  source.reorder_state({1, 0, 1});
  Binding fork(open("decoder_sum"));
  source.fork_state_into(fork);
  fork.truncate_state(3);
  EXPECT_EQ(feed(fork, {{30}, {5}, {40}}), (Floats{40, 1, 11, 6, 50, 1}));
  EXPECT_EQ(feed(source, {{30}, {5}, {40}}), (Floats{60, 3, 15, 10, 70, 3}));
  source.reset_state();
  EXPECT_EQ(feed(source, {{1, 2}, {3, 4}}), (Floats{3, 1, 7, 1}));
}

TEST(KvCache, RemembersItsPaddingWhenItIsTruncatedIntoIt) {
  Binding binding = summing(8, 2);
  binding.set_padding({0, 3});
  feed(binding, {{1, 2, 3, 4}, {99, 99, 99, 10}});
  binding.truncate_state(2);
  EXPECT_EQ(feed(binding, {{3, 4}, {99, 10}}), (Floats{10, 6, 10, 0}));
  binding.truncate_state(0);
  EXPECT_EQ(feed(binding, {{1}, {2}}), (Floats{1, 0, 2, 0}));
}

TEST(KvCache, RefusesToForkIntoACacheThatIsTooSmall) {
  Binding source = summing(8);
  Binding target = summing(2);
  feed(source, {{1, 2, 3}});
  feed(target, {{10}});
  EXPECT_ERROR(source.fork_state_into(target), Code::kInvalidState, "3", "2");
  EXPECT_EQ(feed(target, {{20}}), (Floats{30, 1}));
  source.truncate_state(1);
  source.fork_state_into(target);
  EXPECT_EQ(feed(target, {{20}}), (Floats{21, 1}));
}

TEST(KvCache, IsUnharmedByAForkIntoItself) {
  Binding binding = summing();
  feed(binding, {{1, 2}});
  error_of([&] { binding.fork_state_into(binding); });
  EXPECT_EQ(feed(binding, {{3}}), (Floats{6, 3}));
}

TEST(KvCache, KeepsTheLastResultsWhenItIsRearranged) {
  Binding binding = summing();
  feed(binding, {{1, 2}});
  binding.truncate_state(1);
  binding.reorder_state({0, 0});
  binding.reset_state();
  EXPECT_EQ(floats(binding.output("logits")), (Floats{3, 1}));
}

TEST(KvCache, LearnsNoPaddingFromAFailedRun) {
  Binding binding = with_cache(open_gated("decoder_sum_gated"), 8);
  binding.bind_input("attention_mask", tensor_of({{0, 1}}));
  Gate::fail_next();
  EXPECT_ERROR(feed(binding, {{99, 1}}), Code::kFailed);
  binding.unbind_input("attention_mask");
  EXPECT_EQ(feed(binding, {{1, 2}}), (Floats{3, 1}));
}

TEST(KvCache, StaysWhenThereIsNoMemoryForALargerBatch) {
  Binding binding = summing(1000);
  feed(binding, {{1, 2}});
  const Memory memory = device_memory();
  memory.set_limit(memory.statistics().at("live_bytes") + 10'000);
  EXPECT_ERROR(binding.reorder_state({0, 0, 0, 0}), Code::kOutOfMemory);
  memory.set_limit(0);
  EXPECT_EQ(feed(binding, {{3}}), (Floats{6, 3}));
}

TEST(KvCache, RefusesASizeThatCannotBe) {
  Binding binding(open("decoder_sum"));
  EXPECT_ERROR(binding.bind_kv_cache(0), Code::kInvalidArgument, "0");
  EXPECT_ERROR(binding.bind_kv_cache(-1), Code::kInvalidArgument, "-1");
  EXPECT_ERROR(binding.bind_kv_cache(8, {{"batch", 0}}), Code::kInvalidArgument, "batch");
  EXPECT_TRUE(error_of([&] { binding.bind_kv_cache(std::numeric_limits<std::int64_t>::max()); }));
  binding.bind_kv_cache(8);
  EXPECT_EQ(feed(binding, {{1, 2}}), (Floats{3, 1}));
}

TEST(KvCache, ShowsHowToNamePairsThatItCannotFind) {
  Binding binding(open("state_rnn"));
  EXPECT_ERROR(binding.bind_kv_cache(8), Code::kInvalidArgument, "pair.", "h_in", "h_out");
}

TEST(KvCache, StartsEmptyInEachBindingOfAPool) {
  Binding prototype = summing();
  feed(prototype, {{100}});
  const Pool pool(prototype, 1);
  for (int turn = 0; turn < 2; ++turn) {
    Binding binding = pool.take();
    EXPECT_EQ(feed(binding, {{1, 2}}), (Floats{3, 1}));
  }
}

}  // namespace
}  // namespace ortbind::test
