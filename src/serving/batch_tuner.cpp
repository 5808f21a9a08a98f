#include "serving/batch_tuner.hpp"

#include <algorithm>
#include <bit>
#include <span>

namespace ortbind::core {
namespace {

/// A smaller batch answers sooner, so it wins unless a larger one is this much faster.
constexpr double kWorthwhileGain = 1.03;
/// Before anything is known: room for this many requests, but for fewer long ones.
constexpr int64_t kFirstRequests = 32;
constexpr int64_t kFirstLongRequests = 4;
constexpr int64_t kFirstTokens = 512;
constexpr int64_t kFirstRunCost = 32;
/// One batch in so many tries a level at one of these distances from the best.
constexpr size_t kTrialInterval = 8;
constexpr std::array kTrialSteps = {1, -1, 2, -2, 1, -1, -3};

int level_of(int64_t tokens, int levels) {
  return std::min(static_cast<int>(std::bit_width(static_cast<uint64_t>(tokens - 1))), levels - 1);
}

}  // namespace

double BatchTuner::Level::cost() const {
  return std::ranges::min(std::span(costs).first(std::min(runs, kSamples)));
}

void BatchTuner::record(int64_t tokens, std::chrono::nanoseconds time) {
  if (tokens <= 0 || time.count() <= 0) {
    return;
  }
  ++runs_;
  Level& timed = levels_[static_cast<size_t>(level_of(tokens, kLevels))];
  timed.costs[timed.runs++ % kSamples] =
      static_cast<double>(time.count()) / static_cast<double>(tokens);
  timed.tokens = tokens;

  const Level* smallest = nullptr;
  double least = std::numeric_limits<double>::max();
  for (size_t level = kLevels; level-- > 0;) {
    if (!levels_[level].is_known()) {
      continue;
    }
    const bool is_second = smallest != nullptr;
    smallest = &levels_[level];
    const double cost = smallest->cost();
    least = std::min(least, cost);
    if (cost <= least * kWorthwhileGain) {
      best_ = static_cast<int>(level);
    }
    if (is_second) {
      // What the smallest run takes beyond the cost of its tokens is the cost of any run.
      run_cost_ = static_cast<int64_t>(static_cast<double>(smallest->tokens) * (cost / least - 1));
    }
  }
}

int BatchTuner::next_level() const {
  const int first = first_.value_or(0);
  if (!best_) {
    return first;
  }
  int level = *best_;
  const auto larger = std::span(levels_).subspan(static_cast<size_t>(level) + 1);
  if (std::ranges::none_of(larger, &Level::is_known)) {
    // Small batches may be all that a light load has offered so far.
    level = std::max(level + 1, first);
  } else if (!larger.front().is_known()) {
    ++level;
  }
  if (runs_ % kTrialInterval == 0) {
    const int step = kTrialSteps[runs_ / kTrialInterval % kTrialSteps.size()];
    level = step > 0 ? std::max(level, *best_ + step) : *best_ + step;
  }
  return std::clamp(level, 0, kLevels - 1);
}

BatchBudget BatchTuner::budget(BatchBudget limits, int64_t request_tokens) {
  if (!first_ && request_tokens > 0) {
    const int64_t tokens = std::min(kFirstRequests * request_tokens,
                                    std::max(kFirstTokens, kFirstLongRequests * request_tokens));
    first_ = level_of(tokens, kLevels);
  }
  limits.tokens = std::min(limits.tokens, int64_t{1} << next_level());
  limits.run_cost = std::min(limits.run_cost, run_cost_.value_or(kFirstRunCost));
  return limits;
}

}  // namespace ortbind::core
