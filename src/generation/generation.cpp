#include "generation/generation.hpp"

namespace ortbind::core {
namespace {

FinishReason reason_for(Code failure) {
  if (failure == Code::kCancelled) {
    return FinishReason::kCancelled;
  }
  return failure == Code::kTimedOut ? FinishReason::kTimedOut : FinishReason::kFailed;
}

int64_t bytes_held_by(const GenerationRequest& request) {
  const Sampling& sampling = request.sampling;
  size_t numbers = request.prompt.size() + sampling.allowed.size() + sampling.stop_tokens.size() +
                   (2 * sampling.bias.size());
  for (const TokenIds& sequence : sampling.stop_sequences) {
    numbers += sequence.size();
  }
  auto bytes = static_cast<int64_t>((numbers * sizeof(int64_t)) + request.prefix_key.size());
  for (const TensorPtr& input : request.inputs) {
    bytes += input->bytes();
  }
  return bytes;
}

}  // namespace

Pairs GeneratorSharedState::describe() const {
  Pairs pairs;
  queue.describe(pairs);
  requests.describe(pairs);
  const int64_t busy_us = std::chrono::duration_cast<std::chrono::microseconds>(busy).count();
  for (const auto& [name, number] :
       {std::pair{"slots_in_use", slots_in_use}, std::pair{"prompt_tokens", prompt_tokens},
        std::pair{"cached_tokens", cached_tokens}, std::pair{"generated_tokens", generated_tokens},
        std::pair{"prefix_hits", prefix_hits}, std::pair{"prefix_cache_bytes", prefix_cache_bytes},
        std::pair{"graph_replays", graph_replays}, std::pair{"busy_us", busy_us}}) {
    pairs.emplace_back(name, text(number));
  }
  batch_rows.describe("batch_rows", pairs);
  first_token.describe("first_token_us", pairs);
  between_tokens.describe("between_tokens_us", pairs);
  return pairs;
}

Generation::Generation(std::shared_ptr<GeneratorSharedState> shared, GenerationRequest request,
                       const RequestOptions& options)
    : Completion(options.timeout), shared_(std::move(shared)), request_(std::move(request)) {
  bytes = bytes_held_by(request_);
  priority = options.priority;
}

bool Generation::is_past(int64_t count) const {
  return settled_ > count || reason_ != FinishReason::kNone;
}

Generation::Progress Generation::read(int64_t first, std::chrono::microseconds max_wait,
                                      std::span<int64_t> ids, float* log_probabilities) {
  if (first < 0) {
    fail(Code::kInvalidArgument, "the index of the first token is ", first);
  }
  const std::scoped_lock lock(answer_mutex_);
  if (max_wait.count() != 0) {
    grown_.wait(
        answer_mutex_, [&] { return is_past(first); },
        max_wait.count() < 0 ? Condition::Time::max() : deadline_after(max_wait));
  }
  const int64_t count = std::clamp<int64_t>(settled_ - first, 0, std::ssize(ids));
  for (size_t i = 0; i < static_cast<size_t>(count); ++i) {
    const ScoredToken& token = answer_[static_cast<size_t>(first) + i].token;
    ids[i] = token.id;
    if (log_probabilities != nullptr) {
      log_probabilities[i] = static_cast<float>(token.score);
    }
  }
  return {count, first + count >= settled_ ? reason_ : FinishReason::kNone};
}

std::vector<ScoredToken> Generation::alternatives(int64_t index) {
  const std::scoped_lock lock(answer_mutex_);
  if (index < 0 || index >= settled_) {
    fail(Code::kInvalidArgument, "there is no token ", index, " in an answer of ", settled_);
  }
  return answer_[static_cast<size_t>(index)].alternatives;
}

void Generation::notify_past(int64_t count, std::shared_ptr<CompletionQueue> queue, int64_t tag) {
  CompletionQueue::Notice notice(std::move(queue), tag);
  const std::scoped_lock lock(answer_mutex_);
  if (is_past(count)) {
    notice.post(nullptr);
  } else {
    readers_.emplace(count, std::move(notice));
  }
}

void Generation::wake_readers() noexcept {
  grown_.notify_all();
  while (!readers_.empty() && is_past(readers_.begin()->first)) {
    readers_.begin()->second.post(nullptr);
    readers_.erase(readers_.begin());
  }
}

void Generation::add(TokenChoice choice, size_t settled) {
  const std::scoped_lock lock(answer_mutex_);
  answer_.push_back(std::move(choice));
  settled_ = static_cast<int64_t>(settled);
  wake_readers();
}

void Generation::interrupt(StopReason reason) noexcept {
  stop_reason_ = reason;
  is_interrupted_ = true;
}

std::optional<Failure> Generation::interruption() const {
  return is_interrupted_ ? std::optional(stop_reason_.describe()) : std::nullopt;
}

void Generation::succeed(FinishReason reason) noexcept {
  success_ = reason;
  end(std::nullopt, nullptr);
}

void Generation::release(std::optional<Code> failure, bool /*was_interrupted*/) noexcept {
  {
    const std::scoped_lock lock(shared_->mutex);
    shared_->queue.withdraw(*this);
    shared_->requests.count_end(failure);
  }
  if (!ExitGuard::exiting()) {
    request_ = {};
  }
  const std::scoped_lock lock(answer_mutex_);
  reason_ = failure ? reason_for(*failure) : success_;
  wake_readers();
}

}  // namespace ortbind::core
