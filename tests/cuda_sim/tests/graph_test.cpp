#include <thread>

#include "fixture.h"

namespace {

using testing::HasSubstr;

class Graphs : public SimulatorTest {
 protected:
  void begin(cudaStreamCaptureMode mode = cudaStreamCaptureModeGlobal) {
    EXPECT_OK(cudaStreamBeginCapture(stream_, mode));
  }

  // Ends the capture and drops its graph.
  cudaError_t end() {
    cudaGraph_t graph = nullptr;
    const cudaError_t result = cudaStreamEndCapture(stream_, &graph);
    return result == cudaSuccess ? cudaGraphDestroy(graph) : result;
  }

  cudaGraphExec_t instantiate() {
    cudaGraph_t graph = nullptr;
    cudaGraphExec_t executable = nullptr;
    EXPECT_OK(cudaStreamEndCapture(stream_, &graph));
    EXPECT_OK(cudaGraphInstantiate(&executable, graph));
    EXPECT_OK(cudaGraphDestroy(graph));
    return executable;
  }

  static cudaError_t allocate_on_another_thread(cudaStreamCaptureMode mode) {
    cudaError_t result = cudaSuccess;
    std::thread([&] {
      EXPECT_OK(cudaThreadExchangeStreamCaptureMode(&mode));
      void* address = nullptr;
      result = cudaMalloc(&address, 1);
      EXPECT_OK(cudaFree(address));
    }).join();
    return result;
  }

  cudaStream_t stream_ = new_stream();
};

TEST_F(Graphs, CapturedWorkRunsAtEachLaunchAndNotBefore) {
  int* source = pinned_int(1);
  int* target = device_int(0);
  cuda_sim_reset_ledger();
  begin();
  EXPECT_OK(copy(target, source, stream_));
  cudaGraphExec_t graph = instantiate();
  EXPECT_OK(cudaDeviceSynchronize());
  EXPECT_EQ(peek(target), 0);

  for (*source = 5; *source < 8; ++*source) {
    EXPECT_OK(cudaGraphLaunch(graph, stream_));
    EXPECT_NE(peek(target), *source);
    EXPECT_OK(cudaStreamSynchronize(stream_));
    EXPECT_EQ(peek(target), *source);
  }
  EXPECT_EQ(cuda_sim_count("captures"), 1);
  EXPECT_EQ(cuda_sim_count("graph_launches"), 3);
  EXPECT_EQ(cuda_sim_count("host_to_device_bytes"), 12);
  EXPECT_EQ(cuda_sim_count("live_graphs"), 1);
  EXPECT_OK(cudaGraphExecDestroy(graph));
  EXPECT_EQ(cuda_sim_count("live_graphs"), 0);
}

TEST_F(Graphs, AReplayOnFreedMemoryFails) {
  void* address = nullptr;
  EXPECT_OK(cudaMalloc(&address, 4));
  begin();
  EXPECT_OK(cudaMemsetAsync(address, 0, 4, stream_));
  cudaGraphExec_t graph = instantiate();
  EXPECT_OK(cudaFree(address));
  EXPECT_OK(cudaGraphLaunch(graph, stream_));
  EXPECT_NE(cudaStreamSynchronize(stream_), cudaSuccess);
  EXPECT_OK(cudaGraphExecDestroy(graph));
}

TEST_F(Graphs, WaitingForACapturingStreamBreaksTheCapture) {
  begin(cudaStreamCaptureModeRelaxed);
  EXPECT_EQ(cudaStreamSynchronize(stream_), cudaErrorStreamCaptureUnsupported);
  EXPECT_EQ(end(), cudaErrorStreamCaptureInvalidated);
  begin(cudaStreamCaptureModeRelaxed);
  EXPECT_EQ(cudaDeviceSynchronize(), cudaErrorStreamCaptureUnsupported);
  EXPECT_EQ(end(), cudaErrorStreamCaptureInvalidated);
}

TEST_F(Graphs, AnotherThreadsAllocationBreaksAGlobalCapture) {
  begin();
  EXPECT_EQ(allocate_on_another_thread(cudaStreamCaptureModeGlobal),
            cudaErrorStreamCaptureUnsupported);
  EXPECT_THAT(cuda_sim_last_violation(), HasSubstr("cudaMalloc during graph capture"));
  EXPECT_EQ(end(), cudaErrorStreamCaptureInvalidated);
}

TEST_F(Graphs, EitherThreadsModeCanAllowThatAllocation) {
  begin();
  EXPECT_OK(allocate_on_another_thread(cudaStreamCaptureModeRelaxed));
  EXPECT_OK(end());
  begin(cudaStreamCaptureModeThreadLocal);
  EXPECT_OK(allocate_on_another_thread(cudaStreamCaptureModeGlobal));
  EXPECT_OK(end());
}

TEST_F(Graphs, TheLegacyStreamIsOffLimitsWhileABlockingStreamCaptures) {
  int* address = device_int(1);
  stream_ = new_stream(cudaStreamDefault);
  begin();
  EXPECT_EQ(cudaMemset(address, 0, sizeof(int)), cudaErrorStreamCaptureImplicit);
  EXPECT_EQ(end(), cudaErrorStreamCaptureInvalidated);
}

TEST_F(Graphs, AnEventDrawsAnotherStreamIntoTheCapture) {
  int* address = device_int(1);
  cudaStream_t branch = new_stream();
  cudaEvent_t event = nullptr;
  EXPECT_OK(cudaEventCreate(&event));
  begin();
  EXPECT_OK(cudaEventRecord(event, stream_));
  EXPECT_OK(cudaStreamWaitEvent(branch, event));
  EXPECT_OK(cudaMemsetAsync(address, 0, sizeof(int), branch));
  EXPECT_OK(cudaEventRecord(event, branch));
  EXPECT_OK(cudaStreamWaitEvent(stream_, event));
  cudaGraphExec_t graph = instantiate();
  EXPECT_OK(cudaDeviceSynchronize());
  EXPECT_EQ(peek(address), 1);
  EXPECT_OK(cudaGraphLaunch(graph, stream_));
  EXPECT_OK(cudaStreamSynchronize(stream_));
  EXPECT_EQ(peek(address), 0);

  EXPECT_OK(cudaEventRecord(event, branch));
  begin();
  EXPECT_EQ(cudaStreamWaitEvent(stream_, event), cudaErrorStreamCaptureIsolation);
  EXPECT_EQ(end(), cudaErrorStreamCaptureInvalidated);
  EXPECT_OK(cudaGraphExecDestroy(graph));
  EXPECT_OK(cudaEventDestroy(event));
}

}  // namespace
