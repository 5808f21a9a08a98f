// Caches of real attention, held to plain runs of the whole sequence.
#include <functional>
#include <ostream>
#include <string>
#include <utility>
#include <vector>

#include "decoding.hpp"
#include "support/support.hpp"

namespace ortbind::test {
namespace {

constexpr const char* kKey = "past_key_values.0.key";

struct Layout {
  std::string name;
  std::string model;
  bool may_be_in_place = true;
  std::int64_t buffers = 2;
  std::int64_t element_bytes = 4;
};

void PrintTo(const Layout& layout, std::ostream* stream) { *stream << layout.name; }

class DecoderWithKernels : public ::testing::TestWithParam<Layout> {
 protected:
  [[nodiscard]] Binding cached(std::int64_t batch = 1, std::int64_t max_tokens = 12) const {
    Options options{{"batch", batch}};
    if (!GetParam().may_be_in_place) {
      options.add("in_place", false);
    }
    return with_cache(session, max_tokens, options);
  }

  /// Whether feeding the last `count` tokens of each row gives what the whole rows do.
  ::testing::AssertionResult continues(Binding& binding, const Batch& rows,
                                       std::int64_t count = 1) const {
    Batch fresh;
    for (const Longs& row : rows) {
      fresh.emplace_back(row.end() - count, row.end());
    }
    return near(feed(binding, fresh), plain.logits(rows, count), tolerance());
  }

  static float tolerance() { return GetParam().element_bytes == 2 ? 5e-2F : 1e-4F; }

  Session session = open(GetParam().model);
  PlainDecoder plain;
};

INSTANTIATE_TEST_SUITE_P(, DecoderWithKernels,
                         ::testing::Values(Layout{"Concat", "decoder_concat"},
                                           Layout{"ConcatHalf", "decoder_concat_f16", true, 2, 2},
                                           Layout{"InPlace", "decoder_gqa", true, 1},
                                           Layout{"InPlaceHalf", "decoder_gqa_f16", true, 1, 2},
                                           Layout{"GqaApart", "decoder_gqa", false},
                                           Layout{"GqaLengths", "decoder_gqa_lengths", true, 1}),
                         ::testing::PrintToStringParamName());

TEST_P(DecoderWithKernels, DecodesAfterAPromptUntilItIsFull) {
  Binding binding = cached();
  Longs text{3, 1, 4, 1, 5};
  EXPECT_TRUE(continues(binding, {text}, 5));
  for (const std::int64_t token : {9, 2, 6, 5, 3, 5, 8}) {
    text.push_back(token);
    EXPECT_TRUE(continues(binding, {text}));
  }
  EXPECT_ERROR(binding.run(), Code::kInvalidState, "12");
  EXPECT_EQ(binding.state_length(), 12);
}

TEST_P(DecoderWithKernels, TakesAPromptInChunks) {
  Binding binding = cached();
  EXPECT_TRUE(continues(binding, {{3}}));
  EXPECT_TRUE(continues(binding, {{3, 1, 4, 1}}, 3));
  EXPECT_TRUE(continues(binding, {{3, 1, 4, 1, 5, 9}}, 2));
}

TEST_P(DecoderWithKernels, ForgetsWhatWasTruncatedOrReset) {
  Binding binding = cached(2);
  feed(binding, {{3, 1, 4, 1, 5}, {2, 7, 1, 8, 2}});
  binding.truncate_state(2);
  EXPECT_EQ(binding.input(kKey).shape(), (Shape{2, 2, 2, 8}));
  EXPECT_TRUE(continues(binding, {{3, 1, 20}, {2, 7, 21}}));
  binding.truncate_state(0);
  EXPECT_TRUE(continues(binding, {{6, 6}, {7, 7}}, 2));
  binding.reset_state();
  EXPECT_TRUE(continues(binding, {{8}, {9}}));
  EXPECT_TRUE(continues(binding, {{8, 1}, {9, 1}}));
}

TEST_P(DecoderWithKernels, SharesAPromptWithItsForks) {
  Binding source = cached();
  Binding undeclared(session);
  Binding longer = cached(2, 20);
  feed(source, {{3, 1, 4}});
  source.fork_state_into(undeclared);
  source.fork_state_into(longer);
  EXPECT_TRUE(continues(undeclared, {{3, 1, 4, 10}}));
  EXPECT_TRUE(continues(source, {{3, 1, 4, 11}}));
  source.close();
  EXPECT_TRUE(continues(longer, {{3, 1, 4, 12}}));
  EXPECT_TRUE(continues(undeclared, {{3, 1, 4, 10, 13}}));
}

TEST_P(DecoderWithKernels, FollowsTheBeamsOfASearch) {
  Binding binding = cached();
  feed(binding, {{3, 1}});
  binding.reorder_state({0, 0, 0});
  EXPECT_TRUE(continues(binding, {{3, 1, 4}, {3, 1, 5}, {3, 1, 6}}));
  binding.reorder_state({2, 0, 0});
  EXPECT_TRUE(continues(binding, {{3, 1, 6, 7}, {3, 1, 4, 8}, {3, 1, 4, 9}}));
  binding.reorder_state({2, 0});
  EXPECT_TRUE(continues(binding, {{3, 1, 4, 9, 2}, {3, 1, 6, 7, 2}}));
}

TEST_P(DecoderWithKernels, GivesPaddedRowsWhatTheyWouldGetAlone) {
  Binding binding = cached(3);
  binding.set_padding({0, 3, 1});
  feed(binding, {{3, 1, 4, 1}, {9, 9, 9, 7}, {9, 2, 7, 1}});
  EXPECT_TRUE(near(floats(binding.output("logits").slice(1, 3, 4)),
                   plain.logits({{3, 1, 4, 1}, {7}, {2, 7, 1}}), tolerance()));
  EXPECT_TRUE(continues(binding, {{3, 1, 4, 1, 5}, {7, 6}, {2, 7, 1, 8}}));
  EXPECT_TRUE(continues(binding, {{3, 1, 4, 1, 5, 9}, {7, 6, 5}, {2, 7, 1, 8, 2}}));

  // Afterwards every row has some padding.
  binding.truncate_state(5);
  binding.reorder_state({2, 1});
  Binding fork(session);
  binding.fork_state_into(fork);
  EXPECT_TRUE(continues(fork, {{2, 7, 1, 8, 20}, {7, 6, 21}}));
  binding.reorder_state({1});
  EXPECT_TRUE(continues(binding, {{7, 6, 22, 23}}, 2));
}

TEST_P(DecoderWithKernels, ReservesOnlyTheBuffersThatItNeeds) {
  constexpr std::int64_t kTokens = 4096;
  const std::int64_t before = runtime::live_bytes();
  Binding binding = cached(1, kTokens);
  feed(binding, {{3, 1}});
  feed(binding, {{4}});
  const auto one_buffer = static_cast<double>(kTokens * 4 * 2 * 8 * GetParam().element_bytes);
  EXPECT_NEAR(static_cast<double>(runtime::live_bytes() - before) / one_buffer,
              static_cast<double>(GetParam().buffers), 0.25);
}

TEST_P(DecoderWithKernels, NeitherMovesNorAllocatesAfterTheFirstStep) {
  constexpr std::int64_t kSteps = 8;
  Binding binding = cached();
  const ElementType type = session.outputs().front().type;
  binding.bind_input("input_ids", tensor_of({{3}}));
  binding.bind_output("logits", Tensor::allocate(device_memory(), type, {1, 1, kVocabulary}));
  binding.run();
  const Transfers before = runtime::transfers();
  const std::int64_t allocations = runtime::allocations();
  for (std::int64_t step = 0; step < kSteps; ++step) {
    binding.run();
  }
  const Transfers moved = runtime::transfers() - before;
  EXPECT_EQ(runtime::allocations(), allocations);
  EXPECT_EQ(moved.device_to_host, 0);
  EXPECT_EQ(moved.device_to_device, 0);
  // A token, its position and a mask of 12, which is less than one token's share of the cache.
  EXPECT_LE(moved.total(), kSteps * 8 * (1 + 1 + 12));
}

TEST_P(DecoderWithKernels, IsRearrangedWithoutLeavingTheDevice) {
  Binding binding = cached();
  Binding fork(session);
  feed(binding, {{3, 1, 4, 1, 5, 9, 2, 6}});
  const Transfers before = runtime::transfers();
  binding.reorder_state({0, 0});
  binding.truncate_state(7);
  binding.fork_state_into(fork);
  binding.reset_state();
  const Transfers moved = runtime::transfers() - before;
  EXPECT_EQ(moved.device_to_host, 0);
  // Row numbers and bounds may go up, but one tensor of the cache is larger than this.
  EXPECT_LT(moved.host_to_device, 2 * 7 * 2 * 8 * 2);
  EXPECT_TRUE(continues(fork, {{3, 1, 4, 1, 5, 9, 2, 10}, {3, 1, 4, 1, 5, 9, 2, 11}}));
}

TEST(AttentionOnCpu, TheTestModelNoticesAWrongTokenOrOrder) {
  const PlainDecoder plain;
  const Floats right = plain.logits({{3, 1, 4, 1, 5, 9}});
  EXPECT_FALSE(near(plain.logits({{2, 1, 4, 1, 5, 9}}), right, 0.2F));
  EXPECT_FALSE(near(plain.logits({{1, 3, 4, 1, 5, 9}}), right, 0.2F));
}

TEST(AttentionWithKernels, ReordersOnlyTheUsedPartOfACacheInPlace) {
  Binding binding = with_cache(open("decoder_gqa"), 4096);
  feed(binding, {{3, 1, 4}});
  const Transfers before = binding.transfers();
  binding.reorder_state({0, 0});
  EXPECT_EQ((binding.transfers() - before).total(), 2 * 3 * 256);
}

// The operator reads only how many ones a mask has, and takes them to come first.
TEST(AttentionWithKernels, MovesThePaddingOfAMaskForGroupQueryAttention) {
  const PlainDecoder plain;
  Binding binding = with_cache(open("decoder_gqa"), 8, {{"batch", 2}});
  const Tensor logits = Tensor::allocate(device_memory(), kFloat, {2, 3, kVocabulary});
  binding.bind_output("logits", logits);
  binding.bind_input("attention_mask", tensor_of({{0, 1, 1}, {1, 1, 1}}));
  binding.bind_input("position_ids", tensor_of({{0, 0, 1}, {0, 1, 2}}));
  feed(binding, {{9, 3, 1}, {2, 7, 1}});
  EXPECT_TRUE(near(floats(logits.slice(1, 1, 3)), plain.logits({{3, 1}, {2, 7, 1}}, 2)));
  EXPECT_EQ(binding.input("input_ids").to_vector<std::int64_t>(), (Longs{9, 3, 1, 2, 7, 1}));

  binding.bind_output("logits", device_memory());
  binding.unbind_input("position_ids");
  binding.bind_input("attention_mask", tensor_of({{0, 1, 1, 1}, {1, 1, 1, 1}}));
  EXPECT_TRUE(near(feed(binding, {{4}, {8}}), plain.logits({{3, 1, 4}, {2, 7, 1, 8}})));
}

// A padded row of a cache in place shows positions that no run of this caller has written.
TEST(AttentionOnCpu, APoolLeavesNothingOfTheLastCallersCache) {
  const auto cache_after_a_padded_prompt = [](Binding binding) {
    binding.set_padding({0, 2});
    feed(binding, {{3, 1, 4}, {9, 9, 2}});
    binding.reorder_state({1, 0});
    feed(binding, {{7}, {1}});
    return floats(binding.input("past_key_values.0.value"));
  };
  const Session session = open("decoder_gqa");
  const Pool pool(with_cache(session, 8, {{"batch", 2}}), 1);
  {
    Binding earlier = pool.take();
    feed(earlier, {{5, 6, 7, 8, 9, 10}, {11, 12, 13, 14, 15, 16}});
    earlier.reorder_state({1, 0});
  }
  EXPECT_EQ(cache_after_a_padded_prompt(pool.take()),
            cache_after_a_padded_prompt(with_cache(session, 8, {{"batch", 2}})));
}

TEST(AttentionWithKernels, APoolLeavesNothingOfFailedTruncatedOrForkedWork) {
  const Session session = open_gated("decoder_gqa_gated");
  Binding source = with_cache(session, 8, {{"batch", 3}});
  feed(source, Batch(3, Longs(7, 5)));
  const std::vector<std::function<void(Binding&)>> uses = {
      [](Binding& binding) {
        Gate::fail_next();
        EXPECT_ERROR(feed(binding, Batch(2, Longs(7, 5))), Code::kFailed);
      },
      [](Binding& binding) {
        feed(binding, Batch(2, Longs(7, 5)));
        binding.truncate_state(1);
      },
      [&source](Binding& binding) {
        source.fork_state_into(binding);
        binding.reorder_state({1, 0});
      }};
  const Pool pool(with_cache(session, 8, {{"batch", 2}}), 1);
  for (const auto& use : uses) {
    {
      Binding earlier = pool.take();
      use(earlier);
    }
    Binding binding = pool.take();
    feed(binding, {{3}, {4}});
    // The whole buffer, as the model has it: [batch, heads, capacity, head].
    const Floats cache = last_native_output(binding);
    ASSERT_EQ(cache.size(), 2 * 2 * 8 * 8);
    for (std::size_t i = 0; i < cache.size(); ++i) {
      ASSERT_EQ(cache[i] != 0, i / 8 % 8 == 0) << i;
    }
  }
}

TEST(AttentionOnCpu, RefusesPositionsThatCannotMoveWithThePadding) {
  Binding binding = with_cache(open("decoder_gqa"), 8, {{"batch", 2}});
  binding.set_padding({0, 1});
  binding.bind_input("position_ids", tensor_of({{0, 1, 2}}));
  EXPECT_ERROR(feed(binding, {{3, 1, 4}, {9, 2, 7}}), Code::kShapeMismatch, "position_ids");
  EXPECT_EQ(binding.state_length(), 0);
}

TEST(AttentionWithKernels, TakesMorePaddingFromAMaskAfterGoingBackIntoIt) {
  Binding binding = with_cache(open("decoder_gqa"), 8);
  binding.set_padding({2});
  feed(binding, {{9, 9, 3}});
  binding.truncate_state(2);
  binding.bind_input("attention_mask", tensor_of({{0, 0, 0, 1}}));
  feed(binding, {{9, 4}});
  binding.unbind_input("attention_mask");
  EXPECT_TRUE(near(feed(binding, {{1}}), PlainDecoder().logits({{4, 1}})));
}

// The two keep their padding at different ends.
TEST(AttentionOnCpu, NeverMisreadsThePaddingOfAnotherLayout) {
  for (const auto& [from, to] :
       {std::pair{"decoder_concat", "decoder_gqa"}, std::pair{"decoder_gqa", "decoder_concat"}}) {
    SCOPED_TRACE(from);
    Binding source = with_cache(open(from), 8, {{"batch", 2}});
    Binding target = with_cache(open(to), 8, {{"batch", 2}});
    source.set_padding({0, 2});
    feed(source, {{3, 1, 4}, {9, 9, 2}});
    EXPECT_ERROR(source.fork_state_into(target), Code::kUnsupported, "padding");
    EXPECT_EQ(target.state_length(), 0);
  }
}

TEST(AttentionWithKernels, RefusesAMaskThatWouldMoveTheWriteOffset) {
  Binding binding = with_cache(open("decoder_gqa"), 8);
  feed(binding, {{3, 1, 4}});
  for (const Longs& mask : {Longs{1}, Longs{1, 1, 1}, Longs{1, 1, 1, 0}, Longs{1, 1, 1, 1, 1}}) {
    binding.bind_input("attention_mask", tensor_of({mask}));
    const auto error = error_of([&] { feed(binding, {{1}}); });
    ASSERT_TRUE(error);
    EXPECT_THAT(error->what(), ::testing::HasSubstr("attention_mask"));
  }
  binding.bind_input("attention_mask", tensor_of({{1, 1, 1, 1}}));
  EXPECT_TRUE(near(feed(binding, {{1}}), PlainDecoder().logits({{3, 1, 4, 1}})));
}

TEST(AttentionWithKernels, RefusesLengthsThatDisagreeWithTheCache) {
  Binding binding = with_cache(open("decoder_gqa_lengths"), 8);
  feed(binding, {{3, 1, 4}});
  const auto feed_with = [&](std::int32_t last, std::int32_t total) {
    binding.bind_input("seqlens_k", Tensor::of({last}));
    binding.bind_input("total_sequence_length", Tensor::of({total}));
    return feed(binding, {{1}});
  };
  EXPECT_ERROR(feed_with(2, 4), Code::kInvalidArgument, "seqlens_k", "3");
  EXPECT_ERROR(feed_with(100, 4), Code::kInvalidArgument, "seqlens_k", "3");
  EXPECT_ERROR(feed_with(3, 3), Code::kInvalidArgument, "total_sequence_length", "4");
  EXPECT_TRUE(near(feed_with(3, 4), PlainDecoder().logits({{3, 1, 4, 1}})));
}

TEST(AttentionWithKernels, UsesTwoBuffersWhereAnotherOperatorReadsThePast) {
  Binding binding = with_cache(open("decoder_gqa_watched"), 8);
  binding.bind_output("past_size", Memory::cpu());
  feed(binding, {{3, 1, 4}});
  EXPECT_TRUE(near(feed(binding, {{1}}), PlainDecoder().logits({{3, 1, 4, 1}})));
  EXPECT_EQ(binding.output("past_size").item<std::int64_t>(), 3);
}

TEST(AttentionWithKernels, HandsItsCacheToAnotherLayoutAndAnotherDevice) {
  const PlainDecoder plain;
  Binding prefill = with_cache(open("decoder_concat", {{"device", "cpu"}}), 8);
  Binding decode(open("decoder_gqa"));
  feed(prefill, {{3, 1, 4}});
  prefill.fork_state_into(decode);
  EXPECT_TRUE(near(feed(decode, {{1}}), plain.logits({{3, 1, 4, 1}})));
  Binding back(open("decoder_concat"));
  decode.fork_state_into(back);
  EXPECT_TRUE(near(feed(back, {{5}}), plain.logits({{3, 1, 4, 1, 5}})));

  Binding half = with_cache(open("decoder_gqa_f16"), 8);
  EXPECT_ERROR(decode.fork_state_into(half), Code::kTypeMismatch, "float16", "float32");
}

TEST(AttentionWithKernels, TakesTheNamesAndAxesOfAnUnusualModel) {
  Binding binding(open("decoder_odd_names"));
  EXPECT_ERROR(binding.bind_kv_cache(8), Code::kInvalidArgument, "pair.");
  binding.bind_kv_cache(8, {{"pair.b0", "a0"},
                            {"pair.b1", "a1"},
                            {"pair.b2", "a2"},
                            {"pair.b3", "a3"},
                            {"sequence_axis", 2},
                            {"batch_axis", 0},
                            {"tokens_input", "words"},
                            {"mask_input", "visible"},
                            {"positions_input", "places"}});
  binding.bind_input("words", tensor_of({{3, 1, 4}}));
  binding.run();
  binding.bind_input("words", tensor_of({{1}}));
  binding.run();
  EXPECT_TRUE(near(floats(binding.output("logits")), PlainDecoder().logits({{3, 1, 4, 1}})));
}

/// These models have written the whole cache by the time that they reach the gate.
TEST(AttentionWithKernels, StaysAsItWasAfterFailedAndCancelledRuns) {
  const PlainDecoder plain;
  for (const char* model : {"decoder_concat_gated", "decoder_gqa_gated"}) {
    SCOPED_TRACE(model);
    Binding binding = with_cache(open_gated(model), 8);
    Gate::fail_next();
    EXPECT_ERROR(feed(binding, {{9, 9, 9, 9}}), Code::kFailed);
    EXPECT_TRUE(near(feed(binding, {{3, 1}}), plain.logits({{3, 1}}, 2)));

    Gate::fail_next();
    EXPECT_ERROR(feed(binding, {{9, 9}}), Code::kFailed);
    Gate gate;
    binding.start();
    gate.await();
    binding.cancel();
    gate.open();
    EXPECT_ERROR(binding.wait(), Code::kCancelled);
    EXPECT_EQ(binding.state_length(), 2);
    EXPECT_TRUE(near(feed(binding, {{4}}), plain.logits({{3, 1, 4}})));
  }
}

}  // namespace
}  // namespace ortbind::test
