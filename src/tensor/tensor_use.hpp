#pragma once

#include "tensor/gate.hpp"

namespace ortbind::core {

class StorageUsers;
class Tensor;

/// Says that a binding's runs read or write a tensor. It is listed both at the binding's gate and
/// at the tensor's storage.
class TensorUse : public ListNode<Gate>, public ListNode<StorageUsers> {
 public:
  TensorUse() = default;
  ~TensorUse() { clear(); }
  TensorUse(const TensorUse&) = delete;
  TensorUse& operator=(const TensorUse&) = delete;

  /// The caller holds the gate, and keeps the tensor alive until this is cleared.
  void set(Gate& gate, const Tensor& tensor, bool writes) noexcept;
  void clear() noexcept;

  /// Null if it is clear.
  [[nodiscard]] const Tensor* tensor() const { return tensor_; }
  [[nodiscard]] bool writes() const { return writes_; }

 private:
  friend class StorageUsers;

  Gate* gate_ = nullptr;
  const Tensor* tensor_ = nullptr;
  bool writes_ = false;

  // Under the storage's lock.
  bool dirties_gate_ = false;
  /// The storage counts the gate's direct run among its running ones.
  bool is_running_ = false;
};

}  // namespace ortbind::core
