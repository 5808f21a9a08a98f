#include "serving/statistics.hpp"

#include <algorithm>
#include <bit>

namespace ortbind::core {

void Histogram::add(int64_t value) noexcept {
  value = std::max<int64_t>(value, 0);
  const auto bits = static_cast<uint64_t>(value);
  const auto dropped = static_cast<unsigned>(std::bit_width(bits >> (kPrecisionBits + 1)));
  const uint64_t bucket = (uint64_t{dropped} << kPrecisionBits) + (bits >> dropped);
  ++buckets_[std::min<size_t>(bucket, kBuckets - 1)];
  ++count_;
  sum_ += std::min(value, std::numeric_limits<int64_t>::max() - sum_);
  max_ = std::max(max_, value);
}

int64_t Histogram::percentile(int64_t percent) const {
  int64_t missing = ((count_ * percent) + 99) / 100;
  for (size_t bucket = 0; bucket + 1 < kBuckets; ++bucket) {
    missing -= buckets_[bucket];
    if (missing <= 0) {
      const size_t dropped = std::max<size_t>(bucket >> kPrecisionBits, 1) - 1;
      const uint64_t end = uint64_t{bucket - (dropped << kPrecisionBits) + 1} << dropped;
      return std::min(max_, static_cast<int64_t>(end - 1));
    }
  }
  return max_;
}

void Histogram::describe(std::string_view name, Pairs& pairs) const {
  pairs.emplace_back(text(name, "_count"), text(count_));
  pairs.emplace_back(text(name, "_sum"), text(sum_));
  for (const int percent : {50, 90, 99}) {
    pairs.emplace_back(text(name, "_p", percent), text(percentile(percent)));
  }
  pairs.emplace_back(text(name, "_max"), text(max_));
}

void RequestCounts::count_end(std::optional<Code> failure) noexcept {
  if (!failure) {
    ++succeeded;
  } else if (*failure == Code::kCancelled) {
    ++cancelled;
  } else if (*failure == Code::kTimedOut) {
    ++timed_out;
  } else {
    ++failed;
  }
}

void RequestCounts::describe(Pairs& pairs) const {
  for (const auto& [name, count] :
       {std::pair{"accepted", accepted}, std::pair{"succeeded", succeeded},
        std::pair{"failed", failed}, std::pair{"cancelled", cancelled},
        std::pair{"timed_out", timed_out}}) {
    pairs.emplace_back(name, text(count));
  }
}

}  // namespace ortbind::core
