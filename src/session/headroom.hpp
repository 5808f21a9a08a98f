#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace ortbind::core {

class CudaMemory;
struct Request;

/// Keeps a CUDA session from running short of memory that lies idle in the arena of ortbind's own
/// tensors, out of its reach. ORT does not say what a run will need, and a run that has failed
/// cannot be repeated unnoticed. But giving memory back before every run would have a steady loop
/// wait for the whole GPU. So that is done only before the runs that are likely to need it.
class Headroom {
 public:
  /// Gives idle memory back for the session's weights, so make it before the session opens.
  explicit Headroom(CudaMemory& memory);

  void set_input_count(size_t count);

  /// Gives it back before the first run, one with a larger input than any before, and one that
  /// finds more memory idle than free.
  void before_run(const Request& request);
  /// Gives it back, so that the caller's next try has it.
  void after_failed_run();
  /// The session's arena may no longer be large enough for the runs that it has had.
  void forget_runs();

 private:
  void give_back();

  CudaMemory& memory_;
  /// The most bytes that each input has had, and that all have had together.
  std::vector<std::atomic<int64_t>> largest_;
  std::atomic<int64_t> largest_total_{-1};
};

}  // namespace ortbind::core
