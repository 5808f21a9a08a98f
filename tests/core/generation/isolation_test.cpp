// Requests that arrive at random, share prefixes, are cancelled or are bad. Each is held to a plain
// run of its own sequence alone.
#include <random>

#include "generation/reference.hpp"

namespace ortbind::test {
namespace {

class Traffic {
 public:
  Traffic(const Generator& generator, bool is_poisoned)
      : generator_(generator), is_poisoned_(is_poisoned) {}

  void play(int requests, const Reference& reference) {
    for (int number = 0; number < requests; ++number) {
      submit();
      // Waiting for some token of some request spreads the arrivals over the steps.
      Request& earlier = requests_[static_cast<std::size_t>(pick(std::ssize(requests_)))];
      if (pick(2) == 0) {
        error_of([&] { static_cast<void>(earlier.generation.token(pick(4))); });
      }
      if (pick(6) == 0) {
        earlier.generation.cancel();
        earlier.is_cancelled = true;
      }
      if (pick(6) == 0) {
        EXPECT_ERROR(generator_.submit({1, kVocabulary}), Code::kInvalidArgument);
      }
    }
    for (const Request& request : requests_) {
      check(request, reference);
    }
  }

 private:
  struct Request {
    Longs prompt;
    Sampling sampling;
    bool is_bad = false;
    bool is_cancelled = false;
    Generation generation;
  };

  std::int64_t pick(std::int64_t count) {
    return std::uniform_int_distribution<std::int64_t>(0, count - 1)(random_);
  }

  Longs make_prompt() {
    Longs prompt;
    if (!requests_.empty() && pick(3) > 0) {
      prompt = requests_[static_cast<std::size_t>(pick(std::ssize(requests_)))].prompt;
      prompt.resize(std::min(prompt.size(), static_cast<std::size_t>(1 + pick(16))));
      std::erase(prompt, kPoison);
    }
    for (std::int64_t more = pick(8); more > 0 || prompt.empty(); --more) {
      prompt.push_back(pick(kPoison));
    }
    return prompt;
  }

  void submit() {
    Request request = {.prompt = make_prompt(), .sampling = telling(1 + pick(10))};
    if (pick(2) == 0) {
      // Only a few candidates then leave a device.
      request.sampling.log_probabilities.reset();
    }
    if (pick(3) == 0) {
      request.sampling.top_k = 4;
      request.sampling.seed = pick(1000);
    }
    request.is_bad = is_poisoned_ && pick(5) == 0;
    if (request.is_bad && pick(2) == 0) {
      request.prompt.push_back(kPoison);
    } else if (request.is_bad) {
      request.sampling = {.max_new_tokens = 3, .allowed_tokens = Longs{kPoison}};
    }
    request.generation = generator_.submit(request.prompt, request.sampling);
    requests_.push_back(std::move(request));
  }

  static void check(const Request& request, const Reference& reference) {
    SCOPED_TRACE(::testing::PrintToString(request.prompt));
    const std::vector<Token> answer = tokens_of(request.generation);
    const bool was_cut =
        request.is_cancelled && request.generation.finish_reason() == FinishReason::kCancelled;
    if (request.is_bad && !was_cut) {
      EXPECT_ERROR(request.generation.wait(), Code::kFailed, "NaN");
    } else if (!was_cut) {
      EXPECT_EQ(std::ssize(request.generation.wait()), request.sampling.max_new_tokens);
    }
    if (!request.is_bad && !answer.empty()) {
      EXPECT_TRUE(agrees(reference, request.prompt, answer,
                         static_cast<std::size_t>(request.sampling.top_k.value_or(1))));
    }
  }

  const Generator& generator_;
  bool is_poisoned_;
  std::mt19937 random_{seed()};
  std::vector<Request> requests_;
};

struct Case {
  std::string model;
  std::string plain;
  Options options = {};
  int since = 23;
};

void play(const Case& each, int requests) {
  SCOPED_TRACE(each.model);
  if (ort_minor_version() < each.since) {
    return;
  }
  const Generator generator(open(each.model), Options(each.options)
                                                  .add("max_sequences", 4)
                                                  .add("max_tokens", 36)
                                                  .add("prefill_chunk", 5)
                                                  .add("prefix_cache_bytes", 30000));
  Traffic(generator, each.model.starts_with("poisoned")).play(requests, plain(each.plain));
  const auto statistics = generator.statistics();
  EXPECT_EQ(statistics.slots_in_use, 0);
  EXPECT_EQ(
      statistics.requests.succeeded + statistics.requests.failed + statistics.requests.cancelled,
      requests);
  EXPECT_LE(statistics.prefix_cache_bytes, 30000);
  EXPECT_GT(statistics.prefix_hits, 0);
  if (target() == "cpu" || ort_minor_version() >= 29) {
    EXPECT_EQ(generator.describe().unbatched_because, "");
    EXPECT_GT(statistics.batch_rows.max, 1);
  }
}

TEST(IsolationWithKernels, HoldsForBothExportsAndForHybrids) {
  for (const Case& each :
       {Case{"poisoned_gqa", "decoder_concat"}, Case{"poisoned_concat", "decoder_concat"},
        Case{"poisoned_hybrid", "hybrid_plain"}}) {
    play(each, has_device() ? 40 : 150);
  }
}

TEST(IsolationOnCpu, HoldsForEveryOtherKindOfCache) {
  for (const Case& each :
       {Case{"poisoned_gqa", "decoder_concat", {{"cache.in_place", false}}},
        Case{"decoder_gqa_lengths", "decoder_concat"}, Case{"decoder_planes", "decoder_concat"},
        Case{"decoder_last_logits", "decoder_concat"}, Case{"decoder_one_token", "decoder_concat"},
        Case{"hybrid_plain", "hybrid_plain"}, Case{"decoder_scatter", "decoder_concat", {}, 25},
        Case{"window_sliding", "window_plain", {}, 29},
        Case{"window_sliding", "window_plain", {{"cache.window_only", true}}, 29}}) {
    play(each, 50);
  }
}

TEST(IsolationWithKernels, SeededDrawsAreTheSameAloneAndInABatch) {
  const Generator generator(open("decoder_concat"));
  const auto submit = [&generator](std::int64_t seed) {
    Sampling sampling = {.max_new_tokens = 12, .temperature = 2, .seed = seed};
    sampling.top_k = seed % 2 == 0 ? 0 : 8;
    return generator.submit({3, 1, 4}, sampling);
  };
  std::vector<Longs> alone;
  std::vector<Generation> together;
  alone.reserve(4);
  together.reserve(4);
  for (std::int64_t seed = 0; seed < 4; ++seed) {
    alone.push_back(submit(seed).wait());
  }
  for (std::int64_t seed = 0; seed < 4; ++seed) {
    together.push_back(submit(seed));
  }
  for (std::size_t seed = 0; seed < 4; ++seed) {
    EXPECT_EQ(together[seed].wait(), alone[seed]);
  }
  EXPECT_NE(alone[0], alone[2]);
}

TEST(IsolationOnCpu, ARowThatFailsTheRunFailsAlone) {
  const Generator generator(open("decoder_brittle"));
  for (int round = 0; round < 5; ++round) {
    const Generation before = generator.submit({3, 1}, telling(50));
    const Generation bad = generator.submit({4}, {.allowed_tokens = Longs{kPoison}});
    const Generation after = generator.submit({1, 5, 9}, telling(50));
    EXPECT_ERROR(bad.wait(), Code::kFailed, "Gather");
    EXPECT_EQ(before.wait().size() + after.wait().size(), 100);
    EXPECT_TRUE(agrees(plain(), {3, 1}, tokens_of(before)));
    EXPECT_TRUE(agrees(plain(), {1, 5, 9}, tokens_of(after)));
  }
}

}  // namespace
}  // namespace ortbind::test
