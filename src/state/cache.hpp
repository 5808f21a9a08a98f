#pragma once

#include <map>

#include "session/session.hpp"
#include "state/realignment.hpp"
#include "state/sequence_lengths.hpp"

namespace ortbind::core {

/// The bookkeeping of a KV cache: how many tokens it has, and the inputs that must say so. Its
/// tensors are cells like any other state.
class Cache {
 public:
  Cache(const Session& session, int64_t capacity, int64_t batch, bool in_place,
        const Options& options, const CopyContext& context);

  [[nodiscard]] const SequenceLengths& lengths() const { return lengths_; }
  [[nodiscard]] SequenceLengths start() const;
  void accept(SequenceLengths lengths) noexcept { lengths_ = std::move(lengths); }

  /// Whether it feeds this input if the caller does not.
  [[nodiscard]] bool supplies(const Port& input) const;
  void set_padding(std::span<const int64_t> counts);
  /// Refuses to take over from a cache that is too long or laid out differently.
  void check_can_follow(const Cache& source) const;

  /// Checks a run against the cache and completes its inputs. Returns its number of new tokens.
  int64_t plan(Request& request, bool strict, const CopyContext& context);
  /// Finishes the outputs of that run, and returns the lengths after it.
  [[nodiscard]] SequenceLengths after(Request& request, const CopyContext& context);
  /// Lets go of what was made for that run.
  void end_step() noexcept { realignment_.reset(); }

 private:
  enum class Meaning : uint8_t {
    kMask,
    kPositions,
    kCachePositions,
    kLastPositions,
    kTotalLength,
    kPastLength,
    kUseCache,
  };

  void find_inputs(const Options& options);
  [[nodiscard]] const Port& find_tokens(const Options& options) const;
  [[nodiscard]] int64_t count_tokens(Request& request) const;
  void check_padding(const SequenceLengths& lengths) const;
  [[nodiscard]] int64_t most_numbers(Meaning meaning) const;
  [[nodiscard]] Numbers numbers_for(Meaning meaning, const Port& port, int64_t width) const;

  const Session* session_;
  int64_t capacity_;
  int64_t first_batch_;
  /// Steps of one token keep all shapes the same, so that one CUDA graph serves them all.
  bool keeps_shapes_;
  /// Rows hold their tokens without the padding before them.
  bool compact_;
  const Port* tokens_ = nullptr;
  std::map<Meaning, SuppliedInput> supplied_;
  SequenceLengths lengths_;

  // The run in progress.
  SequenceLengths step_;
  int64_t step_tokens_ = 0;
  std::optional<Realignment> realignment_;
};

}  // namespace ortbind::core
