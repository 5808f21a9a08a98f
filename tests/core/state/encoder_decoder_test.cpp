// A merged encoder-decoder export, held to plain runs of the whole sequence.
#include <cmath>

#include "decoding.hpp"
#include "support/support.hpp"

namespace ortbind::test {
namespace {

/// What the encoder hears; it differs with the number of frames.
Tensor features(std::int64_t frames) {
  Floats numbers = counting(frames * 16, static_cast<float>(frames));
  for (float& number : numbers) {
    number = std::sin(number * number);
  }
  return Tensor::of(numbers, {1, frames, 16});
}

class EncoderDecoderWithKernels : public ::testing::Test {
 protected:
  void listen(Binding& target, std::int64_t frames) {
    encoder.bind_input("input_features", features(frames));
    encoder.run();
    target.bind_input("encoder_hidden_states", encoder.output("last_hidden_state"));
  }

  /// The logits of the last token of each row.
  [[nodiscard]] Floats plain(std::int64_t frames, const Batch& rows) const {
    Tensor heard = features(frames);
    Tensor encoded =
        Tensor::of(plain_run(plain_encoder, {{"input_features", &heard}}), {1, frames, 16});
    Tensor empty = Tensor::allocate(Memory::cpu(), kFloat, {1, 2, 0, 8});
    Tensor no = Tensor::of({false});
    Floats result;
    for (const Longs& row : rows) {
      Tensor tokens = tensor_of({row});
      const Floats all = plain_run(plain_decoder, {{"input_ids", &tokens},
                                                   {"encoder_hidden_states", &encoded},
                                                   {"past_key_values.0.decoder.key", &empty},
                                                   {"past_key_values.0.decoder.value", &empty},
                                                   {"past_key_values.0.encoder.key", &empty},
                                                   {"past_key_values.0.encoder.value", &empty},
                                                   {"use_cache_branch", &no}});
      result.insert(result.end(), all.end() - kVocabulary, all.end());
    }
    return result;
  }

  Session plain_encoder = open("seq2seq_encoder", {{"device", "cpu"}});
  Session plain_decoder = open("seq2seq_decoder", {{"device", "cpu"}});
  Session session = open("seq2seq_decoder");
  Binding encoder{open("seq2seq_encoder")};
  Binding decoder = with_cache(session, 6);
};

TEST_F(EncoderDecoderWithKernels, ChoosesTheBranchAndKeepsAnInputLongerThanTheCache) {
  listen(decoder, 20);
  feed(decoder, {{3, 1}});
  Longs text{3, 1};
  for (const std::int64_t token : {4, 1, 5, 9}) {
    text.push_back(token);
    EXPECT_TRUE(near(feed(decoder, {{token}}), plain(20, {text})));
  }
  EXPECT_EQ(decoder.state_length(), 6);
  EXPECT_EQ(decoder.output("present.0.encoder.key").shape(), (Shape{1, 2, 20, 8}));
}

TEST_F(EncoderDecoderWithKernels, ComputesCrossAttentionOnceUntilTheCacheIsEmptyAgain) {
  listen(decoder, 5);
  feed(decoder, {{3}});
  listen(decoder, 7);
  EXPECT_TRUE(near(feed(decoder, {{1}}), plain(5, {{3, 1}})));
  decoder.reset_state();
  EXPECT_TRUE(near(feed(decoder, {{3}}), plain(7, {{3}})));
  EXPECT_TRUE(near(feed(decoder, {{1}}), plain(7, {{3, 1}})));
  listen(decoder, 4);
  decoder.truncate_state(0);
  feed(decoder, {{3}});
  EXPECT_TRUE(near(feed(decoder, {{1}}), plain(4, {{3, 1}})));
}

TEST_F(EncoderDecoderWithKernels, MovesNothingButTokensToOrFromTheHost) {
  listen(decoder, 20);
  decoder.bind_input("input_ids", tensor_of({{3}}));
  decoder.bind_output("logits", Tensor::allocate(device_memory(), kFloat, {1, 1, kVocabulary}));
  decoder.run();
  const std::int64_t allocations = runtime::allocations();
  for (int step = 1; step < 6; ++step) {
    decoder.run();
  }
  EXPECT_EQ(runtime::allocations(), allocations);
  EXPECT_LE(decoder.transfers().total(), 6 * (8 + 1));
}

TEST_F(EncoderDecoderWithKernels, TruncatesOnlyItsOwnHalfButForksAndReordersBoth) {
  listen(decoder, 5);
  feed(decoder, {{3, 1, 4}});
  decoder.truncate_state(2);
  Binding fork(session);
  decoder.fork_state_into(fork);
  decoder.close();
  fork.reorder_state({0, 0});
  fork.bind_input("encoder_hidden_states", Tensor::allocate(device_memory(), kFloat, {2, 5, 16}));
  EXPECT_TRUE(near(feed(fork, {{7}, {8}}), plain(5, {{3, 1, 7}, {3, 1, 8}})));
}

TEST_F(EncoderDecoderWithKernels, RefusesAnEmptyEncoderOutputOnlyWhereItWouldBeRead) {
  const Tensor empty = Tensor::allocate(device_memory(), kFloat, {1, 0, 16});
  decoder.bind_input("encoder_hidden_states", empty);
  EXPECT_ERROR(feed(decoder, {{3}}), Code::kUnsupported, "encoder_hidden_states", "is empty");
  listen(decoder, 5);
  feed(decoder, {{3}});
  decoder.bind_input("encoder_hidden_states", empty);
  EXPECT_TRUE(near(feed(decoder, {{1}}), plain(5, {{3, 1}})));
}

TEST_F(EncoderDecoderWithKernels, RefusesABranchThatDisagreesWithTheCache) {
  listen(decoder, 5);
  decoder.bind_input("use_cache_branch", Tensor::of({true}));
  EXPECT_ERROR(feed(decoder, {{3}}), Code::kInvalidArgument, "use_cache_branch");
  decoder.bind_input("use_cache_branch", Tensor::of({false}));
  feed(decoder, {{3}});
  EXPECT_ERROR(feed(decoder, {{1}}), Code::kInvalidArgument, "use_cache_branch");
  decoder.unbind_input("use_cache_branch");
  EXPECT_TRUE(near(feed(decoder, {{1}}), plain(5, {{3, 1}})));
}

TEST_F(EncoderDecoderWithKernels, RefusesANewEncoderOutputWithoutAResetIfToldTo) {
  Binding careful = with_cache(session, 6, {{"refuse_new_encoder_output", true}});
  listen(careful, 5);
  feed(careful, {{3}});
  const Tensor same = careful.input("encoder_hidden_states");
  careful.clear_inputs();
  careful.bind_input("encoder_hidden_states", same);
  feed(careful, {{1}});
  listen(careful, 7);
  EXPECT_ERROR(feed(careful, {{4}}), Code::kInvalidState, "encoder_hidden_states", "resetState");
  careful.reset_state();
  EXPECT_TRUE(near(feed(careful, {{3}}), plain(7, {{3}})));
}

// A warning comes once in a process.
TEST(EncoderDecoderOnCpu, WarnsOnceOfANewEncoderOutputWithoutAReset) {
  EXPECT_IN_CHILD([] {
    Binding binding = with_cache(open("seq2seq_decoder"), 8);
    const auto written_for = [&binding](const Tensor& encoded) {
      testing::internal::CaptureStderr();
      binding.bind_input("encoder_hidden_states", encoded);
      feed(binding, {{3}});
      return testing::internal::GetCapturedStderr();
    };
    const Tensor first = features(5);
    EXPECT_EQ(written_for(first) + written_for(first), "");
    binding.reset_state();
    EXPECT_EQ(written_for(features(6)), "");
    EXPECT_THAT(written_for(features(7)),
                ::testing::ContainsRegex("warning.*'encoder_hidden_states'.*resetState"));
    EXPECT_EQ(written_for(features(8)), "");
  });
}

/// The logits of "seq2seq_masked" are raised by the number of ones in the row's encoder mask.
class EncoderMaskWithKernels : public ::testing::TestWithParam<bool> {
 protected:
  EncoderMaskWithKernels() {
    binding.bind_input("encoder_hidden_states",
                       Tensor::allocate(Memory::cpu(), kFloat, {3, 3, 16}));
    binding.bind_input("encoder_attention_mask", mask);
    feed(binding, {{1}, {1}, {1}});
  }

  /// How many more ones each row saw than the first. All else about the rows is the same.
  static Longs differences(Binding& of, std::size_t rows = 3) {
    const Floats logits = feed(of, Batch(rows, {1}));
    Longs found;
    for (std::size_t row = 0; row < rows; ++row) {
      found.push_back(std::lround(logits[row * kVocabulary] - logits[0]));
    }
    return found;
  }

  Session session = open("seq2seq_masked");
  Binding binding = with_cache(session, 8, {{"batch", 3}});
  Tensor mask = tensor_of({{1, 0, 0}, {1, 1, 0}, {1, 1, 1}})
                    .clone(GetParam() ? device_memory() : Memory::cpu());
};

INSTANTIATE_TEST_SUITE_P(, EncoderMaskWithKernels, ::testing::Bool());

TEST_P(EncoderMaskWithKernels, FollowsTheRowsThroughReordersAndForks) {
  binding.reorder_state({2, 0, 1});
  EXPECT_EQ(differences(binding), (Longs{0, -2, -1}));
  EXPECT_EQ(differences(binding), (Longs{0, -2, -1}));
  binding.reorder_state({1, 0});
  Binding fork(session);
  binding.fork_state_into(fork);
  fork.bind_input("encoder_hidden_states", binding.input("encoder_hidden_states"));
  fork.bind_input("encoder_attention_mask", mask.clone(Memory::cpu()));
  EXPECT_EQ(differences(fork, 2), (Longs{0, 2}));
  binding.reset_state();
  EXPECT_EQ(differences(binding), (Longs{0, 1, 2}));
}

TEST_P(EncoderMaskWithKernels, IsNotReorderedAgainAfterTheCallerHasDoneIt) {
  mask.write({1, 1, 1, 1, 0, 0, 1, 1, 0});
  binding.reorder_state({2, 0, 1});
  EXPECT_EQ(differences(binding), (Longs{0, -2, -1}));
  binding.reorder_state({2, 0, 1});
  binding.bind_input("encoder_attention_mask", tensor_of({{1, 1, 0}, {1, 1, 1}, {1, 0, 0}}));
  EXPECT_EQ(differences(binding), (Longs{0, 1, -1}));
}

TEST_P(EncoderMaskWithKernels, FollowsALaterReorderThanTheOneThatTheCallerFollowed) {
  const auto bind_mask = [this](const Batch& rows) {
    binding.bind_input("encoder_attention_mask",
                       tensor_of(rows).clone(GetParam() ? device_memory() : Memory::cpu()));
  };
  binding.reorder_state({1, 0, 2});
  bind_mask({{1, 1, 0}, {1, 0, 0}, {1, 1, 1}});
  binding.reorder_state({1, 0, 2});
  EXPECT_EQ(differences(binding), (Longs{0, 1, 2}));
  binding.reorder_state({2, 2, 0, 1});
  bind_mask({{1, 1, 1}, {1, 1, 1}, {1, 0, 0}, {1, 1, 0}});
  binding.reorder_state({2, 0});
  EXPECT_EQ(differences(binding, 2), (Longs{0, 2}));
}

TEST(EncoderDecoderOnCpu, RefusesADecoderThatNeverComputesItsCrossAttention) {
  const auto error = error_of([] {
    Binding binding = with_cache(open("seq2seq_later_steps"), 8);
    feed(binding, {{3}});
  });
  ASSERT_TRUE(error);
  EXPECT_THAT(error->what(), ::testing::HasSubstr("merged"));
}

}  // namespace
}  // namespace ortbind::test
