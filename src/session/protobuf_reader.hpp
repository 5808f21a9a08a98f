#pragma once

#include <cstdint>
#include <exception>
#include <functional>
#include <string_view>
#include <utility>

namespace ortbind::core {

/// Walks the wire format of Protocol Buffers. It reads only the bytes that are asked for, so a
/// model's weights cost nothing to skip.
class ProtobufReader {
 public:
  /// What every function throws for bytes that are not in the format, or that end too soon.
  struct Malformed : std::exception {};

  struct ByteRange {
    int64_t begin = 0;
    int64_t end = 0;

    [[nodiscard]] int64_t size() const { return end - begin; }
  };

  /// A field of a message. An integer is the bytes of its varint, so it reads like a packed list.
  struct Field {
    uint64_t number = 0;
    ByteRange body;
    bool is_integer = false;
  };

  /// Gives some of the bytes from a position on; none at the end.
  using Read = std::function<std::string_view(int64_t position)>;

  explicit ProtobufReader(Read read) : read_(std::move(read)) {}

  /// These three move the start of `range` past what they read.
  unsigned char next_byte(ByteRange& range);
  uint64_t next_varint(ByteRange& range);
  int64_t next_fixed64(ByteRange& range);

  /// Visits all but the floats of a message.
  void for_each_field(ByteRange message, const std::function<void(const Field&)>& visit);
  /// Visits the strings and nested messages of a message.
  void for_each_part(ByteRange message, const std::function<void(uint64_t, ByteRange)>& visit);

 private:
  static ByteRange take(ByteRange& range, uint64_t bytes);

  Read read_;
  std::string_view window_;
  int64_t window_start_ = 0;
};

}  // namespace ortbind::core
