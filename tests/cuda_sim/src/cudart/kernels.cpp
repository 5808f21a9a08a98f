// Kernel launches. The simulator cannot run GPU code, so a launch fails or is only counted.
#include <cuda_runtime_api.h>

#include <algorithm>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <unordered_map>

#include "address_space.h"
#include "call.h"
#include "kernels.h"
#include "ledger.h"
#include "scheduler.h"
#include "settings.h"

using namespace cuda_sim;

namespace {

// From the host function that stands for a kernel to its mangled name.
using KernelNames = std::unordered_map<const void*, const char*>;

struct LaunchConfiguration {
  dim3 grid;
  dim3 block;
  size_t shared_bytes = 0;
  cudaStream_t stream = nullptr;
};

LaunchConfiguration& pushed_configuration() {
  thread_local LaunchConfiguration configuration;
  return configuration;
}

// Only the kernels of Gemm have host versions. This is _Fill<float>(output, value, count), with
// which Gemm makes the vector of ones that broadcasts its bias.
constexpr std::string_view kFillFloats = "_ZN11onnxruntime4cuda5_FillIf";

Work fill_floats(int device, void** arguments) {
  const float* output = *static_cast<float**>(arguments[0]);
  const float value = *static_cast<float*>(arguments[1]);
  const auto count = static_cast<size_t>(*static_cast<int32_t*>(arguments[2]));
  return {.count = [] { ledger().add(Total::kMemsets); },
          .perform = [=] { std::fill_n(memory().floats_on(device, output, count), count, value); }};
}

// What newer versions use instead: BroadcastBiasKernel<float, int, false>(bias, output, count,
// columns, row_step, column_step, unused), where `columns` is a struct that starts with the number.
constexpr std::string_view kBroadcastBias = "_ZN11onnxruntime4cuda19BroadcastBiasKernelIfiLb0EE";

Work broadcast_bias(int device, void** arguments) {
  const float* bias = *static_cast<float**>(arguments[0]);
  const float* output = *static_cast<float**>(arguments[1]);
  const auto count = static_cast<size_t>(*static_cast<int64_t*>(arguments[2]));
  const auto number = [arguments](int i) {
    return static_cast<size_t>(*static_cast<int32_t*>(arguments[i]));
  };
  const auto place = [columns = number(3), row_step = number(4),
                      column_step = number(5)](size_t i) {
    return (i / columns * row_step) + (i % columns * column_step);
  };
  return {.count = [] { ledger().add(Total::kMemsets); },
          .perform =
              [=] {
                const float* source = memory().floats_on(device, bias, place(count - 1) + 1);
                float* target = memory().floats_on(device, output, count);
                for (size_t i = 0; i < count; ++i) {
                  target[i] = source[place(i)];
                }
              }};
}

void launch(const void* kernel, void** arguments, cudaStream_t handle) {
  const std::shared_ptr<Stream> stream = scheduler().stream(handle);
  if (stream->device != this_thread().device) {
    violation(cudaErrorInvalidResourceHandle, "a kernel launch on another GPU's stream");
  }
  const auto& names = instance<KernelNames>();
  const auto found = names.find(kernel);
  const std::string name = found == names.end() ? "an unregistered kernel" : found->second;
  if (name.starts_with(kFillFloats)) {
    scheduler().issue(stream, fill_floats(stream->device, arguments));
  } else if (name.starts_with(kBroadcastBias)) {
    scheduler().issue(stream, broadcast_bias(stream->device, arguments));
  } else {
    issue_kernel(stream, name);
  }
}

}  // namespace

void cuda_sim::issue_kernel(const std::shared_ptr<Stream>& stream, const std::string& name) {
  if (settings().ledger_only == 0) {
    violation(cudaErrorNotSupported,
              "cannot run " + name + "; set ledger_only if the test needs no values");
  }
  scheduler().issue(stream, {.count = [] { ledger().add(Total::kKernelLaunches); },
                             .perform = [] {},
                             .is_compute = true});
}

cudaError_t cudaLaunchKernel(const void* func, dim3 /*gridDim*/, dim3 /*blockDim*/, void** args,
                             size_t /*sharedMem*/, cudaStream_t stream) {
  return call([&] { launch(func, args, stream); });
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* config, const void* func, void** args) {
  return call([&] { launch(func, args, config->stream); });
}

cudaError_t cudaFuncSetAttribute(const void* /*func*/, cudaFuncAttribute /*attr*/, int /*value*/) {
  return call([] {});
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attr, const void* /*func*/) {
  return call([&] {
    *attr = {};
    attr->maxThreadsPerBlock = 1024;
    attr->ptxVersion = 80;
    attr->binaryVersion = 80;
  });
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* numBlocks,
                                                                   const void* /*func*/,
                                                                   int /*blockSize*/,
                                                                   size_t /*dynamicSMemSize*/,
                                                                   unsigned int /*flags*/) {
  return call([&] { *numBlocks = 1; });
}

// What nvcc's generated code calls, when a library loads and around each <<<...>>>. Trailing
// arguments that the simulator ignores are left out.
// NOLINTBEGIN(bugprone-reserved-identifier)
extern "C" {

void** __cudaRegisterFatBinary() {
  static void* module = nullptr;
  return &module;
}

void __cudaRegisterFatBinaryEnd() {}

void __cudaUnregisterFatBinary() {}

void __cudaRegisterVar() {}

void __cudaRegisterFunction(void** /*module*/, const char* host_function, char* /*device_function*/,
                            const char* name) {
  const std::scoped_lock lock(big_lock());
  instance<KernelNames>()[host_function] = name;
}

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes,
                                     cudaStream_t stream) {
  pushed_configuration() = {
      .grid = grid, .block = block, .shared_bytes = shared_bytes, .stream = stream};
  return 0;
}

// From CUDA 13, these two stand in for cudaLaunchKernel. A kernel's handle is its host function.
cudaError_t __cudaGetKernel(const void** kernel, const void* host_function) {
  *kernel = host_function;
  return cudaSuccess;
}

cudaError_t __cudaLaunchKernel(const void* kernel, dim3 grid, dim3 block, void** arguments,
                               size_t shared_bytes, cudaStream_t stream) {
  return cudaLaunchKernel(kernel, grid, block, arguments, shared_bytes, stream);
}

cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block, size_t* shared_bytes,
                                       cudaStream_t* stream) {
  const LaunchConfiguration& configuration = pushed_configuration();
  *grid = configuration.grid;
  *block = configuration.block;
  *shared_bytes = configuration.shared_bytes;
  *stream = configuration.stream;
  return cudaSuccess;
}

}  // extern "C"
// NOLINTEND(bugprone-reserved-identifier)
