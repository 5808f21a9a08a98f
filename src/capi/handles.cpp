#include "capi/handles.hpp"

#include <array>
#include <mutex>
#include <thread>
#include <utility>

#include "runtime/error.hpp"
#include "runtime/lock_order.hpp"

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

class FreeList {
 public:
  [[nodiscard]] size_t size() const { return size_; }

  void push(HandleSlot& slot) {
    slot.next_free = std::exchange(first_, &slot);
    ++size_;
  }

  HandleSlot& pop() {
    --size_;
    return *std::exchange(first_, first_->next_free);
  }

 private:
  HandleSlot* first_ = nullptr;
  size_t size_ = 0;
};

/// Each thread has a few free slots of its own. The rest are shared, since a handle is often closed
/// by another thread than made it.
constexpr size_t kMostOwnSlots = 64;
Mutex<LockRank::kLeaf> shared_slots_mutex;
FreeList shared_slots;

[[gnu::noinline]] HandleSlot& take_shared_slot() {
  const std::scoped_lock lock(shared_slots_mutex);
  if (shared_slots.size() > 0) {
    return shared_slots.pop();
  }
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
  FreeList& own = PerThread<FreeList>::mine();
  return own.size() > 0 ? own.pop() : take_shared_slot();
}

void recycle(HandleSlot& slot) {
  const std::shared_ptr<void> object = std::move(slot.object);
  if (slot.state.load(std::memory_order_relaxed) == kLastGeneration) {
    return;
  }
  FreeList& own = PerThread<FreeList>::mine();
  if (own.size() < kMostOwnSlots) {
    own.push(slot);
  } else {
    const std::scoped_lock lock(shared_slots_mutex);
    shared_slots.push(slot);
  }
}

void recycle_unless_exiting(HandleSlot& slot) {
  const ExitGuard guard;
  if (!ExitGuard::exiting()) {
    recycle(slot);
  }
}

void unpin(HandleSlot& slot, bool may_wait = true) {
  const uint64_t before = slot.state.fetch_sub(1, std::memory_order_acq_rel);
  if ((before & ~kGenerations) != 1) [[likely]] {
    return;
  }
  if (!may_wait) {
    try {
      std::thread([&slot] { recycle_unless_exiting(slot); }).detach();
      return;
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): better to wait than to leak
    }
  }
  recycle_unless_exiting(slot);
}

const char* name_of(HandleKind kind) {
  constexpr std::array kNames = {"memory",           "value",   "buffer", "transfer",
                                 "session",          "binding", "pool",   "completion",
                                 "completion queue", "batcher", "stream", "generator",
                                 "generation"};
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

Pin::Pin(int64_t handle, HandleKind kind, bool may_wait)
    : slot_(try_pin(handle, kind)), may_wait_(may_wait) {
  if (slot_ == nullptr) [[unlikely]] {
    fail(Code::kClosed, "the ", name_of(kind), " is closed");
  }
}

Pin::~Pin() { unpin(*slot_, may_wait_); }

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
