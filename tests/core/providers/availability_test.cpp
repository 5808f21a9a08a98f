// Asking for a device that is not there, and the options that reach a provider that is.
#include <dlfcn.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <optional>
#include <string>
#include <vector>

#include "support/support.hpp"

namespace ortbind::test {
namespace {

using ::testing::HasSubstr;

// For the children that a test starts while it lives.
class Variable {
 public:
  Variable(const char* name, const std::string& value) : name_(name) {
    if (const char* old = std::getenv(name)) {
      old_ = old;
    }
    setenv(name, value.c_str(), 1);
  }
  Variable(const Variable&) = delete;
  Variable& operator=(const Variable&) = delete;
  ~Variable() {
    if (old_) {
      setenv(name_, old_->c_str(), 1);
    } else {
      unsetenv(name_);
    }
  }

 private:
  const char* name_;
  std::optional<std::string> old_;
};

Session open_on(const std::string& device) { return open("linear", {{"device", device}}); }

device::Description listed(const std::string& name) {
  const std::vector<device::Description> devices = device::list();
  const auto found = std::ranges::find(devices, name, &device::Description::name);
  return found == devices.end() ? device::Description{} : *found;
}

// Every way to CUDA is refused with the cause, auto says it too, and the CPU still works.
void expect_no_cuda(const char* cause) {
  EXPECT_ERROR(open_on("cuda:0"), Code::kDeviceUnavailable, cause);
  EXPECT_ERROR(open_on("cuda"), Code::kDeviceUnavailable, cause);
  EXPECT_ERROR(Memory("cuda:0"), Code::kDeviceUnavailable, cause);
  EXPECT_ERROR(Memory("cuda-pinned"), Code::kDeviceUnavailable, cause);
  EXPECT_ERROR(device::current_gpu(), Code::kDeviceUnavailable, cause);
  EXPECT_ERROR(device::set_current_gpu(0), Code::kDeviceUnavailable, cause);
  EXPECT_FALSE(listed("cuda").available);
  EXPECT_THAT(listed("cuda").detail, HasSubstr(cause));

  const Session fallback = open_on("auto");
  EXPECT_EQ(fallback.describe().device, "cpu");
  EXPECT_THAT(fallback.describe().device_reason, HasSubstr("cuda"));
  Binding binding(fallback);
  EXPECT_EQ(run_on(binding, rows({1, 2})), (Floats{7, 10}));
}

TEST(AvailabilityOnCpu, CudaAskedOfACpuBuildSaysWhichBuildHasIt) {
  expect_no_cuda("onnxruntime_gpu");
}

TEST(AvailabilityOnCpu, EachMissingProviderIsNamedWithWhatToInstall) {
  for (const auto& [name, provider] : {std::pair{"tensorrt", "TensorrtExecutionProvider"},
                                       std::pair{"migraphx", "MIGraphXExecutionProvider"},
                                       std::pair{"directml", "DmlExecutionProvider"},
                                       std::pair{"webgpu", "WebGpuExecutionProvider"},
                                       std::pair{"openvino", "OpenVINOExecutionProvider"}}) {
    EXPECT_ERROR(open_on(name), Code::kDeviceUnavailable, name, provider, "Install");
    EXPECT_ERROR(Memory(name), Code::kDeviceUnavailable, name, provider);
    EXPECT_EQ(listed(name).provider, provider);
    EXPECT_FALSE(listed(name).available);
  }
  EXPECT_EQ(listed("coreml").provider, "CoreMLExecutionProvider");
}

TEST(AvailabilityOnCpu, RocmPointsToMigraphx) {
  EXPECT_ERROR(open_on("rocm"), Code::kDeviceUnavailable, "migraphx");
  EXPECT_ERROR(open_on("rocm:1"), Code::kDeviceUnavailable, "migraphx");
}

TEST(AvailabilityOnCpu, WhatIsNoDeviceIsRefused) {
  EXPECT_ERROR(open_on("gpu"), Code::kInvalidArgument, "gpu", "cuda", "webgpu");
  for (const char* name : {"", ":0", "cuda:", "cuda:-1", "cuda:x", "cuda:0:0", "cuda:4294967296"}) {
    EXPECT_ERROR(open_on(name), Code::kInvalidArgument, name);
  }
  EXPECT_ERROR(open_on("cpu:1"), Code::kDeviceUnavailable, "cpu:1");
}

TEST(AvailabilityOnCpu, WhatIsNoPluginIsRefusedAndLeavesNoDevice) {
  EXPECT_ERROR(device::register_plugin("mine", model_path("absent.so")), Code::kDeviceUnavailable,
               "absent.so");
  EXPECT_ERROR(device::register_plugin("mine", model_path("linear")), Code::kDeviceUnavailable,
               "linear.onnx");
  EXPECT_ERROR(device::register_plugin("mine", Gate::library()), Code::kDeviceUnavailable);
  EXPECT_ERROR(device::register_plugin("cpu", Gate::library()), Code::kInvalidArgument, "cpu");
  EXPECT_ERROR(open_on("mine"), Code::kInvalidArgument, "mine");
}

TEST(AvailabilityOnCpu, CudaOptionsAreRefusedElsewhere) {
  for (const Option& option :
       {Option{"graph_capture", true}, Option{"stream", 64}, Option{"memory_limit", 1U << 20U},
        Option{"provider.use_tf32", 0}, Option{"tf32", true}, Option{"engine_cache", "engines"},
        Option{"timing_cache", "timings"}, Option{"shape_profile.x", "1x2,1x2,4x2"}}) {
    const std::optional<Error> error = error_of([&] { open("linear", {option}); });
    ASSERT_TRUE(error) << option.key << " was ignored";
    EXPECT_THAT(error->what(), HasSubstr("cpu"));
  }
}

TEST(AvailabilityOnDevice, AutoChoosesTheDeviceAndSaysSo) {
  const Session::Description chosen = open_on("auto").describe();
  EXPECT_EQ(chosen.device, test_device());
  EXPECT_THAT(chosen.device_reason, HasSubstr(test_device()));
  EXPECT_TRUE(listed(test_device()).available);
}

TEST(AvailabilityOnDevice, AutoSaysThatTheProviderHasNotRunOnHardware) {
  EXPECT_THAT(open_on("auto").describe().device_reason, HasSubstr("never been run on real"));
}

// The simulator's library is named for its major version, as NVIDIA's is.
std::string cuda_major() {
  return std::filesystem::path(environment("ORTBIND_CUDA_SIM")).extension().string().substr(1);
}

TEST(AvailabilityOnSim, NoDriverSaysToInstallOne) {
  const Variable driver("CUDA_SIM_DRIVER_VERSION", "0");
  EXPECT_IN_CHILD([] { expect_no_cuda("no NVIDIA driver"); });
}

TEST(AvailabilityOnSim, AnOldDriverIsNamedWithTheVersionThatIsNeeded) {
  const Variable driver("CUDA_SIM_DRIVER_VERSION", "11040");
  EXPECT_IN_CHILD([] {
    expect_no_cuda("CUDA 11.4");
    EXPECT_ERROR(open_on("cuda"), Code::kDeviceUnavailable,
                 "Install a driver for CUDA " + cuda_major());
  });
}

TEST(AvailabilityOnSim, AnOlderDriverOfTheSameMajorVersionIsEnough) {
  const Variable driver("CUDA_SIM_DRIVER_VERSION", cuda_major() + "000");
  EXPECT_IN_CHILD([] { EXPECT_EQ(open_on("cuda").describe().device, "cuda:0"); });
}

TEST(AvailabilityOnSim, ADriverWithNoGpuSaysSo) {
  const Variable gpus("CUDA_SIM_DEVICE_COUNT", "0");
  EXPECT_IN_CHILD([] { expect_no_cuda("no GPU"); });
}

// A folder with all the simulator's libraries but one.
std::filesystem::path libraries_without(const std::string& name) {
  // A child runs this again, so the folder is not one of its own.
  const std::filesystem::path all = std::filesystem::path(environment("ORTBIND_CUDA_SIM"));
  std::filesystem::path folder = all.parent_path() / ("without-" + name);
  create_directories(folder);
  for (const auto& entry : std::filesystem::directory_iterator(all.parent_path())) {
    const std::filesystem::path link = folder / entry.path().filename();
    if (entry.is_regular_file() && entry.path().filename() != name && !exists(link)) {
      create_symlink(entry.path(), link);
    }
  }
  return folder;
}

void expect_no_cuda_without(const char* library, const char* cause) {
  const Variable path("LD_LIBRARY_PATH", libraries_without(library));
  EXPECT_IN_CHILD([&] {
    // A machine with a GPU may have the real one on the system's path.
    if (dlopen(library, RTLD_LAZY) == nullptr) {
      expect_no_cuda(cause);
    }
  });
}

TEST(AvailabilityOnSim, AMissingCudaLibraryIsNamed) {
  expect_no_cuda_without("libcurand.so.10", "libcurand.so.10");
}

TEST(AvailabilityOnSim, WithoutTheDriversLibraryTheAdviceIsToInstallTheDriver) {
  expect_no_cuda_without("libcuda.so.1", "no NVIDIA driver");
}

// As when PyTorch has brought another version than the one that ONNX Runtime was built for.
TEST(AvailabilityOnSim, AnotherCudaRuntimeInTheProcessIsNotUsed) {
  EXPECT_IN_CHILD([] {
    const ScratchFolder folder;
    copy_file(std::filesystem::path(Gate::library()), folder.path() / "libcudart.so.11");
    ASSERT_NE(dlopen((folder.path() / "libcudart.so.11").c_str(), RTLD_NOW), nullptr);
    EXPECT_EQ(floats(rows({1, 2}, Memory("cuda:0"))), (Floats{1, 2}));
  });
}

TEST(AvailabilityOnSim, TensorRtWithoutItsLibrariesNamesOneAndCudaStillWorks) {
  if (dlopen("libnvinfer.so.10", RTLD_LAZY) != nullptr) {
    GTEST_SKIP() << "TensorRT is installed";
  }
  EXPECT_ERROR(open_on("tensorrt:0"), Code::kDeviceUnavailable, "tensorrt", "libnvinfer.so.10");
  EXPECT_FALSE(listed("tensorrt").available);
  Binding binding(open_on("cuda:0"));
  EXPECT_EQ(run_on(binding, rows({1, 2})), (Floats{7, 10}));
}

// As in a container, where ONNX Runtime finds no GPU although CUDA does.
TEST(AvailabilityOnSim, ACudaPluginThatDiscoversNoGpuIsAttachedInTheClassicWay) {
  EXPECT_IN_CHILD([] {
    const std::filesystem::path library = environment("ORTBIND_ONNXRUNTIME");
    device::register_plugin("cuda", library.parent_path() / "libonnxruntime_providers_cuda.so");
    Binding binding(open_on("cuda:1"));
    EXPECT_EQ(run_on(binding, rows({1, 2})), (Floats{7, 10}));
    EXPECT_EQ(binding.output("y").memory_name(), "cuda:1");
  });
}

TEST(ProviderOptionsOnCuda, TheyReachTheProviderAlongWithOurs) {
  const auto reserved = [](const char* strategy) {
    const Session session =
        open("linear", {{"provider.arena_extend_strategy", strategy}, {"memory_limit", 1U << 30U}});
    EXPECT_EQ(session.statistics().at("arena_limit"), std::int64_t{1U << 30U});
    return session.statistics().at("total_allocated");
  };
  EXPECT_LT(reserved("kSameAsRequested"), reserved("kNextPowerOfTwo"));
}

TEST(ProviderOptionsOnSim, Tf32CostsDigitsUnlessItIsTurnedOff) {
  const Variable tensor_cores("CUDA_SIM_TF32", "1");
  EXPECT_IN_CHILD([] {
    // 4097 takes 12 bits after the binary point, and TF32 has 10.
    const auto product = [](const Options& options) {
      Binding binding(open("linear", options));
      return run_on(binding, rows({4097, 0}));
    };
    EXPECT_EQ(product({}), linear({4096, 0}));
    EXPECT_EQ(product({{"tf32", true}}), linear({4096, 0}));
    EXPECT_EQ(product({{"tf32", false}}), linear({4097, 0}));
  });
}

TEST(ProviderOptionsOnCuda, Tf32CannotBeGivenTwice) {
  EXPECT_ERROR(open("linear", {{"tf32", false}, {"provider.use_tf32", 1}}), Code::kInvalidArgument,
               "use_tf32");
}

TEST(ProviderOptionsOnCpu, Tf32CanBeTurnedOffWhereThereIsNone) {
  Binding binding(open("linear", {{"tf32", false}}));
  EXPECT_EQ(run_on(binding, rows({4097, 0})), linear({4097, 0}));
}

TEST(ProviderOptionsOnCuda, AnUnknownOrInvalidOneIsNamed) {
  EXPECT_ERROR(open("linear", {{"provider.turbo", 1}}), Code::kInvalidArgument, "turbo");
  EXPECT_ERROR(open("linear", {{"provider.arena_extend_strategy", "eager"}}),
               Code::kInvalidArgument, "eager");
}

// Behind ortbind's back, each of these would give stale or unordered results.
TEST(ProviderOptionsOnCuda, ThoseThatOrtbindMustKnowOfAreRefused) {
  EXPECT_ERROR(open("linear", {{"provider.enable_cuda_graph", 1}}), Code::kInvalidArgument,
               "graph_capture");
  EXPECT_ERROR(open("linear", {{"provider.user_compute_stream", 64}}), Code::kInvalidArgument,
               "stream");
  EXPECT_ERROR(open("linear", {{"provider.device_id", 1}}), Code::kInvalidArgument, "device");
  for (const char* key : {"run.gpu_graph_id", "run.disable_synchronize_execution_providers"}) {
    EXPECT_ERROR(Binding(open("linear"), {{key, 1}}), Code::kInvalidArgument);
  }
}

TEST(ProviderOptionsOnWebGpu, TheyReachTheProvider) {
  EXPECT_ERROR(open("linear", {{"provider.preferredLayout", "sideways"}}), Code::kInvalidArgument,
               "sideways");
  EXPECT_ERROR(open("linear", {{"provider.enableGraphCapture", 1}}), Code::kInvalidArgument);
}

}  // namespace
}  // namespace ortbind::test
