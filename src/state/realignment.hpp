#pragma once

#include <span>

#include "session/request.hpp"

namespace ortbind::core {

/// GroupQueryAttention reads only the sum of each row of the mask and takes the padding to be on
/// the right, so a prompt that is padded on the left would give wrong text. This moves a prompt's
/// padding to the right for the run, and each token's outputs back to where the caller expects
/// them. Later runs need none of it: the operator appends to each row at that row's own length.
class Realignment {
 public:
  /// `tokens` holds the prompt, and `positions` may be null. The request has only the caller's
  /// ports yet.
  Realignment(Request& request, const Port& tokens, const Port* positions,
              std::vector<int64_t> padding, const CopyContext& context);

  void restore_outputs(Request& request, const CopyContext& context);

 private:
  [[nodiscard]] bool is_per_token(const Tensor& tensor) const;
  void rotate(const Tensor& source, const Tensor& target, bool back,
              const CopyContext& context) const;

  std::vector<int64_t> padding_;
  int64_t tokens_;
  std::vector<TensorPtr> inputs_;
  /// As the caller asked for them.
  std::vector<Fetch> outputs_;
};

}  // namespace ortbind::core
