#include "device/fence.hpp"

#include "runtime/lock_order.hpp"

namespace ortbind::core {
namespace {

constexpr unsigned kNoTiming = 2;
constexpr CudaRuntime::Status kNotReady = 600;

}  // namespace

Fence::Fence(Memory& gpu, CudaRuntime::Stream stream) : gpu_(gpu) {
  const CudaRuntime& runtime = cuda();
  const DeviceScope scope(gpu_);
  CudaRuntime::Status status = runtime.create_event(&event_, kNoTiming);
  if (status == 0) {
    status = runtime.record_event(event_, stream);
    if (status != 0) {
      runtime.destroy_event(event_);
    }
  }
  if (status != 0) {
    runtime.synchronize_stream(stream);
    runtime.check(status, "recording an event");
  }
}

Fence::~Fence() {
  try {
    const AnyGpuScope scope;
    cuda().destroy_event(event_);
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the GPU is gone, with all on it
  }
}

CudaRuntime::Status Fence::query() {
  if (passed_) {
    return 0;
  }
  const DeviceScope scope(gpu_);
  const CudaRuntime::Status status = cuda().query_event(event_);
  if (status == 0) {
    passed_ = true;
  } else {
    // Some runtimes keep "not ready" as an error for the next kernel launch to find.
    cuda().take_last_error();
  }
  return status;
}

bool Fence::is_passed() { return query() == 0; }

bool Fence::is_pending() noexcept {
  try {
    return query() == kNotReady;
  } catch (...) {
    return false;
  }
}

void Fence::wait() {
  lock_order::about_to_wait();
  if (!passed_) {
    const DeviceScope scope(gpu_);
    cuda().check(cuda().synchronize_event(event_), "waiting for queued work");
    passed_ = true;
  }
}

void Fence::hold(CudaRuntime::Stream stream) {
  if (!passed_) {
    const AnyGpuScope scope;
    cuda().check(cuda().stream_wait_event(stream, event_, 0), "ordering two streams");
  }
}

}  // namespace ortbind::core
