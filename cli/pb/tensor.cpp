#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <span>

#include "pb/value.hpp"
#include "pb/wire.hpp"

namespace ortbind::cli::pb {
namespace {

static_assert(std::endian::native == std::endian::little);

enum TensorField : std::uint8_t {
  kDims = 1,
  kDataType = 2,
  kSegment = 3,
  kFloatData = 4,
  kInt32Data = 5,
  kStringData = 6,
  kInt64Data = 7,
  kRawData = 9,
  kDoubleData = 10,
  kUint64Data = 11,
  kDataLocation = 14,
};

/// How a type is stored where there is no raw_data.
struct Storage {
  ElementType type;
  unsigned bits;
  TensorField field;
  bool is_signed = false;
};

// A small float is stored as its bits, and types narrower than a byte as a byte for each number.
constexpr auto kStorages = std::to_array<Storage>({
    {ElementType::kFloat32, 32, kFloatData},     {ElementType::kComplex64, 64, kFloatData},
    {ElementType::kFloat64, 64, kDoubleData},    {ElementType::kComplex128, 128, kDoubleData},
    {ElementType::kString, 0, kStringData},      {ElementType::kInt64, 64, kInt64Data, true},
    {ElementType::kUint64, 64, kUint64Data},     {ElementType::kUint32, 32, kUint64Data},
    {ElementType::kInt32, 32, kInt32Data, true}, {ElementType::kInt16, 16, kInt32Data, true},
    {ElementType::kInt8, 8, kInt32Data, true},   {ElementType::kUint16, 16, kInt32Data},
    {ElementType::kUint8, 8, kInt32Data},        {ElementType::kBool, 8, kInt32Data},
    {ElementType::kFloat16, 16, kInt32Data},     {ElementType::kBFloat16, 16, kInt32Data},
    {ElementType::kFloat8E4M3FN, 8, kInt32Data}, {ElementType::kFloat8E4M3FNUZ, 8, kInt32Data},
    {ElementType::kFloat8E5M2, 8, kInt32Data},   {ElementType::kFloat8E5M2FNUZ, 8, kInt32Data},
    {ElementType::kFloat8E8M0, 8, kInt32Data},   {ElementType::kFloat4E2M1, 4, kInt32Data},
    {ElementType::kInt4, 4, kInt32Data},         {ElementType::kUint4, 4, kInt32Data},
    {ElementType::kInt2, 2, kInt32Data},         {ElementType::kUint2, 2, kInt32Data},
});

constexpr std::string_view kTensorProto = "TensorProto";

struct Layout {
  Storage storage;
  Shape shape;
};

Layout read_layout(Message message) {
  std::uint64_t type = 0;
  Shape shape;
  while (const std::optional<Field> field = message.next()) {
    if (field->number == kDims) {
      message.each_number(*field, [&](std::uint64_t size) {
        if (size > INT64_MAX || shape.size() == ORTBIND_MAX_RANK) {
          message.fail("its shape has a negative size or too many dimensions");
        }
        shape.push_back(static_cast<std::int64_t>(size));
      });
    } else if (field->number == kDataType) {
      type = message.number(*field);
    } else if (field->number == kSegment) {
      message.refuse(*field);
    } else if (field->number == kDataLocation && message.number(*field) != 0) {
      throw npy::FormatError("its data is in another file; save the tensor with its data");
    }
  }
  for (const Storage& storage : kStorages) {
    if (static_cast<std::uint64_t>(storage.type) == type) {
      return {storage, shape};
    }
  }
  message.fail(type == 0 ? "it has no element type"
                         : "its element type, " + std::to_string(type) + ", is unknown");
}

std::uint64_t element_count(const Message& message, const Shape& shape) {
  constexpr std::uint64_t kMost = std::uint64_t{1} << ORTBIND_MAX_TENSOR_BYTES_LOG2;
  if (std::ranges::count(shape, 0) != 0) {
    return 0;
  }
  std::uint64_t count = 1;
  for (const std::int64_t size : shape) {
    if (static_cast<std::uint64_t>(size) > kMost / count) {
      message.fail("its shape is too large for any tensor");
    }
    count *= static_cast<std::uint64_t>(size);
  }
  return count;
}

void append_bytes(npy::Array& array, std::span<const std::byte> bytes) {
  array.bytes.insert(array.bytes.end(), bytes.begin(), bytes.end());
}

void append_integers(npy::Array& array, const Storage& storage, const Message& message,
                     const Field& field) {
  const unsigned bits = std::max(storage.bits, 8U);
  const std::uint64_t half = std::uint64_t{1} << (bits - 1);
  message.each_number(field, [&](std::uint64_t number) {
    const std::uint64_t above_least = storage.is_signed ? number + half : number;
    if (above_least / 2 >= half) {
      message.fail("the number " + std::to_string(static_cast<std::int64_t>(number)) +
                   " does not fit its element type");
    }
    append_bytes(array, std::as_bytes(std::span(&number, 1)).first(bits / 8));
  });
}

void append_field(npy::Array& array, const Storage& storage, const Message& message,
                  const Field& field) {
  if (storage.field == kStringData) {
    array.strings.emplace_back(message.bytes(field));
  } else if (storage.field == kFloatData || storage.field == kDoubleData) {
    const WireType single = storage.field == kFloatData ? WireType::kFixed32 : WireType::kFixed64;
    const std::string_view bytes = message.repeated(field, single);
    append_bytes(array, std::as_bytes(std::span(bytes)));
  } else {
    append_integers(array, storage, message, field);
  }
}

}  // namespace

npy::Array parse_tensor(std::string_view bytes) {
  Message message(kTensorProto, bytes);
  const auto [storage, shape] = read_layout(message);
  const std::uint64_t count = element_count(message, shape);
  npy::Array array = {.type = storage.type, .shape = shape};
  std::string_view raw;
  while (const std::optional<Field> field = message.next()) {
    if (field->number == kRawData) {
      raw = message.bytes(*field);
    } else if (field->number == storage.field) {
      append_field(array, storage, message, *field);
    }
  }
  const bool strings = storage.type == ElementType::kString;
  if (!raw.empty() && (strings || !array.bytes.empty())) {
    message.fail("it has raw_data as well as strings or numbers");
  }
  const std::uint64_t wanted = strings ? count : ((count * storage.bits) + 7) / 8;
  const std::uint64_t present = array.strings.size() + array.bytes.size() + raw.size();
  if (present != wanted) {
    message.fail("its shape needs " + std::to_string(wanted) + (strings ? " strings" : " bytes") +
                 ", and it has " + std::to_string(present));
  }
  append_bytes(array, std::as_bytes(std::span(raw)));
  if (storage.type == ElementType::kBool) {
    std::ranges::replace_if(
        array.bytes, [](std::byte bit) { return bit != std::byte{0}; }, std::byte{1});
  }
  return array;
}

}  // namespace ortbind::cli::pb
