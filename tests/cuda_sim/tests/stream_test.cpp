#include <cublas_v2.h>

#include <thread>

#include "fixture.h"

namespace {

class Streams : public SimulatorTest {
 public:
  Streams() { EXPECT_OK(cudaEventCreate(&event_)); }
  ~Streams() override { EXPECT_OK(cudaEventDestroy(event_)); }

 protected:
  cudaEvent_t event_ = nullptr;
};

TEST_F(Streams, WorkStaysQueuedUntilItsStreamIsWaitedFor) {
  int* result = pinned_int(0);
  cudaStream_t stream = new_stream();
  EXPECT_OK(copy(result, device_int(7), stream));
  EXPECT_OK(cudaStreamSynchronize(new_stream()));
  EXPECT_EQ(*result, 0);
  EXPECT_EQ(cuda_sim_count("queued_work"), 1);
  EXPECT_OK(cudaStreamSynchronize(stream));
  EXPECT_EQ(*result, 7);
  EXPECT_EQ(cuda_sim_count("queued_work"), 0);
  EXPECT_EQ(cuda_sim_stream_work(stream), 1);
}

TEST_F(Streams, APinnedSourceIsReadLateAndAPageableOneAtOnce) {
  int* pinned = pinned_int(1);
  int pageable = 1;
  int* from_pinned = device_int(0);
  int* from_pageable = device_int(0);
  cudaStream_t stream = new_stream();
  EXPECT_OK(copy(from_pinned, pinned, stream));
  EXPECT_OK(copy(from_pageable, &pageable, stream));
  *pinned = 2;
  pageable = 2;
  EXPECT_OK(cudaStreamSynchronize(stream));
  EXPECT_EQ(peek(from_pinned), 2);
  EXPECT_EQ(peek(from_pageable), 1);
}

TEST_F(Streams, ASynchronousUploadMayReturnBeforeItArrives) {
  int* address = device_int(0);
  const int pageable = 1;
  EXPECT_OK(cudaMemcpy(address, &pageable, sizeof(int), cudaMemcpyHostToDevice));
  EXPECT_EQ(peek(address), 0);
  EXPECT_OK(cudaMemcpy(address, pinned_int(2), sizeof(int), cudaMemcpyHostToDevice));
  EXPECT_EQ(peek(address), 2);
}

TEST_F(Streams, TheLegacyStreamWaitsForBlockingStreamsOnly) {
  int* blocking = device_int(1);
  int* per_thread = device_int(1);
  int* non_blocking = device_int(1);
  EXPECT_OK(cudaMemsetAsync(blocking, 0, sizeof(int), new_stream(cudaStreamDefault)));
  EXPECT_OK(cudaMemsetAsync(per_thread, 0, sizeof(int), cudaStreamPerThread));
  EXPECT_OK(cudaMemsetAsync(non_blocking, 0, sizeof(int), new_stream()));
  EXPECT_OK(cudaStreamSynchronize(nullptr));
  EXPECT_EQ(peek(blocking), 0);
  EXPECT_EQ(peek(per_thread), 0);
  EXPECT_EQ(peek(non_blocking), 1);
}

TEST_F(Streams, ABlockingStreamWaitsForTheLegacyStream) {
  int* address = device_int(1);
  EXPECT_OK(cudaMemset(address, 0, sizeof(int)));
  EXPECT_EQ(peek(address), 1);
  int value = -1;
  EXPECT_OK(copy(&value, address, new_stream(cudaStreamDefault)));
  EXPECT_EQ(value, 0);
}

TEST_F(Streams, EachThreadHasItsOwnPerThreadStream) {
  int* address = device_int(1);
  EXPECT_OK(cudaMemsetAsync(address, 0, sizeof(int), cudaStreamPerThread));
  std::thread([] { EXPECT_OK(cudaStreamSynchronize(cudaStreamPerThread)); }).join();
  EXPECT_EQ(peek(address), 1);
  EXPECT_OK(cudaStreamSynchronize(cudaStreamPerThread));
  EXPECT_EQ(peek(address), 0);
}

TEST_F(Streams, AnEventOrdersOnlyTheWorkBeforeIt) {
  int* address = device_int(0);
  cudaStream_t producer = new_stream();
  cudaStream_t consumer = new_stream();
  EXPECT_OK(copy(address, pinned_int(1), producer));
  EXPECT_OK(cudaEventRecord(event_, producer));
  EXPECT_OK(copy(address, pinned_int(2), producer));
  EXPECT_OK(cudaStreamWaitEvent(consumer, event_));
  EXPECT_EQ(peek(address), 0);
  EXPECT_OK(cudaStreamSynchronize(consumer));
  EXPECT_EQ(peek(address), 1);
  EXPECT_OK(cudaEventRecord(event_, producer));
  EXPECT_OK(cudaEventSynchronize(event_));
  EXPECT_EQ(peek(address), 2);
  EXPECT_EQ(cuda_sim_count("event_waits"), 1);
  EXPECT_EQ(cuda_sim_count("stream_event_waits"), 1);
}

TEST_F(Streams, PollingAnEventEndsUnlessTheWorkIsHeld) {
  int* result = pinned_int(0);
  cudaStream_t stream = new_stream();
  EXPECT_OK(copy(result, device_int(7), stream));
  EXPECT_OK(cudaEventRecord(event_, stream));
  EXPECT_EQ(cudaEventQuery(event_), cudaErrorNotReady);
  cuda_sim_hold_stream(stream);
  EXPECT_EQ(cudaEventQuery(event_), cudaErrorNotReady);
  cuda_sim_release();
  EXPECT_OK(cudaEventQuery(event_));
  EXPECT_EQ(*result, 7);
}

TEST_F(Streams, AHostFunctionRunsOnceItsStreamReachesIt) {
  cudaStream_t stream = new_stream();
  int calls = 0;
  const cudaHostFn_t count = [](void* counter) { ++*static_cast<int*>(counter); };
  EXPECT_OK(cudaLaunchHostFunc(stream, count, &calls));
  EXPECT_EQ(calls, 0);
  EXPECT_OK(cudaStreamSynchronize(stream));
  EXPECT_EQ(calls, 1);
}

TEST_F(Streams, AnEventBelongsToOneGpu) {
  EXPECT_OK(cudaSetDevice(1));
  EXPECT_EQ(cudaEventRecord(event_, new_stream()), cudaErrorInvalidResourceHandle);
}

TEST_F(Streams, ADeviceWaitAndAFreeFinishTheWorkOfOneGpu) {
  int* near = pinned_int(0);
  int* far = pinned_int(0);
  EXPECT_OK(cudaSetDevice(1));
  void* spare = nullptr;
  EXPECT_OK(cudaMalloc(&spare, 1));
  EXPECT_OK(copy(far, device_int(2), new_stream()));
  EXPECT_OK(cudaSetDevice(0));
  EXPECT_OK(copy(near, device_int(1), new_stream()));
  EXPECT_OK(cudaDeviceSynchronize());
  EXPECT_EQ(*near, 1);
  EXPECT_EQ(*far, 0);
  EXPECT_OK(cudaFree(spare));
  EXPECT_EQ(*far, 2);
  EXPECT_EQ(cuda_sim_count("device_waits"), 1);
  EXPECT_EQ(cuda_sim_count("implicit_device_waits"), 1);
}

TEST_F(Streams, ADestroyedStreamFinishesItsWorkButTakesNoMore) {
  int* result = pinned_int(0);
  cudaStream_t stream = nullptr;
  EXPECT_OK(cudaStreamCreate(&stream));
  EXPECT_OK(copy(result, device_int(7), stream));
  EXPECT_OK(cudaStreamDestroy(stream));
  EXPECT_EQ(cudaStreamSynchronize(stream), cudaErrorInvalidResourceHandle);
  cuda_sim_drain();
  EXPECT_EQ(*result, 7);
}

TEST_F(Streams, HeldComputeBlocksItsWaiterAndLetsCopiesPass) {
  auto* number = static_cast<float*>(device_bytes(2 * sizeof(float)));
  const float three = 3;
  const float one = 1;
  const float zero = 0;
  cublasHandle_t blas = nullptr;
  cudaStream_t stream = new_stream();
  ASSERT_EQ(cublasCreate(&blas), CUBLAS_STATUS_SUCCESS);
  ASSERT_EQ(cublasSetStream(blas, stream), CUBLAS_STATUS_SUCCESS);
  EXPECT_OK(cudaMemcpyAsync(number, &three, sizeof three, cudaMemcpyHostToDevice, stream));
  EXPECT_EQ(cublasSgemm(blas, CUBLAS_OP_N, CUBLAS_OP_N, 1, 1, 1, &one, number, 1, number, 1, &zero,
                        number + 1, 1),
            CUBLAS_STATUS_SUCCESS);
  cuda_sim_hold_compute();
  EXPECT_EQ(cuda_sim_await_blocked(1, 0), 0);

  float square = 0;
  std::thread waiter([&] {
    EXPECT_OK(cudaMemcpyAsync(&square, number + 1, sizeof square, cudaMemcpyDefault, stream));
  });
  EXPECT_EQ(cuda_sim_await_blocked(1, kPatienceMs), 1);
  EXPECT_EQ(peek(device_int(5)), 5);
  EXPECT_EQ(cuda_sim_count("blocked_threads"), 1);
  cuda_sim_release();
  waiter.join();
  EXPECT_EQ(square, 9);
  EXPECT_EQ(cublasDestroy(blas), CUBLAS_STATUS_SUCCESS);
}

TEST_F(Streams, ComputingOnAnotherGpusMemoryFailsTheNextWait) {
  auto* far = static_cast<float*>(device_bytes(2 * sizeof(float)));
  EXPECT_OK(cudaSetDevice(1));
  cublasHandle_t blas = nullptr;
  ASSERT_EQ(cublasCreate(&blas), CUBLAS_STATUS_SUCCESS);
  EXPECT_EQ(cublasScopy(blas, 1, far, 1, far + 1, 1), CUBLAS_STATUS_SUCCESS);
  EXPECT_EQ(cudaStreamSynchronize(nullptr), cudaErrorIllegalAddress);
  EXPECT_EQ(cublasDestroy(blas), CUBLAS_STATUS_SUCCESS);
}

}  // namespace
