#pragma once

#include <map>
#include <mutex>
#include <optional>

#include "device/allocator_session.hpp"
#include "runtime/lock_order.hpp"

namespace ortbind::core {

/// The memory of any device but CUDA. All work on it is done by ORT: with CopyTensors where the
/// provider supports that, and otherwise with built-in graphs.
class OpaqueMemory final : public Memory {
 public:
  /// `allocator_session` leaves its output in this memory.
  OpaqueMemory(std::string name, BuiltinSession allocator_session, Attach attach,
               bool has_one_queue);

  void release(void* data) override;
  void when_idle(const std::function<void()>& action) override;
  void zero(void* data, int64_t bytes) override;
  void copy(Address target, Address source, int64_t bytes, const CopyContext& context) override;
  bool select(void* target, void* source, const Selection& selection,
              const CopyContext& context) override;
  bool write_block(void* target, void* source, const Block& block,
                   const CopyContext& context) override;

 private:
  void* acquire(int64_t bytes, Fill fill) override;
  [[nodiscard]] Pairs allocator_statistics() const override { return allocator_.statistics(); }
  Saved enter() override;
  void leave(const Saved& saved) noexcept override;

  /// Null if the provider does not take the graph's operator.
  const BuiltinSession* graph(std::string (*model)());
  using Inputs = std::vector<const OrtValue*>;
  /// On return, any session on the device can use the output.
  void run(const BuiltinSession& graph, const Inputs& inputs, OrtValue* output) const;
  /// A graph can fail for a buffer past the device's limits, which leaves the way through the host.
  bool try_run(const BuiltinSession& graph, const Inputs& inputs, OrtValue* output) const;
  [[nodiscard]] Owned<OrtValue> words(void* data, std::initializer_list<int64_t> shape) const;
  bool slice(void* target, void* source, const Selection& selection);
  bool gather(void* target, void* source, const Selection& selection, const CopyContext& context);

  BuiltinSession allocator_session_;
  DeviceAllocator allocator_;
  Attach attach_;
  bool has_one_queue_;
  std::map<std::string (*)(), std::optional<BuiltinSession>> graphs_;
  std::optional<BuiltinSession> copier_;

  std::recursive_mutex device_;
  int depth_ = 0;
  /// What was let go of while the device was in use. Closing a tensor must not wait for a run.
  Mutex<LockRank::kLeaf> postponed_mutex_;
  std::vector<std::function<void()>> postponed_;
};

}  // namespace ortbind::core
