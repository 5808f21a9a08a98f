#include <algorithm>
#include <chrono>
#include <cstdint>
#include <stdexcept>
#include <utility>
#include <vector>

#include "bench/callers_report.hpp"
#include "bench/report.hpp"
#include "bench/runner.hpp"
#include "bench/sample_inputs.hpp"
#include "commands.hpp"
#include "console.hpp"
#include "model.hpp"

namespace ortbind::cli {
namespace {

using Clock = std::chrono::steady_clock;

// Without --runs: as many as fit in this time, within these limits.
constexpr std::chrono::duration<double> kDuration(3);
constexpr double kFewestRuns = 10;
constexpr double kMostRuns = 100'000;

/// Times the runs of one runner, and counts what they copy.
class Recorder {
 public:
  explicit Recorder(Runner& runner) : runner_(runner), before_(runner.transfers()) {}

  void run() {
    const auto start = Clock::now();
    runner_.run();
    // A coarse clock may not have moved, and ratios need a positive time.
    const auto elapsed = std::max(Clock::now() - start, Clock::duration(1));
    times_.push_back(std::chrono::duration<double, std::micro>(elapsed).count());
  }

  [[nodiscard]] Measurement result() const {
    return {Latencies(times_), runner_.transfers() - before_};
  }

 private:
  Runner& runner_;
  Transfers before_;
  std::vector<double> times_;
};

double fraction_done(const Arguments& arguments, std::int64_t runs, Clock::duration elapsed) {
  const auto done = static_cast<double>(runs);
  if (arguments.runs) {
    return done / static_cast<double>(*arguments.runs);
  }
  return std::min(done / kFewestRuns, std::max(elapsed / kDuration, done / kMostRuns));
}

std::pair<Measurement, Measurement> measure(const Session& session,
                                            const std::vector<Input>& inputs,
                                            const Arguments& arguments) {
  Progress progress;
  progress.update("warming up", 0);
  Runner plain = Runner::plain(session, inputs);
  Runner bound = Runner::bound(session, inputs);
  for (std::int64_t done = 0; done < arguments.warmup; ++done) {
    progress.update("warming up",
                    static_cast<double>(done) / static_cast<double>(arguments.warmup));
    plain.run();
    bound.run();
  }

  Recorder plain_runs(plain);
  Recorder bound_runs(bound);
  const auto start = Clock::now();
  double fraction = 0;
  for (std::int64_t done = 1; fraction < 1; ++done) {
    progress.update("measuring", fraction);
    // Taking turns, and turns at going first, gives both the same machine and the same caches.
    (done % 2 == 0 ? plain_runs : bound_runs).run();
    (done % 2 == 0 ? bound_runs : plain_runs).run();
    fraction = fraction_done(arguments, done, Clock::now() - start);
  }
  return {plain_runs.result(), bound_runs.result()};
}

template <class Report>
void print_report(const Report& report, const Arguments& arguments) {
  if (arguments.json) {
    report_as_json(report);
  } else {
    report_as_text(report);
  }
}

}  // namespace

void bench(const Arguments& arguments) {
  const Session session = open_model(arguments);
  const std::string device = session.describe().device;
  // Made first, so that a wrong option is not blamed on the inputs.
  const Batcher batcher =
      arguments.callers > 0 ? Batcher(session, as_options(arguments.batcher_options)) : Batcher();
  std::vector<Input> inputs = sample_inputs(session, arguments);
  try {
    if (arguments.callers > 0) {
      LoadCurve curve = measure_callers(session, batcher, inputs, arguments);
      print_report(CallersReport{arguments.model, device, std::move(inputs), std::move(curve)},
                   arguments);
    } else {
      auto [plain, bound] = measure(session, inputs, arguments);
      print_report(Comparison{arguments.model, device, std::move(inputs), std::move(plain),
                              std::move(bound)},
                   arguments);
    }
  } catch (const Error& error) {
    if (inputs.size() == arguments.inputs.size()) {
      throw;
    }
    throw std::runtime_error(
        std::string(error.what()) +
        "\nInputs were made up. If the model needs other sizes or values, use --dim or --input.");
  }
}

}  // namespace ortbind::cli
