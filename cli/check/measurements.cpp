// Figures for the report. They fail on wrong values or counts, never on a time.
#include <algorithm>
#include <chrono>
#include <functional>

#include "bench/latency.hpp"
#include "bench/runner.hpp"
#include "check/checks.hpp"
#include "check/expect.hpp"
#include "check/models.hpp"

namespace ortbind::cli::checks {
namespace {

/// The median microseconds of each job. They take turns, after a round that warms them up.
std::vector<double> median_times(const std::vector<std::function<void()>>& jobs) {
  using Timer = std::chrono::steady_clock;
  constexpr int kFewestRounds = 5;
  constexpr int kMostRounds = 200;
  for (const auto& job : jobs) {
    job();
  }
  std::vector<std::vector<double>> times(jobs.size());
  const auto deadline = Timer::now() + std::chrono::milliseconds(500);
  for (int round = 0; round < kFewestRounds || (round < kMostRounds && Timer::now() < deadline);
       ++round) {
    for (std::size_t job = 0; job < jobs.size(); ++job) {
      const auto start = Timer::now();
      jobs[job]();
      const auto elapsed = std::max(Timer::now() - start, Timer::duration(1));
      times[job].push_back(std::chrono::duration<double, std::micro>(elapsed).count());
    }
  }
  std::vector<double> medians(jobs.size());
  std::ranges::transform(times, medians.begin(),
                         [](const auto& each) { return Latencies(each).percentile(50); });
  return medians;
}

}  // namespace

Figures bandwidth(const Device& device) {
  constexpr std::int64_t kRows = 1 << 22;
  const Tensor original = as_rows(sample_rows(kRows, 1));
  const std::vector<std::byte> expected = original.to_bytes();
  const std::vector<Memory> memories = device.memories();
  Figures figures;
  for (const Memory& from : memories) {
    for (const Memory& to : memories) {
      if (device.has_own_memory() && from.is_host_accessible() && to.is_host_accessible()) {
        continue;
      }
      const Tensor source = original.clone(from);
      const Tensor target = zero_rows(kRows, to);
      // Apart from CUDA, a device may only have queued the copy. Reading from it waits.
      const bool must_wait = !to.is_host_accessible() && !device.is_on_cuda();
      const auto copy = [&] {
        source.copy_to(target);
        if (must_wait) {
          static_cast<void>(target.to_vector<float>(0, 1));
        }
      };
      const double microseconds = median_times({copy}).front();
      const std::string name = std::string(from.name()) + " to " + std::string(to.name());
      expect(target.to_bytes() == expected, "a copy from " + name + " differs from its source");
      figures.push_back({name, static_cast<double>(expected.size()) / microseconds / 1000, "GB/s"});
    }
  }
  return figures;
}

Figures bound_run(const Device& device) {
  const Session session = device.open(linear_model());
  std::vector<Input> inputs;
  inputs.push_back({session.inputs().front(), as_rows(sample_rows(1 << 17, 1))});
  Runner plain = Runner::plain(session, inputs);
  Runner bound = Runner::bound(session, inputs);
  const std::vector<double> times = median_times({[&] { plain.run(); }, [&] { bound.run(); }});
  expect_count(bound.transfers().total(), 0, "the bytes that the bound runs copied");
  return {{"plain", times[0], "us"},
          {"bound", times[1], "us"},
          {"speedup", times[0] / times[1], "times"}};
}

}  // namespace ortbind::cli::checks
