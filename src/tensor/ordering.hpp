// Orders runs, copies and transfers that use the same storage.
#pragma once

#include <array>
#include <span>

#include "tensor/gate.hpp"
#include "tensor/tensor.hpp"

namespace ortbind::core {

/// Says that a binding's runs read or write a tensor, which must outlive the claim.
class Claim {
 public:
  Claim() = default;
  Claim(Gate& gate, const Tensor& tensor, bool writes);
  ~Claim() { drop(); }
  Claim(Claim&& other) noexcept { *this = std::move(other); }
  Claim& operator=(Claim&& other) noexcept;

  /// Null if there is no claim.
  [[nodiscard]] const Tensor* tensor() const { return tensor_; }
  [[nodiscard]] bool writes() const { return writes_; }

 private:
  void drop();

  Gate* gate_ = nullptr;
  const Tensor* tensor_ = nullptr;
  bool writes_ = false;
};

/// The right to copy out of one tensor and into another; either may be null. It is refused while a
/// run that has not been waited for is in the way, and no such run starts until it is given up.
class Access {
 public:
  /// Waits for queued work on the tensors, or with a `stream`, makes that wait instead.
  Access(const Tensor* source, const Tensor* target, void* stream = nullptr);
  ~Access() { give_up(); }
  Access(const Access&) = delete;
  Access& operator=(const Access&) = delete;

  /// Says that the copy goes on until `fence`.
  void extend_to(const std::shared_ptr<Fence>& fence);

 private:
  struct Part {
    const Tensor* tensor = nullptr;
    bool writes = false;
    bool locked = false;
    /// How many of the storage's claims have been dealt with.
    size_t claims_held = 0;
  };

  static void take(Part& part);
  void give_up();

  std::array<Part, 2> parts_;
};

/// The place of a run among the others that use its tensors.
class Turn {
 public:
  /// For a run that its gate let through, which has nothing to wait for.
  Turn() = default;
  /// Makes the run active, behind all active runs that conflict with it.
  Turn(Gate& gate, std::vector<const Claim*> claims);

  /// Returns when the run may use its tensors, or once it is cancelled. Fails if a run that was to
  /// write its input fails, or had failed and not been waited for.
  void await(const Gate& gate, const CopyContext& context) const;

 private:
  struct Rival {
    std::shared_ptr<Gate> gate;
    /// It writes a tensor that this run reads.
    bool feeds = false;
    /// Its active run when this one took its turn, and else whether its last one had failed.
    uint64_t run = 0;
    bool had_failed = false;
  };

  std::vector<const Claim*> claims_;
  std::vector<Rival> rivals_;
};

/// Says that a run goes on using the claimed tensor until `fence`.
void extend_claim(const Claim& claim, const std::shared_ptr<Fence>& fence);

/// Waits for all queued work on a tensor.
void await_queued(const Tensor& tensor);

}  // namespace ortbind::core
