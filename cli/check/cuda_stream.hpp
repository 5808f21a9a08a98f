#pragma once

#include <cstdint>

namespace ortbind::cli::checks {

/// A non-blocking stream on the current GPU, as a user's own CUDA code would have. It comes from
/// the CUDA runtime that is already in the process, so the command links none.
class CudaStream {
 public:
  /// Skips the check if that runtime is not found.
  CudaStream();
  CudaStream(const CudaStream&) = delete;
  CudaStream& operator=(const CudaStream&) = delete;
  ~CudaStream();

  /// The value of the session option "stream".
  [[nodiscard]] std::intptr_t number() const { return reinterpret_cast<std::intptr_t>(handle_); }

  /// Only queues the copy.
  void copy(void* target, const void* source, std::int64_t bytes) const;
  void wait() const;

 private:
  void* handle_ = nullptr;
};

}  // namespace ortbind::cli::checks
