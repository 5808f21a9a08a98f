#pragma once

#include "binding/binding.hpp"

namespace ortbind::core {

/// A fixed number of bindings that callers take in turn.
class Pool : public std::enable_shared_from_this<Pool> {
 public:
  Pool(Binding& prototype, int64_t size);

  /// The binding goes back when the last reference to it goes. A negative time waits for ever.
  [[nodiscard]] BindingPtr take(std::chrono::microseconds max_wait);
  /// Sends away those who wait, now and later.
  void stop_lending();
  /// The same, and frees the bindings that are not out.
  void close();

 private:
  struct Slot {
    BindingPtr binding;
    /// Its own copies of the template's tensors.
    std::vector<TensorPtr> tensors;
    bool is_new = true;
  };
  struct Lease;

  void give_back(Slot slot) noexcept;

  Live live_;
  BindingTemplate template_;
  int64_t size_;
  Mutex<LockRank::kLeaf> mutex_;
  Condition returned_;
  std::vector<Slot> idle_;
  bool closed_ = false;
};

}  // namespace ortbind::core
