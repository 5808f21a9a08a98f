// Recurrent state, on a model that sums its inputs.
#include "check/checks.hpp"
#include "check/expect.hpp"
#include "check/models.hpp"

namespace ortbind::cli::checks {
namespace {

Tensor flat_shape(std::int64_t size = -1) { return Tensor::of<std::int64_t>({size}); }

/// Each run adds `rows` to the state.
Binding summing(const Session& session, const Floats& rows) {
  Binding binding(session);
  binding.bind_state("sum_out", "sum_in", {{"batch", rows.size() / 2}});
  binding.bind_input("x", as_rows(rows, session.memory()));
  binding.bind_input("shape", flat_shape());
  return binding;
}

void expect_sum(Binding& binding, const Floats& expected, const std::string& what) {
  binding.run();
  expect_values(binding.output("y"), expected, what);
}

}  // namespace

void state_advances_once(const Device& device) {
  const Floats rows = sample_rows(2, 1);
  Binding binding = summing(device.open(running_sum_model()), rows);
  int steps = 0;
  while (steps < 3) {
    expect_sum(binding, scaled(rows, ++steps), "the state after a run");
  }

  binding.bind_input("shape", flat_shape(7));
  expect_refusal(Code::kFailed, "a Reshape to the wrong size", [&] { binding.run(); });
  binding.bind_input("shape", flat_shape());
  expect_sum(binding, scaled(rows, ++steps), "the state after a failed run");

  // The run may be over before it is cancelled. Either way, the state must agree with its outcome.
  for (int round = 0; round < 10; ++round) {
    binding.start();
    binding.cancel();
    try {
      binding.wait();
      ++steps;
    } catch (const Error& error) {
      if (error.code() != Code::kCancelled) {
        throw;
      }
    }
    expect_sum(binding, scaled(rows, ++steps), "the state after cancelling a run");
  }
  expect_count(binding.state_length(), steps, "the length of the state");
  expect_count(binding.transfers().device_to_host, 0, "the bytes that left the device");
}

void rearranged_state(const Device& device) {
  const Floats rows = {1, 2, 30, 40};
  Binding binding = summing(device.open(running_sum_model()), rows);
  Binding fork = summing(device.open(running_sum_model()), scaled(rows, -3));
  expect_sum(binding, rows, "the state after a run");
  const Tensor copy = binding.output("sum_out");
  binding.fork_state_into(fork);
  binding.reorder_state({1, 0});
  expect_sum(binding, {31, 42, 31, 42}, "reordered state");
  expect_sum(fork, scaled(rows, -2), "state that was forked into another session");
  binding.reset_state();
  expect_sum(binding, rows, "state that was reset");
  expect_sum(binding, scaled(rows, 2), "the state of the run after that");
  expect_values(copy, rows, "a copy of earlier state");
}

void graph_state(const Device& device) {
  const Floats rows = sample_rows(2, 1);
  Binding binding = summing(device.open_with_graphs(running_sum_model()), rows);
  for (int round = 0; round < 2; ++round) {
    for (int steps = 1; steps <= 5; ++steps) {
      expect_sum(binding, scaled(rows, steps), "the state of step " + std::to_string(steps));
    }
    binding.reset_state();
  }
  expect(binding.graph_replays() > 0, "no graph was replayed");
  expect_count(binding.runs_without_graph(), 0, "the runs without a graph");
}

}  // namespace ortbind::cli::checks
