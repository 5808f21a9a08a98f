#include "tensor/storage.hpp"

#include <algorithm>
#include <mutex>

#include "device/fence.hpp"
#include "runtime/lock_order.hpp"

namespace ortbind::core {
namespace {

bool are_done(const std::vector<QueuedUse>& uses) {
  try {
    return std::ranges::all_of(uses, [](const QueuedUse& use) { return use.fence->is_passed(); });
  } catch (const Error&) {
    return false;
  }
}

/// Blocks whose last user let go while a copy was still queued. Closing a tensor does not wait for
/// the copy; a later allocation frees the block instead.
class DeferredFrees {
 public:
  static DeferredFrees& get() {
    static auto* const instance = new DeferredFrees;
    return *instance;
  }

  void add(Address address, std::vector<QueuedUse> uses) {
    const std::scoped_lock lock(mutex_);
    blocks_.emplace_back(address, std::move(uses));
  }

  void free_done() {
    const std::scoped_lock lock(mutex_);
    std::erase_if(blocks_, [](const auto& block) {
      const bool done = are_done(block.second);
      if (done) {
        block.first.memory->release(block.first.data);
      }
      return done;
    });
  }

 private:
  Mutex<LockRank::kLeaf> mutex_;
  std::vector<std::pair<Address, std::vector<QueuedUse>>> blocks_;
};

Address allocate(Memory& memory, int64_t bytes, Fill fill) {
  if (memory.kind() == MemoryKind::kCuda || memory.kind() == MemoryKind::kPinned) {
    DeferredFrees::get().free_done();
  }
  return {&memory, memory.allocate(bytes, fill)};
}

void wait_for(const std::vector<QueuedUse>& uses) {
  for (const QueuedUse& use : uses) {
    try {
      use.fence->wait();
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): failed work is over too
    }
  }
}

}  // namespace

void free_leftovers() { DeferredFrees::get().free_done(); }

void shrink(Memory& memory) {
  DeferredFrees::get().free_done();
  memory.shrink();
}

Storage::Storage(Memory& memory, int64_t bytes, Fill fill)
    : Storage(allocate(memory, bytes, fill), bytes) {}

Storage::Storage(Address address, int64_t bytes, Lender lender)
    : address_(address), bytes_(bytes), allocated_(false), lender_(std::move(lender)) {
  if (lender_.value) {
    address_.memory->count_live(bytes_);
  }
}

Storage::~Storage() {
  Memory& memory = *address_.memory;
  std::vector<QueuedUse> queued = users_.take_queued();
  if (allocated_ || lender_.value) {
    memory.count_live(-bytes_);
  }
  if (allocated_) {
    if (address_.data != nullptr && are_done(queued)) {
      memory.release(address_.data);
    } else if (address_.data != nullptr) {
      DeferredFrees::get().add(address_, std::move(queued));
    }
    return;
  }
  wait_for(queued);
  if (memory.kind() == MemoryKind::kOpaque) {
    memory.when_idle([value = lender_.value.release(), owner = std::move(lender_.owner)] {
      ort().ReleaseValue(value);
    });
  }
  lender_.value.reset();
}

}  // namespace ortbind::core
