// The layouts of today's exporters, each held to plain runs of the whole sequence.
#include <filesystem>
#include <ostream>
#include <string>

#include "decoding.hpp"
#include "libraries/operators.hpp"
#include "support/support.hpp"

namespace ortbind::test {
namespace {

struct Export {
  std::string name;
  std::string model;
  /// The model that gives the same logits with no cache.
  std::string plain = "decoder_concat";
  Options options;
  bool keeps_history = true;
  /// The first minor version of ONNX Runtime that loads it.
  int since = 23;
};

void PrintTo(const Export& exported, std::ostream* stream) { *stream << exported.name; }

class ExportWithKernels : public ::testing::TestWithParam<Export> {
 protected:
  void SetUp() override {
    if (ort_minor_version() < GetParam().since) {
      GTEST_SKIP() << "this version of ONNX Runtime lacks an operator";
    }
    if (GetParam().name.starts_with("Window") && test_device() == "webgpu") {
      GTEST_SKIP() << "the WebGPU provider does not load a sliding cache";
    }
  }

  [[nodiscard]] static Binding cached(std::int64_t batch = 1) {
    Options options = GetParam().options;
    options.add("batch", batch);
    return with_cache(open(GetParam().model), 12, options);
  }

  /// Whether feeding `fresh` gives each row's last `count` tokens what the whole rows do.
  ::testing::AssertionResult gives(Binding& binding, const Batch& fresh, const Batch& rows,
                                   std::int64_t count = 1) const {
    feed(binding, fresh);
    const auto tokens = std::ssize(fresh.front());
    return near(floats(binding.output("logits").slice(1, tokens - count, tokens)),
                plain.logits(rows, count));
  }

  PlainDecoder plain{GetParam().plain};
};

INSTANTIATE_TEST_SUITE_P(
    , ExportWithKernels,
    ::testing::Values(
        Export{"Concat", "decoder_concat"}, Export{"FreeHead", "decoder_free_head"},
        Export{"Shapeless", "decoder_shapeless"}, Export{"Nameless", "decoder_nameless"},
        Export{"Planes", "decoder_planes"}, Export{"Static", "decoder_static"},
        Export{"StaticApart", "decoder_static", "decoder_concat", {{"in_place", false}}},
        Export{"Scatter", "decoder_scatter", "decoder_concat", {}, true, 25},
        Export{
            "ScatterApart", "decoder_scatter", "decoder_concat", {{"in_place", false}}, true, 25},
        Export{"Hybrid", "hybrid_gqa", "hybrid_plain", {}, false},
        Export{"HybridApart", "hybrid_gqa", "hybrid_plain", {{"in_place", false}}, false},
        Export{"HybridConcat", "hybrid_plain", "hybrid_plain", {}, false},
        Export{"Window", "window_sliding", "window_plain", {}, true, 29},
        Export{"WindowOnly", "window_sliding", "window_plain", {{"window_only", true}}, false, 29}),
    ::testing::PrintToStringParamName());

TEST_P(ExportWithKernels, DecodesInChunksUntilItIsFullAndStartsAgain) {
  Binding binding = cached();
  Longs text{3, 1, 4, 1, 5, 9};
  EXPECT_TRUE(gives(binding, {{3, 1}}, {{3, 1}}, 2));
  EXPECT_TRUE(gives(binding, {{4, 1, 5, 9}}, {text}, 4));
  for (const std::int64_t token : {2, 6, 5, 3, 5, 8}) {
    text.push_back(token);
    EXPECT_TRUE(gives(binding, {{token}}, {text}));
  }
  EXPECT_ERROR(binding.run(), Code::kInvalidState, "12");
  binding.reset_state();
  EXPECT_TRUE(gives(binding, {{7, 7}}, {{7, 7}}, 2));
}

TEST_P(ExportWithKernels, GivesPaddedRowsWhatTheyWouldGetAlone) {
  Binding binding = cached(3);
  binding.set_padding({0, 3, 1});
  EXPECT_TRUE(gives(binding, {{3, 1, 4, 1, 5}, {9, 9, 9, 7, 6}, {9, 2, 7, 1, 8}},
                    {{3, 1, 4, 1, 5}, {7, 6}, {2, 7, 1, 8}}, 2));
  EXPECT_TRUE(gives(binding, {{9}, {5}, {2}}, {{3, 1, 4, 1, 5, 9}, {7, 6, 5}, {2, 7, 1, 8, 2}}));
  binding.reorder_state({1, 2, 1});
  Binding fork = cached();
  binding.fork_state_into(fork);
  binding.close();
  EXPECT_TRUE(gives(fork, {{20, 21}, {22, 23}, {24, 25}},
                    {{7, 6, 5, 20, 21}, {2, 7, 1, 8, 2, 22, 23}, {7, 6, 5, 24, 25}}, 2));
}

TEST_P(ExportWithKernels, TakesAPaddedPromptInChunks) {
  Binding binding = cached(2);
  binding.set_padding({1, 4});
  feed(binding, {{9}, {9}});
  feed(binding, {{3, 1}, {9, 9}});
  EXPECT_TRUE(gives(binding, {{4, 1}, {9, 7}}, {{3, 1, 4, 1}, {7}}));
  EXPECT_TRUE(gives(binding, {{5}, {6}}, {{3, 1, 4, 1, 5}, {7, 6}}));
}

TEST_P(ExportWithKernels, GoesBackIntoItsPaddingIfItKeepsAHistory) {
  Binding binding = cached(2);
  binding.set_padding({0, 3});
  feed(binding, {{3, 1, 4, 1, 5}, {9, 9, 9, 7, 6}});
  // Only the CPU can be told to keep no more than the window.
  if (GetParam().keeps_history || (GetParam().name == "WindowOnly" && has_device())) {
    binding.truncate_state(2);
    EXPECT_TRUE(gives(binding, {{20, 21}, {9, 22}}, {{3, 1, 20, 21}, {22}}));
  } else {
    EXPECT_ERROR(binding.truncate_state(2), Code::kInvalidState, "past", "back to 0");
    EXPECT_TRUE(gives(binding, {{20}, {21}}, {{3, 1, 4, 1, 5, 20}, {7, 6, 21}}));
  }
  binding.reorder_state({0, 1, 1});
  binding.truncate_state(0);
  EXPECT_TRUE(gives(binding, {{1, 2}, {3, 4}, {5, 6}}, {{1, 2}, {3, 4}, {5, 6}}, 2));
}

TEST(LayoutsOnCpu, CachesOfFixedSizeAreWrittenInPlace) {
  for (const char* model : {"decoder_static", "decoder_scatter"}) {
    if (model == std::string("decoder_scatter") && ort_minor_version() < 25) {
      continue;
    }
    const Session session = open(model);
    const auto bytes_of = [&session](bool in_place) {
      const std::int64_t before = runtime::live_bytes();
      const Binding binding = with_cache(session, 12, {{"in_place", in_place}});
      return runtime::live_bytes() - before;
    };
    EXPECT_EQ(bytes_of(false) - bytes_of(true), 12 * 4 * 2 * 8 * 4) << model;
  }
}

TEST(LayoutsWithKernels, AFixedCacheTakesAMaskOfItsFullWidth) {
  Binding binding = with_cache(open("decoder_static"), 12);
  binding.bind_input("attention_mask", tensor_of({{1, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0}}));
  EXPECT_TRUE(near(feed(binding, {{3, 1}}), PlainDecoder().logits({{3, 1}}, 2)));
  EXPECT_ERROR(feed(binding, {{4}}), Code::kInvalidArgument, "attention_mask");
}

TEST(LayoutsOnCpu, AWindowThatHasSlidSurvivesAFailedRun) {
  if (ort_minor_version() < 29) {
    GTEST_SKIP() << "this version of ONNX Runtime has no sliding cache";
  }
  const Session session = open_gated("window_sliding_gated");
  Binding binding = with_cache(session, 12, {{"window_only", true}});
  feed(binding, {{3, 1, 4}});
  binding.truncate_state(2);
  feed(binding, {{4, 1, 5}});
  Gate::fail_next();
  EXPECT_ERROR(feed(binding, {{9, 9}}), Code::kFailed);
  EXPECT_EQ(binding.input("past_key_values.0.key").shape(), (Shape{1, 2, 3, 8}));
  EXPECT_TRUE(
      near(feed(binding, {{2}}), PlainDecoder("window_plain").logits({{3, 1, 4, 1, 5, 2}})));
  Binding whole = with_cache(session, 12);
  EXPECT_ERROR(binding.fork_state_into(whole), Code::kUnsupported, "window_only");
}

TEST(LayoutsWithKernels, RowsThatRunAloneChangeNothingIfOneFails) {
  Binding binding = with_cache(open("hybrid_gqa"), 12, {{"batch", 2}});
  binding.set_padding({0, 1});
  feed(binding, {{3, 1}, {9, 7}});
  // The second row has a token that the model does not know. Only the CPU's Gather minds.
  if (!has_device()) {
    EXPECT_ERROR(feed(binding, {{9, 9}, {9, 99}}), Code::kFailed);
  }
  EXPECT_TRUE(
      near(feed(binding, {{4}, {6}}), PlainDecoder("hybrid_plain").logits({{3, 1, 4}, {7, 6}})));
}

TEST(LayoutsWithKernels, PaddingStaysOutOfStateThatIsDeclaredApartOrFedByHand) {
  const PlainDecoder plain("hybrid_plain");
  Options attention{{"batch", 2}};
  for (const std::string tensor : {"0.key", "0.value", "1.key", "1.value"}) {
    attention.add("pair.present." + tensor, "past_key_values." + tensor);
  }
  for (const bool by_hand : {false, true}) {
    Binding binding = with_cache(open("hybrid_gqa"), 12, attention);
    if (by_hand) {
      binding.bind_input("past.0.conv", Tensor::allocate(Memory::cpu(), kFloat, {2, 16, 2}));
      binding.bind_output("present.0.conv", device_memory());
    } else {
      binding.bind_state("present.0.conv", "past.0.conv", {{"batch", 2}});
    }
    binding.set_padding({0, 2});
    feed(binding, {{3, 1, 4}, {9, 9, 7}});
    if (by_hand) {
      binding.bind_input("past.0.conv", binding.output("present.0.conv"));
    }
    EXPECT_TRUE(near(feed(binding, {{1}, {6}}), plain.logits({{3, 1, 4, 1}, {7, 6}})));
  }
}

TEST(LayoutsWithKernels, PositionsInPlanesMoveWithTheirTokens) {
  Binding binding = with_cache(open("decoder_planes"), 8, {{"batch", 3}});
  binding.set_padding({0, 2, 1});
  // Batch, tokens and planes are all 3. The model adds the first two planes and takes the third.
  binding.bind_input("position_ids", Tensor::of(Longs{5, 6, 7, 0, 0, 5, 0, 5, 6,  //
                                                      1, 1, 1, 9, 9, 2, 9, 3, 3,  //
                                                      6, 6, 6, 0, 0, 7, 0, 8, 8},
                                                {3, 3, 3}));
  feed(binding, {{3, 1, 4}, {9, 9, 7}, {9, 2, 7}});
  EXPECT_TRUE(near(floats(binding.output("logits").slice(1, 2, 3)),
                   PlainDecoder().logits({{3, 1, 4}, {7}, {2, 7}})));
  binding.unbind_input("position_ids");
  EXPECT_ERROR(feed(binding, {{1}, {1}, {1}}), Code::kInvalidState, "position_ids");
}

/// The last logits of a padded batch of two, with the bonuses 100 and 200 taken off again.
Floats without_bonus(const std::string& model, Options options) {
  options.add("batch", 2);
  Binding binding = with_cache(open(model), 8, options);
  binding.set_padding({0, 1});
  binding.bind_input("bonus", Tensor::of(Floats{1, 100, 2, 200}, {2, 2}));
  feed(binding, {{3, 1}, {9, 7}});
  Floats logits = floats(binding.output("logits").slice(1, 1, 2));
  for (std::size_t i = 0; i < logits.size(); ++i) {
    logits[i] -= i < kVocabulary ? 100 : 200;
  }
  return logits;
}

TEST(LayoutsWithKernels, AnInputWithOtherNamesIsTracedThroughTheGraphOrRefused) {
  const Floats right = PlainDecoder().logits({{3, 1}, {7}});
  EXPECT_TRUE(near(without_bonus("bonus_traced", {}), right));
  EXPECT_ERROR(without_bonus("bonus_hidden", {}), Code::kInvalidArgument, "token_axis.bonus");
  EXPECT_ERROR(without_bonus("bonus_hidden", {{"token_axis.bonus", 1}}), Code::kInvalidArgument,
               "batch_axis.bonus");
  EXPECT_TRUE(near(
      without_bonus("bonus_hidden", {{"token_axis.bonus", 1}, {"batch_axis.bonus", 0}}), right));
  EXPECT_ERROR(without_bonus("bonus_hidden", {{"token_axis.bonos", 1}}), Code::kUnknownName,
               "bonos");
}

TEST(LayoutsWithKernels, AModelOfFixedShapesTakesAPaddedPromptWhole) {
  const PlainDecoder plain;
  const Session prefill =
      open("decoder_planes", {{"dimension.batch_size", 2}, {"dimension.sequence_length", 3}});
  Binding binding = with_cache(prefill, 8);
  binding.set_padding({0, 1});
  feed(binding, {{3, 1, 4}, {9, 2, 7}});
  EXPECT_TRUE(
      near(floats(binding.output("logits").slice(1, 1, 3)), plain.logits({{3, 1, 4}, {2, 7}}, 2)));
  Binding decode(open("decoder_planes"));
  binding.fork_state_into(decode);
  EXPECT_TRUE(near(feed(decode, {{1}, {1}}), plain.logits({{3, 1, 4, 1}, {2, 7, 1}})));

  Binding hybrid = with_cache(open("hybrid_gqa", {{"dimension.batch_size", 2}}), 8);
  hybrid.set_padding({0, 1});
  EXPECT_ERROR(feed(hybrid, {{3, 1}, {9, 2}}), Code::kUnsupported, "fixed batch");
}

TEST(LayoutsWithKernels, TheAdviceOfARefusalWorks) {
  const Floats right = PlainDecoder().logits({{3, 1}}, 2);
  // The optimiser would work out the sizes.
  const Session open_sizes = open("decoder_open_sizes", {{"optimization", "none"}});
  EXPECT_ERROR(with_cache(open_sizes, 8), Code::kInvalidArgument, "set dimension.heads");
  EXPECT_ERROR(with_cache(open_sizes, 8, {{"dimension.heads", 2}}), Code::kInvalidArgument,
               "set dimension.3");
  Binding sized = with_cache(open_sizes, 8, {{"dimension.heads", 2}, {"dimension.3", 8}});
  EXPECT_TRUE(near(feed(sized, {{3, 1}}), right));

  EXPECT_ERROR(with_cache(open("decoder_static"), 13), Code::kInvalidArgument, "at most 12");
  Binding fixed = with_cache(open("decoder_static"), 12);
  EXPECT_TRUE(near(feed(fixed, {{3, 1}}), right));

  Binding hybrid = with_cache(open("hybrid_gqa"), 8, {{"sequence_axis", 2}, {"batch_axis", 0}});
  EXPECT_TRUE(near(feed(hybrid, {{3, 1}}), PlainDecoder("hybrid_plain").logits({{3, 1}}, 2)));
}

TEST(LayoutsWithKernels, AnInputThatBelongsToTheRowsMustBeReorderedWithThem) {
  const Floats right = PlainDecoder().logits({{2, 7}, {3, 1}});
  const Tensor bias = Tensor::of(Floats{1, 2}, {2, 1, 1}, device_memory());
  const auto swapped = [&bias](Options options) {
    options.add("batch", 2);
    Binding binding = with_cache(open("bias_by_row"), 8, options);
    binding.bind_input("bias", bias);
    feed(binding, {{3}, {2}});
    binding.reorder_state({1, 0});
    return binding;
  };
  Binding unrelated = swapped({{"batch_axis.bias", "none"}});
  EXPECT_NEAR(feed(unrelated, {{7}, {1}}).front(), right.front() + 1, 1e-4);
  Binding binding = swapped({});
  EXPECT_ERROR(feed(binding, {{7}, {1}}), Code::kInvalidState, "'bias'", "batch_axis.bias");
  bias.write({2, 1});
  EXPECT_NEAR(feed(binding, {{7}, {1}}).front(), right.front() + 2, 1e-4);
}

TEST(LayoutsWithKernels, AnInputThatWasBoundAgainBeforeTheRowsMovedIsStillInTheOldOrder) {
  const Session session = open("bias_by_row");
  const auto bind_bias = [](Binding& binding, const Floats& values) {
    binding.bind_input("bias", Tensor::of(values, {2, 1, 1}, device_memory()));
  };
  Binding source = with_cache(session, 8, {{"batch", 2}});
  Binding moved_later = with_cache(session, 8);
  Binding moved_earlier = with_cache(session, 8);
  bind_bias(source, {1, 2});
  feed(source, {{3}, {2}});
  source.fork_state_into(moved_later);
  for (Binding* binding : {&source, &moved_later, &moved_earlier}) {
    bind_bias(*binding, {1, 2});
  }
  source.reorder_state({1, 0});
  moved_later.reorder_state({1, 0});
  source.fork_state_into(moved_earlier);

  const float right = PlainDecoder().logits({{2, 7}}).front();
  for (Binding* binding : {&source, &moved_later, &moved_earlier}) {
    EXPECT_ERROR(feed(*binding, {{7}, {1}}), Code::kInvalidState, "'bias'", "old order");
    bind_bias(*binding, {2, 1});
    EXPECT_NEAR(feed(*binding, {{7}, {1}}).front(), right + 2, 1e-4);
  }
}

TEST(LayoutsOnCpu, AreThoseOfTheLoadedModelThoughItsFileIsRewritten) {
  namespace fs = std::filesystem;
  for (const bool by_renaming : {false, true}) {
    const ScratchFolder folder;
    const fs::path path = folder.path() / "model.onnx";
    fs::copy_file(model_path("decoder_concat"), path);
    gate_operator::before_next_load([&] {
      const fs::path written = by_renaming ? folder.path() / "new.onnx" : path;
      fs::copy_file(model_path("decoder_gqa"), written, fs::copy_options::overwrite_existing);
      fs::rename(written, path);
    });
    const Session session =
        Session::open(path, with_defaults({{"custom_op_library", gate_operator::library()}}));
    Binding binding = with_cache(session, 8, {{"batch", 2}});
    binding.set_padding({0, 1});
    feed(binding, {{3, 1}, {9, 7}});
    EXPECT_TRUE(near(feed(binding, {{4}, {6}}), PlainDecoder().logits({{3, 1, 4}, {7, 6}})));
  }
}

TEST(LayoutsWithKernels, CountsNewTokensOnTheAxisThatAnExpressionNames) {
  Binding binding(open("cache_by_heads"));
  binding.bind_kv_cache(4);
  run_on(binding, Tensor::of(counting(12), {1, 2, 3, 2}));
  EXPECT_EQ(binding.state_length(), 3);
  binding.truncate_state(1);
  EXPECT_EQ(run_on(binding, Tensor::of(counting(4, 21), {1, 2, 1, 2})),
            (Floats{1, 2, 21, 22, 7, 8, 23, 24}));
}

TEST(LayoutsWithKernels, StateKeepsItsShapeThoughEachAxisHasANameOfItsOwn) {
  Binding binding(open("state_own_names"));
  binding.bind_state("h_out", "h_in");
  EXPECT_EQ(run_on(binding, rows({1, 2})), (Floats{1, 2}));
  EXPECT_EQ(run_on(binding, rows({10, 20})), (Floats{11, 22}));
}

TEST(LayoutsWithKernels, StateTakesTheSizeOfTheFirstFrameAfterEachReset) {
  Binding binding(open("state_frames"));
  binding.bind_state("h_out", "h_in", Tensor::of(Floats{100}, {1, 1, 1}));
  for (const Shape& frame : {Shape{1, 2, 2}, Shape{2, 1, 2}}) {
    EXPECT_EQ(run_on(binding, Tensor::of(counting(4), frame)), (Floats{101, 102, 103, 104}));
    binding.run();
    binding.run();
    EXPECT_EQ(floats(binding.output("y")), (Floats{103, 106, 109, 112}));
    binding.reset_state();
  }
}

}  // namespace
}  // namespace ortbind::test
