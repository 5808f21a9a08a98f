#pragma once

#include "session/request.hpp"
#include "session/session.hpp"

namespace ortbind::core {

/// Keeps ORT's I/O binding in step with each run's request, clear of ORT's traps.
class OrtBindingCache {
 public:
  /// ORT ignores LoRA adapters in a run with a binding, so `plain` runs without one.
  OrtBindingCache(SessionPtr session, bool plain);
  ~OrtBindingCache();
  OrtBindingCache(const OrtBindingCache&) = delete;
  OrtBindingCache& operator=(const OrtBindingCache&) = delete;

  [[nodiscard]] OrtIoBinding* native() const { return binding_; }

  /// Call both inside the session's DeviceScope. Returns true if the same request can be run again
  /// by RunWithBinding alone.
  bool run(Request& request, const OrtRunOptions* options, const CopyContext& context);
  /// Makes ORT let go of all that is bound, which it also needs after any failure.
  void forget() noexcept;
  /// The same with a new OrtIoBinding, which needs no scope and so waits for no other session.
  void renew();

 private:
  struct Input {
    uint64_t stamp = kUnstamped;
    /// Where an input goes that is not where the model wants it.
    TensorPtr staging;
  };

  void release(OrtIoBinding* binding) const;
  [[nodiscard]] const Tensor& stage(const Feed& feed, const CopyContext& context);
  bool wire_inputs(const Request& request, const CopyContext& context);
  bool wire_outputs(const Request& request);
  void run_plain(Request& request, const OrtRunOptions* options, const CopyContext& context);
  void collect(Fetch& fetch, Owned<OrtValue> value, const CopyContext& context) const;

  SessionPtr session_;
  /// What results on a device hold of the session. Its count is this binding's alone.
  std::shared_ptr<SessionPtr> result_owner_;
  bool plain_;
  OrtIoBinding* binding_ = nullptr;
  std::vector<Input> inputs_;
  std::vector<uint64_t> output_stamps_;
  /// What ORT has bound, in its order.
  std::vector<const Port*> wired_inputs_;
  std::vector<const Port*> wired_outputs_;
  std::vector<Owned<OrtValue>> produced_;
};

}  // namespace ortbind::core
