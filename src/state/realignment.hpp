#pragma once

#include "state/padded_ports.hpp"

namespace ortbind::core {

/// For a padded prompt whose rows cannot run alone, as in a model of fixed shapes.
/// GroupQueryAttention takes padding to be on the right, so this moves it there for the run, and
/// moves each token's outputs back to where the caller expects them.
class Realignment {
 public:
  /// `request` has only the caller's ports, and the cache has begun its step.
  Realignment(Request& request, const Cache& cache, const CopyContext& context);

  void restore_outputs(Request& request, const CopyContext& context);

 private:
  [[nodiscard]] TensorPtr rotated(const Tensor& source, const StepAxes& axes, bool back,
                                  const CopyContext& context) const;

  std::vector<int64_t> padding_;
  int64_t tokens_;
  std::vector<TensorPtr> inputs_;
  /// As the caller asked for them.
  std::vector<std::pair<Fetch, StepAxes>> outputs_;
};

}  // namespace ortbind::core
