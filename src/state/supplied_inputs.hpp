#pragma once

#include "session/model_layout.hpp"
#include "session/request.hpp"
#include "state/sequence_lengths.hpp"
#include "tensor/copy_batch.hpp"

namespace ortbind::core {

/// The mask, positions and lengths that a cache fills in for the caller, in buffers that it keeps.
class SuppliedInputs {
 public:
  /// What their values follow from.
  struct Step {
    /// Before the run.
    const SequenceLengths& lengths;
    int64_t tokens = 0;
    /// The mask's width.
    int64_t width = 0;
    /// In a step of one token, a mask on CUDA is put together there, and not uploaded.
    bool builds_mask = false;
  };

  /// With room for `batch` rows of `capacity` tokens.
  SuppliedInputs(const Session& session, const ModelLayout& layout, int64_t batch, int64_t capacity,
                 CopyBatch& copies);

  /// Refuses lengths that the caller has bound and that disagree with the step.
  void check(Request& request, const Step& step, bool strict, const CopyContext& context) const;
  /// Feeds all of them, in place of what the request has, but leaves the caller's positions.
  void supply(Request& request, const Step& step, bool strict, CopyBatch& copies);
  /// The copies of the last supply may not have arrived.
  void forget_contents() noexcept;

 private:
  struct Input {
    const Port* port = nullptr;
    PortRole role = PortRole::kOther;
    TensorPtr tensor;
    /// What the buffer starts with.
    std::vector<int64_t> held;
    /// Those numbers in the input's type, which must stay until they are uploaded.
    std::vector<std::byte> converted;
  };

  [[nodiscard]] int64_t most_numbers(const Input& input, int64_t batch) const;
  void store(Input& input, Numbers numbers, int64_t batch, bool strict, CopyBatch& copies) const;
  void build_mask(Input& input, const Step& step, CopyBatch& copies);

  int64_t capacity_;
  /// A row of the mask at its longest. Null until build_mask needs it.
  TensorPtr ones_;
  std::vector<Input> inputs_;
};

/// What the caller bound to an input that the cache could supply.
Numbers read_numbers(const Feed& feed, bool strict, const CopyContext& context);

}  // namespace ortbind::core
