#include "device/cuda_runtime.hpp"

#include <array>
#include <optional>

#include "device/plugin.hpp"
#include "device/provider.hpp"
#include "runtime/exit_guard.hpp"
#include "runtime/owned.hpp"
#include "runtime/platform.hpp"

namespace ortbind::core {
namespace {

constexpr CudaRuntime::Status kOutOfMemory = 2;

#ifdef _WIN32
constexpr std::array kRuntimeFiles = {"cudart64_13.dll", "cudart64_12.dll"};
#else
constexpr std::array kRuntimeFiles = {"libcudart.so.13", "libcudart.so.12"};
#endif

void load_provider() {
  require_built_in(cuda_provider());
  const auto options = create<OrtSessionOptions>(ort().CreateSessionOptions);
  const auto settings = create<OrtCUDAProviderOptionsV2>(ort().CreateCUDAProviderOptions);
  check_loaded(ort().SessionOptionsAppendExecutionProvider_CUDA_V2(options.get(), settings.get()),
               "cuda", "CUDA and cuDNN");
}

Library find_runtime() {
  std::string problem;
  for (const std::string& path : Library::loaded()) {
    const std::string_view name = file_name(path);
    if (name.starts_with("libcudart") || name.starts_with("cudart64_")) {
      if (const auto library = Library::open(path, problem)) {
        return *library;
      }
    }
  }
  for (const char* name : kRuntimeFiles) {
    if (const auto library = Library::open(name, problem)) {
      return *library;
    }
  }
  fail(Code::kDeviceUnavailable, "the CUDA runtime did not load: ", problem,
       ". Install CUDA 12 or newer");
}

CudaRuntime load() {
  if (find_plugin("cuda") == nullptr) {
    load_provider();
  }
  const Library library = find_runtime();
  const auto bind = [&library]<typename Function>(Function& function, const char* name) {
    function = reinterpret_cast<Function>(library.symbol(name));
    if (function == nullptr) {
      fail(Code::kDeviceUnavailable, "the CUDA runtime has no ", name,
           "; install CUDA 12 or newer");
    }
  };
  const char* const properties = "cudaGetDeviceProperties_v2";
  CudaRuntime runtime{};
  bind(runtime.get_device_count, "cudaGetDeviceCount");
  bind(runtime.get_device, "cudaGetDevice");
  bind(runtime.set_device, "cudaSetDevice");
  bind(runtime.get_device_properties,
       library.symbol(properties) != nullptr ? properties : "cudaGetDeviceProperties");
  bind(runtime.driver_version, "cudaDriverGetVersion");
  bind(runtime.runtime_version, "cudaRuntimeGetVersion");
  bind(runtime.error_string, "cudaGetErrorString");
  bind(runtime.take_last_error, "cudaGetLastError");
  bind(runtime.exchange_capture_mode, "cudaThreadExchangeStreamCaptureMode");
  bind(runtime.pointer_attributes, "cudaPointerGetAttributes");
  bind(runtime.copy, "cudaMemcpyAsync");
  bind(runtime.copy_rows, "cudaMemcpy2DAsync");
  bind(runtime.copy_peer, "cudaMemcpyPeerAsync");
  bind(runtime.fill, "cudaMemsetAsync");
  bind(runtime.fill_rows, "cudaMemset2DAsync");
  bind(runtime.create_stream, "cudaStreamCreateWithFlags");
  bind(runtime.synchronize_device, "cudaDeviceSynchronize");
  bind(runtime.synchronize_stream, "cudaStreamSynchronize");
  bind(runtime.stream_wait_event, "cudaStreamWaitEvent");
  bind(runtime.create_event, "cudaEventCreateWithFlags");
  bind(runtime.record_event, "cudaEventRecord");
  bind(runtime.synchronize_event, "cudaEventSynchronize");
  bind(runtime.query_event, "cudaEventQuery");
  bind(runtime.destroy_event, "cudaEventDestroy");
  ExitGuard::arm();
  return runtime;
}

/// CUDA writes 12.9 as 12090.
int major_of(int version) { return version / 1000; }

std::string version_text(int version) { return text(major_of(version), ".", version % 1000 / 10); }

}  // namespace

const CudaRuntime& cuda() {
  static const CudaRuntime runtime = load();
  return runtime;
}

std::shared_mutex& capture_mutex() {
  static auto* const mutex = new std::shared_mutex;
  return *mutex;
}

CudaRuntime::Stream own_stream() {
  return reinterpret_cast<CudaRuntime::Stream>(uintptr_t{2});  // NOLINT(*-no-int-to-ptr)
}

void CudaRuntime::check(Status status, const char* doing) const {
  if (status != 0) {
    // Or the next kernel launch on this thread would report it again.
    take_last_error();
    fail(status == kOutOfMemory ? Code::kOutOfMemory : Code::kFailed, "CUDA failed while ", doing,
         ": ", error_string(status));
  }
}

void CudaRuntime::wait_for(Stream stream) const {
  check(synchronize_stream(stream), "waiting for a stream");
}

int CudaRuntime::gpu_count() const {
  int count = 0;
  const Status status = get_device_count(&count);
  if (status == 0 && count > 0) {
    return count;
  }
  int driver = 0;
  int runtime = 0;
  driver_version(&driver);
  runtime_version(&runtime);
  take_last_error();
  if (driver == 0) {
    fail(Code::kDeviceUnavailable, "CUDA found no NVIDIA driver. Install the driver; in a ",
         "container, also pass the GPU in (docker run --gpus all)");
  }
  if (major_of(driver) < major_of(runtime)) {
    fail(Code::kDeviceUnavailable, "the NVIDIA driver supports CUDA ", version_text(driver),
         ", but ONNX Runtime uses CUDA ", version_text(runtime), ". Install a driver for CUDA ",
         major_of(runtime), " or newer");
  }
  fail(Code::kDeviceUnavailable, "CUDA found no GPU (", error_string(status),
       "). Check nvidia-smi and CUDA_VISIBLE_DEVICES");
}

void CudaRuntime::check_gpu(int id) const {
  const int count = gpu_count();
  if (id < 0 || id >= count) {
    fail(Code::kDeviceUnavailable, "there is no cuda:", id, "; CUDA found ", count,
         count == 1 ? " GPU" : " GPUs", ", numbered from 0");
  }
}

int CudaRuntime::current_gpu() const {
  static_cast<void>(gpu_count());
  int id = 0;
  check(get_device(&id), "asking for the current GPU");
  return id;
}

void CudaRuntime::set_current_gpu(int id) const {
  check_gpu(id);
  check(set_device(id), "choosing a GPU");
}

std::string CudaRuntime::describe_gpu(int id) const {
  // cudaDeviceProp starts with the name in every version, and is about a quarter of this size.
  alignas(16) std::array<char, 4096> properties{};
  check(get_device_properties(properties.data(), id), "describing a GPU");
  int driver = 0;
  int runtime = 0;
  driver_version(&driver);
  runtime_version(&runtime);
  return text(properties.data(), " (CUDA ", version_text(runtime), ", driver for ",
              version_text(driver), ")");
}

}  // namespace ortbind::core
