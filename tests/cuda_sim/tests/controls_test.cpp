#include <cstdlib>

#include <cuda.h>

#include "fixture.h"

extern "C" void cublasDgetrfBatched();  // NOLINT(readability-identifier-naming): cuBLAS's name

namespace {

using Controls = SimulatorTest;

TEST_F(Controls, TheNthAllocationFailsOnce) {
  cuda_sim_set("fail_allocation", 2);
  device_bytes(1);
  void* address = nullptr;
  EXPECT_EQ(cudaMallocHost(&address, 1), cudaErrorMemoryAllocation);
  EXPECT_EQ(cudaGetLastError(), cudaErrorMemoryAllocation);
  EXPECT_OK(cudaGetLastError());
  device_bytes(1);
  EXPECT_EQ(cuda_sim_count("injected_faults"), 1);
}

TEST_F(Controls, AFaultCanLastUntilItIsTurnedOff) {
  cuda_sim_set("keep_failing", 1);
  cuda_sim_set("fail_wait", 2);
  EXPECT_OK(cudaDeviceSynchronize());
  EXPECT_EQ(cudaDeviceSynchronize(), cudaErrorUnknown);
  EXPECT_EQ(cudaDeviceSynchronize(), cudaErrorUnknown);
  cuda_sim_set("fail_wait", 0);
  EXPECT_OK(cudaDeviceSynchronize());
}

TEST_F(Controls, TheNthCopyFailsOnceAndMovesNothing) {
  int* address = device_int(0);
  cuda_sim_set("fail_copy", 2);
  EXPECT_OK(copy(address, pinned_int(1), nullptr));
  EXPECT_EQ(copy(address, pinned_int(2), nullptr), cudaErrorUnknown);
  cuda_sim_drain();
  EXPECT_EQ(peek(address), 1);
}

TEST_F(Controls, TheNthWaitFailsOnce) {
  cuda_sim_set("fail_wait", 2);
  EXPECT_OK(cudaDeviceSynchronize());
  EXPECT_EQ(cudaStreamSynchronize(nullptr), cudaErrorUnknown);
  EXPECT_OK(cudaStreamSynchronize(nullptr));
}

TEST_F(Controls, TheMachineCanLackAGpuOrADriver) {
  int number = -1;
  cuda_sim_set("device_count", 0);
  EXPECT_EQ(cudaGetDeviceCount(&number), cudaErrorNoDevice);
  cuda_sim_set("device_count", 3);
  cuda_sim_set("driver_version", 0);
  EXPECT_EQ(cudaGetDeviceCount(&number), cudaErrorInsufficientDriver);
  cuda_sim_set("driver_version", 11080);
  EXPECT_EQ(cudaSetDevice(0), cudaErrorInsufficientDriver);
  EXPECT_OK(cudaDriverGetVersion(&number));
  EXPECT_EQ(number, 11080);
  cuda_sim_set("driver_version", 12000);
  EXPECT_OK(cudaGetDeviceCount(&number));
  EXPECT_EQ(number, 3);
}

TEST_F(Controls, TheEnvironmentGivesTheStartingSettings) {
  // NOLINTBEGIN(concurrency-mt-unsafe): no other thread runs
  setenv("CUDA_SIM_DEVICE_COUNT", "5", 1);
  cuda_sim_reset();
  unsetenv("CUDA_SIM_DEVICE_COUNT");
  // NOLINTEND(concurrency-mt-unsafe)
  int count = 0;
  EXPECT_OK(cudaGetDeviceCount(&count));
  EXPECT_EQ(count, 5);
}

TEST_F(Controls, AResetZeroesTotalsAndKeepsWhatIsLive) {
  const int64_t before = cuda_sim_count("live_allocations");
  device_bytes(1);
  cuda_sim_reset_ledger();
  EXPECT_EQ(cuda_sim_count("allocations"), 0);
  EXPECT_EQ(cuda_sim_count("live_allocations"), before + 1);
}

TEST_F(Controls, AMisspeltNameEndsTheProcess) {
  EXPECT_DEATH(cuda_sim_count("device_wait"), "no line named device_wait");
  EXPECT_DEATH(cuda_sim_count("captures:0"), "no line named captures:0");
  EXPECT_DEATH(cuda_sim_set("capacty", 1), "no setting named capacty");
  EXPECT_DEATH(cuda_sim_set("device_count", 9), "device_count cannot be 9");
}

// In a new process, since a context is there for good.
TEST(Contexts, ChoosingAGpuOrAnyWorkOnItCreatesItsContext) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto report = [] {
    const auto show = [] {
      CUcontext current = nullptr;
      cuCtxGetCurrent(&current);
      std::cerr << cuda_sim_count("contexts:0") << cuda_sim_count("contexts:1")
                << (current != nullptr ? "+ " : "- ");
    };
    int number = 0;
    cudaGetDeviceCount(&number);
    cudaGetDevice(&number);
    show();
    cudaStreamSynchronize(nullptr);
    show();
    cudaSetDevice(1);
    show();
    cuCtxSetCurrent(nullptr);
    show();
    std::exit(0);
  };
  EXPECT_EXIT(report(), testing::ExitedWithCode(0), testing::HasSubstr("00- 10+ 11+ 11- "));
}

TEST_F(Controls, AStubEndsTheProcessWithItsName) {
  EXPECT_DEATH(cublasDgetrfBatched(), "cublasDgetrfBatched was called");
}

}  // namespace
