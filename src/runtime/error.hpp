#pragma once

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <stdexcept>
#include <string>
#include <string_view>

#include "ortbind/ortbind.h"

namespace ortbind::core {

enum class Code : uint8_t {
  kInvalidArgument = ORTBIND_CODE_INVALID_ARGUMENT,
  kClosed = ORTBIND_CODE_CLOSED,
  kBusy = ORTBIND_CODE_BUSY,
  kUnknownName = ORTBIND_CODE_UNKNOWN_NAME,
  kTypeMismatch = ORTBIND_CODE_TYPE_MISMATCH,
  kShapeMismatch = ORTBIND_CODE_SHAPE_MISMATCH,
  kInvalidState = ORTBIND_CODE_INVALID_STATE,
  kRuntimeUnavailable = ORTBIND_CODE_RUNTIME_UNAVAILABLE,
  kDeviceUnavailable = ORTBIND_CODE_DEVICE_UNAVAILABLE,
  kInvalidModel = ORTBIND_CODE_INVALID_MODEL,
  kCopyRefused = ORTBIND_CODE_COPY_REFUSED,
  kOutOfMemory = ORTBIND_CODE_OUT_OF_MEMORY,
  kCancelled = ORTBIND_CODE_CANCELLED,
  kTimedOut = ORTBIND_CODE_TIMED_OUT,
  kUnsupported = ORTBIND_CODE_UNSUPPORTED,
  kFailed = ORTBIND_CODE_FAILED,
  kQueueFull = ORTBIND_CODE_QUEUE_FULL,
};

/// The one exception of the core. The C ABI's barrier turns it into an ortbind_error.
class Error : public std::runtime_error {
 public:
  Error(Code code, const std::string& message) : std::runtime_error(message), code_(code) {}

  [[nodiscard]] Code code() const { return code_; }

 private:
  Code code_;
};

/// An error as plain data, to hand to another thread or across the C ABI.
struct Failure {
  Code code = Code::kFailed;
  std::string message;
};

/// The exception that is being handled.
Failure current_failure() noexcept;

/// A string or an integer in a message. One function joins them all, since code for each message
/// would make up a sixth of the library.
class TextPart {
 public:
  template <typename Part>
  explicit TextPart(const Part& part) {
    if constexpr (std::integral<Part>) {
      size_or_number_ = static_cast<int64_t>(part);
    } else {
      const std::string_view characters(part);
      characters_ = characters.empty() ? "" : characters.data();
      size_or_number_ = std::ssize(characters);
    }
  }

  [[gnu::noinline]] static std::string join(std::initializer_list<TextPart> parts);
  [[noreturn, gnu::cold, gnu::noinline]] static void raise(Code code,
                                                           std::initializer_list<TextPart> parts);

 private:
  /// Null for a number.
  const char* characters_ = nullptr;
  int64_t size_or_number_ = 0;
};

/// Joins strings and integers.
template <typename... Parts>
std::string text(const Parts&... parts) {
  return TextPart::join({TextPart(parts)...});
}

[[noreturn]] void throw_error(Code code, const std::string& message);

/// Building the message costs the caller nothing until it fails.
template <typename... Parts>
[[noreturn, gnu::always_inline]] inline void fail(Code code, const Parts&... parts) {
  TextPart::raise(code, {TextPart(parts)...});
}

/// For code that must not throw. If there is no memory for the message, it is left out.
template <typename... Parts>
Failure make_failure(Code code, const Parts&... parts) noexcept {
  try {
    return {code, text(parts...)};
  } catch (...) {
    return {.code = code};
  }
}

/// "a, b, c"
template <typename Range>
std::string join(const Range& parts, std::string_view separator = ", ") {
  std::string result;
  std::string_view before;
  for (const auto& part : parts) {
    result += text(before, part);
    before = separator;
  }
  return result;
}

inline bool contains(std::string_view whole, std::string_view part) {
  return whole.find(part) != std::string_view::npos;
}

/// Lower case, for ASCII.
std::string lowered(std::string_view name);

}  // namespace ortbind::core
