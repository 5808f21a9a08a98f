// Mistakes are refused early and change nothing, and memory is never overrun.
#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <string>

#include "support/support.hpp"

namespace ortbind::test {
namespace {

/// A binding of "linear" that must work as before once the test is over.
class Mistakes : public testing::Test {
 protected:
  void SetUp() override {
    binding_.bind_input("x", x_);
    binding_.bind_output("y", y_);
    binding_.run();
  }

  void TearDown() override {
    x_.write(Floats{3, 4});
    binding_.run();
    EXPECT_EQ(floats(y_), linear({3, 4}));
    EXPECT_EQ(binding_.output_names(), Strings{"y"});
  }

  Tensor x_ = rows({1, 2});
  Tensor y_ = rows({0, 0}, device_memory());
  Binding binding_{open("linear")};
};

TEST_F(Mistakes, AnUnknownNameListsTheKnownOnes) {
  EXPECT_ERROR(binding_.bind_input("y", x_), Code::kUnknownName, "'y'");
  Binding pair(open("linear_pair"));
  EXPECT_ERROR(pair.bind_input("größe", x_), Code::kUnknownName, "'größe'", "a, b");
  EXPECT_ERROR(pair.unbind_input("c"), Code::kUnknownName, "'c'", "a, b");
  EXPECT_ERROR(pair.input(""), Code::kUnknownName, "a, b");
  EXPECT_ERROR(pair.bind_output("r", y_), Code::kUnknownName, "'r'", "p, q");
  EXPECT_ERROR(pair.bind_output("r", Memory::cpu()), Code::kUnknownName, "'r'", "p, q");
  EXPECT_ERROR(pair.output("r"), Code::kUnknownName, "'r'", "p, q");
}

TEST_F(Mistakes, AWrongTypeIsRefusedWhenItIsBound) {
  const Tensor wrong = Tensor::of(Longs{1, 2}, {1, 2});
  EXPECT_ERROR(binding_.bind_input("x", wrong), Code::kTypeMismatch, "'x'", "float32", "int64");
  EXPECT_ERROR(binding_.bind_output("y", wrong), Code::kTypeMismatch, "'y'", "float32", "int64");
}

TEST_F(Mistakes, AWrongKindIsRefusedWhenItIsBound) {
  EXPECT_ERROR(binding_.bind_input("x", Sequence::of({x_})), Code::kTypeMismatch, "'x'",
               "sequence");
  EXPECT_ERROR(binding_.bind_input("x", Optional::none()), Code::kTypeMismatch, "'x'");
  EXPECT_ERROR(binding_.output<Sequence>("y"), Code::kTypeMismatch, "y", "tensor", "sequence");
}

TEST_F(Mistakes, AWrongRankOrSizeIsRefusedWhenItIsBound) {
  const Tensor flat = Tensor::of(counting(2));
  const Tensor wide = Tensor::of(counting(3), {1, 3});
  EXPECT_ERROR(binding_.bind_input("x", flat), Code::kShapeMismatch, "'x'", "[n, 2]", "[2]");
  EXPECT_ERROR(binding_.bind_input("x", wide), Code::kShapeMismatch, "'x'", "[n, 2]", "[1, 3]");
  EXPECT_ERROR(binding_.bind_input("x", Tensor::scalar(1.0F)), Code::kShapeMismatch, "'x'");
  EXPECT_ERROR(binding_.bind_output("y", wide), Code::kShapeMismatch, "'y'", "[n, 2]", "[1, 3]");
}

TEST_F(Mistakes, AReadOnlyTensorIsNoOutput) {
  const Floats constant = {5, 6};
  const Tensor tensor = Tensor::wrap(constant, {1, 2});
  EXPECT_ERROR(binding_.bind_output("y", tensor), Code::kInvalidArgument, "'y'", "read-only");
  EXPECT_ERROR(tensor.write(Floats{0, 0}), Code::kInvalidArgument, "read-only");
  EXPECT_ERROR(x_.copy_to(tensor), Code::kInvalidArgument, "read-only");
  EXPECT_ERROR(tensor.reshape({2}).write(Floats{0, 0}), Code::kInvalidArgument, "read-only");
  EXPECT_EQ(constant, (Floats{5, 6}));
}

TEST_F(Mistakes, AClosedTensorIsNotBound) {
  const Tensor closed = rows({5, 6});
  closed.close();
  EXPECT_ERROR(binding_.bind_input("x", closed), Code::kClosed);
  EXPECT_ERROR(binding_.bind_output("y", closed), Code::kClosed);
}

TEST_F(Mistakes, AnUnboundInputIsNamed) {
  binding_.unbind_input("x");
  EXPECT_ERROR(binding_.run(), Code::kInvalidState, "'x'");
  EXPECT_ERROR(binding_.input("x"), Code::kInvalidState, "'x'");
  binding_.bind_input("x", x_);
  binding_.clear_inputs();
  EXPECT_ERROR(binding_.start(), Code::kInvalidState, "'x'");
  EXPECT_EQ(binding_.runs(), 1);
  binding_.bind_input("x", x_);
}

TEST_F(Mistakes, ANegativeTimeOutIsRefused) {
  EXPECT_ERROR(binding_.set_timeout(std::chrono::microseconds(-1)), Code::kInvalidArgument);
}

TEST_F(Mistakes, ANameWithANulIsNotCutShort) {
  EXPECT_ERROR(binding_.bind_input(std::string("x\0y", 3), y_), Code::kInvalidArgument, "NUL");
}

TEST_F(Mistakes, ANamePastTheLimitIsRefusedInFewWords) {
  const std::string name(ORTBIND_MAX_NAME_BYTES + 1, 'x');
  const auto error = error_of([&] { binding_.bind_input(name, x_); });
  ASSERT_TRUE(error.has_value());
  EXPECT_EQ(error->code(), Code::kInvalidArgument);
  EXPECT_LT(std::string(error->what()).size(), 1000U);
}

TEST(RefusedRuns, TheyKeepTheLastResults) {
  Binding binding(open("linear"));
  run_on(binding, rows({1, 2}));
  binding.unbind_input("x");
  EXPECT_ERROR(binding.run(), Code::kInvalidState, "'x'");
  EXPECT_EQ(floats(binding.output("y")), linear({1, 2}));
}

TEST(FailedRuns, TheyLeaveNoResultsAndTheBindingWorksAgain) {
  Binding binding(open("reshape"));
  const Tensor shape = Tensor::of(Longs{4});
  binding.bind_input("shape", shape);
  run_on(binding, rows(counting(4)));
  const Tensor held = binding.output("y");

  shape.write(Longs{5});
  EXPECT_ERROR(binding.run(), Code::kFailed, "Reshape");
  EXPECT_ERROR(binding.output("y"), Code::kInvalidState);
  binding.start();
  EXPECT_ERROR(binding.wait(), Code::kFailed, "Reshape");
  binding.wait();
  EXPECT_EQ(binding.runs(), 1);
  EXPECT_EQ(floats(held), counting(4));

  shape.write(Longs{4});
  EXPECT_EQ(run_on(binding, rows(counting(4, 5))), counting(4, 5));
}

TEST(FailedRuns, StateDoesNotAdvance) {
  Binding binding(open_gated("gated_total"));
  binding.bind_input("step", rows(counting(4)));
  binding.bind_state("next_total", "total");
  binding.run();
  Gate::fail_next();
  EXPECT_ERROR(binding.run(), Code::kFailed);
  EXPECT_EQ(floats(binding.input("total")), counting(4));
  binding.run();
  EXPECT_EQ(floats(binding.input("total")), (Floats{2, 4, 6, 8}));
}

TEST(BadShapes, NegativeOverflowingAndOversizedOnesAreRefused) {
  constexpr std::int64_t kMost = std::numeric_limits<std::int64_t>::max();
  constexpr std::int64_t kLimit = std::int64_t{1} << ORTBIND_MAX_TENSOR_BYTES_LOG2;
  constexpr std::int64_t kWraps = std::int64_t{1} << 32;
  for (const Memory& memory : all_memories()) {
    const Buffer buffer = Buffer::allocate(memory, 16);
    for (const Shape& shape :
         {Shape{2, -3}, Shape{-2, -2}, Shape{0, -2}, Shape{kMost}, Shape{kWraps, kWraps},
          Shape{(kLimit / 4) + 1}, Shape(ORTBIND_MAX_RANK + 1, 1)}) {
      SCOPED_TRACE(testing::PrintToString(shape));
      EXPECT_ERROR(Tensor::allocate(memory, kFloat, shape), Code::kInvalidArgument);
      EXPECT_ERROR(buffer.tensor(kFloat, shape), Code::kInvalidArgument);
    }
    EXPECT_ERROR(Buffer::allocate(memory, -1), Code::kInvalidArgument, "-1");
    EXPECT_ERROR(Buffer::allocate(memory, kLimit + 1), Code::kInvalidArgument);
    EXPECT_EQ(Tensor::allocate(memory, kFloat, Shape(ORTBIND_MAX_RANK, 1)).size(), 1);
  }
}

TEST(BadShapes, MoreThanThereIsRunsOutOfMemory) {
  for (const Memory& memory : all_memories()) {
    EXPECT_ERROR(Tensor::allocate(memory, kFloat, {std::int64_t{1} << 43}), Code::kOutOfMemory);
    EXPECT_EQ(floats(rows({1, 2}, memory)), (Floats{1, 2}));
  }
}

TEST(NoOverrun, WritesAndReadsCheckTheirSize) {
  for (const Memory& memory : all_memories()) {
    SCOPED_TRACE(memory.name());
    const Tensor tensor = rows(counting(4), memory);
    Floats three(3);
    Floats five(5);
    std::array<std::byte, 17> bytes{};
    EXPECT_ERROR(tensor.write(three), Code::kShapeMismatch, "3", "4");
    EXPECT_ERROR(tensor.write(five), Code::kShapeMismatch, "5", "4");
    EXPECT_ERROR(tensor.write_bytes(bytes), Code::kShapeMismatch, "17", "16");
    EXPECT_ERROR(tensor.read(three), Code::kShapeMismatch);
    EXPECT_ERROR(tensor.read(five), Code::kShapeMismatch);
    EXPECT_ERROR(tensor.read(three, 2), Code::kShapeMismatch);
    EXPECT_ERROR(tensor.read(three, std::numeric_limits<std::int64_t>::max()),
                 Code::kShapeMismatch);
    EXPECT_ERROR(tensor.read_bytes(bytes), Code::kShapeMismatch);
    EXPECT_ERROR(Tensor::of(five, {2, 2}, memory), Code::kShapeMismatch);
    EXPECT_EQ(floats(tensor), counting(4));
    EXPECT_EQ(three, Floats(3));
  }
}

TEST(NoOverrun, CopiesCheckTypeAndShape) {
  for (const Memory& from : all_memories()) {
    for (const Memory& to : all_memories()) {
      const Tensor target = rows({8, 9}, to);
      const Tensor longer = rows(counting(4), from);
      const Tensor wider = Tensor::of(Longs{1, 2}, {1, 2}, from);
      EXPECT_ERROR(longer.copy_to(target), Code::kShapeMismatch, "[2, 2]", "[1, 2]");
      EXPECT_ERROR(wider.copy_to(target), Code::kTypeMismatch, "int64", "float32");
      EXPECT_ERROR(Transfer::start(longer, target), Code::kShapeMismatch);
      EXPECT_ERROR(Transfer::start(wider, target), Code::kTypeMismatch);
      EXPECT_EQ(floats(target), (Floats{8, 9}));
    }
  }
}

TEST(NoOverrun, AResultThatDoesNotFitItsTensorIsAnError) {
  const Session session = open("identity");
  for (const Memory& memory : all_memories()) {
    SCOPED_TRACE(memory.name());
    const Buffer buffer = Buffer::allocate(memory, 64);
    Binding binding(session);
    binding.bind_output("y", buffer.tensor(kFloat, {2, 2}));
    for (const std::int64_t count : {8, 2, 0}) {
      binding.bind_input("x", rows(counting(count), device_memory()));
      EXPECT_ERROR(binding.run(), Code::kShapeMismatch, "'y'");
    }
    EXPECT_EQ(buffer.tensor(kFloat, {16}).to_vector<float>(4, 12), Floats(12));
    EXPECT_EQ(run_on(binding, rows(counting(4))), counting(4));
  }
}

TEST(NoOverrun, ABufferLendsOnlyWhatFits) {
  const Buffer buffer = Buffer::allocate(device_memory(), 15);
  EXPECT_ERROR(buffer.tensor(kFloat, {4}), Code::kShapeMismatch, "15", "16");
  EXPECT_EQ(floats(buffer.tensor(kFloat, {3})), Floats(3));
}

TEST(NoOverrun, WrappedMemoryMustFitAndBeAligned) {
  Floats memory(4);
  const auto bytes = std::as_writable_bytes(std::span(memory));
  EXPECT_ERROR(Tensor::wrap(memory, {5}), Code::kShapeMismatch, "16", "20");
  EXPECT_ERROR(Tensor::wrap(memory, {3}), Code::kShapeMismatch, "16", "12");
  EXPECT_ERROR(Tensor::wrap(Memory::cpu(), &bytes[1], 4, kFloat, {1}), Code::kInvalidArgument,
               "align");
  EXPECT_ERROR(Tensor::wrap(Memory::cpu(), nullptr, 4, kFloat, {1}), Code::kInvalidArgument);
  EXPECT_EQ(Tensor::wrap(Memory::cpu(), nullptr, 0, kFloat, {0}).size(), 0);
}

TEST(NoOverrunOnDevice, DeviceMemoryIsNotHandedOutAsHostMemory) {
  const Tensor tensor = rows({1, 2}, device_memory());
  EXPECT_FALSE(tensor.is_host_accessible());
  EXPECT_ERROR(tensor.view<const float>(), Code::kInvalidArgument, device_memory().name());
}

TEST(NoOverrun, AnOutputThatOverlapsAnInputIsRefused) {
  const Session session = open("linear");
  for (const Memory& memory : all_memories()) {
    SCOPED_TRACE(memory.name());
    const Buffer buffer = Buffer::allocate(memory, 8);
    const Tensor x = buffer.tensor(kFloat, {1, 2});
    x.write(Floats{1, 2});
    Binding binding(session);
    binding.bind_input("x", x);
    binding.bind_output("y", buffer.tensor(kFloat, {1, 2}));
    EXPECT_ERROR(binding.run(), Code::kInvalidArgument, "'x'", "'y'", "overlap");
    EXPECT_ERROR(binding.run(), Code::kInvalidArgument, "overlap");
    binding.bind_output("y", memory);
    EXPECT_EQ(run_on(binding, x), linear({1, 2}));
  }
}

TEST(NoOverrun, OverlapIsJudgedByAddress) {
  Floats memory = counting(4);
  const std::span<float> all(memory);
  Binding binding(open("linear"));
  binding.bind_output("y", Tensor::wrap(all.subspan(2, 2), {1, 2}));
  EXPECT_EQ(run_on(binding, Tensor::wrap(all.subspan(0, 2), {1, 2})), linear({1, 2}));
  binding.bind_input("x", Tensor::wrap(all.subspan(1, 2), {1, 2}));
  EXPECT_ERROR(binding.run(), Code::kInvalidArgument, "overlap");
}

TEST(NoOverrun, OutputsThatOverlapEachOtherAreRefused) {
  const Tensor both = rows({0, 0}, device_memory());
  Binding binding(open("linear_pair"));
  binding.bind_input("a", rows({1, 2}));
  binding.bind_input("b", rows({3, 4}));
  binding.bind_output("p", both);
  binding.bind_output("q", both.reshape({1, 2}));
  EXPECT_ERROR(binding.run(), Code::kInvalidArgument, "'p'", "'q'", "overlap");
}

TEST(NoOverrun, EmptyTensorsOverlapNothing) {
  const Tensor nothing = rows({}, device_memory());
  Binding binding(open("linear"));
  binding.bind_output("y", nothing);
  EXPECT_EQ(run_on(binding, nothing), Floats{});
}

}  // namespace
}  // namespace ortbind::test
