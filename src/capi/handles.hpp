// The table behind the C ABI's handles. A handle is a slot's number and its generation, so one that
// was closed is told from the slot's next occupant.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>

#include "runtime/exit_guard.hpp"

namespace ortbind::core {

enum class HandleKind : uint8_t {
  kMemory,
  kValue,
  kBuffer,
  kTransfer,
  kSession,
  kBinding,
  kPool,
  kCompletion,
  kQueue,
  kBatcher,
  kStream,
  kGenerator,
  kGeneration
};

struct alignas(kCacheLine) HandleSlot {
  static constexpr uint64_t kOpen = uint64_t{1} << 31U;
  static constexpr uint64_t kPins = kOpen - 1;

  /// The generation, as in the handle, then kOpen, then the number of calls that are using it.
  std::atomic<uint64_t> state{0};
  HandleKind kind = HandleKind::kMemory;
  uint32_t number = 0;
  HandleSlot* next_free = nullptr;
  std::shared_ptr<void> object;
};

int64_t open_handle(HandleKind kind, std::shared_ptr<void> object);
/// Does nothing for 0 and for a closed handle. Otherwise it calls `on_close`, if given, first.
void close_handle(int64_t handle, HandleKind kind, void (*on_close)(void* object) = nullptr);

/// Keeps the object of a handle alive for a call, even if another thread closes the handle.
class Pin {
 public:
  /// Freeing an object can wait for a device. If the handle is closed during a call that must not
  /// wait, the object is therefore freed on a thread of the core's.
  Pin(int64_t handle, HandleKind kind, bool may_wait = true);
  ~Pin();
  Pin(const Pin&) = delete;
  Pin& operator=(const Pin&) = delete;

  [[nodiscard]] const std::shared_ptr<void>& object() const { return slot_->object; }

 private:
  HandleSlot* slot_;
  bool may_wait_;
};

/// Visits the objects of this kind that are open or in use, and returns whether any is in use.
bool visit_handles(HandleKind kind, const std::function<void(void* object)>& visit);

}  // namespace ortbind::core
