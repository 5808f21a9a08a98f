#pragma once

#include "binding/completion.hpp"
#include "generation/sampler.hpp"
#include "generation/stop_rules.hpp"
#include "serving/request_queue.hpp"
#include "serving/statistics.hpp"

namespace ortbind::core {

/// What a generator shares with its requests, which may outlive it. The mutex guards it all.
struct GeneratorSharedState {
  explicit GeneratorSharedState(QueueLimits limits) : queue("generator", limits, mutex) {}

  /// As ortbind_generator_get_statistics has it.
  [[nodiscard]] Pairs describe() const;

  ServingMutex mutex;
  RequestQueue queue;
  RequestCounts requests;

  int64_t slots_in_use = 0;
  int64_t prompt_tokens = 0;
  int64_t cached_tokens = 0;
  int64_t generated_tokens = 0;
  int64_t prefix_hits = 0;
  int64_t prefix_cache_bytes = 0;
  int64_t graph_replays = 0;
  std::chrono::nanoseconds busy{0};
  Histogram batch_rows;
  Histogram first_token;
  Histogram between_tokens;
};

struct GenerationRequest {
  TokenIds prompt;
  Sampling sampling;
  std::string prefix_key;
  /// Its own copies, for the model's request_inputs.
  std::vector<TensorPtr> inputs;
};

/// One request and its answer. The answer only grows, and is kept whole, so the generator never
/// waits for a reader. Whoever lets go of one that may be queued must cancel it first.
class Generation final : public Completion, public RequestQueue::Entry {
 public:
  using Clock = std::chrono::steady_clock;

  struct Progress {
    int64_t count = 0;
    /// kNone unless no tokens come after these.
    FinishReason reason = FinishReason::kNone;
  };

  Generation(std::shared_ptr<GeneratorSharedState> shared, GenerationRequest request,
             const RequestOptions& options);

  // For readers, on any thread.
  /// Waits up to `max_wait` (negative: for ever) for the token `first` or for the end.
  /// `log_probabilities` is null, or as long as `ids`.
  Progress read(int64_t first, std::chrono::microseconds max_wait, std::span<int64_t> ids,
                float* log_probabilities);
  [[nodiscard]] std::vector<ScoredToken> alternatives(int64_t index);
  [[nodiscard]] int64_t cached_tokens() const { return cached_tokens_; }
  /// Has `queue` report `tag` when there are more than `count` tokens, or no more will come.
  void notify_past(int64_t count, std::shared_ptr<CompletionQueue> queue, int64_t tag);

  // For the generator.
  using Completion::abort;
  using Completion::begin;
  using Completion::start_deadline;
  /// After begin.
  [[nodiscard]] GenerationRequest take_request() { return std::move(request_); }
  [[nodiscard]] Clock::time_point submitted_at() const { return submitted_at_; }
  void set_cached_tokens(int64_t count) { cached_tokens_ = count; }
  /// Adds a token, and shows readers the first `settled` of all.
  void add(TokenChoice choice, size_t settled);
  /// Why it should end at once, if it should.
  [[nodiscard]] std::optional<Failure> interruption() const;
  void succeed(FinishReason reason) noexcept;
  void fail_with(Failure failure) noexcept { end(std::move(failure), nullptr); }

 private:
  void interrupt(StopReason reason) noexcept override;
  void release(std::optional<Code> failure, bool was_interrupted) noexcept override;
  void collect(Fence* /*fence*/, std::optional<Failure>& /*failure*/) noexcept override {}
  [[nodiscard]] bool is_past(int64_t count) const;
  void wake_readers() noexcept;

  std::shared_ptr<GeneratorSharedState> shared_;
  GenerationRequest request_;
  Clock::time_point submitted_at_ = Clock::now();
  std::atomic<int64_t> cached_tokens_{0};
  StopReason stop_reason_;
  std::atomic<bool> is_interrupted_{false};
  FinishReason success_ = FinishReason::kNone;

  Mutex<LockRank::kAnswer> answer_mutex_;
  Condition grown_;
  std::vector<TokenChoice> answer_;
  int64_t settled_ = 0;
  FinishReason reason_ = FinishReason::kNone;
  std::multimap<int64_t, CompletionQueue::Notice> readers_;
};

using GenerationPtr = std::shared_ptr<Generation>;

}  // namespace ortbind::core
