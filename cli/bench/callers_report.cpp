#include "bench/callers_report.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "bench/figures.hpp"
#include "console.hpp"

namespace ortbind::cli {
namespace {

constexpr std::size_t kPlotColumns = 60;
constexpr std::size_t kPlotRows = 13;
constexpr std::size_t kRowsPerLabel = 3;
constexpr char kUnbatchedMark = 'o';
constexpr char kBatchedMark = '#';
constexpr char kBothMark = '*';

double tail_of(const Service& service) { return service.latencies.percentile(99); }

/// Throughput runs to the right from 0. Latency runs upwards, by a constant factor for each row.
class Plot {
 public:
  explicit Plot(const std::vector<Load>& loads) {
    for (const Load& load : loads) {
      for (const Service* service : {&load.unbatched, &load.batched}) {
        most_requests_ = std::max(most_requests_, service->requests_per_second);
        quickest_ = std::min(quickest_, tail_of(*service));
        slowest_ = std::max(slowest_, tail_of(*service));
      }
    }
    // Or else noise would fill the whole height.
    slowest_ = std::max(slowest_, 2 * quickest_);
    for (const Load& load : loads) {
      mark(load.unbatched, kUnbatchedMark);
      mark(load.batched, kBatchedMark);
    }
  }

  void print() const {
    Table lines = {{"p99"}};
    for (std::size_t row = kPlotRows; row-- > 0;) {
      const double height = static_cast<double>(row) / (kPlotRows - 1);
      const double time = quickest_ * std::pow(slowest_ / quickest_, height);
      const std::string marks = cells_[row].substr(0, cells_[row].find_last_not_of(' ') + 1);
      lines.push_back({row % kRowsPerLabel == 0 ? time_in_words(time) : "", "|" + marks});
    }
    const std::string most = rate_in_words(most_requests_);
    std::string scale = " 0";
    scale.resize(kPlotColumns / 2 - 4, ' ');
    scale += "requests";
    scale.resize(kPlotColumns + 1 - std::min(most.size(), kPlotColumns), ' ');
    lines.push_back({"", "+" + std::string(kPlotColumns, '-')});
    lines.push_back({"", scale + most});
    print_table(lines);
  }

 private:
  static std::size_t step_of(double fraction, std::size_t steps) {
    return static_cast<std::size_t>(std::lround(fraction * static_cast<double>(steps - 1)));
  }

  void mark(const Service& service, char symbol) {
    const double height = std::log(tail_of(service) / quickest_) / std::log(slowest_ / quickest_);
    const double width = service.requests_per_second / most_requests_;
    char& cell = cells_.at(step_of(height, kPlotRows)).at(step_of(width, kPlotColumns));
    cell = cell == ' ' || cell == symbol ? symbol : kBothMark;
  }

  double most_requests_ = 0;
  double quickest_ = std::numeric_limits<double>::max();
  double slowest_ = 0;
  /// From the bottom.
  std::vector<std::string> cells_{kPlotRows, std::string(kPlotColumns, ' ')};
};

void print_loads(const std::vector<Load>& loads) {
  Table rows = {
      {"callers", "unbatched", "p50", "p99", "batched", "p50", "p99", "rows a batch", "speedup"}};
  for (const Load& load : loads) {
    std::vector<std::string> row = {std::to_string(load.callers)};
    for (const Service* service : {&load.unbatched, &load.batched}) {
      row.push_back(rate_in_words(service->requests_per_second));
      row.push_back(time_in_words(service->latencies.percentile(50)));
      row.push_back(time_in_words(tail_of(*service)));
    }
    row.push_back(with_decimals(load.rows_per_batch, 1));
    row.push_back(with_decimals(load.speedup(), 2));
    rows.push_back(std::move(row));
  }
  print_table(rows);
}

Json service_as_json(const Service& service) {
  return {{"requests", service.latencies.count()},
          {"requests_per_second", service.requests_per_second},
          {"latency_us", latencies_as_json(service.latencies)}};
}

}  // namespace

void report_as_text(const CallersReport& report) {
  const Load& last = report.curve.loads.back();
  print_line(report.model + " on " + report.device);
  print_inputs(report.inputs);
  print_line();
  print_line(kUnbatchedMark + std::string(" unbatched: each caller runs the model for itself"));
  print_line(kBatchedMark + std::string(" batched: all callers share a batcher"));
  print_line(kBothMark + std::string(" both"));
  print_line();
  Plot(report.curve.loads).print();
  print_line();
  print_loads(report.curve.loads);
  print_line();
  print_line("With " + std::to_string(last.callers) + (last.callers == 1 ? " caller" : " callers") +
             ", the batcher serves " + with_decimals(last.speedup(), 2) +
             " times as many requests.");
  if (!report.curve.unbatched_because.empty()) {
    print_line("It ran each request alone: " + report.curve.unbatched_because);
  }
}

void report_as_json(const CallersReport& report) {
  Json loads = Json::array();
  for (const Load& load : report.curve.loads) {
    loads.push_back({{"callers", load.callers},
                     {"unbatched", service_as_json(load.unbatched)},
                     {"batched", service_as_json(load.batched)},
                     {"rows_per_batch", load.rows_per_batch},
                     {"speedup", load.speedup()}});
  }
  print_json({{"device", report.device},
              {"inputs", inputs_as_json(report.inputs)},
              {"loads", loads},
              {"unbatched_because", report.curve.unbatched_because}});
}

}  // namespace ortbind::cli
