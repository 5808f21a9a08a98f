// Streams, events and waits.
#include <cuda_runtime_api.h>

#include <memory>
#include <utility>

#include "call.h"
#include "capture.h"
#include "handles.h"
#include "ledger.h"
#include "scheduler.h"
#include "settings.h"

using namespace cuda_sim;

namespace {

Event& event_for_host(const char* name, cudaEvent_t handle) {
  Event& event = events().at(handle);
  if (const auto capture = event.capture.lock()) {
    capture->invalidate(cudaErrorCapturedEvent, name);
  }
  captures().check_unsafe_call(name);
  return event;
}

void finish_wait(Total total) {
  ledger().add(total);
  inject_fault(settings().fail_wait, cudaErrorUnknown);
}

}  // namespace

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* pStream, unsigned int flags) {
  const StreamKind kind =
      (flags & cudaStreamNonBlocking) != 0 ? StreamKind::kNonBlocking : StreamKind::kBlocking;
  return call([&] { *pStream = scheduler().create_stream(this_thread().device, kind); });
}

cudaError_t cudaStreamCreate(cudaStream_t* pStream) {
  return cudaStreamCreateWithFlags(pStream, cudaStreamDefault);
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  return call([&] { scheduler().destroy_stream(stream); });
}

cudaError_t cudaStreamGetDevice(cudaStream_t hStream, int* device) {
  return call([&] { *device = scheduler().stream(hStream)->device; });
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  return call([&] {
    const std::shared_ptr<Stream> waited = scheduler().stream(stream);
    if (waited->capture) {
      waited->capture->invalidate(cudaErrorStreamCaptureUnsupported, "cudaStreamSynchronize");
    }
    captures().check_unsafe_call("cudaStreamSynchronize");
    scheduler().wait(scheduler().end_of(waited));
    finish_wait(Total::kStreamWaits);
  });
}

cudaError_t cudaDeviceSynchronize() {
  return call([&] {
    captures().check_device_wait(this_thread().device);
    scheduler().wait_for_device(this_thread().device);
    finish_wait(Total::kDeviceWaits);
  });
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned int /*flags*/) {
  return call([&] {
    const std::shared_ptr<Stream> waiter = scheduler().stream(stream);
    const Event& waited = events().at(event);
    const std::shared_ptr<Capture> capture = waited.capture.lock();
    if (waiter->capture && waiter->capture != capture) {
      waiter->capture->invalidate(cudaErrorStreamCaptureIsolation, "waiting for an outside event");
    }
    if (!capture) {
      scheduler().order_after(waiter, waited.point);
    } else if (!waiter->capture) {
      waiter->capture = capture;
      capture->streams.push_back(waiter);
    }
    ledger().add(Total::kStreamEventWaits);
  });
}

// With it, the provider frees pinned scratch memory once a run's work is done.
cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t fn, void* userData) {
  return call([&] {
    scheduler().issue(scheduler().stream(stream),
                      {.count = [] {}, .perform = [=] { defer_callback([=] { fn(userData); }); }});
  });
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned int /*flags*/) {
  return call([&] {
    Event created;
    created.device = this_thread().device;
    *event = events().add(created);
  });
}

cudaError_t cudaEventCreate(cudaEvent_t* event) {
  return cudaEventCreateWithFlags(event, cudaEventDefault);
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  return call([&] { events().remove(event); });
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  return call([&] {
    const std::shared_ptr<Stream> source = scheduler().stream(stream);
    Event& recorded = events().at(event);
    if (recorded.device != source->device) {
      violation(cudaErrorInvalidResourceHandle, "recording an event on another GPU's stream");
    }
    recorded.capture = source->capture;
    recorded.point = source->capture ? Point{} : scheduler().end_of(source);
    recorded.polled = false;
  });
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  return call([&] {
    // A copy, since another thread may record or destroy the event while this one is blocked.
    const Point point = event_for_host("cudaEventSynchronize", event).point;
    scheduler().wait(point);
    finish_wait(Total::kEventWaits);
  });
}

// The first poll finds queued work not ready. The next one does it, so that a polling loop ends.
cudaError_t cudaEventQuery(cudaEvent_t event) {
  bool ready = false;
  const cudaError_t error = call([&] {
    Event& queried = event_for_host("cudaEventQuery", event);
    const bool polled_before = std::exchange(queried.polled, true);
    ready = polled_before ? scheduler().advance(queried.point) : queried.point.reached();
  });
  return error == cudaSuccess && !ready ? cudaErrorNotReady : error;
}
