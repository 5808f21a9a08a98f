// Tensors of every element type: making, describing, reshaping and slicing them.
#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "support/support.hpp"

namespace ortbind::test {
namespace {

using Bytes = std::vector<std::byte>;

struct TypeFacts {
  ElementType type;
  const char* name;
  int bits;
};

// Those that every supported version of ONNX Runtime can hold.
constexpr std::array<TypeFacts, 19> kTypes = {{
    {ElementType::kFloat32, "float32", 32},
    {ElementType::kFloat64, "float64", 64},
    {ElementType::kFloat16, "float16", 16},
    {ElementType::kBFloat16, "bfloat16", 16},
    {ElementType::kInt8, "int8", 8},
    {ElementType::kInt16, "int16", 16},
    {ElementType::kInt32, "int32", 32},
    {ElementType::kInt64, "int64", 64},
    {ElementType::kUint8, "uint8", 8},
    {ElementType::kUint16, "uint16", 16},
    {ElementType::kUint32, "uint32", 32},
    {ElementType::kUint64, "uint64", 64},
    {ElementType::kBool, "bool", 8},
    {ElementType::kFloat8E4M3FN, "float8e4m3fn", 8},
    {ElementType::kFloat8E4M3FNUZ, "float8e4m3fnuz", 8},
    {ElementType::kFloat8E5M2, "float8e5m2", 8},
    {ElementType::kFloat8E5M2FNUZ, "float8e5m2fnuz", 8},
    {ElementType::kInt4, "int4", 4},
    {ElementType::kUint4, "uint4", 4},
}};
constexpr std::size_t kTypesWithIdentityModels = 13;

/// Bytes that are valid for the tensor's type, and differ from their neighbours.
Bytes pattern_for(const Tensor& tensor) {
  const int values = tensor.type() == ElementType::kBool ? 2 : 13;
  Bytes bytes(tensor.size_bytes());
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    bytes[i] = static_cast<std::byte>((i + 1) % values);
  }
  return bytes;
}

TEST(Tensors, EveryTypeStartsZeroedAndKeepsItsBytes) {
  for (const Memory& memory : all_memories()) {
    for (const auto& [type, name, bits] : kTypes) {
      SCOPED_TRACE(testing::Message() << name << " in " << memory.name());
      EXPECT_EQ(name_of(type), name);
      EXPECT_EQ(bits_of(type), bits);
      // The second round gets the memory that the first has written.
      for (int round = 0; round < 2; ++round) {
        const Tensor tensor = Tensor::allocate(memory, type, {3, 5});
        EXPECT_EQ(tensor.type(), type);
        EXPECT_EQ(tensor.shape(), (Shape{3, 5}));
        EXPECT_EQ(tensor.memory_name(), memory.name());
        EXPECT_EQ(tensor.to_bytes(), Bytes(((15 * bits) + 7) / 8));
        tensor.write_bytes(pattern_for(tensor));
        EXPECT_EQ(tensor.clone(device_memory()).to_bytes(), pattern_for(tensor));
      }
    }
  }
}

TEST(Tensors, EveryWideTypePassesThroughAModel) {
  for (const TypeFacts& facts : std::span(kTypes).first(kTypesWithIdentityModels)) {
    SCOPED_TRACE(facts.name);
    const Session session = open(std::string("identity_") + facts.name);
    EXPECT_EQ(session.inputs().at(0).type, facts.type);
    for (const Memory& memory : all_memories()) {
      const Tensor x = Tensor::allocate(memory, facts.type, {7});
      x.write_bytes(pattern_for(x));
      Binding binding(session);
      binding.bind_input("x", x);
      binding.run();
      EXPECT_EQ(binding.output("y").to_bytes(), pattern_for(x)) << memory.name();
    }
  }
}

TEST(TensorsOnCpu, ANumberThatIsNoTypeIsRefused) {
  for (const int number : {-1, 0, 27, 256 + ORTBIND_TYPE_FLOAT32}) {
    const auto type = static_cast<ElementType>(number);
    EXPECT_EQ(bits_of(type), 0);
    EXPECT_ERROR(Tensor::allocate(Memory::cpu(), type, {1}), Code::kInvalidArgument);
  }
}

TEST(TensorsOnCpu, TheNewestTypesWorkOrAreRefusedByName) {
  for (const auto& [type, bytes] :
       {std::pair{ElementType::kComplex64, 40}, std::pair{ElementType::kComplex128, 80},
        std::pair{ElementType::kFloat4E2M1, 3}, std::pair{ElementType::kFloat8E8M0, 5},
        std::pair{ElementType::kInt2, 2}, std::pair{ElementType::kUint2, 2}}) {
    SCOPED_TRACE(name_of(type));
    Tensor tensor;
    const auto make = [&tensor, wanted = type] {
      tensor = Tensor::allocate(Memory::cpu(), wanted, {5});
    };
    if (error_of(make)) {
      EXPECT_TRUE(fails(make, Code::kUnsupported, {name_of(type)}));
    } else {
      EXPECT_EQ(tensor.type(), type);
      EXPECT_EQ(tensor.to_bytes(), Bytes(bytes));
    }
  }
}

TEST(Tensors, ScalarsAndEmptyTensorsCopyLikeOthers) {
  for (const Memory& memory : all_memories()) {
    const Tensor scalar = Tensor::scalar(2.5F, memory).clone(device_memory());
    EXPECT_EQ(scalar.shape(), Shape{});
    EXPECT_EQ(scalar.item<float>(), 2.5F);
    const Tensor empty = Tensor::allocate(memory, kFloat, {3, 0}).clone(device_memory());
    EXPECT_EQ(empty.shape(), (Shape{3, 0}));
    EXPECT_EQ(floats(empty), Floats{});
  }
}

TEST(Tensors, AnyRangeOfElementsCanBeRead) {
  std::vector<std::uint8_t> bytes(11);
  std::iota(bytes.begin(), bytes.end(), 1);
  for (const Memory& memory : all_memories()) {
    const Tensor tensor = Tensor::of(bytes, {11}, memory);
    for (const auto& [first, count] :
         {std::pair{0, 11}, {0, 1}, {1, 2}, {3, 6}, {10, 1}, {11, 0}}) {
      EXPECT_EQ(tensor.to_vector<std::uint8_t>(first, count),
                std::vector(bytes.begin() + first, bytes.begin() + first + count))
          << memory.name() << " from " << first;
    }
  }
}

TEST(Tensors, AReshapeSharesItsMemory) {
  for (const Memory& memory : all_memories()) {
    const Tensor tensor = rows(counting(6), memory);
    const Tensor reshaped = tensor.reshape({-1, 3});
    tensor.write(counting(6, 7));
    EXPECT_EQ(reshaped.shape(), (Shape{2, 3}));
    EXPECT_EQ(floats(reshaped), counting(6, 7));
    EXPECT_ERROR(tensor.reshape({7}), Code::kShapeMismatch, "[3, 2]", "[7]");
    EXPECT_ERROR(tensor.reshape({-1, 4}), Code::kShapeMismatch);
    EXPECT_TRUE(error_of([&] { (void)tensor.reshape({-1, -1}); }).has_value());
    EXPECT_TRUE(error_of([&] { (void)tensor.reshape({-1, 0}); }).has_value());
  }
}

TEST(Tensors, ASliceIsACopyAlongAnyAxis) {
  for (const Memory& memory : all_memories()) {
    SCOPED_TRACE(memory.name());
    const Tensor tensor = Tensor::of(counting(12), {2, 3, 2}, memory);
    const Tensor middle = tensor.slice(1, 1, 3);
    EXPECT_EQ(floats(tensor.slice(0, 1, 2)), counting(6, 7));
    EXPECT_EQ(floats(tensor.slice(-1, 1, 2)), (Floats{2, 4, 6, 8, 10, 12}));
    EXPECT_EQ(tensor.slice(1, 2, 2).shape(), (Shape{2, 0, 2}));
    tensor.write(Floats(12));
    EXPECT_EQ(middle.shape(), (Shape{2, 2, 2}));
    EXPECT_EQ(middle.memory_name(), memory.name());
    EXPECT_EQ(floats(middle), (Floats{3, 4, 5, 6, 9, 10, 11, 12}));
    for (const Longs& bad :
         {Longs{3, 0, 1}, Longs{-4, 0, 1}, Longs{1, 2, 1}, Longs{1, 0, 4}, Longs{1, -1, 1}}) {
      EXPECT_TRUE(error_of([&] { (void)tensor.slice(bad[0], bad[1], bad[2]); }).has_value());
    }
  }
}

TEST(Tensors, SlicesKeepEveryBitOfEveryWideType) {
  for (const TypeFacts& facts : std::span(kTypes).first(kTypesWithIdentityModels)) {
    const Tensor tensor = Tensor::allocate(device_memory(), facts.type, {2, 3});
    Bytes bytes = pattern_for(tensor);
    if (facts.type != ElementType::kBool) {
      std::fill(bytes.begin() + (std::ssize(bytes) / 2), bytes.end(), std::byte{0xff});  // A NaN.
    }
    tensor.write_bytes(bytes);
    const std::ptrdiff_t width = facts.bits / 8;
    Bytes expected(bytes.begin() + width, bytes.begin() + (3 * width));
    expected.insert(expected.end(), bytes.begin() + (4 * width), bytes.end());
    EXPECT_EQ(tensor.slice(1, 1, 3).to_bytes(), expected) << facts.name;
  }
}

TEST(Tensors, ACopyOntoItselfChangesNothing) {
  for (const Memory& memory : all_memories()) {
    const Tensor tensor = rows(counting(4), memory);
    (void)error_of([&] { tensor.copy_to(tensor.reshape({2, 2})); });
    EXPECT_EQ(floats(tensor), counting(4)) << memory.name();
  }
}

TEST(Buffers, TheirTensorsStartAtByteZero) {
  for (const Memory& memory : all_memories()) {
    SCOPED_TRACE(memory.name());
    const Buffer buffer = Buffer::allocate(memory, 8);
    const Tensor all = buffer.tensor(ElementType::kUint8, {8});
    EXPECT_EQ(floats(all), Floats(8));
    all.write(counting(8));
    buffer.tensor(ElementType::kUint8, {3}).write(Floats{11, 12, 13});
    EXPECT_EQ(all.to_vector<float>(0, 3), (Floats{11, 12, 13}));
    EXPECT_TRUE(error_of([&] { (void)buffer.tensor(ElementType::kString, {1}); }).has_value());
  }
}

TEST(ViewsOnCpu, TheyAreTheTensorsOwnMemory) {
  const Tensor tensor = rows({1, 2});
  tensor.view<float>()[1] = 5;
  EXPECT_EQ(floats(tensor), (Floats{1, 5}));
  EXPECT_EQ(tensor.view<const std::byte>().size(), 8U);
  EXPECT_ERROR(tensor.view<int>(), Code::kTypeMismatch, "float32", "int32");
  EXPECT_ERROR(tensor.device_data(), Code::kInvalidArgument);
}

TEST(WrappingOnCpu, AVectorIsTakenOverUnlessItIsRefused) {
  Floats elements = counting(4);
  const float* const data = elements.data();
  EXPECT_ERROR(Tensor::wrap(std::move(elements), {5}), Code::kShapeMismatch);
  // NOLINTNEXTLINE(bugprone-use-after-move): a refused call changes nothing
  EXPECT_EQ(Tensor::wrap(std::move(elements), {4}).view<float>().data(), data);
}

TEST(Interop, NativeValuesAndDlpackShareTheMemory) {
  const Tensor tensor = rows({1, 2});
  const Tensor native = Tensor::wrap_native(tensor.native());
  const Tensor imported = Tensor::import_dlpack(tensor.export_dlpack());
  native.write(Floats{3, 4});
  tensor.close();
  EXPECT_EQ(imported.shape(), (Shape{1, 2}));
  EXPECT_EQ(floats(imported), (Floats{3, 4}));
}

TEST(LargeTensorsOnCpu, IndicesPastTwoGigabytesAreRight) {
  constexpr std::int64_t kCount = (std::int64_t{1} << 31) + 16;
  const Tensor large = Tensor::allocate(Memory::cpu(), ElementType::kUint8, {kCount});
  large.view<std::uint8_t>()[kCount - 1] = 42;
  EXPECT_EQ(large.size_bytes(), kCount);
  EXPECT_EQ(large.to_vector<float>(kCount - 2, 2), (Floats{0, 42}));
  EXPECT_EQ(floats(large.slice(0, kCount - 2, kCount)), (Floats{0, 42}));

  Binding binding(open("last_byte"));
  EXPECT_EQ(copied_by([&] { binding.bind_input("x", large.clone(Memory::cpu())); }).total(),
            kCount);
  binding.run();
  EXPECT_EQ(floats(binding.output("y")), Floats{42});
}

}  // namespace
}  // namespace ortbind::test
