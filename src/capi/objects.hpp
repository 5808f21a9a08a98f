// Which class is behind each kind of handle.
#pragma once

#include <utility>

#include "capi/barrier.hpp"
#include "capi/handles.hpp"
#include "tensor/tensor.hpp"

namespace ortbind::core {

class Binding;
class Completion;
class CompletionQueue;
class Pool;
class Session;
class Transfer;

template <typename Object, HandleKind Kind>
class Held {
 public:
  explicit Held(int64_t handle, bool may_wait = true) : pin_(handle, Kind, may_wait) {}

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

/// A run's completion may outlive its handle for a moment, so it is the handle that counts as live.
struct CompletionReference {
  Live live;
  std::shared_ptr<Completion> completion;
};

using HeldMemory = Held<MemoryReference, HandleKind::kMemory>;
using HeldValue = Held<Value, HandleKind::kValue>;
/// A buffer is a tensor of bytes that is only ever viewed.
using HeldBuffer = Held<Tensor, HandleKind::kBuffer>;
using HeldTransfer = Held<Transfer, HandleKind::kTransfer>;
using HeldSession = Held<Session, HandleKind::kSession>;
using HeldBinding = Held<Binding, HandleKind::kBinding>;
using HeldPool = Held<Pool, HandleKind::kPool>;
using HeldCompletion = Held<CompletionReference, HandleKind::kCompletion>;
using HeldQueue = Held<CompletionQueue, HandleKind::kQueue>;

/// A value that has to be a tensor.
class HeldTensor {
 public:
  explicit HeldTensor(int64_t handle, bool may_wait = true) : value_(handle, may_wait) {
    if (value_->kind() != ValueKind::kTensor) {
      fail(Code::kTypeMismatch, "a tensor is needed, got ", value_->description());
    }
  }

  [[nodiscard]] Tensor* get() const { return static_cast<Tensor*>(&*value_); }
  Tensor* operator->() const { return get(); }
  Tensor& operator*() const { return *get(); }
  [[nodiscard]] TensorPtr share() const { return {value_.share(), get()}; }

 private:
  HeldValue value_;
};

/// A new handle, which is closed again unless the call gets as far as handing it out.
template <typename Held>
class NewHandle {
 public:
  template <typename Object>
  explicit NewHandle(std::shared_ptr<Object> object) : handle_(Held::open(std::move(object))) {}
  ~NewHandle() {
    if (handle_ != 0) {
      ortbind_error_free(Held::close(handle_));
    }
  }
  NewHandle(const NewHandle&) = delete;
  NewHandle& operator=(const NewHandle&) = delete;

  [[nodiscard]] int64_t hand_out() { return std::exchange(handle_, 0); }

 private:
  int64_t handle_;
};

inline Memory& memory_from(ortbind_memory handle) {
  return handle == 0 ? Memory::host() : HeldMemory(handle)->memory;
}

inline ortbind_memory open_memory_handle(Memory& memory) {
  return HeldMemory::open(std::make_shared<MemoryReference>(memory));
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
