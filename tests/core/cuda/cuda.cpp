#include "cuda/cuda.hpp"

#include <dlfcn.h>

#include <stdexcept>
#include <string>

#include "cuda_sim.h"

// The simulator's function of that name, with the type that cuda_sim.h gives it.
#define CONTROL(name) find<decltype(name)>(#name)

namespace ortbind::test {
namespace {

constexpr int kNonBlockingStream = 1;
constexpr int kDirectionFromAddresses = 4;
constexpr std::int64_t kPatienceMs = 60'000;

// The real library or the simulator, in the version that ONNX Runtime's provider links.
void* loaded_runtime() {
  (void)device::current_gpu();  // Loads the provider.
  void* newer = dlopen("libcudart.so.13", RTLD_NOW | RTLD_NOLOAD);
  return newer != nullptr ? newer : dlopen("libcudart.so.12", RTLD_NOW | RTLD_NOLOAD);
}

template <class Function>
Function* find(const char* name) {
  static void* const library = loaded_runtime();
  void* symbol = library == nullptr ? nullptr : dlsym(library, name);
  if (symbol == nullptr) {
    throw std::runtime_error(std::string("the CUDA runtime has no ") + name);
  }
  return reinterpret_cast<Function*>(symbol);
}

template <class... Arguments>
void call(const char* name, Arguments... arguments) {
  if (const int code = find<int(Arguments...)>(name)(arguments...); code != 0) {
    throw std::runtime_error(std::string(name) + " failed with " + std::to_string(code));
  }
}

}  // namespace

void CudaTest::SetUp() {
  if (sim::is_present()) {
    CONTROL(cuda_sim_reset)();
  }
  cuda::set_current_gpu(0);
}

void CudaTest::TearDown() {
  if (sim::is_present()) {
    sim::drain();
    EXPECT_STREQ(CONTROL(cuda_sim_last_violation)(), "");
    CONTROL(cuda_sim_reset)();
  }
}

bool sim::is_present() { return target() == "cuda-sim"; }

std::int64_t sim::count(const char* line) { return CONTROL(cuda_sim_count)(line); }

::testing::AssertionResult sim::reads(const char* line, std::int64_t expected) {
  if (!is_present() || count(line) == expected) {
    return ::testing::AssertionSuccess();
  }
  return ::testing::AssertionFailure() << line << " is " << count(line) << ", not " << expected;
}

Transfers sim::transfers() {
  return {.host_to_device = count("host_to_device_bytes"),
          .device_to_host = count("device_to_host_bytes"),
          .device_to_device = count("device_to_device_bytes") + count("peer_bytes")};
}

void sim::set(const char* setting, std::int64_t value) {
  if (is_present()) {
    CONTROL(cuda_sim_set)(setting, value);
  }
}

void sim::reset_ledger() {
  if (is_present()) {
    EXPECT_STREQ(CONTROL(cuda_sim_last_violation)(), "");  // It would be forgotten.
    CONTROL(cuda_sim_reset_ledger)();
  }
}

void sim::excuse(std::string_view violation) {
  if (count("violations") == 1 && violation == CONTROL(cuda_sim_last_violation)()) {
    CONTROL(cuda_sim_reset_ledger)();
  }
}

void sim::drain() {
  if (is_present()) {
    CONTROL(cuda_sim_drain)();
  } else {
    call("cudaDeviceSynchronize");
  }
}

sim::Hold::Hold() { CONTROL(cuda_sim_hold_compute)(); }

sim::Hold::Hold(void* stream) { CONTROL(cuda_sim_hold_stream)(stream); }

void sim::Hold::await_waiter() const {
  if (CONTROL(cuda_sim_await_blocked)(1, kPatienceMs) == 0) {
    throw std::runtime_error("no thread waits for the held work");
  }
}

void sim::Hold::release() const { CONTROL(cuda_sim_release)(); }

int cuda::gpu_count() {
  int count = 0;
  call("cudaGetDeviceCount", &count);
  return count;
}

int cuda::current_gpu() {
  int id = 0;
  call("cudaGetDevice", &id);
  return id;
}

void cuda::set_current_gpu(int id) { call("cudaSetDevice", id); }

std::shared_ptr<void> cuda::allocate(std::size_t bytes) {
  void* address = nullptr;
  call("cudaMalloc", &address, bytes);
  return {address, [](void* allocated) { call("cudaFree", allocated); }};
}

void cuda::upload(void* address, const Floats& values) {
  const Stream stream;
  stream.copy(address, values.data(), values.size() * sizeof(float));
  stream.wait();
}

Floats cuda::download(const void* address, std::size_t count) {
  Floats values(count);
  const Stream stream;
  stream.copy(values.data(), address, count * sizeof(float));
  stream.wait();
  return values;
}

cuda::Stream::Stream() { call("cudaStreamCreateWithFlags", &handle_, kNonBlockingStream); }

cuda::Stream::~Stream() { call("cudaStreamDestroy", handle_); }

Option cuda::Stream::option() const { return {"stream", reinterpret_cast<std::intptr_t>(handle_)}; }

std::int64_t cuda::Stream::simulated_work() const { return CONTROL(cuda_sim_stream_work)(handle_); }

void cuda::Stream::copy(void* target, const void* source, std::size_t bytes) const {
  call("cudaMemcpyAsync", target, source, bytes, kDirectionFromAddresses, handle_);
}

void cuda::Stream::wait() const { call("cudaStreamSynchronize", handle_); }

Memory gpu(int id) { return Memory("cuda:" + std::to_string(id)); }

Memory pinned(int id) { return Memory("cuda-pinned:" + std::to_string(id)); }

Tensor zeros(const Memory& memory, std::int64_t count) {
  return Tensor::allocate(memory, kFloat, {count, 2});
}

Binding bound(const Session& session, const Tensor& x, const Tensor& y) {
  Binding binding(session);
  binding.bind_input("x", x);
  binding.bind_output("y", y);
  return binding;
}

Floats row_of(int step) { return counting(2, static_cast<float>(step)); }

}  // namespace ortbind::test
