// The wire format of Protocol Buffers.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "npy/array.hpp"

namespace ortbind::cli::pb {

enum class WireType : std::uint8_t { kVarint = 0, kFixed64 = 1, kBytes = 2, kFixed32 = 5 };

struct Field {
  std::uint64_t number = 0;
  WireType type = WireType::kVarint;
  std::string_view bytes;  ///< Its value as it is stored, without the tag and the length.
};

/// Reads a message field by field. `name` is its type in onnx.proto, for errors.
class Message {
 public:
  Message(std::string_view name, std::string_view bytes) : name_(name), rest_(bytes) {}

  [[noreturn]] void fail(const std::string& reason) const {
    throw npy::FormatError("it is damaged, or is no " + std::string(name_) + ": " + reason);
  }

  [[noreturn]] void refuse(const Field& field) const {
    fail("its field " + std::to_string(field.number) + " is not what ONNX puts there");
  }

  /// None at the end.
  std::optional<Field> next() {
    if (rest_.empty()) {
      return std::nullopt;
    }
    const std::uint64_t tag = take_varint(rest_);
    Field field = {.number = tag >> 3U, .type = static_cast<WireType>(tag & 7U)};
    if (field.number == 0) {
      refuse(field);
    }
    const std::uint64_t length = length_of(field);
    if (length > rest_.size()) {
      fail("it ends inside a field of " + std::to_string(length) + " bytes");
    }
    field.bytes = rest_.substr(0, length);
    rest_.remove_prefix(length);
    return field;
  }

  [[nodiscard]] std::uint64_t number(const Field& field) const {
    if (field.type != WireType::kVarint) {
      refuse(field);
    }
    std::string_view bytes = field.bytes;
    return take_varint(bytes);
  }

  [[nodiscard]] std::string_view bytes(const Field& field) const {
    if (field.type != WireType::kBytes) {
      refuse(field);
    }
    return field.bytes;
  }

  /// A repeated number is stored either as many fields or packed into one.
  [[nodiscard]] std::string_view repeated(const Field& field, WireType single) const {
    return field.type == single ? field.bytes : bytes(field);
  }

  template <class Take>
  void each_number(const Field& field, const Take& take) const {
    for (std::string_view rest = repeated(field, WireType::kVarint); !rest.empty();) {
      take(take_varint(rest));
    }
  }

 private:
  std::uint64_t take_varint(std::string_view& bytes) const {
    std::uint64_t value = 0;
    for (unsigned shift = 0; shift < 64 && !bytes.empty(); shift += 7) {
      const auto byte = static_cast<unsigned char>(bytes.front());
      bytes.remove_prefix(1);
      value |= std::uint64_t{byte & 0x7FU} << shift;
      if (byte < 0x80) {
        return value;
      }
    }
    fail("a number in it does not end");
  }

  std::uint64_t length_of(const Field& field) {
    switch (field.type) {
      case WireType::kVarint: {
        std::string_view after = rest_;
        take_varint(after);
        return rest_.size() - after.size();
      }
      case WireType::kFixed64:
        return 8;
      case WireType::kFixed32:
        return 4;
      case WireType::kBytes:
        return take_varint(rest_);
    }
    refuse(field);
  }

  std::string_view name_;
  std::string_view rest_;
};

}  // namespace ortbind::cli::pb
