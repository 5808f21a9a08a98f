#include "capi/handles.hpp"

#include <array>
#include <mutex>
#include <thread>
#include <utility>

#include "runtime/error.hpp"

namespace ortbind::core {
namespace {

constexpr uint64_t kGeneration = uint64_t{1} << 32U;
constexpr uint64_t kGenerations = ~(kGeneration - 1);
/// A slot is retired at this generation, so that no handle is negative or is ever given out twice.
constexpr uint64_t kLastGeneration = kGenerations >> 1U & kGenerations;

constexpr size_t kChunkSlots = 1024;
constexpr size_t kMostChunks = 65536;

/// Chunks are never freed or moved, so a stale handle always finds a slot to be refused by.
std::array<std::atomic<HandleSlot*>, kMostChunks> chunks;
std::atomic<size_t> slots_made{0};

/// Its lock is held for two moves of a pointer.
class alignas(kCacheLine) FreeList {
 public:
  void push(HandleSlot& slot) {
    lock();
    slot.next_free = first_.load(std::memory_order_relaxed);
    first_.store(&slot, std::memory_order_relaxed);
    unlock();
  }

  HandleSlot* pop() {
    if (first_.load(std::memory_order_relaxed) == nullptr) {
      return nullptr;
    }
    lock();
    HandleSlot* slot = first_.load(std::memory_order_relaxed);
    if (slot != nullptr) {
      first_.store(slot->next_free, std::memory_order_relaxed);
    }
    unlock();
    return slot;
  }

 private:
  void lock() {
    while (locked_.exchange(true, std::memory_order_acquire)) {
      std::this_thread::yield();
    }
  }
  void unlock() { locked_.store(false, std::memory_order_release); }

  std::atomic<bool> locked_{false};
  std::atomic<HandleSlot*> first_{nullptr};
};

std::array<FreeList, kShards> free_lists;

HandleSlot& new_slot() {
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  const size_t number = slots_made.load();
  if (number == kChunkSlots * kMostChunks) {
    fail(Code::kOutOfMemory, "there are ", number, " open handles, which is the limit");
  }
  auto& chunk = chunks[number / kChunkSlots];
  if (chunk.load() == nullptr) {
    chunk = new HandleSlot[kChunkSlots];
  }
  HandleSlot& slot = chunk.load()[number % kChunkSlots];
  slot.number = static_cast<uint32_t>(number);
  ++slots_made;
  return slot;
}

HandleSlot& take_slot() {
  // The other lists too, since a handle is often closed by another thread than made it.
  const size_t own = thread_shard();
  for (size_t i = 0; i < kShards; ++i) {
    if (HandleSlot* slot = free_lists[(own + i) % kShards].pop()) {
      return *slot;
    }
  }
  return new_slot();
}

void recycle(HandleSlot& slot) {
  const std::shared_ptr<void> object = std::move(slot.object);
  if (slot.state.load(std::memory_order_relaxed) != kLastGeneration) {
    free_lists[thread_shard()].push(slot);
  }
}

void unpin(HandleSlot& slot) {
  const uint64_t before = slot.state.fetch_sub(1, std::memory_order_acq_rel);
  if ((before & ~kGenerations) == 1) [[unlikely]] {
    const ExitGuard guard;
    if (!ExitGuard::exiting()) {
      recycle(slot);
    }
  }
}

const char* name_of(HandleKind kind) {
  constexpr std::array kNames = {"memory",  "value",   "buffer", "transfer",
                                 "session", "binding", "pool"};
  return kNames[static_cast<size_t>(kind)];
}

/// Null if the handle was closed.
HandleSlot* try_pin(int64_t handle, HandleKind kind) {
  const uint64_t generation = static_cast<uint64_t>(handle) & kGenerations;
  const size_t number = static_cast<uint32_t>(handle);
  const bool plausible = handle > 0 && generation != 0 && number < kChunkSlots * kMostChunks;
  HandleSlot* chunk =
      plausible ? chunks[number / kChunkSlots].load(std::memory_order_acquire) : nullptr;
  HandleSlot* slot = chunk != nullptr ? &chunk[number % kChunkSlots] : nullptr;
  uint64_t state = slot != nullptr ? slot->state.load(std::memory_order_relaxed) : 0;
  do {
    if ((state & ~HandleSlot::kPins) != (generation | HandleSlot::kOpen)) [[unlikely]] {
      if (slot == nullptr || generation > (state & kGenerations)) {
        fail(Code::kInvalidArgument, handle, " is not a handle; a ", name_of(kind), " is needed");
      }
      return nullptr;
    }
  } while (!slot->state.compare_exchange_weak(state, state + 1));
  if (slot->kind != kind) [[unlikely]] {
    const HandleKind actual = slot->kind;
    unpin(*slot);
    fail(Code::kInvalidArgument, "the handle is of a ", name_of(actual), ", but a ", name_of(kind),
         " is needed");
  }
  return slot;
}

}  // namespace

int64_t open_handle(HandleKind kind, std::shared_ptr<void> object) {
  HandleSlot& slot = take_slot();
  slot.kind = kind;
  slot.object = std::move(object);
  const uint64_t generation = slot.state.load(std::memory_order_relaxed) + kGeneration;
  slot.state.store(generation | HandleSlot::kOpen, std::memory_order_release);
  return static_cast<int64_t>(generation | slot.number);
}

void close_handle(int64_t handle, HandleKind kind, void (*on_close)(void* object)) {
  HandleSlot* slot = handle != 0 ? try_pin(handle, kind) : nullptr;
  if (slot == nullptr) {
    return;
  }
  if (on_close != nullptr) {
    on_close(slot->object.get());
  }
  uint64_t state = slot->state.load(std::memory_order_relaxed);
  while (!slot->state.compare_exchange_weak(state, (state & ~HandleSlot::kOpen) - 1)) {
  }
  if ((state & HandleSlot::kPins) == 1) {
    recycle(*slot);
  }
}

Pin::Pin(int64_t handle, HandleKind kind) : slot_(try_pin(handle, kind)) {
  if (slot_ == nullptr) [[unlikely]] {
    fail(Code::kClosed, "the ", name_of(kind), " is closed");
  }
}

Pin::~Pin() { unpin(*slot_); }

bool visit_handles(HandleKind kind, const std::function<void(void* object)>& visit) {
  bool in_use = false;
  for (size_t number = 0; number < slots_made.load(); ++number) {
    HandleSlot& slot = chunks[number / kChunkSlots].load()[number % kChunkSlots];
    uint64_t state = slot.state.load();
    while ((state & ~kGenerations) != 0 && !slot.state.compare_exchange_weak(state, state + 1)) {
    }
    if ((state & ~kGenerations) == 0) {
      continue;
    }
    if (slot.kind == kind) {
      in_use = in_use || (state & HandleSlot::kPins) != 0;
      visit(slot.object.get());
    }
    unpin(slot);
  }
  return in_use;
}

}  // namespace ortbind::core
