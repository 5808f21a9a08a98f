#pragma once

#include "binding/executor.hpp"
#include "serving/batch_request.hpp"

namespace ortbind::core {

using BatchMembers = std::span<const BatchRequestPtr>;

/// The size at which a batch runs, which its requests need not fill.
struct BatchShape {
  int64_t rows = 0;
  int64_t length = 0;

  [[nodiscard]] int64_t tokens() const { return rows * length; }
  bool operator==(const BatchShape&) const = default;
};

/// Lays requests side by side, runs them on one session, and cuts the outputs apart. It changes no
/// request and no stream's state. One thread uses it at a time.
class BatchRunner {
 public:
  BatchRunner(SessionPtr session, const BatchLayout& layout);

  [[nodiscard]] Session& session() const { return *session_; }
  [[nodiscard]] RunOptions& options() { return options_; }

  /// Runs a request just as it is.
  [[nodiscard]] BatchResult run_alone(const BatchRequest& request, bool worth_a_graph);
  /// Each result has memory of its own, of just its size.
  [[nodiscard]] std::vector<BatchResult> run_together(BatchMembers members, BatchShape shape);

 private:
  /// `values` are by the ports' indexes. Outputs are left in `memory`, and state on the device.
  [[nodiscard]] BatchResult run(const std::vector<ValuePtr>& values, Memory& memory,
                                bool worth_a_graph);
  /// `index` is into BatchLayout::state.
  [[nodiscard]] TensorPtr state_of(const BatchRequest& request, size_t index) const;
  [[nodiscard]] TensorPtr gather_input(const BatchLayout::Input& input, BatchMembers members,
                                       BatchShape shape);
  [[nodiscard]] TensorPtr gather_state(size_t index, BatchMembers members, BatchShape shape);
  /// A new tensor in `memory` for each member.
  [[nodiscard]] static std::vector<TensorPtr> cut_apart(const BatchLayout::Output& output,
                                                        const Tensor& whole, BatchMembers members,
                                                        BatchShape shape, Memory& memory);

  SessionPtr session_;
  const BatchLayout& layout_;
  /// Where batches are put together: pinned memory on CUDA, else the host's.
  Memory& staging_memory_;
  RunOptions options_;
  Executor executor_;
  Tally tally_;
  /// By input. They keep the size of the largest batch.
  std::vector<TensorPtr> staging_;
};

/// The inputs of a request with `times` as many rows.
std::vector<ValuePtr> repeat_rows(const BatchLayout& layout, const BatchRequest& request,
                                  int64_t times);

}  // namespace ortbind::core
