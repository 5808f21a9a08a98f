#pragma once

#include "generation/decoder.hpp"
#include "generation/generation.hpp"
#include "generation/prefix_index.hpp"
#include "generation/step_scheduler.hpp"
#include "state/slot_cache.hpp"

namespace ortbind::core {

/// The requests that have a slot, and their steps. One thread uses it at a time. Whatever fails,
/// it ends the requests that are affected and goes on with the others.
class Engine {
 public:
  /// The options are those of ortbind_generator_create. `model` and `shared` must outlive it.
  Engine(const SessionPtr& session, const DecoderModel& model, GeneratorSharedState& shared,
         const Options& options);

  [[nodiscard]] const SlotCache& cache() const { return cache_; }
  [[nodiscard]] bool is_idle() const { return !prefilling_ && rows_.empty(); }

  /// Ends what was cancelled, and then does the scheduler's next action.
  void step() noexcept;
  /// From any thread: cuts short the step in progress, and makes later ones do nothing.
  void stop() noexcept { decoder_.stop(); }
  /// Ends every request that has a slot. It frees nothing, so it is safe while the process exits.
  void abandon(const Failure& failure) noexcept;

 private:
  struct Sequence {
    Sequence(GenerationPtr owner, GenerationRequest asked);

    /// Null once it has ended.
    GenerationPtr generation;
    GenerationRequest request;
    Sampler sampler;
    /// The prompt, then the answer.
    TokenIds tokens;
    /// How many of them are in the cache.
    int64_t fed = 0;
    /// Null without prefix reuse.
    PrefixScope scope;
    /// Where state with no history is to be saved, since another prompt parts from this one there.
    int64_t branch = 0;
    Generation::Clock::time_point last_token_at;
  };
  using SequencePtr = std::unique_ptr<Sequence>;

  void end_interrupted();
  void admit();
  void prefill(int64_t most);
  void decode();
  void recover_from(const Failure& failure);
  /// Chooses the next token from a row of the last run, and ends the sequence if it is done.
  void extend(Sequence& sequence, size_t row, State::RowSource state);
  void end(Sequence& sequence, std::optional<Failure> failure,
           FinishReason reason = FinishReason::kNone) noexcept;
  void drop_ended() noexcept;
  /// Brings the shared statistics up to date. Call it with their lock held.
  void account() noexcept;

  // These are in engine_prefixes.cpp.
  void start_from_prefix(Sequence& sequence);
  [[nodiscard]] CachedTokens cached_tokens_of(const Sequence& sequence) const;
  void save_prefix(const Sequence& sequence, State::RowSource state) noexcept;

  const DecoderModel& model_;
  GeneratorSharedState& shared_;
  Decoder decoder_;
  SlotCache cache_;
  StepScheduler scheduler_;
  /// Nothing without prefix reuse.
  std::optional<PrefixIndex> prefixes_;

  SequencePtr prefilling_;
  /// In the order of the cache's rows.
  std::vector<SequencePtr> rows_;
  int64_t slots_in_use_ = 0;
  /// The last decode step failed, though each of its rows could run alone.
  bool failed_as_a_batch_ = false;
  Generation::Clock::time_point accounted_until_;
};

}  // namespace ortbind::core
