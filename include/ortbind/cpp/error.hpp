#ifndef ORTBIND_CPP_ERROR_HPP
#define ORTBIND_CPP_ERROR_HPP

#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string>

#include "ortbind/ortbind.h"

namespace ortbind {

/// Why a call failed. See `ortbind_code`.
enum class Code : std::int32_t {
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

/// What a failed call throws. A refused call has changed nothing.
class Error : public std::runtime_error {
 public:
  Error(Code code, const std::string& message) : std::runtime_error(message), code_(code) {}

  [[nodiscard]] Code code() const noexcept { return code_; }

 private:
  Code code_;
};

namespace detail {

[[noreturn]] inline void throw_error(ortbind_error* error) {
  const std::unique_ptr<ortbind_error, void (*)(ortbind_error*)> owner(error, ortbind_error_free);
  throw Error(static_cast<Code>(ortbind_error_get_code(error)), ortbind_error_get_message(error));
}

}  // namespace detail

/// Frees and throws the error that a call of the C ABI returned, if any.
inline void check(ortbind_error* error) {
  if (error != nullptr) [[unlikely]] {
    detail::throw_error(error);
  }
}

}  // namespace ortbind

#endif  // ORTBIND_CPP_ERROR_HPP
