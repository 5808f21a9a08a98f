// Which tokens of a prompt are skipped. Every answer is also held to a plain run.
#include "generation/reference.hpp"

namespace ortbind::test {
namespace {

class PrefixWithKernels : public ::testing::Test {
 protected:
  void start(const char* model, const char* plain_model, const Options& options = {}) {
    generator = Generator(open(model), options);
    reference = plain(plain_model);
  }

  /// Returns how many tokens were reused, and leaves the prompt and its answer in `conversation`.
  std::int64_t ask(const Longs& prompt, const std::string& key = "") {
    Sampling sampling = telling(3);
    sampling.prefix_key = key;
    const Generation generation = generator.submit(prompt, sampling);
    EXPECT_TRUE(agrees(reference, prompt, tokens_of(generation)));
    conversation = prompt;
    std::ranges::copy(generation.wait(), std::back_inserter(conversation));
    return generation.cached_tokens();
  }

  std::int64_t go_on() {
    Longs prompt = conversation;
    prompt.push_back(7);
    return ask(prompt);
  }

  Generator generator;
  Reference reference;
  Longs conversation;
};

TEST_F(PrefixWithKernels, SkipsASystemPromptAndTheConversationSoFar) {
  for (const char* model : {"decoder_gqa", "decoder_concat"}) {
    SCOPED_TRACE(model);
    start(model, "decoder_concat");
    EXPECT_EQ(ask({3, 1, 4, 1, 5}), 0);
    // The last token of an answer has not been through the model.
    EXPECT_EQ(go_on(), 7);
    EXPECT_EQ(ask({3, 1, 4, 9, 2}), 3);
    EXPECT_EQ(ask({3, 1, 4, 1, 5}), 4);
    EXPECT_EQ(ask({3, 1, 4, 1, 5}, "another user"), 0);
    EXPECT_EQ(ask({3, 1, 4, 1, 5}, "another user"), 4);
  }
}

TEST_F(PrefixWithKernels, ReusesStateWithNoHistoryOnlyFromWhereItWasSaved) {
  start("hybrid_gqa", "hybrid_plain");
  EXPECT_EQ(ask({3, 1, 4, 1, 5}), 0);
  EXPECT_EQ(go_on(), 7);
  // The second prompt that parts at a place has the state saved there for the third.
  EXPECT_EQ(ask({3, 1, 4, 9, 2}), 0);
  EXPECT_EQ(ask({3, 1, 4, 6, 5}), 3);
  EXPECT_EQ(ask({3, 1, 4, 9, 2, kPoison, 0}), 5);
}

TEST_F(PrefixWithKernels, ForgetsTheOldestToStayWithinItsBytes) {
  // A sequence of six tokens takes 1,536 bytes, and a little more to keep.
  start("decoder_gqa", "decoder_concat", {{"prefix_cache_bytes", 4000}});
  for (const std::int64_t first : {1, 2, 3}) {
    EXPECT_EQ(ask({first, 8, 8, 8}), 0);
  }
  EXPECT_EQ(ask({2, 8, 8, 8}), 3);
  EXPECT_EQ(ask({1, 8, 8, 8}), 0);

  start("decoder_gqa", "decoder_concat", {{"prefix_cache_bytes", 0}});
  EXPECT_EQ(ask({1, 8, 8, 8}), 0);
  EXPECT_EQ(ask({1, 8, 8, 8}), 0);
}

}  // namespace
}  // namespace ortbind::test
