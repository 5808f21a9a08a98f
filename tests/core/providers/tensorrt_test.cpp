// What ortbind asks of TensorRT's provider. A stand-in records that, and leaves the model to CUDA.
#include <cstddef>
#include <map>
#include <string>

#include "providers/stand_in.hpp"
#include "support/support.hpp"

namespace ortbind::test {
namespace {

using ProviderOptions = std::map<std::string, std::string>;

ProviderOptions& received() {
  static ProviderOptions options;
  return options;
}

void record_tensorrt(OrtApi& api) {
  api.SessionOptionsAppendExecutionProvider_TensorRT_V2 = [](auto...) noexcept -> OrtStatus* {
    return nullptr;
  };
  api.UpdateTensorRTProviderOptions = [](auto, auto keys, auto values,
                                         std::size_t count) noexcept -> OrtStatus* {
    received().clear();
    for (std::size_t i = 0; i < count; ++i) {
      received()[keys[i]] = values[i];
    }
    return nullptr;
  };
}

Session open_on_tensorrt(Options options) {
  return open("linear_pair", options.add("device", "tensorrt:0"));
}

TEST(TensorRtStandInOnSim, CachesAndProfilesReachTheProviderUnderItsOwnNames) {
  EXPECT_IN_CHILD([] {
    adopt_changed_api(record_tensorrt);
    open_on_tensorrt({{"engine_cache", "engines"},
                      {"timing_cache", "timings"},
                      {"shape_profile.b", "1x2,1x2,1x2"},
                      {"shape_profile.a", "1x2,8x2,32x2"},
                      {"shape_profile.b", "0x2, 3x2, 4x2"},
                      {"provider.trt_fp16_enable", 1}});
    EXPECT_EQ(received(), (ProviderOptions{{"device_id", "0"},
                                           {"trt_fp16_enable", "1"},
                                           {"trt_engine_cache_enable", "1"},
                                           {"trt_engine_cache_path", "engines"},
                                           {"trt_timing_cache_enable", "1"},
                                           {"trt_timing_cache_path", "timings"},
                                           {"trt_profile_min_shapes", "a:1x2,b:0x2"},
                                           {"trt_profile_opt_shapes", "a:8x2,b:3x2"},
                                           {"trt_profile_max_shapes", "a:32x2,b:4x2"}}));
    EXPECT_ERROR(open_on_tensorrt({{"engine_cache", "a"}, {"provider.trt_engine_cache_path", "b"}}),
                 Code::kInvalidArgument, "trt_engine_cache_path");
    EXPECT_ERROR(open_on_tensorrt({{"tf32", false}}), Code::kUnsupported, "tf32", "tensorrt:0");
  });
}

TEST(TensorRtStandInOnSim, OnlyASessionWithNoEngineCacheGivesAWarning) {
  EXPECT_IN_CHILD([] {
    adopt_changed_api(record_tensorrt);
    const auto warnings_of = [](const Options& options) {
      ::testing::internal::CaptureStderr();
      open_on_tensorrt(options);
      return ::testing::internal::GetCapturedStderr();
    };
    EXPECT_EQ(warnings_of({{"engine_cache", "engines"}}), "");
    EXPECT_EQ(warnings_of({{"provider.trt_engine_cache_enable", "True"}}), "");
    EXPECT_THAT(warnings_of({{"timing_cache", "timings"}}), ::testing::HasSubstr("engine_cache"));
    EXPECT_EQ(warnings_of({}), "");
  });
}

// ONNX Runtime would only log most of these, and go on with no profile at all.
TEST(TensorRtOptionsOnCpu, AMalformedProfileIsRefused) {
  for (const char* shapes : {"", "1x2", "1x2,2x2,3x2,4x2", "1x2,2x2,", "1x2,2xx2,3x2", "1,2,three",
                             "-1,2,3", "1,2,2147483648"}) {
    EXPECT_ERROR(open_on_tensorrt({{"shape_profile.a", shapes}}), Code::kInvalidArgument,
                 "shape_profile.a", "1x3,8x3,32x3");
  }
  EXPECT_ERROR(open_on_tensorrt({{"shape_profile.a", "1x2,2,3x2"}}), Code::kInvalidArgument,
               "rank");
  for (const char* shapes : {"2x2,1x2,3x2", "1x2,2x3,3x2"}) {
    EXPECT_ERROR(open_on_tensorrt({{"shape_profile.a", shapes}}), Code::kInvalidArgument, "order");
  }
  EXPECT_ERROR(open_on_tensorrt({{"shape_profile.a:0", "1,2,3"}}), Code::kInvalidArgument, "colon");
}

TEST(TensorRtOptionsOnCpu, ACacheMustBeAFolder) {
  for (const char* key : {"engine_cache", "timing_cache"}) {
    EXPECT_ERROR(open_on_tensorrt({{key, ""}}), Code::kInvalidArgument, key, "folder");
    EXPECT_ERROR(open_on_tensorrt({{key, model_path("linear").string()}}), Code::kInvalidArgument,
                 key, "folder");
  }
}

}  // namespace
}  // namespace ortbind::test
