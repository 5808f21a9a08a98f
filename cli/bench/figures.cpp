#include "bench/figures.hpp"

#include <array>
#include <iomanip>
#include <span>
#include <sstream>

#include "console.hpp"
#include "model.hpp"

namespace ortbind::cli {
namespace {

/// Each unit is a thousand of the one before.
std::string in_largest_unit(double number, std::span<const char* const> units) {
  while (number >= 999.5 && units.size() > 1) {
    number /= 1000;
    units = units.subspan(1);
  }
  const int decimals = number >= 99.95 ? 0 : (number >= 9.995 ? 1 : 2);
  return with_decimals(number, decimals) + units.front();
}

}  // namespace

std::string with_decimals(double number, int decimals) {
  std::ostringstream stream;
  stream << std::fixed << std::setprecision(decimals) << number;
  return stream.str();
}

std::string time_in_words(double microseconds) {
  return in_largest_unit(microseconds, std::array{" us", " ms", " s"});
}

std::string bytes_in_words(std::int64_t bytes) {
  if (bytes < 1000) {
    return std::to_string(bytes) + " B";
  }
  return in_largest_unit(static_cast<double>(bytes), std::array{" B", " kB", " MB", " GB"});
}

std::string rate_in_words(double per_second) {
  return in_largest_unit(per_second, std::array{"/s", "k/s", "M/s"});
}

void print_inputs(const std::vector<Input>& inputs) {
  Table rows;
  for (const auto& [port, tensor] : inputs) {
    rows.push_back({port.name, describe(tensor.type(), tensor.shape())});
  }
  print_table(rows, "  ");
}

Json inputs_as_json(const std::vector<Input>& inputs) {
  Json list = Json::array();
  for (const auto& [port, tensor] : inputs) {
    list.push_back(
        {{"name", port.name}, {"type", name_of(tensor.type())}, {"shape", tensor.shape()}});
  }
  return list;
}

Json latencies_as_json(const Latencies& latencies) {
  Json summary;
  for (const auto& [name, percent] : kPercentiles) {
    summary[name] = latencies.percentile(percent);
  }
  summary["mean"] = latencies.mean();
  return summary;
}

}  // namespace ortbind::cli
