#include "serving/statistics.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>

namespace ortbind::core {
namespace {

TEST(HistogramTest, SmallNumbersAreExact) {
  Histogram histogram;
  EXPECT_EQ(histogram.percentile(50), 0);
  for (int64_t value = 1; value <= 30; ++value) {
    histogram.add(value);
  }
  Pairs pairs;
  histogram.describe("rows", pairs);
  EXPECT_EQ(pairs, (Pairs{{"rows_count", "30"},
                          {"rows_sum", "465"},
                          {"rows_p50", "15"},
                          {"rows_p90", "27"},
                          {"rows_p99", "30"},
                          {"rows_max", "30"}}));
}

TEST(HistogramTest, PercentileIsAtMostASixteenthAboveThatOfTheSortedValues) {
  std::mt19937_64 random(1);  // NOLINT(bugprone-random-generator-seed): the test must repeat
  Histogram histogram;
  std::vector<int64_t> values;
  for (int i = 0; i < 1000; ++i) {
    values.push_back(static_cast<int64_t>(random() >> (21 + (random() % 43))));
    histogram.add(values.back());
  }
  std::ranges::sort(values);
  for (size_t percent = 1; percent <= 100; ++percent) {
    const int64_t exact = values[(percent * 10) - 1];
    EXPECT_GE(histogram.percentile(static_cast<int64_t>(percent)), exact);
    EXPECT_LE(histogram.percentile(static_cast<int64_t>(percent)), exact + (exact / 16));
  }
}

TEST(HistogramTest, HugeNumbersDoNotOverflow) {
  Histogram histogram;
  histogram.add(std::numeric_limits<int64_t>::max());
  histogram.add(std::numeric_limits<int64_t>::max());
  EXPECT_EQ(histogram.percentile(50), std::numeric_limits<int64_t>::max());
}

}  // namespace
}  // namespace ortbind::core
