// What each reduction computes, held to arithmetic, and what is refused when the session opens.
#include <cmath>
#include <limits>

#include "state/decoding.hpp"
#include "support/support.hpp"

namespace ortbind::test {
namespace {

constexpr float kNan = std::numeric_limits<float>::quiet_NaN();

/// Four rows of three tokens of two features: whole, padded on the right, on the left, and wholly.
const Floats kPadded = {1,    2,    3, 4, 8,    0,     //
                        3,    4,    5, 8, kNan, kNan,  //
                        kNan, kNan, 0, 2, 6,    6,     //
                        kNan, kNan, 9, 9, 9,    9};
const Longs kMask = {1, 1, 1, 1, 1, 0, 0, 1, 1, 0, 0, 0};
const Floats kMeans = {4, 2, 4, 6, 3, 4, 0, 0};
const Floats kFirsts = {1, 2, 3, 4, 0, 2, 0, 0};
const Floats kLasts = {8, 0, 5, 8, 6, 6, 0, 0};

Session reducing(std::string_view model, const char* expression) {
  return open(model, {{"reduce.out", expression}});
}

Tensor run_once(const Session& session, const Tensor& x, const Tensor& mask,
                const char* output = "out") {
  Binding binding(session);
  binding.bind_input("x", x);
  if (session.inputs().size() > 1) {
    binding.bind_input(session.inputs().back().name, mask);
  }
  binding.run();
  return binding.output(output);
}

Floats of_padded(std::string_view model, const char* expression, ElementType type = kFloat) {
  const Tensor result =
      run_once(reducing(model, expression), Tensor::create(Memory::cpu(), type, {4, 3, 2}, kPadded),
               Tensor::of(kMask, {4, 3}));
  EXPECT_EQ(result.type(), type);
  EXPECT_EQ(result.shape(), (Shape{4, 2}));
  return floats(result);
}

Floats of_counting(std::string_view model, const char* expression, const Shape& shape,
                   const Tensor& mask = Tensor::of<std::int64_t>({0}, {1, 1})) {
  const std::int64_t count = Tensor::allocate(Memory::cpu(), kFloat, shape).size();
  return floats(run_once(reducing(model, expression), Tensor::of(counting(count), shape), mask));
}

Strings names_of(const std::vector<Port>& ports) {
  Strings names;
  for (const Port& port : ports) {
    names.push_back(port.name + ": " + port.description);
  }
  return names;
}

TEST(ReductionsWithKernels, PoolingSkipsPaddingOnEitherSideAtEveryOpset) {
  for (const int opset : {9, 10, 11, 12, 13, 17, 18, 21, 23}) {
    const std::string model = "echo_opset_" + std::to_string(opset);
    SCOPED_TRACE(model);
    EXPECT_TRUE(near(of_padded(model, "mean(hidden)"), kMeans));
    if (opset >= 11) {
      EXPECT_EQ(of_padded(model, "first(hidden)"), kFirsts);
      EXPECT_EQ(of_padded(model, "last(hidden, attention_mask)"), kLasts);
    }
  }
}

TEST(ReductionsWithKernels, AllButMaskedPoolingWorksOnTheOldestOpset) {
  EXPECT_TRUE(near(of_counting("echo_opset_7", "mean(hidden, none)", {1, 3, 2}), {3, 4}));
  EXPECT_EQ(of_counting("echo_opset_7", "last(hidden, none)", {1, 3, 2}), (Floats{5, 6}));
  EXPECT_TRUE(
      near(of_counting("echo_opset_7", "normalize(mean(hidden, none))", {1, 3, 2}), {0.6F, 0.8F}));
  EXPECT_ERROR(reducing("echo_opset_7", "mean(hidden)"), Code::kUnsupported, "needs opset 9",
               "has opset 7");
  EXPECT_ERROR(reducing("echo_opset_10", "last(hidden)"), Code::kUnsupported, "needs opset 11");
}

TEST(ReductionsWithKernels, NormalizingLeavesZerosAsTheyAre) {
  const float root5 = std::sqrt(5.0F);
  const float root13 = std::sqrt(13.0F);
  EXPECT_TRUE(near(of_padded("echo", "normalize(mean(hidden))"),
                   {2 / root5, 1 / root5, 2 / root13, 3 / root13, 0.6F, 0.8F, 0, 0}));
}

TEST(ReductionsWithKernels, Float16KeepsItsTypeAndDoesNotOverflow) {
  EXPECT_EQ(of_padded("echo_f16", "mean(hidden)", ElementType::kFloat16), kMeans);
  EXPECT_EQ(of_padded("echo_f16", "last(hidden)", ElementType::kFloat16), kLasts);
  const Tensor large =
      Tensor::create(Memory::cpu(), ElementType::kFloat16, {1, 8, 4}, Floats(32, 40000));
  const Tensor mask = Tensor::of(Longs(8, 1), {1, 8});
  EXPECT_EQ(floats(run_once(reducing("echo_f16", "mean(hidden)"), large, mask)), Floats(4, 40000));
  EXPECT_EQ(floats(run_once(reducing("echo_f16", "normalize(first(hidden))"), large, mask)),
            Floats(4, 0.5F));
}

TEST(ReductionsOnCpu, Float64KeepsItsPrecision) {
  const Tensor x = Tensor::of<double>({1, 1 + 2e-12}, {1, 2, 1});
  const Tensor mean =
      run_once(reducing("echo_f64", "mean(hidden)"), x, Tensor::of<std::int64_t>({1, 1}, {1, 2}));
  EXPECT_DOUBLE_EQ(mean.item<double>(), 1 + 1e-12);
  EXPECT_EQ(of_padded("echo_f64", "first(hidden)", ElementType::kFloat64), kFirsts);
}

TEST(ReductionsWithKernels, ArgmaxAndTopKRankTheLastAxisWithTiesToTheLowerIndex) {
  const Floats x = {9, 9, 9, 9, 1, 7, 3, 7, 0, 0, 5, 2, 8, 8, 8, 8};
  const Tensor mask = Tensor::of<std::int64_t>({1, 1, 1, 0}, {2, 2});
  for (const auto& [model, type] :
       {std::pair("echo", kFloat), std::pair("echo_f16", ElementType::kFloat16)}) {
    const Session session = open(
        model, {{"reduce.best", "argmax(last(hidden))"}, {"reduce.top", "top_k(last(hidden), 3)"}});
    const Tensor input = Tensor::create(Memory::cpu(), type, {2, 2, 4}, x);
    EXPECT_EQ(run_once(session, input, mask, "best").to_vector<std::int64_t>(), (Longs{1, 2}));
    EXPECT_EQ(floats(run_once(session, input, mask, "top.values")), (Floats{7, 7, 3, 5, 2, 0}));
    EXPECT_EQ(run_once(session, input, mask, "top.indices").to_vector<std::int64_t>(),
              (Longs{1, 3, 2, 2, 3, 0}));
  }
  const Tensor old = run_once(reducing("echo_opset_7", "top_k(hidden, 1)"),
                              Tensor::of(x, {2, 2, 4}), mask, "out.indices");
  EXPECT_EQ(old.to_vector<std::int64_t>(), (Longs{0, 1, 2, 0}));
}

TEST(ReductionsWithKernels, TheTokenAxisIsFoundWhereverItIs) {
  // Square, so that the sizes cannot tell. Row 0 has one token, and row 1 has both.
  const Tensor mask = Tensor::of<std::int64_t>({1, 0, 1, 1}, {2, 2});
  const Tensor transposed = Tensor::of<std::int64_t>({1, 1, 0, 1}, {2, 2});
  EXPECT_TRUE(near(of_counting("echo_time_major", "mean(hidden)", {2, 2, 1}, mask), {1, 3}));
  EXPECT_EQ(of_counting("echo_all_time_major", "last(hidden)", {2, 2, 1}, transposed),
            (Floats{1, 4}));
  EXPECT_EQ(of_counting("echo_heads", "last(hidden)", {2, 2, 2, 2}, mask),
            (Floats{1, 2, 3, 4, 13, 14, 15, 16}));
  EXPECT_ERROR(reducing("echo_transposed", "mean(hidden)"), Code::kInvalidArgument, "which axis");
  EXPECT_ERROR(reducing("echo_channels_first", "mean(hidden)"), Code::kInvalidArgument,
               "which axis", "mean(hidden, 1)");
  EXPECT_TRUE(near(of_counting("echo_channels_first", "mean(hidden, -1)", {1, 2, 3}), {2, 5}));
}

TEST(ReductionsWithKernels, AMaskOfAnotherNameMustBeNamed) {
  EXPECT_ERROR(reducing("echo_other_mask", "mean(hidden)"), Code::kInvalidArgument, "input_mask",
               "none");
  EXPECT_TRUE(near(of_padded("echo_other_mask", "mean(hidden, input_mask)"), kMeans));
  EXPECT_EQ(of_counting("echo_unmasked", "first()", {2, 2, 1}), (Floats{1, 3}));
  EXPECT_ERROR(reducing("decoder_gqa_lengths", "last(logits)"), Code::kInvalidArgument,
               "seqlens_k");
}

TEST(ReductionsWithKernels, AMaskOfAnotherSizeFailsTheRun) {
  const Session session = open("echo", {{"reduce.out", "mean(hidden)"}, {"log_level", "fatal"}});
  EXPECT_ERROR(
      run_once(session, Tensor::of(counting(6), {1, 3, 2}), Tensor::of<std::int64_t>({1}, {1, 1})),
      Code::kFailed, "ortbind/reduction");
  const Tensor transposed = Tensor::of(Longs(6, 1), {3, 2});
  EXPECT_ERROR(run_once(session, Tensor::of(counting(6), {2, 3, 1}), transposed), Code::kFailed,
               "ortbind/reduction");
}

TEST(ReductionsWithKernels, ADecoderGivesEachRowsLastLogitsAtEveryStep) {
  const PlainDecoder plain;
  for (const char* model : {"decoder_concat", "decoder_gqa"}) {
    SCOPED_TRACE(model);
    const Session session = open(model, {{"reduce.next", "last(logits)"}});
    const auto step = [](Binding& binding, const Batch& tokens) {
      binding.bind_input("input_ids", tensor_of(tokens));
      binding.run();
      return floats(binding.output("next"));
    };
    Binding alone(session);
    alone.bind_kv_cache(16);
    EXPECT_TRUE(near(step(alone, {{3, 1, 4}}), plain.logits({{3, 1, 4}})));
    EXPECT_TRUE(near(step(alone, {{1, 5}}), plain.logits({{3, 1, 4, 1, 5}})));
    if (target() == "webgpu" && model == std::string_view("decoder_gqa")) {
      continue;  // Its GroupQueryAttention cannot give rows different lengths.
    }
    Binding padded(session);
    padded.bind_kv_cache(16, {{"batch", 2}});
    padded.set_padding({0, 2});
    EXPECT_TRUE(near(step(padded, {{3, 1, 4}, {0, 0, 9}}), plain.logits({{3, 1, 4}, {9}})));
    EXPECT_TRUE(near(step(padded, {{2}, {6}}), plain.logits({{3, 1, 4, 2}, {9, 6}})));
  }
}

TEST(Reductions, AReducedOutputReplacesItsSourceUnlessThatIsKept) {
  Options options = {{"reduce.mean", "mean(hidden)"}, {"reduce.top", "top_k(hidden, 2)"}};
  Strings expected = {"mean: float32[batch, width]", "top.values: float32[batch, sequence, 2]",
                      "top.indices: int64[batch, sequence, 2]"};
  EXPECT_EQ(names_of(open("echo", options).outputs()), expected);
  expected.insert(expected.begin(), "hidden: float32[batch, sequence, width]");
  options.add("keep_unreduced", true);
  EXPECT_EQ(
      names_of(
          Session::open_bytes(read_file(model_path("echo")), with_defaults(options)).outputs()),
      expected);
}

TEST(ReductionsOnCpu, ASavedModelKeepsItsReductionAndTheOrtFormatIsRefused) {
  const ScratchFolder folder;
  const auto saved = folder.path() / "saved.onnx";
  const auto converted = folder.path() / "converted.ort";
  open(
      "echo",
      {{"reduce.out", "mean(hidden)"}, {"optimized_model_path", saved}, {"optimization", "basic"}});
  open("echo", {{"optimized_model_path", converted}, {"optimization", "basic"}});
  const Tensor x = Tensor::of(kPadded, {4, 3, 2});
  const Tensor mask = Tensor::of(kMask, {4, 3});
  EXPECT_TRUE(near(floats(run_once(Session::open(saved), x, mask)), kMeans));
  EXPECT_ERROR(Session::open(converted, {{"reduce.out", "mean(hidden)"}}), Code::kUnsupported,
               ".ort format");
}

TEST(ReductionsWithKernels, NoRowsGiveNoRowsAndFixedDimensionsShow) {
  const Session session =
      open("echo", {{"reduce.out", "normalize(mean(hidden))"}, {"dimension.width", 2}});
  EXPECT_EQ(names_of(session.outputs()), Strings{"out: float32[batch, 2]"});
  const Tensor none =
      run_once(session, Tensor::of(Floats{}, {0, 3, 2}), Tensor::of(Longs{}, {0, 3}));
  EXPECT_EQ(none.shape(), (Shape{0, 2}));
  EXPECT_EQ(floats(run_once(session, Tensor::of(Floats{}, {1, 0, 2}), Tensor::of(Longs{}, {1, 0}))),
            (Floats{0, 0}));
}

TEST(ReductionsOnCpu, OtherOutputsKeepTheirKindsAndANameMayHoldAnything) {
  Strings expected = names_of(open("echo_odd_outputs").outputs());
  expected.erase(expected.begin());
  expected.emplace_back("out: int64[batch]");
  const Session session = reducing("echo_odd_outputs", "argmax( scores (raw, 0) )");
  EXPECT_EQ(names_of(session.outputs()), expected);
  const Tensor x = rows({1, 2, 4, 3});
  const Tensor shape = Tensor::of<std::int64_t>({4});
  auto results = session.run({{"x", x}, {"shape", shape}}, {"out", "sequence", "shapeless"});
  EXPECT_EQ(results[1].kind(), Kind::kSequence);
  EXPECT_EQ(std::move(results[0]).as<Tensor>().to_vector<std::int64_t>(), (Longs{1, 0}));
  EXPECT_EQ(std::move(results[2]).as<Tensor>().shape(), Shape{4});
}

TEST(ReductionsOnCpu, AMistakeIsRefusedWithItsCause) {
  const auto refuses = [](const char* expression, Code code, const char* cause,
                          const char* model = "echo") {
    EXPECT_ERROR(reducing(model, expression), code, expression, cause);
  };
  refuses("hidden", Code::kInvalidArgument, "of mean, first, last");
  refuses("max(hidden)", Code::kInvalidArgument, "no reduction 'max'");
  refuses("mean(hidden", Code::kInvalidArgument, "closing bracket");
  refuses("mean(hidden))", Code::kInvalidArgument, "expected the end");
  refuses("normalize(hidden, 2)", Code::kInvalidArgument, "closing bracket of normalize");
  refuses("top_k(hidden)", Code::kInvalidArgument, "needs a count");
  refuses("top_k(hidden, many)", Code::kInvalidArgument, "got 'many'");
  refuses("top_k(y, 3)", Code::kInvalidArgument, "3 from an axis of 2", "linear");
  refuses("mean(last(hidden))", Code::kInvalidArgument, "only one of");
  refuses("mean(argmax(hidden))", Code::kInvalidArgument, "result of argmax");
  refuses("mean(hiden)", Code::kUnknownName, "its outputs are hidden");
  refuses("mean(hidden, msk)", Code::kUnknownName, "attention_mask");
  refuses("mean(hidden, x)", Code::kShapeMismatch, "[batch, tokens]");
  refuses("mean(y)", Code::kShapeMismatch, "float32[n, 2]", "linear");
  refuses("argmax(sequence)", Code::kTypeMismatch, "tensor of floats", "echo_odd_outputs");
  refuses("argmax(shapeless)", Code::kShapeMismatch, "no axes", "echo_odd_outputs");
  EXPECT_ERROR(open("echo", {{"reduce.hidden", "mean(hidden)"}}), Code::kInvalidArgument,
               "a name that no input or output has");
}

}  // namespace
}  // namespace ortbind::test
