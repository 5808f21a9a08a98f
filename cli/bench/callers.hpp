// `ortbind bench --callers`: many threads on one model, with and without a batcher.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "bench/latency.hpp"
#include "commands.hpp"
#include "inputs.hpp"

namespace ortbind::cli {

/// What some callers got, each sending its next request as soon as the last was answered.
struct Service {
  Latencies latencies;
  double requests_per_second = 0;
};

struct Load {
  std::int64_t callers = 0;
  Service unbatched;
  Service batched;
  double rows_per_batch = 0;

  [[nodiscard]] double speedup() const {
    return batched.requests_per_second / unbatched.requests_per_second;
  }
};

struct LoadCurve {
  /// For 1, 2, 4 callers and so on, up to the number that was asked for.
  std::vector<Load> loads;
  /// Empty unless the batcher had to run each request alone.
  std::string unbatched_because;
};

[[nodiscard]] LoadCurve measure_callers(const Session& session, const Batcher& batcher,
                                        const std::vector<Input>& inputs,
                                        const Arguments& arguments);

}  // namespace ortbind::cli
