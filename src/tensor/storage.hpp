#pragma once

#include <memory>

#include "device/memory.hpp"
#include "runtime/owned.hpp"
#include "tensor/storage_users.hpp"

namespace ortbind::core {

/// What keeps memory valid that ortbind did not allocate.
struct Lender {
  /// A value of ORT's that owns the memory, which then counts as live.
  Owned<OrtValue> value;
  /// Let go of last: the session whose allocator `value` needs, or the caller's release function.
  std::shared_ptr<void> owner;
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

  [[nodiscard]] StorageUsers& users() { return users_; }

 private:
  Address address_;
  int64_t bytes_;
  bool allocated_;
  Lender lender_;
  StorageUsers users_;
};

/// Gives the unused part of a memory's arena back to the driver.
void shrink(Memory& memory);
/// Frees the memory of tensors that were closed under a queued copy, if that copy is now done.
void free_leftovers();

}  // namespace ortbind::core
