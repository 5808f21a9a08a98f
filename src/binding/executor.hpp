#pragma once

#include "binding/ort_binding_cache.hpp"
#include "binding/run_options.hpp"

namespace ortbind::core {

/// Runs one request on a session: with ORT's I/O binding, with a plain Run, or as a CUDA graph. It
/// knows nothing of handles, ordering or state, and its caller has the request's tensors to itself.
class Executor {
 public:
  struct Settings {
    /// Nothing may be copied for a graph.
    bool strict = false;
    /// There will be just one run, which on the host does not repay the making of an I/O binding.
    bool one_shot = false;
  };

  Executor(const SessionPtr& session, RunOptions& options, Settings settings);

  [[nodiscard]] OrtIoBinding* native_binding();

  /// Leaves the results in the request. Returns true if repeat can run it again.
  bool run(Request& request, const CopyContext& context);
  /// Runs the last request again, whose tensors must be the same, with one call of ORT's.
  void repeat(const Request& request);
  /// Call inside a catch block, after a run has failed. Waits for what the run has left on the
  /// device, makes ORT let go of its tensors, and returns the failure as the user should see it.
  [[nodiscard]] Failure recover() noexcept;
  /// Makes ORT let go of all tensors.
  void forget_tensors() noexcept { ort_binding_.clear(); }

 private:
  bool run_without_graph(Request& request, const OrtRunOptions* options,
                         const CopyContext& context);

  const SessionPtr& session_;
  RunOptions& options_;
  bool strict_;
  bool plain_;
  OrtBindingCache ort_binding_;
};

}  // namespace ortbind::core
