// Which class is behind each kind of handle.
#pragma once

#include "capi/barrier.hpp"
#include "capi/handles.hpp"
#include "tensor/tensor.hpp"

namespace ortbind::core {

class Binding;
class Pool;
class Session;
class Transfer;

template <typename Object, HandleKind Kind>
class Pinned {
 public:
  explicit Pinned(int64_t handle) : pin_(handle, Kind) {}

  static int64_t open(std::shared_ptr<Object> object) {
    return open_handle(Kind, std::move(object));
  }

  /// Once the process is exiting, what is closed is left for the system to free.
  static ortbind_error* close(int64_t handle, void (*on_close)(void*) = nullptr) {
    try {
      const ExitGuard guard;
      if (!ExitGuard::exiting()) {
        close_handle(handle, Kind, on_close);
      }
      return nullptr;
    } catch (...) {
      return current_error();
    }
  }

  Object* operator->() const { return static_cast<Object*>(pin_.object().get()); }
  Object& operator*() const { return *operator->(); }
  [[nodiscard]] std::shared_ptr<Object> share() const {
    return std::static_pointer_cast<Object>(pin_.object());
  }

 private:
  Pin pin_;
};

/// Memories are never destroyed, but their handles count as live objects.
struct MemoryReference {
  explicit MemoryReference(Memory& target) : memory(target) {}

  Live live;
  Memory& memory;
};

using PinnedMemory = Pinned<MemoryReference, HandleKind::kMemory>;
using PinnedValue = Pinned<Value, HandleKind::kValue>;
/// A buffer is a tensor of bytes that is only ever viewed.
using PinnedBuffer = Pinned<Tensor, HandleKind::kBuffer>;
using PinnedTransfer = Pinned<Transfer, HandleKind::kTransfer>;
using PinnedSession = Pinned<Session, HandleKind::kSession>;
using PinnedBinding = Pinned<Binding, HandleKind::kBinding>;
using PinnedPool = Pinned<Pool, HandleKind::kPool>;

/// A value that has to be a tensor.
class PinnedTensor {
 public:
  explicit PinnedTensor(int64_t handle) : value_(handle) {
    if (value_->kind() != ValueKind::kTensor) {
      fail(Code::kTypeMismatch, "a tensor is needed, got ", value_->description());
    }
  }

  [[nodiscard]] Tensor* get() const { return static_cast<Tensor*>(&*value_); }
  Tensor* operator->() const { return get(); }
  Tensor& operator*() const { return *get(); }
  [[nodiscard]] TensorPtr share() const { return {value_.share(), get()}; }

 private:
  PinnedValue value_;
};

inline Memory& memory_from(ortbind_memory handle) {
  return handle == 0 ? Memory::host() : PinnedMemory(handle)->memory;
}

inline ortbind_memory open_memory_handle(Memory& memory) {
  return PinnedMemory::open(std::make_shared<MemoryReference>(memory));
}

/// For a call whose one result is `make()`.
template <typename Result, typename Make>
ortbind_error* giving(Result* result, const Make& make) noexcept {
  return guarded([&] {
    required(result, "the pointer for the result");
    *result = make();
  });
}

/// For the out parameters that may be NULL.
template <typename Result, typename Answer>
void tell(Result* result, Answer answer) {
  if (result != nullptr) {
    *result = static_cast<Result>(answer);
  }
}

}  // namespace ortbind::core
