#ifndef ORTBIND_CPP_GENERATION_HPP
#define ORTBIND_CPP_GENERATION_HPP

#include <array>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <optional>
#include <vector>

#include "ortbind/cpp/completion.hpp"
#include "ortbind/cpp/handle.hpp"
#include "ortbind/ortbind.h"

namespace ortbind {

/// Why an answer ended.
enum class FinishReason : std::int32_t {
  kStopToken = ORTBIND_FINISH_STOP_TOKEN,
  kStopSequence = ORTBIND_FINISH_STOP_SEQUENCE,
  kMaxNewTokens = ORTBIND_FINISH_MAX_NEW_TOKENS,
  kMaxTokens = ORTBIND_FINISH_MAX_TOKENS,
  kCancelled = ORTBIND_FINISH_CANCELLED,
  kTimedOut = ORTBIND_FINISH_TIMED_OUT,
  kFailed = ORTBIND_FINISH_FAILED,
};

struct Token {
  std::int64_t id = 0;
  /// Under the model's own distribution. NaN unless Sampling::log_probabilities is set.
  float log_probability = 0;
  /// The likeliest tokens in its place, the likeliest first.
  std::vector<Token> alternatives;
};

/// The answer to one request of a Generator, and a range of its tokens as they are made. Any thread
/// may use it, and each loop over it starts at the first token. Closing or destroying it cancels.
class Generation : public Handle<ortbind_generation_close> {
 public:
  using Handle::Handle;

  /// Advancing waits for the next token. After the last, it throws the error of a failed request.
  class Iterator {
   public:
    using value_type = Token;                // NOLINT(readability-identifier-naming)
    using difference_type = std::ptrdiff_t;  // NOLINT(readability-identifier-naming)

    Iterator() = default;

    const Token& operator*() const { return token_; }
    const Token* operator->() const { return &token_; }
    Iterator& operator++() {
      std::optional<Token> next = generation_->token(index_++);
      if (next) {
        token_ = std::move(*next);
      } else {
        generation_ = nullptr;
      }
      return *this;
    }
    void operator++(int) { ++*this; }
    bool operator==(std::default_sentinel_t /*unused*/) const { return generation_ == nullptr; }

   private:
    friend class Generation;

    explicit Iterator(const Generation* generation) : generation_(generation) { ++*this; }

    const Generation* generation_ = nullptr;
    std::int64_t index_ = 0;
    Token token_;
  };

  [[nodiscard]] Iterator begin() const { return Iterator(this); }
  [[nodiscard]] static std::default_sentinel_t end() { return {}; }

  /// Waits for the token at `index`. Nothing if the answer ended before it; throws if it failed.
  [[nodiscard]] std::optional<Token> token(std::int64_t index) const {
    Token found;
    std::int64_t count = 0;
    check(ortbind_generation_read(handle(), index, -1, &found.id, &found.log_probability, 1, &count,
                                  nullptr));
    if (count == 0) {
      check(ortbind_generation_wait(handle()));
      return std::nullopt;
    }
    std::array<std::int64_t, ORTBIND_MAX_ALTERNATIVES> ids{};
    std::array<float, ORTBIND_MAX_ALTERNATIVES> scores{};
    check(ortbind_generation_get_alternatives(handle(), index, ids.data(), scores.data(), &count));
    for (std::size_t i = 0; i < static_cast<std::size_t>(count); ++i) {
      found.alternatives.push_back({ids.at(i), scores.at(i), {}});
    }
    return found;
  }

  /// Waits for the end, and returns the ids of the new tokens or throws.
  std::vector<std::int64_t> wait() const {  // NOLINT(modernize-use-nodiscard)
    check(ortbind_generation_wait(handle()));
    std::vector<std::int64_t> ids;
    for (const Token& each : *this) {
      ids.push_back(each.id);
    }
    return ids;
  }

  /// Waits for the end, and does not throw for a failed request.
  [[nodiscard]] FinishReason finish_reason() const {
    std::int64_t count = 0;
    std::int32_t finish = 0;
    check(ortbind_generation_read(handle(), INT64_MAX, -1, nullptr, nullptr, 0, &count, &finish));
    return static_cast<FinishReason>(finish);
  }

  /// How many tokens of the prompt were reused. It is 0 until the request has a slot.
  [[nodiscard]] std::int64_t cached_tokens() const {
    return detail::get<std::int64_t>(ortbind_generation_get_cached_tokens, handle());
  }

  /// Ends it with Code::kCancelled: at once if it is queued, and else before the next step.
  void cancel() const { check(ortbind_generation_cancel(handle())); }

  /// Has `queue` report `tag` when `token(index)` would no longer wait.
  void notify(std::int64_t index, const CompletionQueue& queue, std::int64_t tag) const {
    check(ortbind_generation_notify(handle(), index, queue.handle(), tag));
  }
};

}  // namespace ortbind

#endif  // ORTBIND_CPP_GENERATION_HPP
