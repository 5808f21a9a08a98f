// What a batcher or a generator reports. It crosses the C ABI as pairs of name and value. The
// owner's lock orders all access.
#pragma once

#include <array>
#include <chrono>
#include <optional>

#include "runtime/error.hpp"
#include "runtime/options.hpp"

namespace ortbind::core {

/// Counts numbers that are not negative, in fixed memory. A percentile is never too low, and at
/// most a sixteenth too high; up to 32 it is exact.
class Histogram {
 public:
  void add(int64_t value) noexcept;
  /// In whole microseconds.
  void add(std::chrono::nanoseconds time) noexcept {
    add(std::chrono::duration_cast<std::chrono::microseconds>(time).count());
  }

  [[nodiscard]] int64_t count() const { return count_; }
  /// The least value that `percent` of all do not exceed; 0 if there are none.
  [[nodiscard]] int64_t percentile(int64_t percent) const;
  /// Adds NAME_count, NAME_sum, NAME_p50, NAME_p90, NAME_p99 and NAME_max.
  void describe(std::string_view name, Pairs& pairs) const;

 private:
  /// Each power of two is cut into 2^4 buckets. The last bucket takes all from 2^44.
  static constexpr unsigned kPrecisionBits = 4;
  static constexpr size_t kBuckets = size_t{41} << kPrecisionBits;

  std::array<int64_t, kBuckets> buckets_{};
  int64_t count_ = 0;
  int64_t sum_ = 0;
  int64_t max_ = 0;
};

/// How the accepted requests have ended. RequestQueue counts those that it refused.
struct RequestCounts {
  int64_t accepted = 0;
  int64_t succeeded = 0;
  int64_t failed = 0;
  int64_t cancelled = 0;
  int64_t timed_out = 0;

  /// `failure` is nothing for a success.
  void count_end(std::optional<Code> failure) noexcept;
  /// Adds the five under their own names.
  void describe(Pairs& pairs) const;
};

}  // namespace ortbind::core
