#pragma once

#include <string>
#include <vector>

#include "bench/latency.hpp"
#include "inputs.hpp"
#include "ortbind/ortbind.hpp"

namespace ortbind::cli {

struct Measurement {
  Latencies latencies;
  Transfers transfers;  ///< Of all the timed runs together.
};

struct Comparison {
  std::string model;
  std::string device;
  std::vector<Input> inputs;
  Measurement plain;
  Measurement bound;
};

void report_as_text(const Comparison& comparison);
void report_as_json(const Comparison& comparison);

}  // namespace ortbind::cli
