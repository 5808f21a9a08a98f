// Conversions between host arrays and element types. The values of the narrow floats come from
// numpy, and their rounding follows from those by arithmetic.
#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <span>
#include <string>
#include <vector>

#include "support/support.hpp"

namespace ortbind::test {
namespace {

using Doubles = std::vector<double>;
using Limits = std::numeric_limits<double>;

/// The value of each bit pattern of a narrow float type.
Floats values_of(ElementType type) {
  const auto bytes = read_file(model_path("values_" + std::string(name_of(type)) + ".bin"));
  Floats values(bytes.size() / sizeof(float));
  std::memcpy(values.data(), bytes.data(), bytes.size());
  return values;
}

/// Every bit pattern of a type of at most 16 bits, in order.
Tensor all_patterns(ElementType type) {
  const int bits = bits_of(type);
  const int count = 1 << bits;
  Tensor tensor = Tensor::allocate(Memory::cpu(), type, {count});
  std::vector<std::byte> bytes(tensor.size_bytes());
  for (int pattern = 0; pattern < count; ++pattern) {
    const int offset = pattern * bits;
    bytes[offset / 8] |= static_cast<std::byte>(pattern << (offset % 8));
    if (bits == 16) {
      bytes[(offset / 8) + 1] = static_cast<std::byte>(pattern >> 8);
    }
  }
  tensor.write_bytes(bytes);
  return tensor;
}

/// Tells -0 from 0, and takes every NaN as equal.
testing::AssertionResult same_numbers(const Floats& actual, const Floats& expected) {
  const auto same = [](float left, float right) {
    return std::bit_cast<std::uint32_t>(left) == std::bit_cast<std::uint32_t>(right) ||
           (std::isnan(left) && std::isnan(right));
  };
  const auto [got, wanted] = std::ranges::mismatch(actual, expected, same);
  if (actual.size() != expected.size()) {
    return testing::AssertionFailure() << actual.size() << " numbers, not " << expected.size();
  }
  if (got != actual.end()) {
    return testing::AssertionFailure()
           << "number " << (got - actual.begin()) << " is " << *got << ", not " << *wanted;
  }
  return testing::AssertionSuccess();
}

template <class Number>
Tensor stored_as(ElementType type, const std::vector<Number>& numbers) {
  return Tensor::create(Memory::cpu(), type, {std::ssize(numbers)}, numbers);
}

template <class Number>
struct Roundings {
  std::vector<Number> inputs;
  Floats expected;
};

/// For each two neighbouring values of a type: their midpoint, which goes to the even one, and the
/// numbers just beside it.
template <class Number>
Roundings<Number> roundings_of(const Floats& values) {
  Roundings<Number> cases;
  for (std::size_t low = 0; low + 1 < values.size() / 2 && std::isfinite(values[low + 1]); ++low) {
    const auto middle = static_cast<Number>((double{values[low]} + values[low + 1]) / 2);
    const Number below = std::nextafter(middle, Number{0});
    const Number above = std::nextafter(middle, std::numeric_limits<Number>::infinity());
    cases.inputs.insert(cases.inputs.end(), {below, middle, above, -above});
    cases.expected.insert(cases.expected.end(), {values[low], values[low + (low % 2)],
                                                 values[low + 1], -values[low + 1]});
  }
  return cases;
}

class NarrowFloatsOnCpu : public testing::TestWithParam<ElementType> {};

INSTANTIATE_TEST_SUITE_P(Each, NarrowFloatsOnCpu,
                         testing::Values(ElementType::kFloat16, ElementType::kBFloat16,
                                         ElementType::kFloat8E4M3FN, ElementType::kFloat8E4M3FNUZ,
                                         ElementType::kFloat8E5M2, ElementType::kFloat8E5M2FNUZ,
                                         ElementType::kFloat4E2M1),
                         testing::PrintToStringParamName());

TEST_P(NarrowFloatsOnCpu, EveryBitPatternReadsAsInNumpy) {
  const Tensor tensor = all_patterns(GetParam());
  const Doubles doubles = tensor.to_vector<double>();
  EXPECT_TRUE(same_numbers(floats(tensor), values_of(GetParam())));
  EXPECT_TRUE(same_numbers({doubles.begin(), doubles.end()}, values_of(GetParam())));
}

TEST_P(NarrowFloatsOnCpu, EveryValueIsWrittenExactly) {
  const Floats values = values_of(GetParam());
  EXPECT_TRUE(same_numbers(floats(stored_as(GetParam(), values)), values));
}

TEST_P(NarrowFloatsOnCpu, FloatsRoundToNearestAndTiesToEven) {
  const auto [inputs, expected] = roundings_of<float>(values_of(GetParam()));
  EXPECT_TRUE(same_numbers(floats(stored_as(GetParam(), inputs)), expected));
}

TEST_P(NarrowFloatsOnCpu, DoublesAreRoundedOnlyOnce) {
  const auto [inputs, expected] = roundings_of<double>(values_of(GetParam()));
  EXPECT_TRUE(same_numbers(floats(stored_as(GetParam(), inputs)), expected));
}

TEST_P(NarrowFloatsOnCpu, AFiniteNumberNeverBecomesInfiniteOrClipped) {
  Floats many(100, 1);
  many[77] = std::numeric_limits<float>::max();
  EXPECT_ERROR(stored_as(GetParam(), many), Code::kTypeMismatch, name_of(GetParam()), "77");
  EXPECT_ERROR(stored_as(GetParam(), Doubles{-1e39}), Code::kTypeMismatch);
}

TEST(ConversionsOnCpu, WhatATypeCannotExpressIsRefused) {
  EXPECT_ERROR(stored_as(ElementType::kFloat8E4M3FN, Doubles{Limits::infinity()}),
               Code::kTypeMismatch);
  EXPECT_ERROR(stored_as(ElementType::kFloat4E2M1, Doubles{Limits::quiet_NaN()}),
               Code::kTypeMismatch);
}

TEST(ConversionsOnCpu, ANanWithOnlyLowBitsStaysANan) {
  const Floats nans(33, std::bit_cast<float>(0x7f800001U));
  EXPECT_TRUE(same_numbers(floats(stored_as(ElementType::kBFloat16, nans)), nans));
  EXPECT_TRUE(same_numbers(floats(stored_as(ElementType::kFloat16, nans)), nans));
}

TEST(Conversions, BulkConversionsAreRightAtEveryLength) {
  for (const ElementType type : {ElementType::kFloat16, ElementType::kBFloat16}) {
    for (const std::int64_t count : {0, 1, 7, 8, 9, 15, 16, 17, 31, 33, 255}) {
      const Tensor tensor = Tensor::create(device_memory(), type, {count}, counting(count));
      EXPECT_EQ(floats(tensor), counting(count));
    }
  }
}

TEST(ConversionsOnCpu, OnnxRuntimeReadsWhatWeWrite) {
  for (const ElementType type :
       {ElementType::kFloat16, ElementType::kBFloat16, ElementType::kFloat8E4M3FN,
        ElementType::kFloat8E4M3FNUZ, ElementType::kFloat8E5M2, ElementType::kFloat8E5M2FNUZ,
        ElementType::kInt4, ElementType::kUint4}) {
    Binding binding(open("widen_" + std::string(name_of(type))));
    EXPECT_EQ(run_on(binding, stored_as(type, counting(7))), counting(7)) << name_of(type);
  }
  Binding signed_pairs(open("widen_int2"));
  Binding unsigned_pairs(open("widen_uint2"));
  EXPECT_EQ(run_on(signed_pairs, all_patterns(ElementType::kInt2)), (Floats{0, 1, -2, -1}));
  EXPECT_EQ(run_on(unsigned_pairs, all_patterns(ElementType::kUint2)), counting(4, 0));
}

TEST(ConversionsOnCpu, PackedIntegersStartInTheLowBits) {
  const Tensor tensor = stored_as(ElementType::kInt4, Longs{1, -8, -1});
  EXPECT_EQ(tensor.to_bytes(), (std::vector{std::byte{0x81}, std::byte{0x0f}}));
  EXPECT_EQ(tensor.to_vector<std::int64_t>(1, 2), (Longs{-8, -1}));
  EXPECT_EQ(floats(all_patterns(ElementType::kUint4)), counting(16, 0));
  EXPECT_EQ(floats(all_patterns(ElementType::kInt2)), (Floats{0, 1, -2, -1}));
  EXPECT_EQ(floats(all_patterns(ElementType::kUint2)), counting(4, 0));
}

struct IntegerRange {
  ElementType type;
  std::int64_t least;
  std::int64_t most;
};

TEST(ConversionsOnCpu, IntegersTakeExactlyTheirRange) {
  for (const auto& range :
       {IntegerRange{ElementType::kBool, 0, 1}, IntegerRange{ElementType::kInt4, -8, 7},
        IntegerRange{ElementType::kUint4, 0, 15}, IntegerRange{ElementType::kInt8, -128, 127},
        IntegerRange{ElementType::kUint8, 0, 255}, IntegerRange{ElementType::kInt16, -32768, 32767},
        IntegerRange{ElementType::kUint16, 0, 65535},
        IntegerRange{ElementType::kInt32, -2147483648, 2147483647},
        IntegerRange{ElementType::kUint32, 0, 4294967295}}) {
    SCOPED_TRACE(name_of(range.type));
    const Longs ends = {range.least, range.most};
    EXPECT_EQ(stored_as(range.type, ends).to_vector<std::int64_t>(), ends);
    EXPECT_EQ(stored_as(range.type, Doubles(ends.begin(), ends.end())).to_vector<std::int64_t>(),
              ends);
    for (const std::int64_t outside : {range.least - 1, range.most + 1}) {
      EXPECT_ERROR(stored_as(range.type, Longs{outside}), Code::kTypeMismatch,
                   std::to_string(outside), name_of(range.type));
      EXPECT_ERROR(stored_as(range.type, Doubles{static_cast<double>(outside)}),
                   Code::kTypeMismatch);
    }
    for (const double no_integer : {0.5, Limits::quiet_NaN(), Limits::infinity()}) {
      EXPECT_ERROR(stored_as(range.type, Doubles{no_integer}), Code::kTypeMismatch);
    }
  }
}

TEST(ConversionsOnCpu, SixtyFourBitIntegersLoseNothing) {
  constexpr std::int64_t kMost = std::numeric_limits<std::int64_t>::max();
  constexpr std::uint64_t kPast = std::uint64_t{1} << 63;
  EXPECT_EQ(stored_as(ElementType::kUint64, Longs{kMost}).item<std::uint64_t>(), kPast - 1);
  EXPECT_EQ(Tensor::scalar(0x1p63).item<std::uint64_t>(), kPast);
  EXPECT_EQ(Tensor::scalar(-0x1p63).item<std::int64_t>(), -kMost - 1);
  EXPECT_ERROR(Tensor::scalar(kPast).item<std::int64_t>(), Code::kTypeMismatch);
  EXPECT_ERROR(Tensor::scalar(-1).item<std::uint64_t>(), Code::kTypeMismatch);
  EXPECT_ERROR(Tensor::scalar(0x1p63).item<std::int64_t>(), Code::kTypeMismatch);
  EXPECT_ERROR(Tensor::scalar(0x1p64).item<std::uint64_t>(), Code::kTypeMismatch);
}

TEST(ConversionsOnCpu, LongIntegersAreRoundedOnlyOnce) {
  // Just above a midpoint, by less than a double can tell.
  constexpr std::int64_t kBase = std::int64_t{1} << 60;
  EXPECT_EQ(Tensor::scalar(kBase + (kBase >> 24) + 1).item<float>(), 0x1.000002p60F);
  EXPECT_EQ(stored_as(ElementType::kBFloat16, Longs{kBase + (kBase >> 8) + 1}).item<float>(),
            0x1.02p60F);
}

TEST(ConversionsOnCpu, DoublesRoundToFloatsButDoNotOverflow) {
  EXPECT_TRUE(same_numbers(floats(Tensor::of(Doubles{0.1, -1e-60, Limits::infinity()})),
                           {0.1F, -0.0F, std::numeric_limits<float>::infinity()}));
  EXPECT_ERROR(Tensor::scalar(1e39).item<float>(), Code::kTypeMismatch, "float32");
}

TEST(Conversions, ARefusedWriteChangesNoElement) {
  for (const Memory& memory : all_memories()) {
    for (const ElementType type : {ElementType::kInt8, ElementType::kFloat16}) {
      Floats numbers(10000, 1);
      const Tensor tensor = Tensor::create(memory, type, {10000}, numbers);
      numbers.assign(10000, 2);
      numbers.back() = 1e6;
      EXPECT_ERROR(tensor.write(numbers), Code::kTypeMismatch);
      EXPECT_TRUE(same_numbers(floats(tensor), Floats(10000, 1))) << memory.name();
    }
  }
}

TEST(ConversionsOnCpu, BooleansReadAsSuch) {
  const Tensor tensor = Tensor::of({true, false, true});
  EXPECT_EQ(tensor.to_vector<bool>(), (std::vector{true, false, true}));
  EXPECT_EQ(floats(tensor), (Floats{1, 0, 1}));
}

void write_by_width(const Tensor& tensor, std::int32_t host_type, const void* data) {
  check(ortbind_tensor_write(tensor.handle(), ORTBIND_CONVERSION_WIDTH, host_type, data, 1));
}

TEST(ConversionsOnCpu, ByWidthAnArrayCarriesTheBitsOfTypesThatLanguagesLack) {
  const auto one = [](ElementType type) { return Tensor::allocate(Memory::cpu(), type, {1}); };
  const std::int64_t all_ones = -1;
  const std::int16_t half_one = 0x3c00;
  const float third = 1.0F / 3;

  const Tensor unsigned_byte = one(ElementType::kUint8);
  write_by_width(unsigned_byte, ORTBIND_TYPE_INT8, &all_ones);
  EXPECT_EQ(unsigned_byte.item<int>(), 255);
  const Tensor half = one(ElementType::kFloat16);
  write_by_width(half, ORTBIND_TYPE_INT16, &half_one);
  EXPECT_EQ(half.item<float>(), 1);
  write_by_width(half, ORTBIND_TYPE_FLOAT32, &third);
  EXPECT_EQ(half.item<float>(), 1365.0F / 4096);

  EXPECT_ERROR(write_by_width(one(kFloat), ORTBIND_TYPE_INT32, &all_ones), Code::kTypeMismatch,
               "float32", "int32");
  EXPECT_ERROR(write_by_width(one(ElementType::kInt64), ORTBIND_TYPE_INT32, &all_ones),
               Code::kTypeMismatch);
  EXPECT_ERROR(write_by_width(one(ElementType::kFloat64), ORTBIND_TYPE_FLOAT32, &third),
               Code::kTypeMismatch);
}

}  // namespace
}  // namespace ortbind::test
