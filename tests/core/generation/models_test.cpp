// What a generator reads from its model, and which models it serves in turn or refuses.
#include "generation/reference.hpp"

namespace ortbind::test {
namespace {

using ::testing::HasSubstr;

TEST(GeneratorModels, GiveTheirVocabularyAndTheirRoom) {
  const auto description = Generator(open("decoder_concat"), {{"max_sequences", 3}}).describe();
  EXPECT_EQ(description.vocabulary_size, 32);
  EXPECT_EQ(description.max_tokens, 64);
  EXPECT_EQ(description.max_sequences, 3);
  // Three rows and the prompt, two buffers, four tensors, and two heads of eight floats.
  EXPECT_EQ(description.cache_bytes, 4 * 2 * 4 * 64 * 2 * 8 * 4);
  EXPECT_EQ(Generator(open("decoder_static")).describe().max_tokens, 12);
  // Its table of positions is inside an If.
  EXPECT_EQ(Generator(open("seq2seq_decoder")).describe().max_tokens, 64);
}

TEST(GeneratorModels, AreRefusedIfTheyNeedMoreThanTokenIds) {
  EXPECT_ERROR(Generator(open("linear")), Code::kInvalidArgument, "no past and present");
  EXPECT_ERROR(Generator(open("decoder_of_embeddings")), Code::kUnsupported, "inputs_embeds");
  EXPECT_ERROR(Generator(open("bonus_traced")), Code::kUnsupported, "'bonus'", "each token");
  const Session session = open("decoder_concat");
  EXPECT_ERROR(Generator(session, {{"logits_output", "present.0.key"}}), Code::kUnsupported,
               "logits are floats");
  EXPECT_ERROR(Generator(session, {{"cache.batch", 2}}), Code::kInvalidArgument, "max_sequences");
  EXPECT_ERROR(Generator(session, {{"max_sequences", 0}}), Code::kInvalidArgument, "max_sequences");
  EXPECT_ERROR(Generator(session, {{"vocabulary_size", 33}}), Code::kInvalidArgument, "1 to 32");
}

TEST(GeneratorModels, RefuseACacheThatCannotFitWithItsSize) {
  const Session session = open("decoder_concat");
  session.memory().set_limit(runtime::live_bytes() + 100000);
  EXPECT_ERROR(Generator(session, {{"max_sequences", 99}}), Code::kOutOfMemory, "99 sequences",
               "3276800 bytes");
  session.memory().set_limit(0);
}

TEST(GeneratorModelsOnCpu, RefuseACacheLargerThanTheMachine) {
  EXPECT_ERROR(Generator(open("decoder_sum"), {{"max_sequences", 65536}, {"max_tokens", 4000000}}),
               Code::kOutOfMemory, "this machine has");
}

TEST(GeneratorModelsWithKernels, TakeTheOptionsOfTheirCache) {
  Options options = {{"cache.sequence_axis", 2},
                     {"cache.tokens_input", "words"},
                     {"cache.mask_input", "visible"},
                     {"cache.positions_input", "places"}};
  for (const std::string layer : {"0", "1", "2", "3"}) {
    options.add("cache.pair.b" + layer, "a" + layer);
  }
  const Generator generator(open("decoder_odd_names"), options);
  EXPECT_TRUE(agrees(plain(), {3, 1}, tokens_of(generator.submit({3, 1}, telling(4)))));
}

TEST(GeneratorModelsOnCpu, AreServedInTurnIfTheirRowsCannotBeKeptApart) {
  const Generator one_row(open("decoder_one_row"));
  EXPECT_THAT(one_row.describe().unbatched_because, HasSubstr("fixed batch size"));
  EXPECT_EQ(one_row.describe().max_sequences, 1);
  const Generation first = one_row.submit({3, 1, 4}, telling(6));
  const Generation second = one_row.submit({3, 1, 5}, telling(6));
  EXPECT_TRUE(agrees(plain(), {3, 1, 4}, tokens_of(first)));
  EXPECT_TRUE(agrees(plain(), {3, 1, 5}, tokens_of(second)));
  EXPECT_EQ(second.cached_tokens(), 2);

  const Generator quantized(open("decoder_quantized"));
  EXPECT_THAT(quantized.describe().unbatched_because, HasSubstr("DynamicQuantizeLinear"));
  const Longs answer = quantized.submit({3, 1, 4}, telling(4)).wait();
  const Generation again = quantized.submit({3, 1, 4}, telling(4));
  EXPECT_EQ(again.wait(), answer);
  EXPECT_EQ(again.cached_tokens(), 0);
}

class Seq2SeqWithKernels : public ::testing::Test {
 protected:
  /// An encoder's output, which differs with the voice.
  static Tensor recording(std::int64_t frames, float voice) {
    Floats numbers = counting(frames * 16, voice);
    std::ranges::transform(numbers, numbers.begin(), [](float x) { return std::sin(x * x); });
    return Tensor::of(numbers, {1, frames, 16});
  }

  /// Checks the answer, and returns how many tokens were reused.
  std::int64_t transcribe(Tensor heard, const Longs& prompt) {
    const Generation generation = [&] {
      const Tensor on_device = heard.clone(device_memory());
      return generator.submit_with({{"encoder_hidden_states", on_device}}, prompt, telling(5));
    }();
    const auto reference = [&](const Longs& sequence, std::int64_t count) {
      Tensor tokens = tensor_of({sequence});
      Tensor empty = Tensor::allocate(Memory::cpu(), kFloat, {1, 2, 0, 8});
      Tensor no = Tensor::of({false});
      std::vector<std::pair<std::string, Tensor*>> inputs = {
          {"input_ids", &tokens}, {"encoder_hidden_states", &heard}, {"use_cache_branch", &no}};
      for (const StatePair& pair : plain_decoder.state_pairs()) {
        inputs.emplace_back(pair.input, &empty);
      }
      const Floats all = plain_run(plain_decoder, inputs);
      return Floats(all.end() - (count * kVocabulary), all.end());
    };
    EXPECT_TRUE(agrees(reference, prompt, tokens_of(generation)));
    return generation.cached_tokens();
  }

  Session plain_decoder = open("seq2seq_decoder", {{"device", "cpu"}});
  Generator generator{open("seq2seq_decoder"), {{"prefill_chunk", 2}}};
};

TEST_F(Seq2SeqWithKernels, ReusesAPromptOnlyForTheSameRecording) {
  EXPECT_THAT(generator.describe().unbatched_because, HasSubstr("encoder_hidden_states"));
  EXPECT_EQ(transcribe(recording(20, 1), {3, 1, 4, 1}), 0);
  EXPECT_EQ(transcribe(recording(20, 2), {3, 1, 4, 1}), 0);
  EXPECT_EQ(transcribe(recording(7, 1), {3, 1, 4, 1}), 0);
  EXPECT_EQ(transcribe(recording(20, 1), {3, 1, 4, 1}), 3);
  // The rest would have to go in one token at a time.
  EXPECT_EQ(transcribe(recording(20, 1), {3, 9, 2, 6, 5}), 0);
}

TEST_F(Seq2SeqWithKernels, RefusesAMissingOrMisshapenEncoderOutput) {
  EXPECT_ERROR(generator.submit({3}), Code::kInvalidArgument, "needs", "encoder_hidden_states");
  for (const Shape& shape : {Shape{2, 4, 16}, Shape{1, 4, 15}}) {
    const Tensor wrong = Tensor::allocate(Memory::cpu(), kFloat, shape);
    EXPECT_ERROR(generator.submit_with({{"encoder_hidden_states", wrong}}, {3}),
                 Code::kShapeMismatch, "encoder_hidden_states");
  }
  const Tensor empty = Tensor::allocate(Memory::cpu(), kFloat, {1, 0, 16});
  EXPECT_ERROR(generator.submit_with({{"encoder_hidden_states", empty}}, {3}).wait(),
               Code::kUnsupported, "encoder_hidden_states", "is empty");
}

}  // namespace
}  // namespace ortbind::test
