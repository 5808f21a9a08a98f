#pragma once

#include <array>
#include <optional>

#include "serving/batch_policy.hpp"

namespace ortbind::core {

/// Learns from the times of runs which size of batch pays, which may be that of one request. Sizes
/// are in padded tokens, and a *level* is the sizes up to a power of two from the one below.
class BatchTuner {
 public:
  void record(int64_t tokens, std::chrono::nanoseconds time);

  /// `limits`, lowered to what pays. `request_tokens` is the size of a request that is waiting,
  /// from which it starts. Now and then it tries another size, since times change with the load.
  [[nodiscard]] BatchBudget budget(BatchBudget limits, int64_t request_tokens);
  /// The smallest size that is about as fast for each token as any; 0 until one has been timed.
  [[nodiscard]] int64_t best_size() const { return best_ ? int64_t{1} << *best_ : 0; }

 private:
  static constexpr int kLevels = 48;
  static constexpr size_t kSamples = 4;

  struct Level {
    /// Nanoseconds for each token, of the latest runs.
    std::array<double, kSamples> costs{};
    size_t runs = 0;
    int64_t tokens = 0;

    /// The first run of a size also pays for its memory.
    [[nodiscard]] bool is_known() const { return runs >= 2; }
    /// The least, because whatever disturbs a run makes it longer.
    [[nodiscard]] double cost() const;
  };

  [[nodiscard]] int next_level() const;

  std::array<Level, kLevels> levels_;
  std::optional<int> first_;
  std::optional<int> best_;
  std::optional<int64_t> run_cost_;
  size_t runs_ = 0;
};

}  // namespace ortbind::core
