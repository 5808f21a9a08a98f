#pragma once

#include "binding/completion.hpp"
#include "serving/batch_layout.hpp"
#include "serving/batch_policy.hpp"

namespace ortbind::core {

class Batcher;
class BatchRequest;

/// One caller's recurrent state, and its chunks that have not ended. Only the first of those is
/// queued or running, and whoever runs it has the state to itself. The rest needs the lock.
struct BatchStream {
  int session = 0;
  /// Those of its state and of its chunks; 0 while it has neither.
  int64_t rows = 0;
  /// Like BatchLayout::state. Empty, which stands for zeros, until a chunk has succeeded.
  std::vector<TensorPtr> state;
  IntrusiveList<BatchRequest, BatchStream> chunks;
};

/// What a run has made for one request: like BatchLayout::outputs, and like BatchLayout::state.
struct BatchResult {
  std::vector<ValuePtr> outputs;
  std::vector<TensorPtr> state;
};

/// One request of a batcher, from its inputs to its outputs.
class BatchRequest final : public Completion, public BatchTicket, public ListNode<BatchStream> {
 public:
  /// `values` are by the ports' indexes, and null where none is given. Refuses bad ones.
  BatchRequest(Batcher& batcher, std::vector<ValuePtr> values, const RequestOptions& options,
               std::shared_ptr<BatchStream> stream);

  using Completion::abort;
  using Completion::begin;
  using Completion::start_deadline;

  /// Replaces the caller's tensors with copies on the host, and finds the request's group.
  void copy_inputs();
  [[nodiscard]] const std::vector<ValuePtr>& inputs() const { return inputs_; }
  /// For an input that is a tensor.
  [[nodiscard]] const Tensor& tensor(size_t input) const {
    return static_cast<const Tensor&>(*inputs_[input]);
  }
  /// Whether its inputs agree on a length, which padding could change.
  [[nodiscard]] bool is_paddable() const { return is_paddable_; }
  /// Null unless it is a chunk.
  [[nodiscard]] BatchStream* stream() const { return stream_.get(); }

  /// Call before begin, if the run is for this request only, so that cancelling it stops that run.
  void run_alone_with(RunOptions& options) { run_options_ = &options; }
  /// Ends it if it has been cancelled or has timed out since it began.
  [[nodiscard]] bool end_if_stopped() noexcept;
  /// One of these two ends a request that has begun. Only the first advances a stream.
  void succeed(BatchResult result) noexcept;
  void fail_with(Failure failure) noexcept { end(std::move(failure), nullptr); }
  /// Like succeed for each, but no caller is woken until all have ended.
  static void succeed_all(std::span<const std::shared_ptr<BatchRequest>> requests,
                          std::span<BatchResult> results) noexcept;

  /// Waits, throws the failure if there is one, and gives the outputs to its first caller.
  [[nodiscard]] std::vector<ValuePtr> take_outputs();
  [[nodiscard]] size_t output_count() const { return output_count_; }

  /// Keeps it alive from when it is accepted until it ends.
  std::shared_ptr<BatchRequest> self;
  /// Whether a worker has taken it, and so will be the one to end it. Needs the batcher's lock.
  bool is_in_worker = false;
  /// Left out of the statistics.
  bool is_warm_up = false;

 private:
  void interrupt(StopReason reason) noexcept override;
  void release(std::optional<Code> failure, bool was_interrupted) noexcept override;
  void collect(Fence* /*fence*/, std::optional<Failure>& /*failure*/) noexcept override {}

  void keep(BatchResult result) noexcept;
  void check_inputs() const;
  void measure();

  /// Valid until the request has ended, since closing a batcher waits for that.
  Batcher& batcher_;
  std::vector<ValuePtr> inputs_;
  std::shared_ptr<BatchStream> stream_;
  size_t output_count_;
  std::vector<ValuePtr> outputs_;
  RunOptions* run_options_ = nullptr;
  StopReason stop_reason_;
  std::atomic<bool> stopped_{false};
  std::atomic<bool> taken_{false};
  bool is_unannounced_ = false;
  bool can_share_ = true;
  bool is_paddable_ = false;
};

using BatchRequestPtr = std::shared_ptr<BatchRequest>;

}  // namespace ortbind::core
