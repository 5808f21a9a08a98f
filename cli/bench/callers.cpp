#include "bench/callers.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <functional>
#include <future>
#include <optional>
#include <utility>

#include "bench/runner.hpp"
#include "console.hpp"

namespace ortbind::cli {
namespace {

using std::chrono::steady_clock;

// Without --runs, a turn lasts this long, and until the callers have made this many requests each
// on average. Fewer would mostly time the crowd's arrival and departure.
constexpr std::chrono::milliseconds kTurn(250);
constexpr std::int64_t kFewestRequests = 3;

/// Makes one request for the caller of that index, and waits for its outputs.
using Call = std::function<void(std::size_t caller)>;

/// Times one way of serving some callers, over several turns.
class Crowd {
 public:
  Crowd(std::int64_t callers, Call call) : callers_(callers), call_(std::move(call)) {}

  /// Each caller makes `requests`, or if there is no such number, as many as fit.
  void take_turn(std::optional<std::int64_t> requests) {
    // If a thread cannot start, the broken promise ends those that have.
    std::vector<std::future<std::vector<double>>> threads;
    std::promise<steady_clock::time_point> start;
    const auto started = start.get_future().share();
    answered_ = 0;
    for (std::size_t caller = 0; std::cmp_less(caller, callers_); ++caller) {
      threads.push_back(std::async(std::launch::async, [this, caller, started, requests] {
        return keep_calling(caller, started.get() + kTurn, requests);
      }));
    }
    start.set_value(steady_clock::now());
    for (const auto& thread : threads) {
      thread.wait();
    }
    elapsed_ += std::max(steady_clock::now() - started.get(), steady_clock::duration(1));
    for (auto& thread : threads) {
      const std::vector<double> times = thread.get();
      times_.insert(times_.end(), times.begin(), times.end());
    }
  }

  [[nodiscard]] Service result() const {
    const double seconds = std::chrono::duration<double>(elapsed_).count();
    return {Latencies(times_), static_cast<double>(times_.size()) / seconds};
  }

 private:
  std::vector<double> keep_calling(std::size_t caller, steady_clock::time_point end,
                                   std::optional<std::int64_t> requests) {
    std::vector<double> times;
    auto now = steady_clock::now();
    while (requests ? std::ssize(times) < *requests
                    : now < end || answered_ < kFewestRequests * callers_) {
      call_(caller);
      const auto sent = std::exchange(now, steady_clock::now());
      const auto latency = std::max(now - sent, steady_clock::duration(1));
      times.push_back(std::chrono::duration<double, std::micro>(latency).count());
      // Past that number the callers only read it, and so share no cache line that changes.
      if (answered_ < kFewestRequests * callers_) {
        ++answered_;
      }
    }
    return times;
  }

  std::int64_t callers_;
  Call call_;
  std::atomic<std::int64_t> answered_ = 0;
  steady_clock::duration elapsed_{};
  std::vector<double> times_;
};

Load measure_load(std::int64_t callers, const Call& alone, const Call& together,
                  const Batcher& batcher, const Arguments& arguments) {
  Crowd(callers, alone).take_turn(arguments.warmup);
  Crowd(callers, together).take_turn(arguments.warmup);

  const Distribution before = batcher.statistics().batch_rows;
  Crowd unbatched(callers, alone);
  Crowd batched(callers, together);
  std::optional<std::int64_t> first_half;
  std::optional<std::int64_t> second_half;
  if (arguments.runs) {
    first_half = (*arguments.runs + 1) / 2;
    second_half = *arguments.runs / 2;
  }
  // In this order, a steady drift of the machine's speed favours neither.
  unbatched.take_turn(first_half);
  batched.take_turn(first_half);
  if (second_half != 0) {
    batched.take_turn(second_half);
    unbatched.take_turn(second_half);
  }
  const Distribution after = batcher.statistics().batch_rows;
  const Distribution rows = {.count = after.count - before.count, .sum = after.sum - before.sum};
  return {callers, unbatched.result(), batched.result(), rows.mean()};
}

}  // namespace

LoadCurve measure_callers(const Session& session, const Batcher& batcher,
                          const std::vector<Input>& inputs, const Arguments& arguments) {
  RequestInputs request;
  for (const Input& input : inputs) {
    request.add({input.port.name, input.tensor});
  }
  const Options patient = {{"wait_for_room_us", -1}};
  std::vector<Runner> runners;
  const Call alone = [&](std::size_t caller) { runners[caller].run(); };
  const Call together = [&](std::size_t) { static_cast<void>(batcher.run(request, patient)); };

  std::vector<std::int64_t> steps = {1};
  while (steps.back() < arguments.callers) {
    steps.push_back(std::min(2 * steps.back(), arguments.callers));
  }
  Progress progress;
  progress.update("warming up", 0);
  batcher.warm_up(request);
  LoadCurve curve;
  for (const std::int64_t callers : steps) {
    progress.update("measuring",
                    static_cast<double>(curve.loads.size()) / static_cast<double>(steps.size()));
    while (std::ssize(runners) < callers) {
      runners.push_back(Runner::plain(session, inputs));
    }
    curve.loads.push_back(measure_load(callers, alone, together, batcher, arguments));
  }
  curve.unbatched_because = batcher.statistics().unbatched_because;
  return curve;
}

}  // namespace ortbind::cli
