#pragma once

#include <string>
#include <vector>

#include "bench/callers.hpp"

namespace ortbind::cli {

struct CallersReport {
  std::string model;
  std::string device;
  std::vector<Input> inputs;
  LoadCurve curve;
};

void report_as_text(const CallersReport& report);
void report_as_json(const CallersReport& report);

}  // namespace ortbind::cli
