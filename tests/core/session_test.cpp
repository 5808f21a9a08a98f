// Opening models, what a session says about itself, and each of its options.
#include <onnxruntime_c_api.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <iterator>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "support/support.hpp"

namespace ortbind::test {
namespace {

testing::AssertionResult computes_linear(const Session& session, const Options& options = {}) {
  Binding binding(session, options);
  const Floats y = run_on(binding, rows(counting(4)));
  if (y != linear(counting(4))) {
    return testing::AssertionFailure() << "got " << testing::PrintToString(y);
  }
  return testing::AssertionSuccess();
}

bool file_contains(const std::filesystem::path& file, const std::string& part) {
  const auto bytes = read_file(file);
  return !std::ranges::search(bytes, std::as_bytes(std::span(part))).empty();
}

std::ptrdiff_t thread_count() {
  return std::distance(std::filesystem::directory_iterator("/proc/self/task"), {});
}

TEST(Opening, AModelComesFromBytesThatNeedNotStay) {
  const Session session = Session::open_bytes(read_file(model_path("linear")), with_defaults({}));
  EXPECT_TRUE(computes_linear(session));
}

TEST(Opening, APathMayBeAnyUnicode) {
  const ScratchFolder folder;
  const auto path = folder.path() / "größe 模型.onnx";
  std::filesystem::copy_file(model_path("linear"), path);
  EXPECT_TRUE(computes_linear(Session::open(path, with_defaults({}))));
}

TEST(Opening, AFileThatIsNoModelIsNamed) {
  for (const char* name : {"absent", "truncated", "not_onnx", "empty", "unknown_operator"}) {
    EXPECT_ERROR(open(name), Code::kInvalidModel, model_path(name).string());
  }
  EXPECT_ERROR(open("unknown_operator"), Code::kInvalidModel, "Frobnicate");
  EXPECT_ERROR(open("missing_weights"), Code::kInvalidModel, "weights.bin");
  EXPECT_ERROR(Session::open(model_path("linear").parent_path()), Code::kInvalidModel);
  EXPECT_TRUE(computes_linear(open("linear")));
}

TEST(OpeningOnCpu, AModelCutAtAnyByteIsRefused) {
  const auto whole = read_file(model_path("linear"));
  for (std::size_t size = 0; size < whole.size(); ++size) {
    const std::vector part(whole.begin(), whole.begin() + static_cast<std::ptrdiff_t>(size));
    EXPECT_ERROR(Session::open_bytes(part, with_defaults({})), Code::kInvalidModel) << size;
  }
}

TEST(Opening, ExternalWeightsAreFoundBesideTheFileOrWhereTheCallerSays) {
  const auto path = model_path("external/linear");
  const Options options = with_defaults({{"external_data_dir", path.parent_path()}});
  EXPECT_TRUE(computes_linear(open("external/linear")));
  EXPECT_TRUE(computes_linear(Session::open_bytes(read_file(path), options)));
  EXPECT_ERROR(Session::open_bytes(read_file(path), with_defaults({})), Code::kInvalidModel);
}

TEST(Describing, PortsHaveTheirTypesShapesAndMemories) {
  const Session session = open("measure");
  const Port x = session.inputs().at(0);
  EXPECT_EQ(x.name, "x");
  EXPECT_EQ(x.kind, Kind::kTensor);
  EXPECT_EQ(x.type, kFloat);
  EXPECT_EQ(x.shape, (Shape{-1, 2}));
  EXPECT_EQ(x.dimension_names, (Strings{"n", ""}));
  EXPECT_EQ(x.description, "float32[n, 2]");
  EXPECT_EQ(x.memory, device_memory().name());
  EXPECT_EQ(session.outputs().at(1).description, "int64[2]");
  EXPECT_EQ(session.outputs().at(1).memory, "cpu");
  EXPECT_EQ(session.memory().name(), device_memory().name());
}

TEST(DescribingOnCpu, AnUnknownRankIsNotAScalar) {
  EXPECT_EQ(open("identity").inputs().at(0).shape, std::nullopt);
  const Session slow = open("slow");
  EXPECT_EQ(slow.inputs().at(1).shape, Shape{});
  EXPECT_ERROR(Binding(slow).bind_input("steps", Tensor::of(Longs{1, 2})), Code::kShapeMismatch);
}

TEST(Describing, MetadataIsComplete) {
  const Session::Description description = open("described").describe();
  EXPECT_EQ(description.device, test_device());
  EXPECT_EQ(description.producer, "the tests");
  EXPECT_EQ(description.graph_name, "described");
  EXPECT_EQ(description.domain, "dev.ortbind");
  EXPECT_EQ(description.description, "A model that describes itself");
  EXPECT_EQ(description.graph_description, "One product");
  EXPECT_EQ(description.version, 7);
  EXPECT_EQ(description.metadata,
            (std::map<std::string, std::string>{{"licence", "none"}, {"größe", "小"}}));
}

TEST(Initializers, AnOverridableOneMayBeBoundAndUnbound) {
  const Session session = open("overridable");
  EXPECT_EQ(session.inputs().size(), 1U);
  EXPECT_EQ(session.initializers().at(0).description, "float32[2, 2]");
  Binding binding(session);
  EXPECT_EQ(run_on(binding, rows({1, 2})), linear({1, 2}));
  for (const Memory& memory : all_memories()) {
    SCOPED_TRACE(memory.name());
    const Tensor weights = rows({0, 0, 0, 0}, memory);
    binding.bind_input("w", weights);
    weights.write(Floats{0, 1, 1, 0});
    EXPECT_EQ(run_on(binding, rows({1, 2})), (Floats{2, 1}));
    binding.unbind_input("w");
    EXPECT_EQ(run_on(binding, rows({1, 2})), linear({1, 2}));
  }
}

TEST(SessionOptionsOnCpu, AnUnknownKeyListsTheKnownOnes) {
  EXPECT_ERROR(open("linear", {{"threads", 1}}), Code::kInvalidArgument, "'threads'",
               "intra_op_threads");
  EXPECT_ERROR(Binding(open("linear"), {{"strcit", true}}), Code::kInvalidArgument, "'strcit'",
               "strict");
}

TEST(SessionOptionsOnCpu, ABadValueIsNamedWithItsKey) {
  for (const Option& option : Options{{"intra_op_threads", "-1"},
                                      {"inter_op_threads", "two"},
                                      {"parallel_execution", "yes"},
                                      {"optimization", "most"},
                                      {"cpu_arena", "1"},
                                      {"log_level", "loud"},
                                      {"dimension.n", "-5"},
                                      {"denotation.DATA_BATCH", "1.5"}}) {
    EXPECT_ERROR(open("linear", {option}), Code::kInvalidArgument, option.key, option.value);
  }
}

TEST(SessionOptionsOnCpu, WhatTheDeviceCannotDoIsNotIgnored) {
  for (const Option& option : Options{{"graph_capture", true},
                                      {"stream", 1},
                                      {"memory_limit", 1 << 20},
                                      {"provider.anything", "1"},
                                      {"shared_threads", true}}) {
    EXPECT_TRUE(error_of([&] { open("linear", {option}); }).has_value()) << option.key;
  }
}

TEST(SessionOptions, TuningLeavesTheNumbersAlone) {
  for (const Option& option : Options{{"parallel_execution", true},
                                      {"cpu_arena", false},
                                      {"memory_pattern", false},
                                      {"deterministic", true},
                                      {"optimization", "none"},
                                      {"optimization", "extended"}}) {
    EXPECT_TRUE(computes_linear(open("linear", {option}))) << option.key;
  }
}

TEST(SessionOptionsOnCpu, ThreadCountsStartThatManyThreads) {
  const Session single = open("linear");
  const std::ptrdiff_t before = thread_count();
  const Session intra = open("linear", {{"intra_op_threads", 4}});
  EXPECT_EQ(thread_count() - before, 3);
  const Session inter = open("linear", {{"inter_op_threads", 3}, {"parallel_execution", true}});
  EXPECT_EQ(thread_count() - before, 5);
}

TEST(SessionOptionsOnCpu, SessionsShareTheRuntimesThreads) {
  EXPECT_IN_CHILD([] {
    runtime::load({{"intra_op_threads", 3}});
    const std::ptrdiff_t before = thread_count();
    const Session first = open("linear", {{"shared_threads", true}});
    const Session second = open("linear", {{"shared_threads", true}});
    EXPECT_TRUE(computes_linear(first));
    EXPECT_TRUE(computes_linear(second));
    EXPECT_EQ(thread_count(), before);
  });
}

TEST(SessionOptionsOnCpu, TheOptimisedModelIsSavedAtTheLevelAsked) {
  const ScratchFolder folder;
  const auto saved = folder.path() / "saved.onnx";
  open("foldable", {{"optimization", "none"}, {"optimized_model_path", saved}});
  EXPECT_TRUE(file_contains(saved, "Transpose"));
  open("foldable", {{"optimization", "basic"}, {"optimized_model_path", saved}});
  EXPECT_FALSE(file_contains(saved, "Transpose"));
  EXPECT_TRUE(computes_linear(Session::open(saved, with_defaults({}))));
}

TEST(SessionOptionsOnCpu, AConfigEntryReachesOnnxRuntimeWhoseOwnFormatLoads) {
  const ScratchFolder folder;
  const auto saved = folder.path() / "saved.bin";
  open("linear", {{"config.session.save_model_format", "ORT"}, {"optimized_model_path", saved}});
  EXPECT_TRUE(file_contains(saved, "ORTM"));
  EXPECT_TRUE(computes_linear(Session::open_bytes(read_file(saved), with_defaults({}))));
}

TEST(SessionOptions, FixingADimensionThatTheModelLacksIsRefused) {
  EXPECT_ERROR(open("described", {{"dimension.m", "4"}}), Code::kUnknownName, "'m'", "have n");
  EXPECT_ERROR(open("described", {{"denotation.DATA_TIME", "4"}}), Code::kUnknownName,
               "data_batch");
}

TEST(SessionOptions, AFreeDimensionIsFixedByNameOrDenotation) {
  for (const char* key : {"dimension.n", "denotation.DATA_BATCH"}) {
    const Session session = open("described", {{key, 2}});
    EXPECT_EQ(session.inputs().at(0).shape, (Shape{2, 2}));
    EXPECT_TRUE(computes_linear(session));
    EXPECT_ERROR(Binding(session).bind_input("x", rows({1, 2})), Code::kShapeMismatch, "[2, 2]");
  }
}

TEST(SessionOptions, CustomOperatorsComeFromALibrary) {
  EXPECT_ERROR(open("gated"), Code::kInvalidModel, "Gate");
  EXPECT_ERROR(open("gated", {{"custom_op_library", "absent.so"}}), Code::kInvalidArgument,
               "absent.so");
  EXPECT_TRUE(computes_linear(open_gated()));
}

TEST(SessionOptionsOnCpu, AProfileRecordsTheRuns) {
  const ScratchFolder folder;
  const Session session = open("linear", {{"profile_prefix", folder.path() / "profile"}});
  EXPECT_TRUE(computes_linear(session));
  const auto file = session.end_profiling();
  EXPECT_EQ(file.parent_path(), folder.path());
  EXPECT_TRUE(file_contains(file, "MatMul"));
  EXPECT_ERROR(open("linear").end_profiling(), Code::kInvalidState, "profile_prefix");
}

TEST(SessionOptionsOnCpu, LoggingIsQuietUnlessAsked) {
  testing::internal::CaptureStderr();
  (void)error_of([] { open("unknown_operator"); });
  open("linear");
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
  testing::internal::CaptureStderr();
  open("linear", {{"log_level", "verbose"}, {"log_id", "talkative"}});
  EXPECT_NE(testing::internal::GetCapturedStderr().find("talkative"), std::string::npos);
}

TEST(SessionMemoryOnCpu, ShrinkingGivesTheArenaBack) {
  const Session session = open("linear");
  Binding binding(session);
  run_on(binding, rows({1, 2}));  // The arena keeps its first block for good.
  run_on(binding, rows(Floats(1 << 21)));
  binding.bind_output("y", rows({0, 0}));
  run_on(binding, rows({1, 2}));
  const std::int64_t before = session.statistics().at("total_allocated");
  session.shrink();
  binding.run();
  EXPECT_LT(session.statistics().at("total_allocated"), before);
}

TEST(BindingOptionsOnCpu, ARunConfigEntryReachesOnnxRuntime) {
  const Session session = open("linear");
  EXPECT_TRUE(computes_linear(session, {{"run.qnn.htp_perf_mode", "burst"}}));
  // No entry changes a run on the CPU, but ONNX Runtime limits their length.
  EXPECT_ERROR(Binding(session, {{"run.anything", std::string(100000, 'x')}}),
               Code::kInvalidArgument, "anything");
}

TEST(BindingOptionsOnCpu, EntriesThatWouldBreakAGuaranteeAreRefused) {
  const Session session = open("linear");
  for (const char* key : {"run.disable_synchronize_execution_providers", "run.gpu_graph_id"}) {
    EXPECT_ERROR(Binding(session, {{key, 1}}), Code::kInvalidArgument, "cannot be set");
  }
  EXPECT_ERROR(open("linear", {{"config.session.use_ort_model_bytes_directly", 1}}),
               Code::kInvalidArgument, "cannot be set");
}

Options with_adapter() { return {{"lora_adapter", model_path("lora.onnx_adapter")}}; }

TEST(LoraOnCpu, AnAdapterChangesOnlyItsOwnBinding) {
  const Session session = open("lora");
  Binding adapted(session, with_adapter());
  EXPECT_EQ(run_on(adapted, rows({1, 2})), (Floats{37, 310}));
  const Tensor held = adapted.output("y");
  const Tensor y = rows({0, 0});
  adapted.bind_output("y", y);
  run_on(adapted, rows({1, 0}));
  EXPECT_EQ(floats(y), (Floats{11, 102}));
  EXPECT_EQ(floats(held), (Floats{37, 310}));
  EXPECT_TRUE(computes_linear(session));

  Binding pooled = Pool(adapted, 1).take();
  EXPECT_EQ(run_on(pooled, rows({1, 2})), (Floats{37, 310}));
}

TEST(LoraOnCpu, AFileThatIsNoAdapterIsNamed) {
  for (const char* name : {"absent", "not_onnx", "empty"}) {
    const auto error = error_of(
        [name] { const Binding binding(open("lora"), {{"lora_adapter", model_path(name)}}); });
    ASSERT_TRUE(error.has_value()) << name;
    EXPECT_NE(std::string(error->what()).find(name), std::string::npos) << error->what();
  }
}

TEST(LoraOnDevice, AnAdapterIsRefusedRatherThanIgnored) {
  EXPECT_ERROR(Binding(open("linear"), with_adapter()), Code::kUnsupported, "cpu");
}

OrtSession* open_native(const char* model) {
  const auto [api, env] = runtime::native();
  OrtSessionOptions* options = nullptr;
  OrtSession* session = nullptr;
  EXPECT_EQ(api->CreateSessionOptions(&options), nullptr);
  EXPECT_EQ(api->CreateSession(env, model_path(model).c_str(), options, &session), nullptr);
  api->ReleaseSessionOptions(options);
  return session;
}

TEST(NativeSessions, AnAdoptedOneIsReleasedAfterItsLastUser) {
  Binding binding(Session::adopt_native(open_native("linear")));
  EXPECT_EQ(run_on(binding, rows({1, 2}, device_memory())), linear({1, 2}));
}

TEST(NativeSessions, ABorrowedOneKnowsItsDeviceAndItsResultsOutliveIt) {
  const Session owner = open("linear");
  const Session borrowed = Session::borrow_native(owner.native());
  EXPECT_EQ(borrowed.memory().name(), device_memory().name());
  Binding binding(borrowed);
  run_on(binding, rows({1, 2}));
  const Tensor result = binding.output("y");
  owner.close();
  binding.close();
  borrowed.close();
  EXPECT_EQ(floats(result), linear({1, 2}));
}

// From 1.27, freeing a result of ORT's own after its session crashes.
TEST(NativeSessionsOnWebGpu, OnlyABorrowedOnesResultsAreCopiedAndOnlyWhereOrtNeedsThat) {
  const Session owner = open("linear");
  const Session borrowed = Session::borrow_native(owner.native());
  const Tensor x = rows({1, 2}, device_memory());
  const auto bytes_copied = [&x](Binding& binding) {
    binding.bind_input("x", x);
    return copied_by([&] { binding.run(); }).total();
  };
  Binding of_owner(owner);
  Binding of_borrowed(borrowed);
  Binding strict(borrowed, {{"strict", true}});
  EXPECT_EQ(bytes_copied(of_owner), 0);
  if (runtime::describe().version < "1.27") {
    EXPECT_EQ(bytes_copied(of_borrowed), 0);
  } else {
    EXPECT_EQ(bytes_copied(of_borrowed), 8);
    EXPECT_ERROR(strict.bind_output("y", device_memory()), Code::kCopyRefused, "borrowed");
  }
  EXPECT_EQ(floats(of_borrowed.output("y")), linear({1, 2}));
  strict.bind_output("y", Tensor::allocate(device_memory(), kFloat, {1, 2}));
  EXPECT_EQ(bytes_copied(strict), 0);
  EXPECT_EQ(floats(strict.output("y")), linear({1, 2}));
}

}  // namespace
}  // namespace ortbind::test
