#pragma once

#include <cuda_runtime_api.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdint>
#include <vector>

#include "cuda_sim.h"

#define EXPECT_OK(call) EXPECT_EQ(call, cudaSuccess)

// Starts each test on a fresh simulator, and frees the one-int blocks and the streams that it made.
class SimulatorTest : public testing::Test {
 public:
  SimulatorTest() {
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    cuda_sim_reset();
    cudaSetDevice(0);
    cudaGetLastError();
  }

  ~SimulatorTest() override {
    cuda_sim_reset();
    for (void* block : device_blocks_) {
      EXPECT_OK(cudaFree(block));
    }
    for (void* block : pinned_blocks_) {
      EXPECT_OK(cudaFreeHost(block));
    }
    for (cudaStream_t stream : streams_) {
      EXPECT_OK(cudaStreamDestroy(stream));
    }
  }

 protected:
  static constexpr int kGarbage = static_cast<int>(0xCDCDCDCD);
  static constexpr int64_t kPatienceMs = 60'000;

  void* device_bytes(size_t size) {
    EXPECT_OK(cudaMalloc(&device_blocks_.emplace_back(), size));
    return device_blocks_.back();
  }

  int* device_int(int value) {
    auto* address = static_cast<int*>(device_bytes(sizeof value));
    EXPECT_OK(cudaMemcpy(address, &value, sizeof value, cudaMemcpyHostToDevice));
    EXPECT_OK(cudaStreamSynchronize(nullptr));
    return address;
  }

  int* pinned_int(int value) {
    EXPECT_OK(cudaMallocHost(&pinned_blocks_.emplace_back(), sizeof value));
    auto* address = static_cast<int*>(pinned_blocks_.back());
    *address = value;
    return address;
  }

  cudaStream_t new_stream(unsigned flags = cudaStreamNonBlocking) {
    EXPECT_OK(cudaStreamCreateWithFlags(&streams_.emplace_back(), flags));
    return streams_.back();
  }

  static cudaError_t copy(int* target, const int* source, cudaStream_t stream) {
    return cudaMemcpyAsync(target, source, sizeof(int), cudaMemcpyDefault, stream);
  }

  // Reads through a stream of its own, so it waits for no other work.
  int peek(const int* address) {
    int value = 0;
    EXPECT_OK(copy(&value, address, new_stream()));
    return value;
  }

 private:
  std::vector<void*> device_blocks_;
  std::vector<void*> pinned_blocks_;
  std::vector<cudaStream_t> streams_;
};
