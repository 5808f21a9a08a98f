#pragma once

#include <atomic>
#include <functional>
#include <span>
#include <unordered_map>

#include "runtime/exit_guard.hpp"
#include "runtime/run_queue.hpp"
#include "session/graph_scan.hpp"
#include "session/headroom.hpp"
#include "session/model_layout.hpp"
#include "session/port.hpp"
#include "session/reduction.hpp"
#include "session/session_options.hpp"

namespace ortbind::core {

class CapturedGraphs;
class Session;
using SessionPtr = std::shared_ptr<Session>;

/// A loaded model on a device. Any number of threads may use it.
class Session {
  struct Private {};

 public:
  static SessionPtr open(const std::string& path, const Options& options);
  static SessionPtr open_bytes(std::string_view model, const Options& options);
  /// A session that is not `owned` may be freed by its owner whenever no call is running it.
  static SessionPtr wrap(OrtSession* native, bool owned);

  Session(Private /*unused*/, SessionSettings settings);
  ~Session();
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;

  [[nodiscard]] OrtSession* native() const { return native_; }
  [[nodiscard]] const Device& device() const { return settings_.device; }
  [[nodiscard]] Memory& memory() const { return *device().memory; }
  /// The caller's CUDA stream, or null.
  [[nodiscard]] void* stream() const { return settings_.stream; }
  /// 0 if ORT chooses.
  [[nodiscard]] int64_t intra_op_threads() const { return settings_.intra_op_threads; }
  /// Null without graph capture.
  [[nodiscard]] CapturedGraphs* graphs() const { return graphs_.get(); }
  /// Where its runs wait for a thread.
  [[nodiscard]] RunQueue& run_queue() const { return *run_queue_; }
  /// Whether ORT may have graph capture on, by ortbind's doing or by someone else's.
  [[nodiscard]] bool may_capture() const {
    return graphs_ || (wrapped_ && device().provider->on_cuda);
  }
  /// Whether all that ORT allocates on the device for a run must be freed before that run ends.
  [[nodiscard]] bool frees_within_run() const { return frees_within_run_; }
  [[nodiscard]] const GraphFacts& facts() const { return facts_; }
  /// As the model alone tells it, with no options.
  [[nodiscard]] const std::shared_ptr<const ModelLayout>& layout() const { return layout_; }

  /// The inputs, then the overridable initializers.
  [[nodiscard]] const std::vector<Port>& inputs() const { return inputs_; }
  [[nodiscard]] const std::vector<Port>& outputs() const { return outputs_; }
  /// The outputs that the option reduce.NAME added.
  [[nodiscard]] const std::vector<ReducedOutput>& reduced_outputs() const { return reduced_; }
  [[nodiscard]] std::span<const Port> ports(Role role) const;
  /// Null for an unknown name.
  [[nodiscard]] const Port* find_input(std::string_view name) const;
  [[nodiscard]] const Port* find_output(std::string_view name) const;
  /// The error for an unknown name lists the known ones.
  [[nodiscard]] const Port& input(std::string_view name) const;
  [[nodiscard]] const Port& output(std::string_view name) const;

  [[nodiscard]] Pairs describe() const;
  [[nodiscard]] Pairs statistics() const;
  std::string end_profiling();

  void request_shrink();
  [[nodiscard]] bool wants_shrink() const { return wants_shrink_.load(std::memory_order_relaxed); }
  /// True for the one run that is to do it.
  bool take_shrink() {
    const bool taken = wants_shrink() && wants_shrink_.exchange(false);
    if (taken && headroom_) {
      headroom_->forget_runs();
    }
    return taken;
  }

  /// ORT makes some of its statics in a model's first run, and the exit handler must come after.
  void note_run() {
    if (!has_run_.load(std::memory_order_relaxed) && !has_run_.exchange(true)) [[unlikely]] {
      ExitGuard::arm();
    }
  }

  /// Call it before a run that may differ from the last: see Headroom.
  void make_room_for(const Request& request) const {
    if (headroom_) {
      headroom_->before_run(request);
    }
  }
  /// RunWithBinding, after which other sessions on the device can use the same tensors. Call it
  /// inside the DeviceScope. The caller owns the status.
  [[nodiscard]] OrtStatus* run_bound(const OrtRunOptions* options, OrtIoBinding* binding) const {
    OrtStatus* status = ort().RunWithBinding(native_, options, binding);
    return device().has_queue_per_session() ? wait_for_queue(status) : status;
  }
  /// A run that fails leaves the work of its earlier nodes queued, to write who knows where later.
  void await_failed_run() const noexcept;

 private:
  using Names = std::unordered_map<std::string_view, const Port*>;
  /// An `editable` session is loaded, but not yet initialised.
  using Create = std::function<OrtStatus*(const OrtSessionOptions*, bool editable, OrtSession**)>;

  static SessionPtr load(const Options& options, const std::string& source, const GraphFacts& facts,
                         const Create& create);
  static const Port* find(const std::vector<Port>& ports, const Names& names,
                          std::string_view name);
  OrtStatus* wait_for_queue(OrtStatus* of_run) const;
  void read_model();
  void index_ports();
  void reduce(const GraphFacts& facts, const Options& options);
  void take_facts(GraphFacts facts, const Options& options);
  void place_ports(Role role);
  [[nodiscard]] Owned<OrtAllocator> allocator() const;

  Live live_;
  SessionSettings settings_;
  OrtSession* native_ = nullptr;
  bool owned_ = false;
  bool wrapped_ = false;
  bool frees_within_run_ = false;
  std::atomic<bool> wants_shrink_{false};
  std::atomic<bool> has_run_{false};
  std::vector<Port> inputs_;
  std::vector<Port> outputs_;
  std::vector<ReducedOutput> reduced_;
  size_t required_inputs_ = 0;
  Names input_names_;
  Names output_names_;
  GraphFacts facts_;
  /// Null unless it is on CUDA.
  std::unique_ptr<Headroom> headroom_;
  std::shared_ptr<const ModelLayout> layout_;
  std::unique_ptr<CapturedGraphs> graphs_;
  RunQueue* run_queue_ = &memory().run_queue();
};

}  // namespace ortbind::core
