// Graph capture, and the calls that CUDA forbids while one is under way.
#pragma once

#include <cuda_runtime_api.h>

#include <memory>
#include <string>
#include <thread>
#include <vector>

#include "scheduler.h"

namespace cuda_sim {

// A graph is its work in the order of recording, which is one valid order of its branches.
using Graph = std::vector<Work>;

struct Capture {
  void record(Work work);

  // Fails the call, and with it the whole capture.
  [[noreturn]] void invalidate(cudaError_t code, const std::string& what);

  cudaStreamCaptureMode mode = cudaStreamCaptureModeGlobal;
  std::thread::id thread;
  std::vector<std::shared_ptr<Stream>> streams;  // The origin, then those that events drew in.
  Graph graph;
  bool valid = true;
};

class Captures {
 public:
  void begin(const std::shared_ptr<Stream>& stream, cudaStreamCaptureMode mode);
  Graph end(const std::shared_ptr<Stream>& stream);

  // For what CUDA calls "potentially unsafe": allocating, freeing, and waiting on the host. Such a
  // call on any thread breaks a capture in global mode, unless that thread has changed its mode.
  void check_unsafe_call(const char* name) const;

  // No mode allows these two.
  void check_device_wait(int device) const;
  void check_legacy_stream_use(int device) const;

 private:
  std::vector<std::shared_ptr<Capture>> active_;
};

Captures& captures();

}  // namespace cuda_sim
