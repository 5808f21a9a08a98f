#pragma once

#include <array>
#include <cstdint>
#include <vector>

namespace ortbind::cli {

struct Percentile {
  const char* name;
  int percent;
};

/// Those that reports show.
inline constexpr std::array<Percentile, 5> kPercentiles = {
    {{"min", 0}, {"p50", 50}, {"p90", 90}, {"p99", 99}, {"max", 100}}};

/// The times of some runs, in microseconds. There is at least one.
class Latencies {
 public:
  explicit Latencies(std::vector<double> times);

  [[nodiscard]] std::int64_t count() const { return std::ssize(sorted_); }
  [[nodiscard]] double mean() const;

  /// By nearest rank, so always the time of a real run: 0 is the fastest and 100 the slowest.
  [[nodiscard]] double percentile(int percent) const;

  /// How many runs fall between each pair of neighbouring edges, which must span them all. A time
  /// on an edge belongs to the bucket that ends there.
  [[nodiscard]] std::vector<std::int64_t> histogram(const std::vector<double>& edges) const;

 private:
  std::vector<double> sorted_;
};

/// The edges of one histogram for both. They grow by a constant factor up to the 99th percentile,
/// and one more bucket takes the rest, so that an outlier does not squeeze all others together.
[[nodiscard]] std::vector<double> shared_edges(const Latencies& first, const Latencies& second);

}  // namespace ortbind::cli
