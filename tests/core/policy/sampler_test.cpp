#include "generation/sampler.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <random>

#include "runtime/error.hpp"

namespace ortbind::core {
namespace {

using ::testing::HasSubstr;

const std::vector<float> kLogits = {1.5F, -0.5F, 2.25F, 0, -2, 1, 0.5F, 2};
const TokenIds kPrompt = {2, 1, 2};

Sampling sampling_of(Pairs pairs, int64_t vocabulary = 8) {
  return read_sampling(Options(std::move(pairs)), vocabulary);
}

TokenIds draws(const Pairs& pairs, size_t count, const std::vector<float>& logits = kLogits) {
  const Sampling sampling = sampling_of(pairs);
  Sampler sampler(sampling, kPrompt);
  std::vector<ScoredToken> scratch;
  TokenIds ids(count);
  std::ranges::generate(ids, [&] { return sampler.choose(logits, scratch).token.id; });
  return ids;
}

std::string complaint_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "";
}

// The probabilities are those of the logits processors of Hugging Face's transformers 4.57.6.
TEST(Sampler, DrawsFirstTokensWithTheReferencesProbabilities) {
  constexpr int kDraws = 8000;
  const std::vector<std::pair<Pairs, std::vector<double>>> cases = {
      {{{"temperature", "1"}}, {.16316, .02208, .34542, .03641, .00493, .09896, .06002, .26901}},
      {{{"temperature", "5E-1"}}, {.114, .00209, .5109, .00568, .0001, .04194, .01543, .30987}},
      {{{"temperature", "2.0"}, {"top_k", "3"}}, {.26745, 0, .38914, 0, 0, 0, 0, .34341}},
      {{{"top_p", "0.8"}}, {.18614, 0, .39406, 0, 0, .1129, 0, .3069}},
      {{{"min_p", ".25"}}, {.18614, 0, .39406, 0, 0, .1129, 0, .3069}},
      {{{"temperature", "1"}, {"repetition_penalty", "1.8"}},
       {.2107, .01911, .1641, .04701, .00636, .1278, .07751, .34739}},
      {{{"temperature", "1"}, {"allowed_tokens", "6,1,3,1"}},
       {0, .18632, 0, .3072, 0, 0, .50648, 0}},
      {{{"logit_bias.3", "1.75"},
        {"repetition_penalty", "1.3"},
        {"temperature", "0.7"},
        {"top_k", "6"},
        {"top_p", "0.95"},
        {"min_p", "0.3"}},
       {.17058, 0, .23719, .24379, 0, 0, 0, .34844}}};
  for (const auto& [pairs, expected] : cases) {
    SCOPED_TRACE(testing::PrintToString(pairs));
    Sampling sampling = sampling_of(pairs);
    std::vector<ScoredToken> scratch;
    std::vector<double> counts(kLogits.size());
    for (sampling.seed = 0; sampling.seed < kDraws; ++sampling.seed) {
      ++counts.at(
          static_cast<size_t>(Sampler(sampling, kPrompt).choose(kLogits, scratch).token.id));
    }
    for (size_t id = 0; id < counts.size(); ++id) {
      const double deviation = std::sqrt(kDraws * expected[id] * (1 - expected[id]));
      EXPECT_NEAR(counts[id], kDraws * expected[id], 4 * deviation) << "token " << id;
    }
  }
}

TEST(Sampler, DrawsLaterTokensIndependently) {
  const TokenIds ids = draws({{"temperature", "1"}, {"seed", "-7"}}, 8000, {0, 0});
  int changes = 0;
  for (size_t i = 1; i < ids.size(); ++i) {
    changes += ids[i] != ids[i - 1] ? 1 : 0;
  }
  const double deviation = std::sqrt(8000 * 0.25);
  EXPECT_NEAR(static_cast<double>(std::ranges::count(ids, 0)), 4000, 4 * deviation);
  EXPECT_NEAR(changes, 4000, 4 * deviation);
}

TEST(Sampler, RepeatsItsDrawsOnlyForTheSameSeed) {
  EXPECT_EQ(draws({{"top_k", "5"}, {"seed", "1"}}, 64), draws({{"top_k", "5"}, {"seed", "1"}}, 64));
  EXPECT_NE(draws({{"top_k", "5"}, {"seed", "1"}}, 64), draws({{"top_k", "5"}, {"seed", "2"}}, 64));
  EXPECT_NE(draws({{"top_k", "5"}}, 64), draws({{"top_k", "5"}}, 64));
}

TEST(Sampler, IsGreedyByDefaultAndTakesTheLowestOfEqualIds) {
  EXPECT_EQ(draws({}, 2), (TokenIds{2, 2}));
  EXPECT_EQ(draws({{"temperature", "0"}, {"top_p", "0.9"}}, 2), (TokenIds{2, 2}));
  EXPECT_EQ(draws({{"temperature", "1e-300"}}, 2), (TokenIds{2, 2}));
  EXPECT_EQ(draws({}, 1, {0, 3, 3, -INFINITY}), TokenIds{1});
  EXPECT_EQ(draws({{"logit_bias.2", "-Infinity"}}, 1), TokenIds{7});
}

// The three largest logits are 2.25 of token 2, 2 of token 7 and 1.5 of token 0.
TEST(Sampler, CountsOnlyTheAnswerForPresenceAndFrequency) {
  EXPECT_EQ(draws({{"presence_penalty", "0.4"}}, 4), (TokenIds{2, 7, 2, 2}));
  EXPECT_EQ(draws({{"frequency_penalty", "0.4"}}, 5), (TokenIds{2, 7, 2, 7, 0}));
  EXPECT_EQ(draws({{"repetition_penalty", "2"}}, 3), (TokenIds{7, 0, 2}));
}

TEST(Sampler, GivesLogProbabilitiesOfTheModelsOwnDistribution) {
  const Sampling sampling = sampling_of({{"log_probabilities", "2"}, {"logit_bias.4", "100"}});
  std::vector<ScoredToken> scratch;
  const TokenChoice choice = Sampler(sampling, kPrompt).choose(kLogits, scratch);
  EXPECT_EQ(choice.token.id, 4);
  EXPECT_NEAR(std::exp(choice.token.score), .00493, 1e-5);
  ASSERT_EQ(choice.alternatives.size(), 2);
  EXPECT_EQ(choice.alternatives[0].id, 2);
  EXPECT_NEAR(std::exp(choice.alternatives[0].score), .34542, 1e-5);
  EXPECT_EQ(choice.alternatives[1].id, 7);
  EXPECT_NEAR(std::exp(choice.alternatives[1].score), .26901, 1e-5);
}

TEST(Sampler, ChoosesTheSameFromTheCandidatesItAsksForAsFromAllLogits) {
  std::mt19937 random(1);  // NOLINT(cert-msc*,bugprone-random-generator-seed): to be repeatable
  for (const char* temperature : {"0", "1.5"}) {
    const Sampling sampling = sampling_of({{"temperature", temperature},
                                           {"top_k", "3"},
                                           {"top_p", "0.9"},
                                           {"seed", "5"},
                                           {"repetition_penalty", "1.5"},
                                           {"frequency_penalty", "0.5"},
                                           {"logit_bias.9", "-4"}},
                                          100);
    Sampler whole(sampling, kPrompt);
    Sampler partial(sampling, kPrompt);
    std::vector<ScoredToken> scratch;
    for (int step = 0; step < 50; ++step) {
      std::vector<float> logits;
      std::vector<ScoredToken> largest;
      for (int64_t id = 0; id < 100; ++id) {
        logits.push_back(std::normal_distribution<float>(id < 12 ? 3 : 0)(random));
        largest.push_back({id, logits.back()});
      }
      std::ranges::sort(largest, std::greater(), &ScoredToken::score);
      largest.resize(static_cast<size_t>(partial.candidates_needed().value_or(0)));
      ASSERT_LT(largest.size(), 40);
      ASSERT_EQ(partial.choose_among(largest).token.id, whole.choose(logits, scratch).token.id);
    }
  }
}

TEST(Sampler, AsksForAllLogitsWhenAnyOfThemCouldMatter) {
  for (const Pairs& pairs : std::vector<Pairs>{{{"top_p", "0.9"}},
                                               {{"logit_bias.1", "1"}},
                                               {{"presence_penalty", "-1"}},
                                               {{"repetition_penalty", "0.5"}},
                                               {{"allowed_tokens", "1"}},
                                               {{"log_probabilities", "0"}}}) {
    const Sampling sampling = sampling_of(pairs);
    EXPECT_FALSE(Sampler(sampling, kPrompt).candidates_needed()) << pairs.front().first;
  }
}

TEST(Sampler, RefusesLogitsThatAreNoNumbers) {
  EXPECT_THAT(complaint_of([] { draws({}, 1, {1, NAN, 2}); }), HasSubstr("NaN"));
  EXPECT_THAT(complaint_of([] { draws({{"allowed_tokens", "0"}}, 1, {1, NAN}); }),
              HasSubstr("NaN"));
  EXPECT_THAT(complaint_of([] { draws({}, 1, {1, INFINITY}); }), HasSubstr("infinite"));
  EXPECT_THAT(complaint_of([] { draws({{"allowed_tokens", "1,5"}}, 1, {1, -INFINITY}); }),
              HasSubstr("no token can be chosen"));
}

TEST(Sampling, RefusesABadValueByItsName) {
  for (const auto& pair : Pairs{{"temperature", "-1"},
                                {"temperature", "NaN"},
                                {"temperature", "inf"},
                                {"temperature", "0,7"},
                                {"temperature", "1e"},
                                {"temperature", ""},
                                {"top_k", "-1"},
                                {"top_p", "0"},
                                {"top_p", "1.01"},
                                {"min_p", "2"},
                                {"repetition_penalty", "0"},
                                {"presence_penalty", "-inf"},
                                {"frequency_penalty", "1.2.3"},
                                {"logit_bias.1", "inf"},
                                {"logit_bias.8", "1"},
                                {"logit_bias.1,2", "1"},
                                {"allowed_tokens", ""},
                                {"allowed_tokens", "1,,2"},
                                {"stop_tokens", "-1"},
                                {"stop_sequence", ""},
                                {"log_probabilities", "65"},
                                {"max_new_tokens", "0"}}) {
    EXPECT_THAT(complaint_of([&] { sampling_of({pair}); }),
                HasSubstr(pair.first.substr(0, pair.first.find('.'))))
        << pair.second;
  }
}

}  // namespace
}  // namespace ortbind::core
