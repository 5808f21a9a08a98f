#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "runtime/counters.hpp"
#include "runtime/run_queue.hpp"
#include "runtime/runtime.hpp"

namespace ortbind::core {

class Memory;

enum class MemoryKind : uint8_t {
  kHost,
  kPinned,
  kCuda,
  /// Its pointers are handles, which take no offset, and only ORT can reach it.
  kOpaque,
};

/// Opaque devices cut their buffers at multiples of this many bytes.
inline constexpr int64_t kWord = 4;
/// WebGPU rounds every copy up to this, so opaque buffers are a multiple of it.
inline constexpr int64_t kGranule = 16;

enum class Fill : uint8_t { kAnything, kZeros };

struct Address {
  Memory* memory = nullptr;
  void* data = nullptr;

  /// Not for opaque memory.
  [[nodiscard]] Address operator+(int64_t bytes) const {
    return {memory, static_cast<char*>(data) + bytes};
  }
};

/// On whose behalf a copy is made.
struct CopyContext {
  /// The binding that it counts for, beside the process.
  Tally* tally = nullptr;
  /// The caller's CUDA stream, behind whose work it must go.
  void* stream = nullptr;
  /// It may still be on that stream when the call returns.
  bool queued = false;
};

/// Picks items along the middle axis of [outer, extent, item] and lays them side by side.
struct Selection {
  /// As a start, leaves room in the target, whose contents do not matter.
  static constexpr int64_t kGap = -1;

  struct Span {
    int64_t start = 0;
    int64_t count = 0;
  };

  int64_t outer = 1;
  int64_t extent = 0;
  int64_t item_bytes = 0;
  std::vector<Span> spans;

  /// The target's extent.
  [[nodiscard]] int64_t width() const;
  /// Calls `visit(target_offset, source_offset, bytes)` for each span of the first outer row.
  void for_each_span(const std::function<void(int64_t, int64_t, int64_t)>& visit) const;
};

/// Rows of equal size at even distances, in two buffers. All but `rows` count bytes.
struct Block {
  int64_t rows = 1;
  int64_t row_bytes = 0;
  int64_t target_offset = 0;
  int64_t target_pitch = 0;
  int64_t source_offset = 0;
  int64_t source_pitch = 0;

  /// Where the last row ends.
  [[nodiscard]] int64_t target_end() const {
    return target_offset + ((rows - 1) * target_pitch) + row_bytes;
  }
  [[nodiscard]] int64_t source_end() const {
    return source_offset + ((rows - 1) * source_pitch) + row_bytes;
  }
};

/// A place where tensors live. There is one object for each, and it is never destroyed.
class Memory {
 public:
  /// What a DeviceScope puts back.
  struct Saved {
    int gpu = 0;
    int capture_mode = 0;
    void* context = nullptr;
  };

  static Memory& host();
  /// Over all memories.
  static int64_t total_live_bytes();

  virtual ~Memory() = default;
  Memory(const Memory&) = delete;
  Memory& operator=(const Memory&) = delete;

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] MemoryKind kind() const { return kind_; }
  [[nodiscard]] const OrtMemoryInfo* info() const { return info_; }
  [[nodiscard]] bool on_host() const {
    return kind_ == MemoryKind::kHost || kind_ == MemoryKind::kPinned;
  }
  /// Whether data that is here can be used as it is by something that wants it in `wanted`.
  [[nodiscard]] bool serves(const Memory& wanted) const {
    return this == &wanted || (kind_ == MemoryKind::kPinned && wanted.kind_ == MemoryKind::kHost);
  }
  /// Whether ORT's `other` is this memory. Names do not tell.
  [[nodiscard]] bool matches(const OrtMemoryInfo* other) const;

  /// Where the runs of the sessions on this memory's device wait for a thread.
  [[nodiscard]] RunQueue& run_queue() { return run_queue_; }

  /// Counts the bytes as live. Null for no bytes.
  void* allocate(int64_t bytes, Fill fill);
  void count_live(int64_t bytes) {
    // Threads would fight over one number for the host.
    if (kind_ == MemoryKind::kHost) {
      add_to_process(Counter::kLiveBytes, bytes);
    } else {
      live_bytes_ += bytes;
    }
  }
  void set_limit(int64_t bytes) { limit_ = bytes; }
  [[nodiscard]] Pairs statistics() const;

  /// Takes back what allocate gave. The caller has stopped counting it.
  virtual void release(void* data) = 0;
  /// Runs `action`, which frees something of this device, as soon as the device allows it.
  virtual void when_idle(const std::function<void()>& action) { action(); }
  /// Gives the unused part of its arena back, if it has one.
  virtual void shrink() {}
  /// Refuses a pointer that is known to lie elsewhere.
  virtual void check_pointer(const void* /*data*/) const {}

  // These count nothing. Use them through copy.hpp.
  virtual void zero(void* data, int64_t bytes);
  /// One side is in this memory, and the other is on the host or of the same kind.
  virtual void copy(Address target, Address source, int64_t bytes, const CopyContext& context);
  /// False if this memory cannot do it by itself.
  virtual bool select(void* target, void* source, const Selection& selection,
                      const CopyContext& context);
  /// Writes the block and nothing else of `target`: zeros, if `source` is null. False if this
  /// memory cannot do it by itself.
  virtual bool write_block(void* target, void* source, const Block& block,
                           const CopyContext& context);

 protected:
  Memory(std::string name, MemoryKind kind, const OrtMemoryInfo* info);

  [[nodiscard]] int64_t live_bytes() const;

  virtual void* acquire(int64_t bytes, Fill fill) = 0;
  [[nodiscard]] virtual Pairs allocator_statistics() const { return {}; }

  virtual Saved enter() { return {}; }
  virtual void leave(const Saved& /*saved*/) noexcept {}

 private:
  friend class DeviceScope;

  void reserve(int64_t bytes);

  std::string name_;
  MemoryKind kind_;
  const OrtMemoryInfo* info_;
  Memory* next_ = nullptr;
  RunQueue run_queue_;
  std::atomic<int64_t> limit_{0};
  std::atomic<int64_t> live_bytes_{0};
};

/// Surrounds all work on a device. On CUDA it selects the GPU and puts the thread's own back. On
/// opaque devices, whose providers are not thread-safe, it is a lock. Scopes may nest.
class DeviceScope {
 public:
  explicit DeviceScope(Memory& memory) : memory_(memory) {
    if (memory_.kind() != MemoryKind::kHost) {
      saved_ = memory_.enter();
    }
  }
  ~DeviceScope() {
    if (memory_.kind() != MemoryKind::kHost) {
      memory_.leave(saved_);
    }
  }
  DeviceScope(const DeviceScope&) = delete;
  DeviceScope& operator=(const DeviceScope&) = delete;

 private:
  Memory& memory_;
  Memory::Saved saved_;
};

/// Raises a high-water mark to `value` if it is lower, and returns it.
inline int64_t raise_to(std::atomic<int64_t>& mark, int64_t value) {
  int64_t seen = mark.load();
  while (seen < value && !mark.compare_exchange_weak(seen, value)) {
  }
  return std::max(seen, value);
}

/// Pinned memory reports a GPU as its device, so the type alone does not tell.
bool is_host_accessible(const OrtMemoryInfo* info);
/// What an allocator of ORT's reports, under names in snake case.
Pairs statistics_of(const OrtAllocator* allocator);
/// One of those, under ORT's own name, such as "InUse". 0 if the allocator does not report it.
int64_t statistic_of(const OrtAllocator* allocator, const char* name);

}  // namespace ortbind::core
