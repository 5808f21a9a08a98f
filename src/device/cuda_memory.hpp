#pragma once

#include <array>
#include <mutex>

#include "device/allocator_session.hpp"
#include "device/cuda_runtime.hpp"

namespace ortbind::core {

/// The memory of one GPU, or the pinned host memory that goes with it.
class CudaMemory final : public Memory {
 public:
  /// `kind` is kCuda or kPinned.
  static CudaMemory& get(int gpu, MemoryKind kind);
  /// `memory` is of one of those kinds.
  static CudaMemory& from(Memory& memory) { return static_cast<CudaMemory&>(memory); }

  [[nodiscard]] int gpu() const { return gpu_; }
  /// The stream for asynchronous copies into this GPU, or out of it. Having two lets them overlap.
  [[nodiscard]] CudaRuntime::Stream transfer_stream(bool inward);

  /// Refuses a stream of another GPU.
  void check_stream(CudaRuntime::Stream stream);

  void release(void* data) override { allocator_.release(data); }
  void shrink() override;
  void check_pointer(const void* data) const override;
  void zero(void* data, int64_t bytes) override;
  void copy(Address target, Address source, int64_t bytes, const CopyContext& context) override;
  bool select(void* target, void* source, const Selection& selection,
              const CopyContext& context) override;
  bool write_block(void* target, void* source, const Block& block,
                   const CopyContext& context) override;

 private:
  CudaMemory(int gpu, MemoryKind kind, const BuiltinSession& allocator_session,
             DeviceAllocator allocator);

  void* acquire(int64_t bytes, Fill fill) override;
  [[nodiscard]] Pairs allocator_statistics() const override { return allocator_.statistics(); }
  Saved enter() override;
  void leave(const Saved& saved) noexcept override;

  int gpu_;
  const BuiltinSession& allocator_session_;
  DeviceAllocator allocator_;
  std::mutex mutex_;
  std::array<CudaRuntime::Stream, 2> transfer_streams_{};
};

/// The run option under which ORT shrinks an arena when the run ends.
inline constexpr const char* kShrinkOption = "memory.enable_memory_arena_shrinkage";

}  // namespace ortbind::core
