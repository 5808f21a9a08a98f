#pragma once

#include <atomic>
#include <memory>
#include <shared_mutex>
#include <vector>

#include "device/memory.hpp"
#include "runtime/owned.hpp"
#include "runtime/small_vector.hpp"

namespace ortbind::core {

class Fence;
class Gate;

/// What keeps memory valid that ortbind did not allocate.
struct Lender {
  /// A value of ORT's that owns the memory, which then counts as live.
  Owned<OrtValue> value;
  /// Let go of last: the session whose allocator `value` needs, or the caller's release function.
  std::shared_ptr<void> owner;
};

/// Work on a CUDA stream that uses a storage and may not be done yet.
struct QueuedUse {
  std::shared_ptr<Fence> fence;
  bool writes = false;
};

/// A block of memory, which tensors of any shape can share.
class Storage {
 public:
  Storage(Memory& memory, int64_t bytes, Fill fill);
  /// Takes over what the memory has allocated.
  Storage(Address address, int64_t bytes) : address_(address), bytes_(bytes), allocated_(true) {}
  Storage(Address address, int64_t bytes, Lender lender);
  ~Storage();
  Storage(const Storage&) = delete;
  Storage& operator=(const Storage&) = delete;

  [[nodiscard]] Address address() const { return address_; }
  [[nodiscard]] int64_t bytes() const { return bytes_; }
  [[nodiscard]] OrtValue* adopted_value() const { return lender_.value.get(); }
  /// For a wrapper that takes over the caller's memory only once nothing can fail any more.
  void keep(std::shared_ptr<void> owner) { lender_.owner = std::move(owner); }

  /// Who uses this storage. Only ordering.cpp changes it.
  struct Users {
    struct Claim {
      Gate* gate;
      bool writes;
    };

    /// Guards the claims. Copies hold it too: alone if they write.
    std::shared_mutex mutex;
    SmallVector<Claim, 1> claims;
    int writers = 0;
    std::atomic<bool> has_queued{false};
    std::vector<QueuedUse> queued;
  };
  [[nodiscard]] Users& users() { return users_; }

 private:
  Address address_;
  int64_t bytes_;
  bool allocated_;
  Lender lender_;
  Users users_;
};

/// Gives the unused part of a memory's arena back to the driver.
void shrink(Memory& memory);

}  // namespace ortbind::core
