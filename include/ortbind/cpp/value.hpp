#ifndef ORTBIND_CPP_VALUE_HPP
#define ORTBIND_CPP_VALUE_HPP

#include <concepts>
#include <cstdint>
#include <string>
#include <string_view>

#include "ortbind/cpp/error.hpp"
#include "ortbind/cpp/handle.hpp"
#include "ortbind/ortbind.h"

struct OrtValue;

namespace ortbind {

enum class Kind : std::int32_t {
  kUnsupported = ORTBIND_KIND_UNSUPPORTED,  ///< Sparse and opaque types.
  kTensor = ORTBIND_KIND_TENSOR,
  kSequence = ORTBIND_KIND_SEQUENCE,
  kMap = ORTBIND_KIND_MAP,
  kOptional = ORTBIND_KIND_OPTIONAL,
};

[[nodiscard]] constexpr std::string_view name_of(Kind kind) noexcept {
  switch (kind) {
    case Kind::kTensor:
      return "tensor";
    case Kind::kSequence:
      return "sequence";
    case Kind::kMap:
      return "map";
    case Kind::kOptional:
      return "optional";
    case Kind::kUnsupported:
      break;
  }
  return "unsupported";
}

namespace detail {

inline void require_kind(std::string_view subject, Kind actual, Kind expected) {
  if (actual != expected) {
    throw Error(Code::kTypeMismatch, std::string(subject) + " is of kind " +
                                         std::string(name_of(actual)) + ", not " +
                                         std::string(name_of(expected)));
  }
}

}  // namespace detail

/// A Tensor, Sequence, Map or Optional.
class Value : public Handle<ortbind_value_close> {
 public:
  using Handle::Handle;

  [[nodiscard]] Kind kind() const {
    return static_cast<Kind>(detail::get<std::int32_t>(ortbind_value_get_kind, handle()));
  }

  /// Another owner of the same value. Nothing is copied.
  [[nodiscard]] Value retain() const { return detail::make<Value>(ortbind_value_retain, handle()); }

  /// Another owner of the same value, as its own class. Throws if it is of another kind.
  template <std::derived_from<Value> Derived>
  [[nodiscard]] Derived as() const& {
    return retain().as<Derived>();
  }

  template <std::derived_from<Value> Derived>
  [[nodiscard]] Derived as() && {
    detail::require_kind("the value", kind(), Derived::kKind);
    return Derived(kAdopt, release());
  }

  /// Valid while the value lives; null for an empty optional.
  [[nodiscard]] OrtValue* native() const& {
    return static_cast<OrtValue*>(detail::get<void*>(ortbind_value_get_native, handle()));
  }
  OrtValue* native() const&& = delete;
};

}  // namespace ortbind

#endif  // ORTBIND_CPP_VALUE_HPP
