// What both reports of `ortbind bench` write in the same way.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "bench/latency.hpp"
#include "inputs.hpp"
#include "json.hpp"

namespace ortbind::cli {

[[nodiscard]] std::string with_decimals(double number, int decimals);

/// These have three digits, and the largest unit that fits.
[[nodiscard]] std::string time_in_words(double microseconds);
[[nodiscard]] std::string bytes_in_words(std::int64_t bytes);
[[nodiscard]] std::string rate_in_words(double per_second);

void print_inputs(const std::vector<Input>& inputs);
[[nodiscard]] Json inputs_as_json(const std::vector<Input>& inputs);

/// From "min" to "max", then "mean".
[[nodiscard]] Json latencies_as_json(const Latencies& latencies);

}  // namespace ortbind::cli
