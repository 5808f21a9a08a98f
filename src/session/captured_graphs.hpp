#pragma once

#include <deque>
#include <functional>
#include <map>

#include "runtime/dedicated_thread.hpp"
#include "runtime/run_queue.hpp"
#include "session/request.hpp"

namespace ortbind::core {

class Session;

/// The CUDA graphs of one session, shared by all its bindings.
///
/// A replay ignores what is bound and uses the addresses of the capture. So each graph, one for
/// each set of shapes, has buffers of its own, and runs copy into and out of them. A strict
/// binding, and a cache that is updated in place, use their own memory, whose addresses are then
/// part of what picks the graph.
///
/// Each graph also has a thread of its own. ORT keeps graphs per thread, and so it does the vector
/// with which Gemm spreads its bias, which it frees under the graphs when a larger batch comes.
class CapturedGraphs {
 public:
  /// The run options for a graph's id, or with kNoGraph for a run outside any graph.
  using OptionsFor = std::function<const OrtRunOptions*(int id)>;
  static constexpr int kNoGraph = -1;

  CapturedGraphs(const Session& session, int64_t most_graphs);
  ~CapturedGraphs();
  CapturedGraphs(const CapturedGraphs&) = delete;
  CapturedGraphs& operator=(const CapturedGraphs&) = delete;

  /// ORT would record any other run of the session into a capture, and all graphs share scratch
  /// memory. So the session has a serial queue of its own, which orders the two calls below.
  [[nodiscard]] RunQueue& run_queue() { return run_queue_; }

  /// Captures or replays. False, with nothing done, if this run has to go without a graph.
  bool run(Request& request, bool strict, const OptionsFor& options, const CopyContext& context);
  /// On one thread too, because ORT keeps cuBLAS and cuDNN handles for each that runs the session.
  void run_without_graph(const std::function<void()>& job) { call_on(plain_thread_, job); }

 private:
  struct Graph {
    int id = 0;
    DedicatedThread* thread = nullptr;
    Owned<OrtIoBinding> binding;
    /// By port; null where the graph uses the caller's memory.
    std::vector<TensorPtr> inputs;
    std::vector<TensorPtr> outputs;
  };

  [[nodiscard]] Graph capture(const Request& request, bool strict, const OptionsFor& options,
                              const CopyContext& context);
  void bind_inputs(Graph& graph, const Request& request, bool strict,
                   const CopyContext& context) const;
  void bind_outputs(Graph& graph, const Request& request, bool strict,
                    const OptionsFor& options) const;
  void execute(const Graph& graph, const Request& request, const OrtRunOptions* options) const;
  void warn_of_limit();
  void call_on(DedicatedThread& thread, const std::function<void()>& job) const;

  const Session& session_;
  size_t most_graphs_;
  int next_id_ = 0;
  bool warned_ = false;
  std::map<std::string, Graph> graphs_;
  RunQueue run_queue_{1};
  /// One for each graph, and at most one more that a failed capture has left.
  std::deque<DedicatedThread> threads_;
  DedicatedThread plain_thread_;
};

}  // namespace ortbind::core
