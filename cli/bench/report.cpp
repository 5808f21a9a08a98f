#include "bench/report.hpp"

#include <algorithm>
#include <array>
#include <cstdint>

#include "bench/figures.hpp"
#include "console.hpp"
#include "json.hpp"

namespace ortbind::cli {
namespace {

struct Direction {
  const char* key;
  const char* label;
  std::int64_t Transfers::* bytes;
};

constexpr std::array<Direction, 4> kDirections = {{
    {"host_to_device", "host to device", &Transfers::host_to_device},
    {"device_to_host", "device to host", &Transfers::device_to_host},
    {"device_to_device", "device to device", &Transfers::device_to_device},
    {"host_to_host", "host to host", &Transfers::host_to_host},
}};

std::int64_t bytes_per_run(const Measurement& measurement, const Direction& direction) {
  return measurement.transfers.*direction.bytes / measurement.latencies.count();
}

double speedup(const Comparison& comparison) {
  return comparison.plain.latencies.percentile(50) / comparison.bound.latencies.percentile(50);
}

void print_summary(const Measurement& plain, const Measurement& bound) {
  Table rows = {{"", "plain", "bound"}};
  for (const auto& [name, percent] : kPercentiles) {
    rows.push_back({name, time_in_words(plain.latencies.percentile(percent)),
                    time_in_words(bound.latencies.percentile(percent))});
  }
  rows.push_back(
      {"mean", time_in_words(plain.latencies.mean()), time_in_words(bound.latencies.mean())});
  rows.emplace_back();
  for (const Direction& direction : kDirections) {
    rows.push_back({std::string(direction.label) + ", per run",
                    bytes_in_words(bytes_per_run(plain, direction)),
                    bytes_in_words(bytes_per_run(bound, direction))});
  }
  print_table(rows);
}

void print_histogram(const Latencies& plain, const Latencies& bound) {
  constexpr std::int64_t kWidth = 24;
  const std::vector<double> edges = shared_edges(plain, bound);
  const std::vector<std::int64_t> left = plain.histogram(edges);
  const std::vector<std::int64_t> right = bound.histogram(edges);
  const std::int64_t tallest = std::max(std::ranges::max(left), std::ranges::max(right));
  const auto bar = [&](std::int64_t count) {
    const auto length = static_cast<std::size_t>(((count * kWidth) + tallest - 1) / tallest);
    return count == 0 ? "" : std::string(length, '#') + " " + std::to_string(count);
  };
  Table rows = {{"runs up to", "plain", "bound"}};
  for (std::size_t bucket = 0; bucket < left.size(); ++bucket) {
    rows.push_back({time_in_words(edges[bucket + 1]), bar(left[bucket]), bar(right[bucket])});
  }
  print_table(rows);
}

/// A difference counts only if each median lies outside the middle half of the other's runs.
std::string verdict(const Comparison& comparison) {
  const auto is_faster = [](const Latencies& first, const Latencies& second) {
    return first.percentile(50) < second.percentile(25) &&
           first.percentile(75) < second.percentile(50);
  };
  const Latencies& plain = comparison.plain.latencies;
  const Latencies& bound = comparison.bound.latencies;
  const std::string gap = time_in_words(std::abs(plain.percentile(50) - bound.percentile(50)));
  const std::string ratio =
      "Bound runs are " + with_decimals(speedup(comparison), 2) + " times as fast";
  if (is_faster(bound, plain)) {
    return ratio + ": binding saves " + gap + " a run.";
  }
  if (is_faster(plain, bound)) {
    return ratio + ": binding costs " + gap + " a run.";
  }
  return ratio + ", which is within the spread of the runs.";
}

Json to_json(const Measurement& measurement, const std::vector<double>& edges) {
  Json bytes;
  for (const Direction& direction : kDirections) {
    bytes[direction.key] = bytes_per_run(measurement, direction);
  }
  Json histogram = Json::array();
  const std::vector<std::int64_t> counts = measurement.latencies.histogram(edges);
  for (std::size_t bucket = 0; bucket < counts.size(); ++bucket) {
    histogram.push_back(
        {{"from_us", edges[bucket]}, {"to_us", edges[bucket + 1]}, {"runs", counts[bucket]}});
  }
  return {{"latency_us", latencies_as_json(measurement.latencies)},
          {"bytes_per_run", bytes},
          {"histogram", histogram}};
}

}  // namespace

void report_as_text(const Comparison& comparison) {
  print_line(comparison.model + " on " + comparison.device + ", " +
             std::to_string(comparison.plain.latencies.count()) + " runs of each kind");
  print_inputs(comparison.inputs);
  print_line();
  print_line("plain: inputs start on the host, and new outputs come back to it");
  print_line("bound: inputs and outputs stay on the device, and their memory is reused");
  print_line();
  print_summary(comparison.plain, comparison.bound);
  print_line();
  print_histogram(comparison.plain.latencies, comparison.bound.latencies);
  print_line();
  print_line(verdict(comparison));
}

void report_as_json(const Comparison& comparison) {
  const auto edges = shared_edges(comparison.plain.latencies, comparison.bound.latencies);
  print_json({{"device", comparison.device},
              {"inputs", inputs_as_json(comparison.inputs)},
              {"runs", comparison.plain.latencies.count()},
              {"plain", to_json(comparison.plain, edges)},
              {"bound", to_json(comparison.bound, edges)},
              {"speedup", speedup(comparison)}});
}

}  // namespace ortbind::cli
