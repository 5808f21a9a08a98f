#include "capture.h"

#include <utility>

#include "call.h"

namespace cuda_sim {

void Capture::record(Work work) {
  if (!valid) {
    throw Failure(cudaErrorStreamCaptureInvalidated);
  }
  graph.push_back(std::move(work));
}

void Capture::invalidate(cudaError_t code, const std::string& what) {
  valid = false;
  violation(code, what + " during graph capture");
}

void Captures::begin(const std::shared_ptr<Stream>& stream, cudaStreamCaptureMode mode) {
  if (stream->kind == StreamKind::kLegacy) {
    violation(cudaErrorStreamCaptureUnsupported, "capturing the legacy default stream");
  }
  if (stream->capture) {
    violation(cudaErrorIllegalState, "capturing a stream that is already capturing");
  }
  auto capture = std::make_shared<Capture>();
  capture->mode = mode;
  capture->thread = std::this_thread::get_id();
  capture->streams.push_back(stream);
  stream->capture = capture;
  active_.push_back(std::move(capture));
}

Graph Captures::end(const std::shared_ptr<Stream>& stream) {
  const std::shared_ptr<Capture> capture = stream->capture;
  if (!capture) {
    violation(cudaErrorIllegalState, "ending a capture that has not begun");
  }
  if (capture->streams.front() != stream) {
    capture->invalidate(cudaErrorStreamCaptureUnmatched, "cudaStreamEndCapture on another stream");
  }
  if (capture->mode != cudaStreamCaptureModeRelaxed &&
      capture->thread != std::this_thread::get_id()) {
    capture->invalidate(cudaErrorStreamCaptureWrongThread,
                        "cudaStreamEndCapture on another thread");
  }
  for (const auto& member : std::exchange(capture->streams, {})) {
    member->capture.reset();
  }
  std::erase(active_, capture);
  if (!capture->valid) {
    throw Failure(cudaErrorStreamCaptureInvalidated);
  }
  return std::move(capture->graph);
}

void Captures::check_unsafe_call(const char* name) const {
  const cudaStreamCaptureMode own_mode = this_thread().capture_mode;
  if (own_mode == cudaStreamCaptureModeRelaxed) {
    return;
  }
  for (const auto& capture : active_) {
    const bool forbidden =
        capture->thread == std::this_thread::get_id()
            ? capture->mode != cudaStreamCaptureModeRelaxed
            : capture->mode == cudaStreamCaptureModeGlobal && own_mode == capture->mode;
    if (forbidden) {
      capture->invalidate(cudaErrorStreamCaptureUnsupported, name);
    }
  }
}

void Captures::check_device_wait(int device) const {
  for (const auto& capture : active_) {
    if (capture->streams.front()->device == device) {
      capture->invalidate(cudaErrorStreamCaptureUnsupported, "cudaDeviceSynchronize");
    }
  }
}

void Captures::check_legacy_stream_use(int device) const {
  for (const auto& capture : active_) {
    for (const auto& stream : capture->streams) {
      if (stream->device == device && stream->kind == StreamKind::kBlocking) {
        capture->invalidate(cudaErrorStreamCaptureImplicit, "using the legacy default stream");
      }
    }
  }
}

Captures& captures() { return instance<Captures>(); }

}  // namespace cuda_sim
