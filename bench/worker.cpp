// One native side of a comparison, timed by Google Benchmark whenever `./dev bench` gives it a
// turn. tools/dev/benchmarks/_workers.py describes the arguments and the commands.
#include <benchmark/benchmark.h>
#include <dlfcn.h>

#include <cstdint>
#include <fstream>
#include <iostream>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "side.hpp"

namespace bench {
namespace {

void reply(double value) { std::cout << "= " << std::fixed << value << '\n' << std::flush; }

class TurnReporter : public benchmark::BenchmarkReporter {
 public:
  bool ReportContext(const Context& /*context*/) override { return true; }

  // The time is the threads' mean, and the iterations are their sum.
  void ReportRuns(const std::vector<Run>& runs) override {
    const Run& run = runs.at(0);
    reply(run.GetAdjustedRealTime() * static_cast<double>(run.threads));
  }
};

void register_turn(const std::vector<std::unique_ptr<Side>>& sides, int milliseconds) {
  auto* turn = benchmark::RegisterBenchmark("turn", [&sides](benchmark::State& state) {
    Side& side = *sides[state.thread_index()];
    for ([[maybe_unused]] auto iteration : state) {
      side.step();
    }
  });
  turn->Threads(static_cast<int>(sides.size()))->UseRealTime()->Unit(benchmark::kNanosecond);
  if (milliseconds == 0) {
    turn->Iterations(1);
  } else {
    turn->MinTime(milliseconds / 1000.0);
  }
}

using Counter = std::int64_t (*)();

Counter counter_named(const std::string& name) {
  if (name == "nothing") {
    return [] { return std::int64_t{0}; };
  }
  void* symbol = dlsym(RTLD_DEFAULT, "bench_thread_allocations");
  if (name != "native_allocations" || symbol == nullptr) {
    throw std::invalid_argument("cannot count " + name);
  }
  return reinterpret_cast<Counter>(symbol);
}

std::int64_t count(Side& side, Counter counter, int steps) {
  const std::int64_t before = counter();
  for (int i = 0; i < steps; ++i) {
    side.step();
  }
  return counter() - before;
}

std::size_t write_result(Side& side, const std::string& path) {
  const std::vector<float> values = side.result();
  std::ofstream file(path, std::ios::binary);
  file.write(reinterpret_cast<const char*>(values.data()), std::ssize(values) * sizeof(float));
  return values.size();
}

void serve(const std::string& name, const Settings& settings) {
  Sides known = floor_sides();
  known.merge(cpp_api_sides());
  known.emplace("limit/batches", make_batch_limit);
  known.emplace("limit/generations", make_generation_limit);
  std::vector<std::unique_ptr<Side>> sides(settings.number("threads"));
  for (std::unique_ptr<Side>& side : sides) {
    side = known.at(name)(settings);
  }
  register_turn(sides, settings.number("turn"));
  reply(0);

  TurnReporter reporter;
  for (std::string command; std::cin >> command;) {
    if (command == "time") {
      benchmark::RunSpecifiedBenchmarks(&reporter);
    } else if (command == "count") {
      std::string counter;
      int steps = 0;
      std::cin >> counter >> steps;
      reply(static_cast<double>(count(*sides[0], counter_named(counter), steps)));
    } else if (command == "result") {
      reply(static_cast<double>(write_result(*sides.back(), settings.text("result"))));
    } else {
      throw std::invalid_argument("unknown command " + command);
    }
  }
}

}  // namespace
}  // namespace bench

int main(int count, char** words) try {
  const std::vector<std::string> arguments(words, words + count);
  bench::Settings settings;
  for (const std::string& argument : arguments) {
    if (const std::size_t split = argument.find('='); split != std::string::npos) {
      settings.values[argument.substr(0, split)] = argument.substr(split + 1);
    }
  }
  int program_name_only = 1;
  benchmark::Initialize(&program_name_only, words);
  bench::serve(arguments.at(1), settings);
  return 0;
} catch (const std::exception& error) {
  std::cerr << "ortbind_bench: " << error.what() << '\n';
  return 1;
}
