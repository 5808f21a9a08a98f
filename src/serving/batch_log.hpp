#pragma once

#include <chrono>
#include <vector>

#include "runtime/options.hpp"

namespace ortbind::core {

/// One batch that has run, for a profiler such as Java's Flight Recorder.
struct BatchRecord {
  int64_t session = 0;
  int64_t requests = 0;
  int64_t rows = 0;
  int64_t tokens = 0;
  int64_t padded_tokens = 0;
  /// That of the request which waited longest.
  std::chrono::nanoseconds waiting{};
  std::chrono::nanoseconds running{};
};

/// The batches that have run since a profiler last asked. The core cannot call one back.
using BatchLog = std::vector<BatchRecord>;

/// For a profiler that has stopped asking.
constexpr size_t kLongestBatchLog = 4096;

/// As ortbind_batcher_take_log gives it.
inline Pairs describe(const BatchLog& log) {
  Pairs pairs;
  for (const BatchRecord& batch : log) {
    for (const auto& [key, number] : std::initializer_list<std::pair<const char*, int64_t>>{
             {"session", batch.session},
             {"requests", batch.requests},
             {"rows", batch.rows},
             {"tokens", batch.tokens},
             {"padded_tokens", batch.padded_tokens},
             {"waiting_ns", batch.waiting.count()},
             {"running_ns", batch.running.count()}}) {
      pairs.emplace_back(key, std::to_string(number));
    }
  }
  return pairs;
}

}  // namespace ortbind::core
