// What every simulated call shares: one lock, the way it fails, and the calling thread's state.
#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>
#include <exception>
#include <functional>
#include <mutex>
#include <span>
#include <string>

namespace cuda_sim {

// Thrown to end a call with an error code.
struct Failure : std::exception {
  explicit Failure(cudaError_t error) : code(error) {}

  cudaError_t code;
};

struct ThreadState {
  int device = 0;
  bool has_context = false;  // That GPU's context is current, and not just the next to be used.
  cudaError_t last_error = cudaSuccess;
  cudaStreamCaptureMode capture_mode = cudaStreamCaptureModeGlobal;
};

ThreadState& this_thread();

// Guards all of the simulator's state. A call gives it up only while it waits for held work.
std::mutex& big_lock();

// The one instance of a part of the state. It is never destroyed, because ONNX Runtime still calls
// CUDA from exit handlers.
template <typename T>
T& instance() {
  static T* const object = new T();
  return *object;
}

// Records and prints a misuse of CUDA, and fails the call.
[[noreturn]] void violation(cudaError_t code, const std::string& what);

// Ends the process for a mistake in a test, which no error code should hide.
[[noreturn]] void fatal(const std::string& what);

// Fails the call if the settings say that there is no usable driver or no GPU.
void require_driver();

void require_device(int device);

// A value for an opaque handle. None is used twice, so a stale handle is always caught.
void* new_handle_value();

template <typename Handle>
Handle new_handle() {
  return static_cast<Handle>(new_handle_value());
}

// A host function that its stream has reached is put off until this thread has let go of the lock,
// since it may take the caller's own locks.
void defer_callback(std::function<void()> callback);
void run_due_callbacks();

// Whether each GPU's context has been created, which on a real one takes hundreds of megabytes.
std::span<bool> gpu_contexts();

// Makes a GPU's context this thread's current one, and creates it if need be.
void use_context(int device);

// Runs the body of a CUDA call under the lock, and turns a Failure into the call's result.
template <typename Body>
cudaError_t call_without_context(const Body& body) {
  cudaError_t result = cudaSuccess;
  try {
    const std::scoped_lock lock(big_lock());
    require_driver();
    body();
  } catch (const Failure& failure) {
    result = failure.code;
    this_thread().last_error = result;
  }
  run_due_callbacks();
  return result;
}

// As in CUDA, nearly any call creates the context of the thread's GPU, whatever it works on.
template <typename Body>
cudaError_t call(const Body& body) {
  return call_without_context([&] {
    use_context(this_thread().device);
    body();
  });
}

}  // namespace cuda_sim
