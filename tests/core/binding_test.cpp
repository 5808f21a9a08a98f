// What runs read and leave behind: inputs are fresh, results stay, and shapes may change.
#include <cstdint>
#include <vector>

#include "support/support.hpp"

namespace ortbind::test {
namespace {

TEST(FreshInputs, ARunSeesAWriteMadeAfterBinding) {
  const Session session = open("linear");
  for (const Memory& memory : all_memories()) {
    SCOPED_TRACE(memory.name());
    Binding binding(session);
    const Tensor x = rows({0, 0}, memory);
    binding.bind_input("x", x);
    for (const Floats& elements : {Floats{1, 2}, Floats{3, 4}, Floats{-5, 6}}) {
      x.write(elements);
      binding.run();
      EXPECT_EQ(floats(binding.output("y")), linear(elements));
    }
  }
}

TEST(FreshInputs, ARunSeesAWriteToWrappedMemory) {
  Floats x = {1, 2};
  Binding binding(open("linear"));
  EXPECT_EQ(run_on(binding, Tensor::wrap(x, {1, 2})), (Floats{7, 10}));
  x[1] = 0;
  binding.run();
  EXPECT_EQ(floats(binding.output("y")), (Floats{1, 2}));
}

TEST(FreshInputs, ARunSeesWhatAnotherRunWroteInPlace) {
  const Session session = open("linear");
  for (const Memory& memory : all_memories()) {
    SCOPED_TRACE(memory.name());
    const Tensor between = rows({0, 0}, memory);
    Binding first(session);
    Binding second(session);
    first.bind_output("y", between);
    second.bind_input("x", between);
    for (const Floats& x : {Floats{1, 2}, Floats{3, 4}}) {
      first.bind_input("x", rows(x));
      first.run();
      second.run();
      EXPECT_EQ(floats(second.output("y")), linear(linear(x)));
    }
  }
}

TEST(FreshInputs, AnInputThatTheModelWantsOnTheHostIsFreshInAnyMemory) {
  const Session session = open("reshape");
  for (const Memory& memory : all_memories()) {
    SCOPED_TRACE(memory.name());
    const Tensor shape = Tensor::of(Longs{2, 3}, {2}, memory);
    Binding binding(session);
    binding.bind_input("shape", shape);
    EXPECT_EQ(run_on(binding, rows(counting(6), memory)), counting(6));
    shape.write(Longs{6, 1});
    binding.run();
    EXPECT_EQ(binding.output("y").shape(), (Shape{6, 1}));
  }
}

TEST(FreshInputs, OneTensorMayFeedTwoInputs) {
  Binding binding(open("linear_pair"));
  const Tensor both = rows({1, 2});
  binding.bind_input("a", both);
  binding.bind_input("b", both);
  both.write(Floats{3, 4});
  binding.run();
  EXPECT_EQ(floats(binding.output("p")), linear({3, 4}));
  EXPECT_EQ(floats(binding.output("q")), linear({3, 4}));
}

TEST(FreshInputs, AnInputMayMoveBetweenMemories) {
  Binding binding(open("linear"));
  float first = 0;
  for (int round = 0; round < 2; ++round) {
    for (const Memory& memory : all_memories()) {
      const Floats x = counting(4, ++first);
      EXPECT_EQ(run_on(binding, rows(x, memory)), linear(x)) << memory.name();
    }
  }
}

TEST(StableResults, LaterRunsLeaveHeldResultsAlone) {
  const Session session = open("linear");
  for (const Memory& memory : all_memories()) {
    SCOPED_TRACE(memory.name());
    Binding binding(session);
    const Tensor x = rows({0, 0});
    binding.bind_input("x", x);
    binding.bind_output("y", memory);
    std::vector<Tensor> held;
    for (const float first : counting(4)) {
      x.write(counting(2, first));
      binding.run();
      held.push_back(binding.output("y"));
    }
    float first = 0;
    for (const Tensor& result : held) {
      EXPECT_EQ(result.memory_name(), memory.name());
      EXPECT_EQ(floats(result), linear(counting(2, ++first)));
    }
  }
}

TEST(StableResults, AResultIsHeldByItsReshapeAndByAnotherBinding) {
  const Session session = open("linear_fixed");
  Binding binding(session);
  Binding other(session);
  run_on(binding, rows({1, 2}));
  const Tensor flat = binding.output("y").reshape({2});
  run_on(binding, rows({3, 4}));
  other.bind_input("x", binding.output("y"));
  run_on(binding, rows({5, 6}));
  other.run();
  EXPECT_EQ(floats(flat), linear({1, 2}));
  EXPECT_EQ(floats(other.output("y")), linear(linear({3, 4})));
}

TEST(StableResults, AResultMayBeTheNextInput) {
  Binding binding(open("linear"));
  Floats expected = run_on(binding, rows({1, 2}));
  for (int step = 0; step < 4; ++step) {
    expected = linear(expected);
    EXPECT_EQ(run_on(binding, binding.output("y")), expected);
  }
}

TEST(StableResults, AnOutputBoundToATensorIsWrittenInPlace) {
  const Session session = open("linear");
  for (const Memory& memory : all_memories()) {
    SCOPED_TRACE(memory.name());
    const Tensor y = rows({0, 0}, memory);
    Binding binding(session);
    binding.bind_output("y", y);
    for (const Floats& x : {Floats{1, 2}, Floats{3, 4}}) {
      EXPECT_EQ(run_on(binding, rows(x)), linear(x));
      EXPECT_EQ(floats(y), linear(x));
    }
    y.write(Floats{8, 9});
    EXPECT_EQ(floats(binding.output("y")), (Floats{8, 9}));
  }
}

TEST(StableResults, ATensorThatIsNoLongerBoundIsNoLongerWritten) {
  const Session session = open("linear");
  for (const Memory& memory : all_memories()) {
    SCOPED_TRACE(memory.name());
    const Tensor replaced = rows({0, 0}, memory);
    const Tensor cleared = rows({0, 0}, memory);
    Binding binding(session);
    binding.bind_output("y", replaced);
    run_on(binding, rows({1, 2}));
    binding.bind_output("y", memory);
    run_on(binding, rows({3, 4}));
    binding.bind_output("y", cleared);
    run_on(binding, rows({5, 6}));
    binding.clear_outputs();
    EXPECT_EQ(run_on(binding, rows({7, 8})), linear({7, 8}));
    EXPECT_EQ(floats(replaced), linear({1, 2}));
    EXPECT_EQ(floats(cleared), linear({5, 6}));
  }
}

TEST(StableResults, AnOutputThatIsAnInputDoesNotAliasIt) {
  const Session session = open("passthrough");
  for (const Memory& from : all_memories()) {
    for (const Memory& to : all_memories()) {
      SCOPED_TRACE(testing::Message() << from.name() << " to " << to.name());
      const Tensor x = rows({1, 2}, from);
      Binding binding(session);
      binding.bind_input("x", x);
      binding.bind_output("x", to);
      binding.run();
      const Tensor held = binding.output("x");
      x.write(Floats{3, 4});
      binding.run();
      EXPECT_EQ(held.memory_name(), to.name());
      EXPECT_EQ(floats(held), (Floats{1, 2}));

      const Tensor target = rows({0, 0}, to);
      binding.bind_output("x", target);
      binding.run();
      EXPECT_EQ(floats(target), (Floats{3, 4}));
    }
  }
}

TEST(StableResults, AnIdentityDoesNotAliasItsInput) {
  Binding binding(open("identity"));
  const Tensor x = rows({1, 2}, device_memory());
  run_on(binding, x);
  x.write(Floats{3, 4});
  EXPECT_EQ(floats(binding.output("y")), (Floats{1, 2}));
}

TEST(StableResults, WritingToAResultCannotChangeTheModelsWeights) {
  const Session session = open("passthrough");
  for (const Memory& memory : all_memories()) {
    SCOPED_TRACE(memory.name());
    Binding binding(session);
    binding.bind_output("y", memory);
    binding.bind_output("w", memory);
    run_on(binding, rows({1, 2}));
    binding.output("w").write(Floats(4, 0));
    EXPECT_EQ(run_on(binding, rows({1, 2})), linear({1, 2}));
    EXPECT_EQ(floats(binding.output("w")), counting(4));

    const Tensor target = rows(Floats(4, 0), memory);
    binding.bind_output("w", target);
    binding.run();
    EXPECT_EQ(floats(target), counting(4));
  }
}

TEST(ChangingShapes, OutputsFollowTheInputWithNoRebinding) {
  const Session session = open("linear");
  for (const Memory& from : all_memories()) {
    for (const Memory& to : all_memories()) {
      Binding binding(session);
      binding.bind_output("y", to);
      for (const std::int64_t count : {1, 3, 3, 0, 0, 2, 500, 1}) {
        SCOPED_TRACE(testing::Message() << count << ", " << from.name() << " to " << to.name());
        const Floats x = counting(2 * count);
        EXPECT_EQ(run_on(binding, rows(x, from)), linear(x));
        EXPECT_EQ(binding.output("y").shape(), (Shape{count, 2}));
      }
    }
  }
}

TEST(ChangingShapes, RanksChangeToo) {
  Binding binding(open("identity"));
  for (const Memory& memory : all_memories()) {
    for (const Shape& shape : {Shape{}, Shape{1}, Shape{2, 3}, Shape{3, 2}, Shape{0}, Shape{},
                               Shape{4, 0, 5}, Shape{1, 2, 1, 2, 1, 2}}) {
      const Tensor x = Tensor::allocate(memory, kFloat, shape);
      x.write(counting(x.size()));
      EXPECT_EQ(run_on(binding, x), counting(x.size()));
      EXPECT_EQ(binding.output("y").shape(), shape);
    }
  }
}

TEST(ChangingShapes, AShapeMayDependOnTheValuesOfAnInput) {
  Binding binding(open("reshape"));
  const Tensor shape = Tensor::of(Longs{1, 6});
  binding.bind_input("x", rows(counting(6), device_memory()));
  binding.bind_input("shape", shape);
  for (const Shape& wanted : {Shape{1, 6}, Shape{1, 6}, Shape{2, 3}, Shape{6, 1}}) {
    shape.write(wanted);
    binding.run();
    EXPECT_EQ(binding.output("y").shape(), wanted);
  }
}

TEST(ChangingShapes, TensorsOfOneBufferNeedNoNewMemory) {
  const Buffer inputs = Buffer::allocate(device_memory(), 64);
  const Buffer outputs = Buffer::allocate(device_memory(), 64);
  Binding binding(open("linear"));
  const std::int64_t allocations = runtime::allocations();
  for (const std::int64_t count : {8, 1, 0, 5}) {
    const Tensor x = inputs.tensor(kFloat, {count, 2});
    x.write(counting(2 * count));
    binding.bind_output("y", outputs.tensor(kFloat, {count, 2}));
    EXPECT_EQ(run_on(binding, x), linear(counting(2 * count)));
  }
  EXPECT_EQ(runtime::allocations(), allocations);
}

class Outputs : public testing::Test {
 protected:
  void SetUp() override {
    binding_.bind_input("a", rows({1, 2}));
    binding_.bind_input("b", rows({3, 4, 5, 6}));
  }

  Binding binding_{open("linear_pair")};
};

TEST_F(Outputs, WithNoneBoundAllGoToTheDevice) {
  binding_.run();
  EXPECT_EQ(binding_.output_names(), Strings{});
  EXPECT_EQ(binding_.output("p").memory_name(), device_memory().name());
  EXPECT_EQ(floats(binding_.output("p")), linear({1, 2}));
  EXPECT_EQ(floats(binding_.output("q")), linear({3, 4, 5, 6}));
}

TEST_F(Outputs, OneThatIsNotBoundIsNotFetched) {
  binding_.run();
  binding_.bind_output("q", Memory::cpu());
  binding_.run();
  EXPECT_EQ(floats(binding_.output("q")), linear({3, 4, 5, 6}));
  EXPECT_ERROR(binding_.output("p"), Code::kInvalidState, "'p'");
}

TEST_F(Outputs, NamesKeepTheOrderOfFirstBinding) {
  binding_.bind_output("q", Memory::cpu());
  binding_.bind_output("p", Memory::cpu());
  binding_.bind_output("q", device_memory());
  binding_.run();
  EXPECT_EQ(binding_.output_names(), (Strings{"q", "p"}));
  EXPECT_EQ(floats(binding_.output("p")), linear({1, 2}));
  EXPECT_EQ(floats(binding_.output("q")), linear({3, 4, 5, 6}));
}

TEST_F(Outputs, ThereAreNoneBeforeARunOrAfterClearing) {
  EXPECT_ERROR(binding_.output("p"), Code::kInvalidState, "'p'");
  binding_.run();
  binding_.clear_outputs();
  EXPECT_ERROR(binding_.output("p"), Code::kInvalidState, "'p'");
}

TEST_F(Outputs, TheyOutlastClearedInputs) {
  binding_.run();
  binding_.clear_inputs();
  EXPECT_EQ(floats(binding_.output("p")), linear({1, 2}));
}

TEST(Placement, AnOutputThatTheModelLeavesOnTheHostGoesWhereItIsBound) {
  const Session session = open("measure");
  for (const Memory& memory : all_memories()) {
    SCOPED_TRACE(memory.name());
    Binding binding(session);
    binding.bind_input("x", rows(counting(6)));
    binding.bind_output("shape", memory);
    binding.run();
    EXPECT_EQ(binding.output("shape").memory_name(), memory.name());
    EXPECT_EQ(binding.output("shape").to_vector<std::int64_t>(), (Longs{3, 2}));

    const Tensor target = Tensor::allocate(memory, ElementType::kInt64, {2});
    binding.bind_output("shape", target);
    binding.run();
    EXPECT_EQ(target.to_vector<std::int64_t>(), (Longs{3, 2}));
  }
}

TEST(Inputs, ABoundOneIsHandedBackItself) {
  Binding binding(open("linear"));
  binding.bind_input("x", rows({0, 0}));
  binding.input("x").write(Floats{1, 2});
  binding.run();
  EXPECT_EQ(floats(binding.output("y")), linear({1, 2}));
  EXPECT_EQ(binding.runs(), 1);
}

}  // namespace
}  // namespace ortbind::test
