#include "bench/latency.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace ortbind::cli {

Latencies::Latencies(std::vector<double> times) : sorted_(std::move(times)) {
  std::ranges::sort(sorted_);
}

double Latencies::mean() const {
  return std::accumulate(sorted_.begin(), sorted_.end(), 0.0) / static_cast<double>(count());
}

double Latencies::percentile(int percent) const {
  const std::int64_t rank = ((count() * percent) + 99) / 100;
  return sorted_[std::max<std::int64_t>(rank, 1) - 1];
}

std::vector<std::int64_t> Latencies::histogram(const std::vector<double>& edges) const {
  std::vector<std::int64_t> counts;
  auto start = sorted_.begin();
  for (std::size_t edge = 1; edge < edges.size(); ++edge) {
    const auto end = std::upper_bound(start, sorted_.end(), edges[edge]);
    counts.push_back(end - start);
    start = end;
  }
  return counts;
}

std::vector<double> shared_edges(const Latencies& first, const Latencies& second) {
  constexpr int kBuckets = 12;
  const double fastest = std::min(first.percentile(0), second.percentile(0));
  const double usual = std::max(first.percentile(99), second.percentile(99));
  const double slowest = std::max(first.percentile(100), second.percentile(100));
  std::vector<double> edges = {fastest};
  for (int bucket = 1; bucket < kBuckets && usual > fastest; ++bucket) {
    edges.push_back(fastest * std::pow(usual / fastest, static_cast<double>(bucket) / kBuckets));
  }
  edges.push_back(usual);
  if (slowest > usual) {
    edges.push_back(slowest);
  }
  return edges;
}

}  // namespace ortbind::cli
