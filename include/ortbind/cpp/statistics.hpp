#ifndef ORTBIND_CPP_STATISTICS_HPP
#define ORTBIND_CPP_STATISTICS_HPP

#include <cstdint>
#include <map>
#include <string>

#include "ortbind/cpp/text.hpp"

namespace ortbind {

/// A summary of many measurements, such as waiting times. A percentile is never too low, and at
/// most a sixteenth too high.
struct Distribution {
  std::int64_t count = 0;
  std::int64_t sum = 0;
  std::int64_t p50 = 0;
  std::int64_t p90 = 0;
  std::int64_t p99 = 0;
  std::int64_t max = 0;

  /// 0 if there were none.
  [[nodiscard]] double mean() const {
    return count == 0 ? 0 : static_cast<double>(sum) / static_cast<double>(count);
  }
};

/// The queue of a batcher or a generator. Each accepted request is counted once more when it ends.
struct RequestCounts {
  std::int64_t queued = 0;  ///< Waiting now.
  std::int64_t queued_bytes = 0;
  std::int64_t accepted = 0;
  std::int64_t refused = 0;  ///< The queue was full.
  std::int64_t succeeded = 0;
  std::int64_t failed = 0;
  std::int64_t cancelled = 0;
  std::int64_t timed_out = 0;
};

namespace detail {

/// Reads the pairs in which the C ABI gives statistics.
class StatisticsReader {
 public:
  explicit StatisticsReader(const Pairs& pairs) : values_(pairs.begin(), pairs.end()) {}

  [[nodiscard]] const std::string& text(const std::string& name) const { return values_.at(name); }
  [[nodiscard]] std::int64_t number(const std::string& name) const {
    return std::stoll(text(name));
  }

  [[nodiscard]] Distribution distribution(const std::string& name) const {
    return {.count = number(name + "_count"),
            .sum = number(name + "_sum"),
            .p50 = number(name + "_p50"),
            .p90 = number(name + "_p90"),
            .p99 = number(name + "_p99"),
            .max = number(name + "_max")};
  }

  [[nodiscard]] RequestCounts requests() const {
    return {.queued = number("queued_requests"),
            .queued_bytes = number("queued_bytes"),
            .accepted = number("accepted"),
            .refused = number("refused"),
            .succeeded = number("succeeded"),
            .failed = number("failed"),
            .cancelled = number("cancelled"),
            .timed_out = number("timed_out")};
  }

 private:
  std::map<std::string, std::string> values_;
};

}  // namespace detail
}  // namespace ortbind

#endif  // ORTBIND_CPP_STATISTICS_HPP
