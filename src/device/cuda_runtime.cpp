#include "device/cuda_runtime.hpp"

#include <array>
#include <optional>

#include "device/plugin.hpp"
#include "device/provider.hpp"
#include "runtime/exit_guard.hpp"
#include "runtime/lock_order.hpp"
#include "runtime/owned.hpp"
#include "runtime/platform.hpp"

namespace ortbind::core {
namespace {

constexpr CudaRuntime::Status kOutOfMemory = 2;

#ifdef _WIN32
constexpr std::array kRuntimeFiles = {"cudart64_13.dll", "cudart64_12.dll"};
constexpr const char* kDriverFile = "nvcuda.dll";
#else
constexpr std::array kRuntimeFiles = {"libcudart.so.13", "libcudart.so.12"};
constexpr const char* kDriverFile = "libcuda.so.1";
#endif

void load_provider() {
  // Appending the provider would load it too, but also create the context of the thread's GPU.
  const auto settings = create<OrtCUDAProviderOptionsV2>(ort().CreateCUDAProviderOptions);
  check_loaded(ort().UpdateCUDAProviderOptions(settings.get(), nullptr, nullptr, 0), "cuda",
               "CUDA and cuDNN");
}

[[noreturn]] void fail_without_driver() {
  fail(Code::kDeviceUnavailable, "CUDA found no NVIDIA driver. Install the driver; in a ",
       "container, also pass the GPU in (docker run --gpus all)");
}

Library find_driver() {
  std::string problem;
  const auto library = Library::open(kDriverFile, problem);
  if (!library) {
    fail_without_driver();
  }
  return *library;
}

/// The first library in the process whose name contains `part`.
std::optional<Library> find_loaded(std::string_view part) {
  std::string problem;
  for (const std::string& path : Library::loaded()) {
    if (contains(file_name(path), part)) {
      return Library::open(path, problem);
    }
  }
  return std::nullopt;
}

Library find_runtime() {
  std::string problem;
  // The process may have two versions, and each has its own last error. Except on Windows, the
  // symbols of a library include those of the libraries that it links.
  const auto provider = find_loaded("onnxruntime_providers_cuda");
  if (provider && provider->symbol("cudaGetLastError") != nullptr) {
    return *provider;
  }
  if (const auto library = find_loaded("cudart")) {
    return *library;
  }
  for (const char* name : kRuntimeFiles) {
    if (const auto library = Library::open(name, problem)) {
      return *library;
    }
  }
  fail(Code::kDeviceUnavailable, "the CUDA runtime did not load: ", problem,
       ". Install CUDA 12 or newer");
}

template <typename Function>
void bind_from(const Library& library, Function& function, const char* name) {
  function = reinterpret_cast<Function>(library.symbol(name));
  if (function == nullptr) {
    fail(Code::kDeviceUnavailable, "CUDA has no ", name, "; install CUDA 12 or newer");
  }
}

CudaRuntime load() {
  const bool classic = find_plugin("cuda") == nullptr;
  if (classic) {
    require_built_in(cuda_provider());
  }
  // Before the provider, which may link it and would then fail with less to say.
  const Library driver = find_driver();
  if (classic) {
    load_provider();
  }
  const Library library = find_runtime();
  const auto bind = [&library](auto& function, const char* name) {
    bind_from(library, function, name);
  };
  // CUDA 13 has dropped the suffix.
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
  bind(runtime.memory_info, "cudaMemGetInfo");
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
  bind_from(driver, runtime.get_context, "cuCtxGetCurrent");
  bind_from(driver, runtime.set_context, "cuCtxSetCurrent");
  bind_from(driver, runtime.device_handle, "cuDeviceGet");
  bind_from(driver, runtime.primary_context_state, "cuDevicePrimaryCtxGetState");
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
  lock_order::about_to_wait();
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
    fail_without_driver();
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
  return current_choice().gpu;
}

void CudaRuntime::set_current_gpu(int id) const {
  check_gpu(id);
  check(set_device(id), "choosing a GPU");
}

void CudaRuntime::restore_current_gpu(int id) const {
  if (id != 0) {
    set_current_gpu(id);
    return;
  }
  check_gpu(id);
  restore({});
}

CudaRuntime::Choice CudaRuntime::current_choice() const {
  Choice choice;
  if (get_context(&choice.context) == 0 && choice.context != nullptr) {
    check(get_device(&choice.gpu), "asking for the current GPU");
  }
  return choice;
}

CudaRuntime::Choice CudaRuntime::choose(int gpu) const {
  const Choice before = current_choice();
  // With no context, the runtime may still remember the GPU that this thread last worked on.
  if (before.gpu != gpu || before.context == nullptr) {
    check(set_device(gpu), "choosing a GPU");
  }
  return before;
}

void CudaRuntime::restore(const Choice& choice) const noexcept {
  int handle = 0;
  unsigned flags = 0;
  int exists = 0;
  if (choice.context == nullptr && device_handle(&handle, choice.gpu) == 0) {
    primary_context_state(handle, &flags, &exists);
  }
  if (exists != 0) {
    set_device(choice.gpu);
  } else {
    set_context(choice.context);
  }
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
