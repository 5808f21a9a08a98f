// Sequences that enter and leave one batch, each held to plain runs of that sequence alone.
#include "state/slot_cache.hpp"

#include <numeric>
#include <random>

#include "binding/executor.hpp"
#include "state/decoding.hpp"
#include "support/support.hpp"

namespace ortbind::test {
namespace {

/// Does what a generator would.
class Slots {
 public:
  Slots(const std::string& model, std::int64_t slots, std::int64_t max_tokens,
        const core::Pairs& options = {})
      : session_(core::Session::open(
            model_path(model).string(),
            core::Options({{"device", test_device()}, {"intra_op_threads", "1"}}))),
        run_options_(*session_, {}),
        executor_(session_, run_options_, {}),
        cache_(*session_, slots, max_tokens, core::Options(options), context()) {}

  [[nodiscard]] core::SlotCache& cache() { return cache_; }
  [[nodiscard]] core::CopyContext context() { return {.tally = &tally_}; }

  void prefill(const Longs& prompt) {
    cache_.prompt().reset(context());
    step(cache_.prompt(), prompt, 1);
  }

  Floats decode(const Longs& tokens) { return step(cache_.batch(), tokens, std::ssize(tokens)); }

 private:
  Floats step(core::State& state, const Longs& tokens, std::int64_t rows) {
    core::Memory& host = core::Memory::host();
    const auto ids = core::Tensor::allocate(host, core::ElementType::kInt64,
                                            {rows, std::ssize(tokens) / rows}, core::Fill::kZeros);
    std::ranges::copy(tokens, static_cast<std::int64_t*>(ids->address().data));
    core::Request request;
    request.feeds.push_back({.port = &session_->input("input_ids"), .value = ids.get()});
    request.fetches.push_back({.port = &session_->output("logits"), .memory = &host});
    state.plan(request, false, context());
    state.run(request, [this](core::Request& part) { executor_.run(part, context()); }, context());
    state.advance(request, context());
    state.end_step();
    const auto logits = core::as_tensor(request.fetches.front().result);
    const auto* first = static_cast<const float*>(logits->address().data);
    return {first, first + logits->count()};
  }

  core::Tally tally_;
  core::SessionPtr session_;
  core::RunOptions run_options_;
  core::Executor executor_;
  core::SlotCache cache_;
};

std::string refusal_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const core::Error& error) {
    return error.what();
  }
  return "";
}

/// Sequences come and go at random, and every row's logits are checked at every step.
void play(Slots& slots, const std::function<Floats(const Batch&)>& plain) {
  constexpr std::int64_t kLongest = 12;
  std::mt19937 random(seed());
  const auto pick = [&random](std::int64_t count) {
    return std::uniform_int_distribution<std::int64_t>(0, count - 1)(random);
  };
  Batch rows;
  for (int round = 0; round < 25; ++round) {
    for (auto row = std::ssize(rows) - 1; row >= 0; --row) {
      if (std::ssize(rows[static_cast<std::size_t>(row)]) == kLongest || pick(5) == 0) {
        slots.cache().remove(row, slots.context());
        std::swap(rows[static_cast<std::size_t>(row)], rows.back());
        rows.pop_back();
      }
    }
    while (rows.empty() || (std::ssize(rows) < slots.cache().slots() && pick(2) == 0)) {
      Longs& prompt = rows.emplace_back(static_cast<std::size_t>(1 + pick(8)));
      std::ranges::generate(prompt, [&pick] { return pick(kVocabulary); });
      slots.prefill(prompt);
      ASSERT_EQ(slots.cache().place(slots.context()), std::ssize(rows) - 1);
    }
    Longs tokens;
    for (Longs& row : rows) {
      ASSERT_EQ(slots.cache().tokens_in(std::ssize(tokens)), std::ssize(row));
      tokens.push_back(row.emplace_back(pick(kVocabulary)));
    }
    ASSERT_TRUE(near(slots.decode(tokens), plain(rows))) << "in round " << round;
  }
}

TEST(SlotCacheWithKernels, GivesEachSequenceWhatItWouldGetAlone) {
  struct Case {
    const char* model;
    const char* plain;
    core::Pairs options;
    int since = 23;
  };
  for (const Case& each :
       {Case{"decoder_gqa", "decoder_concat"},
        Case{"decoder_gqa", "decoder_concat", {{"in_place", "false"}}},
        Case{"decoder_concat", "decoder_concat"}, Case{"hybrid_gqa", "hybrid_plain"},
        Case{"hybrid_plain", "hybrid_plain"}, Case{"decoder_scatter", "decoder_concat", {}, 25},
        Case{"window_sliding", "window_plain", {{"window_only", "true"}}, 29}}) {
    SCOPED_TRACE(each.model);
    // The WebGPU provider does not load a sliding cache.
    const bool loads =
        std::string_view(each.model) != "window_sliding" || test_device() != "webgpu";
    if (loads && ort_minor_version() >= each.since) {
      const PlainDecoder plain(each.plain);
      Slots slots(each.model, 4, 12, each.options);
      play(slots, [&plain](const Batch& rows) { return plain.logits(rows); });
    }
  }
}

// The logits of "decoder_sum" are the sums of a row's tokens and of their positions.
TEST(SlotCache, KeepsEachRowsTokensAndPositions) {
  Slots slots("decoder_sum", 3, 12);
  play(slots, [](const Batch& rows) {
    Floats sums;
    for (const Longs& row : rows) {
      const std::size_t positions = row.size() * (row.size() - 1) / 2;
      sums.push_back(static_cast<float>(std::reduce(row.begin(), row.end())));
      sums.push_back(static_cast<float>(positions));
    }
    return sums;
  });
}

TEST(SlotCacheWithKernels, PlacesAndRemovesARowAtTheCostOfItsTokens) {
  constexpr std::int64_t kTokenBytes = 4 * 2 * 8 * 4;
  Slots slots("decoder_gqa", 3, 4096);
  slots.prefill(Longs(9, 1));
  slots.cache().place(slots.context());
  slots.prefill(Longs(5, 2));
  const std::int64_t allocations = runtime::allocations();
  EXPECT_EQ(copied_by([&] { slots.cache().place(slots.context()); }).total(), 5 * kTokenBytes);
  EXPECT_EQ(copied_by([&] { slots.cache().remove(0, slots.context()); }).total(), 5 * kTokenBytes);
  EXPECT_EQ(copied_by([&] { slots.cache().remove(0, slots.context()); }).total(), 0);
  EXPECT_EQ(runtime::allocations(), allocations);
}

TEST(SlotCache, RefusesWhatItCannotHold) {
  using ::testing::HasSubstr;
  EXPECT_THAT(refusal_of([] { Slots("seq2seq_decoder", 2, 8); }), HasSubstr("cross-attention"));
  Slots slots("decoder_sum", 1, 8);
  EXPECT_THAT(refusal_of([&] { slots.cache().place({}); }), HasSubstr("with a token"));
  slots.prefill({1, 2});
  slots.cache().place({});
  EXPECT_THAT(refusal_of([&] { slots.cache().place({}); }), HasSubstr("all 1 slots"));
  EXPECT_THAT(refusal_of([&] { slots.cache().remove(1, {}); }), HasSubstr("no row 1"));
  EXPECT_EQ(slots.decode({3}), (Floats{6, 3}));
}

}  // namespace
}  // namespace ortbind::test
