#ifndef ORTBIND_CPP_HANDLE_HPP
#define ORTBIND_CPP_HANDLE_HPP

#include <cstdint>
#include <utility>

#include "ortbind/cpp/error.hpp"
#include "ortbind/ortbind.h"

namespace ortbind {

/// Selects the constructor that takes over a handle of the C ABI: `Session(kAdopt, handle)`.
struct Adopt {
  explicit Adopt() = default;
};
inline constexpr Adopt kAdopt{};

/// The move-only owner of one handle, and the base of every object.
///
/// Objects may be closed or destroyed in any order, since the core keeps alive what is still in
/// use. Using one that is closed, moved from or default-constructed throws.
template <ortbind_error* (*Close)(std::int64_t)>
class Handle {
 public:
  Handle() noexcept = default;
  Handle(Adopt /*unused*/, std::int64_t handle) noexcept : handle_(handle) {}
  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;
  Handle(Handle&& other) noexcept : handle_(other.release()) {}

  Handle& operator=(Handle&& other) noexcept {
    const Handle previous(kAdopt, std::exchange(handle_, other.release()));
    return *this;
  }

  ~Handle() { close(); }

  /// Lets go now instead of at destruction. It writes nothing to this object, so it may be called
  /// twice, and while another thread is in a call on the object.
  void close() const noexcept {
    if (handle_ <= 0) {
      return;
    }
    if (ortbind_error* error = Close(handle_)) {
      ortbind_error_free(error);
    }
  }

  /// The handle, for calls of the C ABI. This object still owns it.
  [[nodiscard]] std::int64_t handle() const noexcept { return handle_; }

  /// Gives the handle to the caller, who must close it.
  [[nodiscard]] std::int64_t release() noexcept { return std::exchange(handle_, kEmpty); }

 private:
  // Not 0, which the C ABI takes as "cpu" or "no content": a moved-from object must be refused.
  static constexpr std::int64_t kEmpty = -1;

  std::int64_t handle_ = kEmpty;
};

namespace detail {

/// Calls a C function whose last parameter receives a `Result`.
template <class Result, class Function, class... Arguments>
Result get(Function function, Arguments... arguments) {
  Result result{};
  check(function(arguments..., &result));
  return result;
}

/// Calls a C function whose last parameter receives the handle of a new `Object`.
template <class Object, class Function, class... Arguments>
Object make(Function function, Arguments... arguments) {
  return Object(kAdopt, get<std::int64_t>(function, arguments...));
}

}  // namespace detail
}  // namespace ortbind

#endif  // ORTBIND_CPP_HANDLE_HPP
