// An allocation, a copy or a wait failing at each point of a program in turn. The call that meets
// the fault reports it, and when it is made again the program goes on to the right values.
#include <cstdint>
#include <functional>
#include <string>
#include <tuple>

#include "cuda/cuda.hpp"

namespace ortbind::test {
namespace {

struct Fault {
  const char* name;
  std::function<void(std::int64_t point)> arm;
  Code code;
};

// Each program makes its calls through this.
class Attempts {
 public:
  Attempts(Code expected, const Session& opened) : expected_(expected), opened_(opened) {}

  void operator()(const std::function<void()>& call) {
    const std::optional<Error> error = error_of(call);
    if (!error) {
      return;
    }
    EXPECT_EQ(error->code(), expected_) << error->what();
    failed_ = true;
    disarm();
    call();
  }

  static void disarm() {
    for (const char* setting : {"fail_allocation", "fail_copy", "fail_wait", "keep_failing"}) {
      sim::set(setting, 0);
    }
    gpu().set_limit(0);
  }

  [[nodiscard]] bool any_failed() const { return failed_; }

  [[nodiscard]] const Session& opened() const { return opened_; }

 private:
  Code expected_;
  const Session& opened_;
  bool failed_ = false;
};

struct Program {
  const char* name;
  std::function<void(Attempts&)> run;
  /// Too slow to open at every point, so it is opened once, with no fault.
  const char* model = nullptr;
};

void expect_values(Attempts& attempt, const std::function<Tensor()>& read, const Floats& expected) {
  Floats values;
  attempt([&] { values = floats(read()); });
  EXPECT_EQ(values, expected);
}

void tensors(Attempts& attempt) {
  Tensor x;
  Tensor staged;
  Tensor other;
  attempt([&] { x = rows(counting(6), gpu()); });
  attempt([&] { staged = zeros(pinned(), 3); });
  attempt([&] { Transfer::start(x, staged).wait(); });
  attempt([&] { other = staged.clone(gpu(1)); });
  attempt([&] { x.write(counting(6, 10)); });
  attempt([&] { other.copy_to(x); });
  expect_values(attempt, [&] { return x.slice(1, 1, 2); }, {2, 4, 6});
}

void runs(Attempts& attempt, const Options& options) {
  Binding binding;
  Tensor held;
  attempt([&] { binding = Binding(open("linear_pair", options)); });
  attempt([&] { binding.bind_output("p", gpu()); });
  attempt([&] { binding.bind_output("q", Memory::cpu()); });
  for (const std::int64_t count : {1, 1, 2}) {
    const Floats a = counting(2 * count, held.handle() > 0 ? 5 : 1);
    attempt([&] { binding.bind_input("a", rows(a)); });
    attempt([&] { binding.bind_input("b", rows({3, 4}, pinned())); });
    attempt([&] { binding.run(); });
    expect_values(attempt, [&] { return binding.output("p"); }, linear(a));
    expect_values(attempt, [&] { return binding.output("q"); }, linear({3, 4}));
    if (held.handle() <= 0) {
      attempt([&] { held = binding.output("p"); });
    }
  }
  expect_values(attempt, [&] { return held.retain(); }, {7, 10});
}

void state(Attempts& attempt, const Options& options) {
  Session session;
  attempt([&] { session = open("state_rnn", options); });
  const Tensor y = zeros(Memory::cpu(), 2);
  Binding binding;
  Binding fork;
  attempt([&] { binding = bound(session, rows({1, 2, 3, 4}), y); });
  attempt([&] { fork = bound(session, rows({0, 0, 0, 0}), y); });
  const auto expect_step = [&](Binding& each, const Floats& expected) {
    attempt([&] {
      each.start();
      each.wait();
    });
    EXPECT_EQ(floats(y), expected);
  };
  attempt([&] { binding.bind_state("h_out", "h_in", rows({1, 1, 1, 1})); });
  expect_step(binding, {30, 40, 50, 60});
  attempt([&] { binding.reorder_state({1, 0}); });
  expect_step(binding, {110, 140, 90, 120});
  attempt([&] { binding.fork_state_into(fork); });
  expect_step(fork, {220, 280, 180, 240});
  attempt([&] { binding.reset_state(); });
  expect_step(binding, {30, 40, 50, 60});
  EXPECT_EQ(binding.runs(), 3);
}

void cache(Attempts& attempt) {
  Binding binding;
  attempt([&] { binding = Binding(attempt.opened()); });
  const auto expect_step = [&](const Longs& tokens, const Floats& sums) {
    attempt([&] { binding.bind_input("input_ids", Tensor::of(tokens, {2, 1})); });
    attempt([&] { binding.run(); });
    expect_values(attempt, [&] { return binding.output("logits"); }, sums);
  };
  attempt([&] { binding.bind_kv_cache(8, {{"batch", 2}}); });
  expect_step({1, 10}, {1, 0, 10, 0});
  expect_step({2, 20}, {3, 1, 30, 1});
  attempt([&] { binding.reorder_state({1, 0}); });
  attempt([&] { binding.truncate_state(1); });
  expect_step({40, 4}, {50, 1, 5, 1});
  EXPECT_EQ(binding.state_length(), 2);
}

void pool(Attempts& attempt) {
  Binding prototype;
  Pool slots;
  attempt([&] { prototype = bound(open("state_rnn"), rows({1, 2}, gpu()), zeros(gpu())); });
  attempt([&] { prototype.bind_state("h_out", "h_in"); });
  attempt([&] { slots = Pool(prototype, 1); });
  for (int caller = 0; caller < 2; ++caller) {
    Binding binding;
    attempt([&] { binding = slots.take(std::chrono::seconds(30)); });
    attempt([&] { binding.run(); });
    expect_values(attempt, [&] { return binding.output("y"); }, {10, 20});
    attempt([&] { binding.input("x").write({8.0F, 9.0F}); });
  }
}

std::function<void(std::int64_t)> simulated(const char* setting, bool lasting = false) {
  return [=](std::int64_t point) {
    sim::set("keep_failing", lasting ? 1 : 0);
    sim::set(setting, point);
  };
}

// An arena asks the driver again for less, so an allocation must go on failing to be noticed.
const std::array kFaults{
    Fault{"Allocation", simulated("fail_allocation", true), Code::kOutOfMemory},
    Fault{"Limit", [](std::int64_t point) { gpu().set_limit((16 * point) - 12); },
          Code::kOutOfMemory},
    Fault{"Copy", simulated("fail_copy"), Code::kFailed},
    Fault{"Wait", simulated("fail_wait"), Code::kFailed},
};

void on_a_stream(Attempts& attempt) {
  const cuda::Stream stream;
  state(attempt, {stream.option()});
}

const Options kCapture{{"graph_capture", true}};

const std::array kPrograms{
    Program{"Tensors", tensors},
    Program{"Runs", [](Attempts& attempt) { runs(attempt, {}); }},
    Program{"Graphs", [](Attempts& attempt) { runs(attempt, kCapture); }},
    Program{"State", [](Attempts& attempt) { state(attempt, {}); }},
    Program{"StateWithGraphs", [](Attempts& attempt) { state(attempt, kCapture); }},
    Program{"StateOnAStream", on_a_stream},
    Program{"Cache", cache, "decoder_sum"},
    Program{"Pool", pool},
};

class FaultsOnSim : public CudaTest,
                    public ::testing::WithParamInterface<std::tuple<std::size_t, std::size_t>> {
 protected:
  void TearDown() override {
    Attempts::disarm();
    CudaTest::TearDown();
  }
};

TEST_P(FaultsOnSim, EachPointFailsCleanly) {
  const Fault& fault = kFaults.at(std::get<0>(GetParam()));
  const Program& program = kPrograms.at(std::get<1>(GetParam()));
  const Session opened = program.model != nullptr ? open(program.model) : Session();
  const std::int64_t objects = runtime::live_objects();
  int failures = 0;
  for (std::int64_t point = 1; !HasFailure(); ++point) {
    SCOPED_TRACE("at point " + std::to_string(point));
    for (const Memory& memory : {gpu(0), gpu(1), pinned()}) {
      memory.shrink();
    }
    sim::reset_ledger();
    Attempts attempt(fault.code, opened);
    fault.arm(point);
    EXPECT_NO_THROW(program.run(attempt));
    Attempts::disarm();
    EXPECT_EQ(runtime::live_objects(), objects);
    if (!attempt.any_failed() && sim::count("injected_faults") == 0) {
      break;
    }
    failures += attempt.any_failed() ? 1 : 0;
    // ONNX Runtime waits for the device whenever a CUDA call fails, even while it captures.
    sim::excuse("cudaDeviceSynchronize during graph capture");
  }
  EXPECT_GT(failures, 0);
}

INSTANTIATE_TEST_SUITE_P(Every, FaultsOnSim,
                         ::testing::Combine(::testing::Range(std::size_t{0}, kFaults.size()),
                                            ::testing::Range(std::size_t{0}, kPrograms.size())),
                         [](const auto& test) {
                           return std::string(kFaults.at(std::get<0>(test.param)).name) + "In" +
                                  kPrograms.at(std::get<1>(test.param)).name;
                         });

}  // namespace
}  // namespace ortbind::test
