// Warnings about ONNX Runtime's own wrong results. The suite `versions` also runs these on a
// version that has the fault. A warning comes once in a process, so each test starts its own.
#include <cstdint>
#include <functional>
#include <string>

#include "support/support.hpp"

namespace ortbind::test {
namespace {

bool gets_forests_wrong() {
  const std::string version = runtime::describe().version;
  return version.starts_with("1.26.") || version.starts_with("1.27.");
}

std::string stderr_of(const std::function<void()>& action) {
  testing::internal::CaptureStderr();
  action();
  return testing::internal::GetCapturedStderr();
}

std::string expected_warning() {
  if (!gets_forests_wrong()) {
    return "";
  }
  return "ortbind: warning: the model uses TreeEnsembleClassifier, which in ONNX Runtime " +
         runtime::describe().version +
         " gives wrong labels and negative probabilities for binary classifiers from scikit-learn; "
         "version 1.28 fixes that\n";
}

TEST(KnownFaultsOnCpu, AForestIsRightExceptOnTheVersionsThatWarn) {
  Binding binding(open("forest"));
  const Floats chances = run_on(binding, rows({-1, -1, -1, 1, 1, -1, 1, 1}));
  Floats expected;
  for (const float sixteenths : Floats{1 + 2, 1 + 4, 8 + 2, 8 + 4}) {
    expected.insert(expected.end(), {1 - (sixteenths / 16), sixteenths / 16});
  }
  const Longs labels = binding.output("label").to_vector<std::int64_t>();
  EXPECT_EQ(labels == (Longs{0, 0, 1, 1}), !gets_forests_wrong());
  EXPECT_EQ(chances == expected, !gets_forests_wrong());
}

TEST(KnownFaultsOnCpu, TheFirstSessionThatMeetsOneWarnsAndNamesTheFix) {
  EXPECT_IN_CHILD([] {
    EXPECT_EQ(stderr_of([] { open("linear"); }), "");
    EXPECT_EQ(stderr_of([] { open("forest"); }), expected_warning());
    EXPECT_EQ(stderr_of([] { open("forest"); }), "");
  });
}

TEST(KnownFaultsOnCpu, AModelFromMemoryWarnsToo) {
  EXPECT_IN_CHILD([] {
    const auto model = read_file(model_path("forest"));
    EXPECT_EQ(stderr_of([&] { (void)Session::open_bytes(model, with_defaults({})); }),
              expected_warning());
  });
}

TEST(KnownFaultsOnCpu, ALogLevelAboveWarningSilencesThem) {
  EXPECT_IN_CHILD([] {
    for (const char* level : {"error", "fatal"}) {
      runtime::load({{"log_level", level}});
      EXPECT_EQ(stderr_of([] { open("forest"); }), "");
    }
    runtime::load({{"log_level", "warning"}});
    EXPECT_EQ(stderr_of([] { open("forest"); }), expected_warning());
  });
}

// Only on WebGPU is it wrong, so the same version must not warn about a session on the CPU.
TEST(KnownFaultsOnWebGpu, RowsOfDifferentLengthsAreRightExceptOnTheVersionsThatWarn) {
  EXPECT_IN_CHILD([] {
    Floats means(16, 6);
    means.resize(32, (1 + 2 + 6) / 3.0F);
    const auto is_right = testing::Matches(testing::Pointwise(testing::FloatNear(1e-4F), means));
    for (const std::string device : {"cpu", "webgpu"}) {
      SCOPED_TRACE(device);
      Session session;
      const std::string written =
          stderr_of([&] { session = open("ragged_attention", {{"device", device}}); });
      const bool faulty = device == "webgpu" && runtime::describe().version < "1.28";
      EXPECT_EQ(
          written.find("ortbind: warning: the model uses GroupQueryAttention") != std::string::npos,
          faulty);
      EXPECT_EQ(written.find("version 1.29 fixes that") != std::string::npos, faulty);
      Binding binding(session);
      EXPECT_EQ(is_right(run_on(binding, Tensor::of(Floats(32, 6), {2, 1, 16}))), !faulty);
    }
  });
}

TEST(KnownFaultsOnWebGpu, PaddingIsRefusedUntilTheVersionThatIsKnownToBeRight) {
  Binding source(open("decoder_gqa", {{"device", "cpu"}}));
  Binding binding(open("decoder_gqa"));
  for (Binding* each : {&source, &binding}) {
    each->bind_kv_cache(8);
    each->bind_input("input_ids", Tensor::of(Longs{9, 3}, {1, 2}));
    each->bind_input("attention_mask", Tensor::of(Longs{0, 1}, {1, 2}));
  }
  source.run();
  const std::vector<std::function<void()>> ways = {[&] { binding.set_padding({1}); },
                                                   [&] { binding.run(); },
                                                   [&] { source.fork_state_into(binding); }};
  for (const auto& pad : ways) {
    if (runtime::describe().version < "1.29") {
      EXPECT_ERROR(pad(), Code::kUnsupported, "padding", "webgpu");
    } else {
      EXPECT_NO_THROW(pad());
    }
  }
}

}  // namespace
}  // namespace ortbind::test
