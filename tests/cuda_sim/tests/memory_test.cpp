#include <array>
#include <csignal>
#include <thread>

#include "fixture.h"

namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using Memory = SimulatorTest;

TEST_F(Memory, TheHostFaultsOnDeviceMemory) {
  volatile int* address = device_int(1);
  EXPECT_EXIT(std::exit(*address), testing::KilledBySignal(SIGSEGV), "");
  EXPECT_EXIT(*address = 2, testing::KilledBySignal(SIGSEGV), "");
}

TEST_F(Memory, FreshMemoryHoldsGarbage) {
  EXPECT_EQ(peek(static_cast<int*>(device_bytes(sizeof(int)))), kGarbage);
}

TEST_F(Memory, CopiesAndFillsPastTheEndAreRefused) {
  int* address = device_int(7);
  std::array<int, 2> host{};
  EXPECT_EQ(cudaMemcpy(address, host.data(), 5, cudaMemcpyHostToDevice), cudaErrorInvalidValue);
  EXPECT_THAT(cuda_sim_last_violation(), HasSubstr("5 bytes at offset 0 of 4"));
  EXPECT_EQ(copy(host.data(), address + 1, nullptr), cudaErrorInvalidValue);
  EXPECT_EQ(cudaMemset(address, 0, 5), cudaErrorInvalidValue);
  EXPECT_EQ(cuda_sim_count("violations"), 3);
  EXPECT_EQ(peek(address), 7);
}

TEST_F(Memory, ACopyInTheWrongDirectionIsRefused) {
  int host = 0;
  EXPECT_EQ(cudaMemcpy(&host, device_int(1), 4, cudaMemcpyHostToDevice), cudaErrorInvalidValue);
}

TEST_F(Memory, ADoubleFreeIsRefused) {
  void* address = nullptr;
  EXPECT_OK(cudaMalloc(&address, 16));
  EXPECT_EQ(cudaFreeHost(address), cudaErrorInvalidValue);
  EXPECT_OK(cudaFree(address));
  EXPECT_EQ(cudaFree(address), cudaErrorInvalidValue);
}

TEST_F(Memory, EachGpuHasItsOwnCapacity) {
  const int64_t before = cuda_sim_count("live_bytes:0");
  cuda_sim_set("capacity", before + 1000);
  device_bytes(600);
  void* address = nullptr;
  EXPECT_EQ(cudaMalloc(&address, 401), cudaErrorMemoryAllocation);
  size_t free = 0;
  size_t total = 0;
  EXPECT_OK(cudaMemGetInfo(&free, &total));
  EXPECT_EQ(free, 400U);
  EXPECT_OK(cudaSetDevice(1));
  device_bytes(401);
  EXPECT_EQ(cuda_sim_count("live_bytes:0"), before + 600);
  EXPECT_EQ(cuda_sim_count("live_bytes:1"), 401);
  EXPECT_EQ(cuda_sim_count("allocations"), 2);
  EXPECT_EQ(cuda_sim_count("allocated_bytes:1"), 401);
}

TEST_F(Memory, TheCurrentGpuBelongsToTheThread) {
  EXPECT_OK(cudaSetDevice(1));
  int current = -1;
  std::thread([&] { EXPECT_OK(cudaGetDevice(&current)); }).join();
  EXPECT_EQ(current, 0);
  EXPECT_EQ(cudaSetDevice(2), cudaErrorInvalidDevice);
  EXPECT_OK(cudaGetDevice(&current));
  EXPECT_EQ(current, 1);
}

TEST_F(Memory, AnAddressTellsWhereItLives) {
  EXPECT_OK(cudaSetDevice(1));
  cudaPointerAttributes found{};
  EXPECT_OK(cudaPointerGetAttributes(&found, static_cast<char*>(device_bytes(8)) + 3));
  EXPECT_EQ(found.type, cudaMemoryTypeDevice);
  EXPECT_EQ(found.device, 1);
  EXPECT_OK(cudaPointerGetAttributes(&found, pinned_int(0)));
  EXPECT_EQ(found.type, cudaMemoryTypeHost);
  EXPECT_OK(cudaPointerGetAttributes(&found, &found));
  EXPECT_EQ(found.type, cudaMemoryTypeUnregistered);
}

TEST_F(Memory, TheLedgerCountsBytesByDirection) {
  void* first = device_bytes(8);
  void* second = device_bytes(8);
  EXPECT_OK(cudaSetDevice(1));
  void* far = device_bytes(8);
  std::array<char, 8> host{};
  EXPECT_OK(cudaMemcpy(first, host.data(), 1, cudaMemcpyDefault));
  EXPECT_OK(cudaMemcpy(pinned_int(0), first, 2, cudaMemcpyDefault));
  EXPECT_OK(cudaMemcpy(second, first, 3, cudaMemcpyDefault));
  EXPECT_OK(cudaMemcpyPeerAsync(far, 1, first, 0, 5, nullptr));
  EXPECT_EQ(cudaMemcpyPeerAsync(far, 0, first, 1, 5, nullptr), cudaErrorInvalidValue);
  EXPECT_EQ(cuda_sim_count("host_to_device_bytes"), 1);
  EXPECT_EQ(cuda_sim_count("device_to_host_bytes"), 2);
  EXPECT_EQ(cuda_sim_count("device_to_device_bytes"), 3);
  EXPECT_EQ(cuda_sim_count("peer_bytes"), 5);
  EXPECT_EQ(cuda_sim_count("peer_copies"), 1);
  EXPECT_EQ(cuda_sim_count("pageable_copies"), 1);
  EXPECT_EQ(cuda_sim_count("pinned_allocations"), 1);
}

TEST_F(Memory, AStridedCopySkipsTheGaps) {
  const std::array<char, 6> rows{1, 2, 3, 4, 5, 6};
  auto* address = static_cast<char*>(device_bytes(rows.size()));
  EXPECT_OK(cudaMemcpy(address, rows.data(), rows.size(), cudaMemcpyHostToDevice));
  std::array<char, 4> columns{};
  EXPECT_OK(cudaMemcpy2DAsync(columns.data(), 2, address + 1, 3, 2, 2, cudaMemcpyDefault, nullptr));
  EXPECT_THAT(columns, ElementsAre(2, 3, 5, 6));
  EXPECT_EQ(cuda_sim_count("device_to_host_bytes"), 4);
  EXPECT_EQ(cudaMemcpy2DAsync(columns.data(), 2, address + 2, 3, 2, 2, cudaMemcpyDefault, nullptr),
            cudaErrorInvalidValue);
}

TEST_F(Memory, ManyThreadsLoseNothing) {
  constexpr int kThreads = 8;
  constexpr int kRounds = 200;
  const auto round_trips = [] {
    for (int round = 0; round < kRounds; ++round) {
      void* address = nullptr;
      int back = -1;
      EXPECT_OK(cudaMalloc(&address, sizeof back));
      EXPECT_OK(copy(static_cast<int*>(address), &round, cudaStreamPerThread));
      EXPECT_OK(copy(&back, static_cast<int*>(address), cudaStreamPerThread));
      EXPECT_OK(cudaFree(address));
      EXPECT_EQ(back, round);
    }
  };
  std::array<std::thread, kThreads> threads;
  for (std::thread& thread : threads) {
    thread = std::thread(round_trips);
  }
  for (std::thread& thread : threads) {
    thread.join();
  }
  EXPECT_EQ(cuda_sim_count("frees"), kThreads * kRounds);
  EXPECT_EQ(cuda_sim_count("host_to_device_copies"), kThreads * kRounds);
}

}  // namespace
