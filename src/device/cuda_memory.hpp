#pragma once

#include <array>
#include <atomic>
#include <mutex>
#include <optional>
#include <shared_mutex>

#include "device/allocator_session.hpp"
#include "device/cuda_runtime.hpp"
#include "runtime/lock_order.hpp"

namespace ortbind::core {

using CaptureMutex = Mutex<LockRank::kCapture, std::shared_mutex>;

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

  /// A wait for the whole GPU breaks any graph capture on it, and ORT makes one whenever it opens
  /// or releases a session. Captures hold this alone, and all such waits share it.
  [[nodiscard]] CaptureMutex& capture_mutex() { return capture_mutex_; }

  /// The arena that tensors come from.
  [[nodiscard]] OrtAllocator* arena() const { return allocator_.native(); }
  /// Shrinks, unless too little is idle to be worth a wait for the whole GPU.
  void give_back_idle();
  /// Whether freeing tensors has left more memory idle than the GPU has free. Of the calls between
  /// one freed tensor and the next, only the first looks.
  [[nodiscard]] bool holds_more_than_is_free();

  /// Refuses a stream of another GPU.
  void check_stream(CudaRuntime::Stream stream);

  void release(void* data) override;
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
  [[nodiscard]] int64_t idle_bytes() const;
  void bound_idle_bytes();
  void free_unused_regions();
  Saved enter() override;
  void leave(const Saved& saved) noexcept override;

  int gpu_;
  const BuiltinSession& allocator_session_;
  DeviceAllocator allocator_;
  Mutex<LockRank::kLeaf> streams_mutex_;
  std::array<CudaRuntime::Stream, 2> transfer_streams_{};
  CaptureMutex capture_mutex_;

  /// The most live bytes since the last shrink.
  std::atomic<int64_t> peak_bytes_{0};
  /// The arena's size after the last allocation or shrink.
  std::atomic<int64_t> arena_bytes_{0};
  std::atomic<bool> freed_since_shrink_{false};
  std::atomic<bool> freed_since_look_{false};
};

/// Surrounds a call on a stream or an event, which works from any GPU. On a thread with no context
/// it would create that of GPU 0, so such a thread borrows one that exists.
class AnyGpuScope {
 public:
  AnyGpuScope();

 private:
  std::optional<DeviceScope> scope_;
};

/// The run option under which ORT shrinks an arena when the run ends.
inline constexpr const char* kShrinkOption = "memory.enable_memory_arena_shrinkage";

}  // namespace ortbind::core
