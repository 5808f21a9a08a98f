// Graph capture and replay. A replay uses the addresses and sizes of the capture.
#include <cuda_runtime_api.h>

#include <memory>
#include <utility>

#include "call.h"
#include "capture.h"
#include "handles.h"
#include "ledger.h"
#include "scheduler.h"

using namespace cuda_sim;

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode mode) {
  return call([&] {
    captures().begin(scheduler().stream(stream), mode);
    ledger().add(Total::kCaptures);
  });
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* pGraph) {
  *pGraph = nullptr;
  return call([&] { *pGraph = graphs().add(captures().end(scheduler().stream(stream))); });
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus* pCaptureStatus) {
  return call([&] {
    const std::shared_ptr<Capture> capture = scheduler().stream(stream)->capture;
    if (!capture) {
      *pCaptureStatus = cudaStreamCaptureStatusNone;
    } else if (capture->valid) {
      *pCaptureStatus = cudaStreamCaptureStatusActive;
    } else {
      *pCaptureStatus = cudaStreamCaptureStatusInvalidated;
    }
  });
}

cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode* mode) {
  return call([&] { std::swap(*mode, this_thread().capture_mode); });
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t* pGraphExec, cudaGraph_t graph,
                                 unsigned long long /*flags*/) {
  return call([&] { *pGraphExec = executable_graphs().add(graphs().at(graph)); });
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t graphExec, cudaStream_t stream) {
  return call([&] {
    const std::shared_ptr<Stream> target = scheduler().stream(stream);
    if (target->capture) {
      target->capture->invalidate(cudaErrorStreamCaptureUnsupported, "cudaGraphLaunch");
    }
    for (const Work& work : executable_graphs().at(graphExec)) {
      scheduler().issue(target, work);
    }
    ledger().add(Total::kGraphLaunches);
  });
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
  return call([&] { graphs().remove(graph); });
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t graphExec) {
  return call([&] { executable_graphs().remove(graphExec); });
}
