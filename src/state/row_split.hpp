#pragma once

#include "state/padded_ports.hpp"

namespace ortbind::core {

/// Takes the caller's request apart into one for each row, without the row's padding, and puts
/// their outputs together again. Those of the padding are zeros.
class RowSplit {
 public:
  /// `request` has only the caller's ports, and the cache has begun its step.
  RowSplit(Request& request, const Cache& cache);

  /// With all but the first `skipped` of the row's new tokens. It is valid until the next call.
  [[nodiscard]] Request request_for(int64_t row, int64_t skipped, const CopyContext& context);
  /// Takes the results of that request, or only their shapes if it was all padding.
  void collect(const Request& part, int64_t row, int64_t skipped, bool is_padding,
               CopyBatch& copies);
  /// Once those copies are done.
  void deliver_outputs(const CopyContext& context);

 private:
  struct Input {
    Feed feed;
    StepAxes axes;
    TensorPtr part;
  };
  struct Output {
    Fetch* fetch = nullptr;
    StepAxes axes;
    TensorPtr whole;
  };

  int64_t rows_;
  int64_t tokens_;
  std::vector<Input> inputs_;
  std::vector<Output> outputs_;
};

}  // namespace ortbind::core
