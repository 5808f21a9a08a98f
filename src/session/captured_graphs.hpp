#pragma once

#include <functional>
#include <map>

#include "runtime/workers.hpp"
#include "session/request.hpp"

namespace ortbind::core {

class Session;

/// The CUDA graphs of one session, shared by all its bindings.
///
/// A replay ignores what is bound and uses the addresses of the capture. So each graph, one for
/// each set of shapes, has buffers of its own, and runs copy into and out of them. A strict
/// binding, and a cache that is updated in place, use their own memory, whose addresses are then
/// part of what picks the graph.
class CapturedGraphs {
 public:
  /// The run options for a graph's id, or with kNoGraph for a run outside any graph.
  using OptionsFor = std::function<const OrtRunOptions*(int id)>;
  static constexpr int kNoGraph = -1;

  CapturedGraphs(const Session& session, int64_t most_graphs);
  ~CapturedGraphs();
  CapturedGraphs(const CapturedGraphs&) = delete;
  CapturedGraphs& operator=(const CapturedGraphs&) = delete;

  /// ORT keeps graphs per thread, and would record any other run of the session into a capture.
  /// So all its runs happen inside this call, one at a time.
  void on_its_thread(const std::function<void()>& job);

  /// Captures or replays. False, with nothing done, if this run has to go without a graph.
  bool run(Request& request, bool strict, const OptionsFor& options, const Lane& lane);

 private:
  struct Graph {
    int id = 0;
    Owned<OrtIoBinding> binding;
    /// By port; null where the graph uses the caller's memory.
    std::vector<TensorPtr> inputs;
    std::vector<TensorPtr> outputs;
  };

  [[nodiscard]] Graph capture(const Request& request, bool strict, const OptionsFor& options,
                              const Lane& lane);
  void bind_inputs(Graph& graph, const Request& request, bool strict, const Lane& lane) const;
  void bind_outputs(Graph& graph, const Request& request, bool strict,
                    const OptionsFor& options) const;
  void execute(const Graph& graph, const Request& request, const OrtRunOptions* options) const;

  const Session& session_;
  size_t most_graphs_;
  int next_id_ = 0;
  std::map<std::string, Graph> graphs_;
  Workers thread_{1};
};

}  // namespace ortbind::core
