#include "session/protobuf_reader.hpp"

#include <iterator>

namespace ortbind::core {

unsigned char ProtobufReader::next_byte(ByteRange& range) {
  if (range.begin >= range.end) {
    throw Malformed{};
  }
  if (range.begin < window_start_ || range.begin >= window_start_ + std::ssize(window_)) {
    window_start_ = range.begin;
    window_ = read_(range.begin);
    if (window_.empty()) {
      throw Malformed{};
    }
  }
  return static_cast<unsigned char>(window_[static_cast<size_t>(range.begin++ - window_start_)]);
}

uint64_t ProtobufReader::next_varint(ByteRange& range) {
  uint64_t value = 0;
  for (unsigned shift = 0; shift < 64; shift += 7) {
    const unsigned char byte = next_byte(range);
    value |= uint64_t{byte & 0x7FU} << shift;
    if ((byte & 0x80U) == 0) {
      return value;
    }
  }
  throw Malformed{};
}

ProtobufReader::ByteRange ProtobufReader::take(ByteRange& range, uint64_t bytes) {
  if (bytes > static_cast<uint64_t>(range.size())) {
    throw Malformed{};
  }
  const int64_t begin = range.begin;
  range.begin += static_cast<int64_t>(bytes);
  return {begin, range.begin};
}

void ProtobufReader::for_each_field(ByteRange message,
                                    const std::function<void(const Field&)>& visit) {
  enum WireType : uint8_t { kVarint = 0, kFixed64 = 1, kSized = 2, kFixed32 = 5 };
  while (message.begin < message.end) {
    const uint64_t tag = next_varint(message);
    const int64_t begin = message.begin;
    switch (tag & 7U) {
      case kVarint:
        next_varint(message);
        visit({tag >> 3U, {begin, message.begin}, true});
        break;
      case kFixed64:
        take(message, 8);
        break;
      case kFixed32:
        take(message, 4);
        break;
      case kSized:
        visit({tag >> 3U, take(message, next_varint(message)), false});
        break;
      default:
        throw Malformed{};
    }
  }
}

void ProtobufReader::for_each_part(ByteRange message,
                                   const std::function<void(uint64_t, ByteRange)>& visit) {
  for_each_field(message, [&visit](const Field& part) {
    if (!part.is_integer) {
      visit(part.number, part.body);
    }
  });
}

int64_t ProtobufReader::next_fixed64(ByteRange& range) {
  uint64_t value = 0;
  for (unsigned shift = 0; shift < 64; shift += 8) {
    value |= uint64_t{next_byte(range)} << shift;
  }
  return static_cast<int64_t>(value);
}

}  // namespace ortbind::core
