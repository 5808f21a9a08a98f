// State that the caller names. In the model "state_rnn", h_out = 2 h_in + x and y = 10 h_out.
#include "support/support.hpp"

namespace ortbind::test {
namespace {

Binding recurrent(const Session& session, const Options& options = {}) {
  Binding binding(session);
  binding.bind_state("h_out", "h_in", options);
  binding.bind_output("y", session.memory());
  return binding;
}

Binding recurrent(const Options& options = {}) { return recurrent(open("state_rnn"), options); }

Floats step(Binding& binding, const Floats& x) { return run_on(binding, rows(x)); }

Floats state_of(const Binding& binding) { return floats(binding.input("h_in")); }

TEST(State, StartsAsZerosAndAdvancesOncePerRun) {
  Binding binding = recurrent();
  EXPECT_EQ(state_of(binding), (Floats{0, 0}));
  EXPECT_EQ(binding.state_length(), 0);
  EXPECT_EQ(step(binding, {1, 2}), (Floats{10, 20}));
  EXPECT_EQ(step(binding, {1, 0}), (Floats{30, 40}));
  EXPECT_EQ(step(binding, {0, 1}), (Floats{60, 90}));
  EXPECT_EQ(state_of(binding), (Floats{6, 9}));
  EXPECT_EQ(binding.state_length(), 3);
}

TEST(State, StartsAsACopyOfTheGivenTensorAndResetsToIt) {
  for (const Memory& memory : {Memory::cpu(), device_memory()}) {
    const Tensor initial = rows({1, 2, 3, 4}, memory);
    Binding binding(open("state_rnn"));
    binding.bind_state("h_out", "h_in", initial);
    initial.write({9, 9, 9, 9});
    for (int round = 0; round < 2; ++round) {
      EXPECT_EQ(step(binding, {0, 0, 0, 1}), (Floats{20, 40, 60, 90}));
      EXPECT_EQ(step(binding, {0, 0, 0, 0}), (Floats{40, 80, 120, 180}));
      binding.reset_state();
    }
    EXPECT_EQ(floats(initial), (Floats{9, 9, 9, 9}));
  }
}

TEST(State, ResetsToZerosAfterAnyNumberOfRuns) {
  Binding binding = recurrent();
  for (int runs = 1; runs <= 3; ++runs) {
    EXPECT_EQ(step(binding, {1, 2}), (Floats{10, 20}));
    for (int run = 1; run < runs; ++run) {
      binding.run();
    }
    binding.reset_state();
    EXPECT_EQ(binding.state_length(), 0);
  }
}

TEST(State, IsReadAsACopyOnTheDevice) {
  Binding binding = recurrent();
  step(binding, {1, 2});
  const Tensor held = binding.output("h_out");
  EXPECT_EQ(held.memory(), device_memory());
  binding.output("h_out").write({7, 7});
  binding.input("h_in").write({8, 8});
  EXPECT_EQ(step(binding, {0, 0}), (Floats{20, 40}));
  EXPECT_EQ(step(binding, {0, 0}), (Floats{40, 80}));
  EXPECT_EQ(floats(held), (Floats{1, 2}));
}

TEST(State, AdvancesWithoutCopyingOrAllocating) {
  Binding binding(open("state_rnn"), {{"strict", true}});
  const Tensor y = rows({0, 0}, device_memory());
  binding.bind_state("h_out", "h_in");
  binding.bind_input("x", rows({1, 0}, device_memory()));
  binding.bind_output("y", y);
  binding.run();
  const Transfers copied = runtime::transfers();
  const std::int64_t allocations = runtime::allocations();
  for (int run = 1; run < 10; ++run) {
    binding.run();
  }
  EXPECT_EQ(runtime::transfers() - copied, Transfers{});
  EXPECT_EQ(runtime::allocations(), allocations);
  EXPECT_EQ(floats(y), (Floats{10230, 0}));
}

TEST(State, OutlivesClearingTheInputsAndOutputs) {
  Binding binding = recurrent();
  step(binding, {1, 2});
  binding.clear_inputs();
  binding.clear_outputs();
  EXPECT_EQ(step(binding, {0, 0}), (Floats{20, 40}));
  EXPECT_EQ(step(binding, {0, 0}), (Floats{40, 80}));
}

TEST(State, AdvancesOnceInAStartedRunAndIsBusyUntilTheWait) {
  Binding binding = recurrent();
  Binding other = recurrent();
  binding.bind_input("x", rows({1, 2}));
  binding.start();
  EXPECT_ERROR(binding.reset_state(), Code::kBusy);
  EXPECT_ERROR(binding.truncate_state(0), Code::kBusy);
  EXPECT_ERROR(binding.reorder_state({0}), Code::kBusy);
  EXPECT_ERROR(binding.state_length(), Code::kBusy);
  EXPECT_ERROR(binding.fork_state_into(other), Code::kBusy);
  EXPECT_ERROR(other.fork_state_into(binding), Code::kBusy);
  binding.wait();
  binding.wait();
  EXPECT_EQ(binding.state_length(), 1);
  EXPECT_EQ(state_of(binding), (Floats{1, 2}));
}

TEST(State, OfFixedShapeOnlyGoesBackToTheStart) {
  Binding binding = recurrent();
  step(binding, {1, 2});
  step(binding, {1, 2});
  EXPECT_ERROR(binding.truncate_state(1), Code::kInvalidState, "h_in");
  binding.truncate_state(2);
  EXPECT_EQ(state_of(binding), (Floats{3, 6}));
  binding.truncate_state(0);
  EXPECT_EQ(step(binding, {1, 2}), (Floats{10, 20}));
}

TEST(State, IsReorderedIntoABatchOfAnySizeUntilTheReset) {
  Binding binding = recurrent({{"batch", 2}});
  step(binding, {1, 2, 3, 4});
  binding.reorder_state({1, 0});
  EXPECT_EQ(state_of(binding), (Floats{3, 4, 1, 2}));
  binding.reorder_state({1, 1, 0});
  EXPECT_EQ(step(binding, {0, 0, 1, 1, 0, 0}), (Floats{20, 40, 30, 50, 60, 80}));
  binding.reorder_state({1});
  EXPECT_EQ(step(binding, {0, 0}), (Floats{60, 100}));
  EXPECT_EQ(binding.state_length(), 3);
  binding.reset_state();
  EXPECT_EQ(state_of(binding), (Floats{0, 0, 0, 0}));
}

TEST(State, RefusesRowsThatItDoesNotHave) {
  Binding binding = recurrent({{"batch", 2}});
  step(binding, {1, 2, 3, 4});
  EXPECT_ERROR(binding.reorder_state({0, 2}), Code::kInvalidArgument, "2");
  EXPECT_ERROR(binding.reorder_state({-1, 0}), Code::kInvalidArgument, "-1");
  EXPECT_ERROR(binding.reorder_state({}), Code::kInvalidArgument);
  EXPECT_EQ(state_of(binding), (Floats{1, 2, 3, 4}));
}

TEST(State, OfSeveralTensorsMovesTogetherAlongAnInnerBatchAxis) {
  Binding binding(open("state_layers"));
  binding.bind_state("h_out", "h_in", {{"batch", 2}});
  binding.bind_state("c_out", "c_in", {{"batch", 2}});
  binding.bind_input("x", Tensor::of(counting(8), {2, 2, 2}));
  binding.run();
  binding.run();
  binding.reorder_state({1});
  EXPECT_EQ(binding.input("h_in").shape(), (Shape{2, 1, 2}));
  EXPECT_EQ(floats(binding.input("h_in")), (Floats{6, 8, 14, 16}));
  EXPECT_EQ(floats(binding.input("c_in")), (Floats{9, 12, 21, 24}));
}

TEST(State, ForksIntoABindingThatThenGoesItsOwnWay) {
  const Session session = open("state_rnn");
  Binding source = recurrent(session);
  Binding undeclared(session);
  Binding of_another_session = recurrent({{"batch", 3}});
  Binding on_the_host(open("state_rnn", {{"device", "cpu"}}));
  step(source, {1, 2});
  for (Binding* target : {&undeclared, &of_another_session, &on_the_host}) {
    source.fork_state_into(*target);
    EXPECT_EQ(target->state_length(), 1);
    EXPECT_EQ(step(*target, {5, 5}), (Floats{70, 90}));
    EXPECT_EQ(step(*target, {0, 0}), (Floats{140, 180}));
  }
  EXPECT_EQ(step(source, {0, 0}), (Floats{20, 40}));
  on_the_host.fork_state_into(source);
  on_the_host.close();
  EXPECT_EQ(step(source, {0, 0}), (Floats{280, 360}));
}

TEST(State, RefusesToForkIntoAModelThatCannotHoldIt) {
  Binding source = recurrent();
  Binding other_names(open("linear"));
  Binding other_rank(open("state_layers"));
  EXPECT_ERROR(source.fork_state_into(other_names), Code::kUnknownName, "h_");
  EXPECT_ERROR(source.fork_state_into(other_rank), Code::kShapeMismatch, "h_in");
  EXPECT_EQ(run_on(other_names, rows({1, 2})), linear({1, 2}));
  EXPECT_ERROR(other_rank.state_length(), Code::kInvalidState);
}

TEST(State, RefusesAPairThatTheModelDoesNotHave) {
  Binding binding(open("state_rnn"));
  EXPECT_ERROR(binding.bind_state("h", "h_in"), Code::kUnknownName, "h_out");
  EXPECT_ERROR(binding.bind_state("h_out", "h"), Code::kUnknownName, "h_in");
  EXPECT_ERROR(binding.bind_state("h_in", "h_out"), Code::kUnknownName);
  EXPECT_ERROR(binding.bind_state("h_out", "h_in", Tensor::of({1, 2}, {1, 2})), Code::kTypeMismatch,
               "h_in", "float32", "int32");
  EXPECT_ERROR(binding.bind_state("h_out", "h_in", Tensor::of(counting(3), {1, 3})),
               Code::kShapeMismatch, "h_in");
  EXPECT_ERROR(binding.bind_state("h_out", "h_in", {{"axis", 2}}), Code::kInvalidArgument, "axis");
  EXPECT_ERROR(binding.bind_state("h_out", "h_in", {{"batch", 0}}), Code::kInvalidArgument,
               "batch");
  EXPECT_ERROR(binding.bind_state("h_out", "h_in", {{"axle", 0}}), Code::kInvalidArgument, "axis");
  binding.bind_state("h_out", "h_in");
  EXPECT_EQ(step(binding, {1, 2}), (Floats{10, 20}));
}

TEST(State, CannotBeBoundOver) {
  Binding binding = recurrent();
  step(binding, {1, 2});
  EXPECT_ERROR(binding.bind_input("h_in", rows({5, 5})), Code::kInvalidState, "h_in", "state");
  EXPECT_ERROR(binding.bind_output("h_out", rows({5, 5})), Code::kInvalidState, "h_out", "state");
  EXPECT_EQ(step(binding, {0, 0}), (Floats{20, 40}));
}

TEST(State, IsNeededByEveryCallOnIt) {
  Binding binding(open("state_rnn"));
  Binding other = recurrent();
  EXPECT_ERROR(binding.state_length(), Code::kInvalidState, "state");
  EXPECT_ERROR(binding.truncate_state(0), Code::kInvalidState, "state");
  EXPECT_ERROR(binding.reorder_state({0}), Code::kInvalidState, "state");
  EXPECT_ERROR(binding.fork_state_into(other), Code::kInvalidState, "state");
}

TEST(State, StaysWhenTheModelGivesItAnotherShape) {
  Binding binding(open("state_replaced"));
  binding.bind_state("h_out", "h_in", rows({1, 2}), {{"axis", "none"}});
  binding.bind_input("x", rows({1, 1, 1, 1}));
  EXPECT_TRUE(error_of([&] { binding.run(); }));
  EXPECT_EQ(step(binding, {3, 4}), (Floats{10, 20}));
  EXPECT_EQ(step(binding, {0, 0}), (Floats{60, 80}));
}

/// The model has written its new state by the time that it reaches the gate.
class InterruptedState : public ::testing::Test {
 protected:
  InterruptedState() { step(binding, {1, 2}); }

  void expect_unchanged() {
    EXPECT_ERROR(binding.output("y"), Code::kInvalidState);
    EXPECT_ERROR(binding.output("h_out"), Code::kInvalidState);
    EXPECT_EQ(binding.state_length(), 1);
    EXPECT_EQ(state_of(binding), (Floats{1, 2}));
    EXPECT_EQ(step(binding, {0, 1}), (Floats{20, 50}));
  }

  Binding binding = recurrent(open_gated("state_rnn_gated"));
};

TEST_F(InterruptedState, StaysAfterAFailedRun) {
  Gate::fail_next();
  EXPECT_ERROR(binding.run(), Code::kFailed);
  expect_unchanged();
}

TEST_F(InterruptedState, StaysAfterACancelledRun) {
  Gate gate;
  binding.start();
  gate.await();
  binding.cancel();
  gate.open();
  EXPECT_ERROR(binding.wait(), Code::kCancelled);
  expect_unchanged();
}

/// In the model "state_growing", present is past followed by x, and y = 10 present.
class GrowingState : public ::testing::Test {
 protected:
  Floats append(const Floats& x, std::int64_t batch = 1) {
    return run_on(binding, Tensor::of(x, {batch, std::ssize(x) / 2 / batch, 2}));
  }

  Binding binding{open("state_growing")};
};

TEST_F(GrowingState, StartsEmptyAndGrowsByAnyAmount) {
  binding.bind_state("present", "past");
  EXPECT_EQ(binding.input("past").shape(), (Shape{1, 0, 2}));
  EXPECT_EQ(append({1, 2, 3, 4}), (Floats{10, 20, 30, 40}));
  EXPECT_EQ(append({5, 6}), (Floats{10, 20, 30, 40, 50, 60}));
  append(counting(200, 7));
  EXPECT_EQ(binding.state_length(), 103);
  EXPECT_EQ(floats(binding.output("present")), counting(206));
}

TEST_F(GrowingState, StartsAsTheGivenTensorAndResetsToIt) {
  binding.bind_state("present", "past", Tensor::of(counting(2), {1, 1, 2}), {{"axis", 1}});
  for (int round = 0; round < 2; ++round) {
    EXPECT_EQ(binding.state_length(), 1);
    EXPECT_EQ(append({3, 4}), (Floats{10, 20, 30, 40}));
    binding.reset_state();
  }
}

TEST_F(GrowingState, GrowsWithoutACopy) {
  binding.bind_state("present", "past");
  binding.bind_input("x", Tensor::of(counting(2), {1, 1, 2}, device_memory()));
  const Transfers before = runtime::transfers();
  for (int run = 0; run < 5; ++run) {
    binding.run();
  }
  EXPECT_EQ(runtime::transfers() - before, Transfers{});
  EXPECT_EQ(binding.state_length(), 5);
}

TEST_F(GrowingState, IsTruncatedReorderedAndForkedRowByRow) {
  binding.bind_state("present", "past", {{"batch", 2}});
  append(counting(12), 2);
  binding.truncate_state(2);
  binding.reorder_state({1, 0});
  EXPECT_EQ(append({0, 0, 1, 1}, 2), (Floats{70, 80, 90, 100, 0, 0, 10, 20, 30, 40, 10, 10}));
  Binding fork(open("state_growing"));
  binding.fork_state_into(fork);
  binding.reset_state();
  fork.truncate_state(1);
  EXPECT_EQ(floats(fork.input("past")), (Floats{7, 8, 1, 2}));
  EXPECT_EQ(binding.input("past").shape(), (Shape{2, 0, 2}));
}

TEST_F(GrowingState, RefusesALengthThatItDoesNotHave) {
  binding.bind_state("present", "past");
  append({1, 2, 3, 4});
  EXPECT_ERROR(binding.truncate_state(3), Code::kInvalidArgument, "3", "2");
  EXPECT_ERROR(binding.truncate_state(-1), Code::kInvalidArgument, "-1");
  EXPECT_EQ(append({5, 6}), (Floats{10, 20, 30, 40, 50, 60}));
}

}  // namespace
}  // namespace ortbind::test
