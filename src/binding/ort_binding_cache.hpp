#pragma once

#include "session/request.hpp"
#include "session/session.hpp"

namespace ortbind::core {

/// Keeps ORT's I/O binding in step with each run's request, binding only what has changed and
/// staying clear of ORT's traps.
class OrtBindingCache {
 public:
  /// `session` outlives this object.
  explicit OrtBindingCache(const SessionPtr& session) : session_(session) {}
  ~OrtBindingCache();
  OrtBindingCache(const OrtBindingCache&) = delete;
  OrtBindingCache& operator=(const OrtBindingCache&) = delete;

  /// Call inside the session's DeviceScope. The I/O binding is made by the first call, because on
  /// WebGPU that waits for any run of the session.
  [[nodiscard]] OrtIoBinding* native() {
    if (binding_ == nullptr) [[unlikely]] {
      create_binding();
    }
    return binding_;
  }

  /// Call inside the session's DeviceScope. Returns true if the same request can be run again by
  /// RunWithBinding alone.
  bool run(Request& request, const OrtRunOptions* options, const CopyContext& context);
  /// Makes ORT let go of all that is bound, which it also needs after any failure. This does not
  /// wait for a busy device.
  void clear() noexcept;

 private:
  struct Input {
    uint64_t stamp = kUnstamped;
    /// Where an input goes that is not where the model wants it.
    TensorPtr staging;
  };

  void create_binding();
  [[nodiscard]] const Tensor& stage(const Feed& feed, CopyBatch* uploads,
                                    const CopyContext& context);
  /// These two return false if something will have to be bound again for the same request.
  bool bind_inputs(const Request& request, const CopyContext& context);
  bool bind_outputs(const Request& request);
  /// Needed between any two runs, or ORT would write over the last result and refuse a new shape.
  void bind_to_memory(const Port& port);
  void take_results(Request& request, const CopyContext& context);

  const SessionPtr& session_;
  OrtIoBinding* binding_ = nullptr;
  std::vector<Input> inputs_;
  std::vector<uint64_t> output_stamps_;
  /// What ORT has bound, in its order.
  std::vector<const Port*> bound_inputs_;
  std::vector<const Port*> bound_outputs_;
  std::vector<Owned<OrtValue>> produced_;
};

}  // namespace ortbind::core
