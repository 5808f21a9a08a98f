// Changing shapes and partial results, without allocating or leaving the device.
#include <algorithm>
#include <limits>

#include "support/support.hpp"

namespace ortbind::test {
namespace {

/// 1 to 24 as [2, 3, 4].
Tensor block(ElementType type = kFloat) {
  return Tensor::create(device_memory(), type, {2, 3, 4}, counting(24));
}

TEST(ReusedBuffer, ServesRunsOfChangingShapeWithoutAllocating) {
  Binding binding(open("linear"), {{"strict", true}});
  const Buffer in = Buffer::allocate(device_memory(), 64);
  const Buffer out = Buffer::allocate(device_memory(), 64);
  const std::int64_t allocations = runtime::allocations();
  for (const std::int64_t count : {3, 8, 1, 5}) {
    const Tensor x = in.tensor(kFloat, {count, 2});
    const Floats numbers = counting(2 * count, static_cast<float>(count));
    x.write(numbers);
    binding.bind_output("y", out.tensor(kFloat, {count, 2}));
    EXPECT_EQ(run_on(binding, x), linear(numbers));
  }
  EXPECT_EQ(runtime::allocations(), allocations);
}

TEST(ReusedBuffer, StartsZeroedAndItsTensorsShareItsStart) {
  const Buffer buffer = Buffer::allocate(device_memory(), 16);
  const Tensor whole = buffer.tensor(ElementType::kUint8, {16});
  EXPECT_EQ(floats(whole), Floats(16, 0));
  whole.write(counting(16));
  buffer.tensor(ElementType::kInt32, {1}).write({0x0a0a0a0a});
  EXPECT_EQ(whole.to_vector<float>(2, 4), (Floats{10, 10, 5, 6}));
}

TEST(ReusedBuffer, KeepsTheBytesBeyondATensorOfOddSize) {
  const Buffer buffer = Buffer::allocate(device_memory(), 32);
  const Tensor whole = buffer.tensor(ElementType::kUint8, {32});
  whole.write(counting(32));
  buffer.tensor(ElementType::kUint8, {3}).write({0, 0, 0});
  Floats expected = counting(32);
  std::fill_n(expected.begin(), 3, 0);
  Floats actual = floats(whole);
  if (target() == "webgpu") {
    // It writes in blocks of up to 16 bytes, as docs/state.md says.
    std::copy_n(expected.begin() + 3, 13, actual.begin() + 3);
  }
  EXPECT_EQ(actual, expected);
}

TEST(ReusedBuffer, LivesAsLongAsItsTensors) {
  const std::int64_t before = runtime::live_bytes();
  Buffer buffer = Buffer::allocate(device_memory(), 1024);
  Tensor tensor = buffer.tensor(kFloat, {2});
  buffer.close();
  tensor.write({1, 2});
  EXPECT_EQ(floats(tensor), (Floats{1, 2}));
  EXPECT_EQ(runtime::live_bytes() - before, 1024);
  tensor.close();
  EXPECT_EQ(runtime::live_bytes(), before);
}

TEST(ReusedBuffer, RefusesATensorThatDoesNotFit) {
  const Buffer buffer = Buffer::allocate(device_memory(), 16);
  EXPECT_ERROR(buffer.tensor(kFloat, {5}), Code::kShapeMismatch, "16", "20");
  EXPECT_TRUE(error_of([&] { (void)buffer.tensor(kFloat, {1LL << 62, 4}); }));
  EXPECT_TRUE(error_of([&] { (void)buffer.tensor(kFloat, {-1}); }));
  EXPECT_TRUE(error_of([&] { (void)buffer.tensor(ElementType::kString, {1}); }));
  EXPECT_ERROR(Buffer::allocate(device_memory(), -1), Code::kInvalidArgument, "-1");
  EXPECT_EQ(buffer.tensor(kFloat, {0, 100}).size(), 0);
}

TEST(ReusedBuffer, CannotBeBothTheInputAndTheOutputOfARun) {
  Binding binding(open("linear"));
  const Buffer buffer = Buffer::allocate(device_memory(), 16);
  binding.bind_output("y", buffer.tensor(kFloat, {2, 2}));
  EXPECT_ERROR(run_on(binding, buffer.tensor(kFloat, {2, 2})), Code::kInvalidArgument, "x", "y");
}

TEST(Reshape, SharesMemoryWithoutACopyAndOutlivesItsSource) {
  Tensor source = block();
  const Transfers before = runtime::transfers();
  const Tensor pairs = source.reshape({-1, 2});
  EXPECT_EQ(runtime::transfers() - before, Transfers{});
  EXPECT_EQ(pairs.shape(), (Shape{12, 2}));
  source.write(counting(24, 100));
  source.close();
  Binding binding(open("linear"));
  EXPECT_EQ(run_on(binding, pairs), linear(counting(24, 100)));
}

TEST(Reshape, RefusesAnotherSize) {
  const Tensor source = block();
  EXPECT_ERROR(source.reshape({5, 5}), Code::kShapeMismatch, "[2, 3, 4]");
  EXPECT_ERROR(source.reshape({5, -1}), Code::kShapeMismatch, "[2, 3, 4]");
  EXPECT_TRUE(error_of([&] { (void)source.reshape({-1, -1}); }));
  EXPECT_TRUE(error_of([&] { (void)source.reshape({0, -1}); }));
}

TEST(Slice, CopiesARangeOfAnyAxisAndType) {
  for (const ElementType type : {kFloat, ElementType::kFloat16, ElementType::kInt64,
                                 ElementType::kUint8, ElementType::kFloat64}) {
    SCOPED_TRACE(name_of(type));
    const Tensor source = block(type);
    EXPECT_EQ(floats(source.slice(0, 1, 2)), counting(12, 13));
    EXPECT_EQ(floats(source.slice(1, 2, 3)), (Floats{9, 10, 11, 12, 21, 22, 23, 24}));
    EXPECT_EQ(floats(source.slice(-1, 1, 2)), (Floats{2, 6, 10, 14, 18, 22}));
    EXPECT_EQ(source.slice(1, 1, 3).shape(), (Shape{2, 2, 4}));
    EXPECT_EQ(source.slice(1, 3, 3).shape(), (Shape{2, 0, 4}));
  }
}

TEST(Slice, StaysOnTheDeviceAndApartFromItsSource) {
  const Tensor source = block();
  const Transfers before = runtime::transfers();
  const Tensor slice = source.slice(1, 0, 1);
  const Transfers moved = runtime::transfers() - before;
  EXPECT_EQ(has_device() ? moved.device_to_device : moved.host_to_host, 32);
  EXPECT_EQ(moved.device_to_host, 0);
  EXPECT_EQ(slice.memory(), device_memory());
  source.write(Floats(24, 0));
  EXPECT_EQ(floats(slice), (Floats{1, 2, 3, 4, 13, 14, 15, 16}));
}

TEST(Slice, RefusesARangeOutsideTheTensor) {
  const Tensor source = block();
  EXPECT_ERROR(source.slice(3, 0, 1), Code::kInvalidArgument, "3");
  EXPECT_ERROR(source.slice(-4, 0, 1), Code::kInvalidArgument, "-4");
  EXPECT_ERROR(source.slice(1, 0, 4), Code::kShapeMismatch, "4");
  EXPECT_ERROR(source.slice(1, 2, 1), Code::kShapeMismatch);
  EXPECT_ERROR(source.slice(1, -1, 1), Code::kShapeMismatch);
}

TEST(PartialRead, MovesOnlyWhatIsAskedFor) {
  const Tensor logits = Tensor::of(counting(4000), {1, 4, 1000}, device_memory());
  const Transfers before = runtime::transfers();
  EXPECT_EQ(logits.to_vector<float>(3000, 1000), counting(1000, 3001));
  const Transfers moved = runtime::transfers() - before;
  EXPECT_EQ(has_device() ? moved.device_to_host : moved.host_to_host, 4000);
}

TEST(PartialRead, StartsAndEndsAtAnyElement) {
  for (const ElementType type :
       {kFloat, ElementType::kFloat16, ElementType::kInt64, ElementType::kUint8}) {
    SCOPED_TRACE(name_of(type));
    const Tensor source = block(type);
    EXPECT_EQ(source.to_vector<float>(0, 3), (Floats{1, 2, 3}));
    EXPECT_EQ(source.to_vector<float>(5, 6), counting(6, 6));
    EXPECT_EQ(source.to_vector<float>(23, 1), (Floats{24}));
    EXPECT_EQ(source.to_vector<float>(24, 0), Floats{});
  }
}

TEST(PartialRead, RefusesToPassTheEnd) {
  const Tensor source = block();
  EXPECT_ERROR(source.to_vector<float>(22, 3), Code::kShapeMismatch, "24");
  EXPECT_ERROR(source.to_vector<float>(std::numeric_limits<std::int64_t>::max(), 2),
               Code::kShapeMismatch, "24");
}

}  // namespace
}  // namespace ortbind::test
