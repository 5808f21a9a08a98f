#ifndef ORTBIND_CPP_CONTAINERS_HPP
#define ORTBIND_CPP_CONTAINERS_HPP

#include <concepts>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <ranges>
#include <type_traits>
#include <vector>

#include "ortbind/cpp/element_type.hpp"
#include "ortbind/cpp/error.hpp"
#include "ortbind/cpp/handle.hpp"
#include "ortbind/cpp/tensor.hpp"
#include "ortbind/cpp/value.hpp"
#include "ortbind/ortbind.h"

// Sequences, maps and optionals are immutable and live on the host. Making one copies its parts,
// and so does reading them.
namespace ortbind {
namespace detail {

inline std::int64_t part_count(const Value& value) {
  return get<std::int64_t>(ortbind_value_get_part_count, value.handle());
}

template <std::derived_from<Value> Part>
Part part(const Value& value, std::int64_t index) {
  if constexpr (std::same_as<Part, Value>) {
    return make<Value>(ortbind_value_get_part, value.handle(), index);
  } else {
    return part<Value>(value, index).template as<Part>();
  }
}

}  // namespace detail

/// Tensors of one element type, or maps.
class Sequence : public Value {
 public:
  static constexpr Kind kKind = Kind::kSequence;

  using Value::Value;

  /// `items` is a range of values, or a braced list of named ones.
  template <
      std::ranges::input_range Range = std::initializer_list<std::reference_wrapper<const Value>>>
    requires std::is_lvalue_reference_v<std::ranges::range_reference_t<const Range>>
  [[nodiscard]] static Sequence of(const Range& items) {
    std::vector<ortbind_value> handles;
    for (const Value& item : items) {
      handles.push_back(item.handle());
    }
    return detail::make<Sequence>(ortbind_sequence_create, handles.data(), std::ssize(handles),
                                  ORTBIND_TYPE_UNDEFINED);
  }

  /// A sequence of no tensors of `type`.
  [[nodiscard]] static Sequence empty_of(ElementType type) {
    return detail::make<Sequence>(ortbind_sequence_create, nullptr, 0,
                                  static_cast<std::int32_t>(type));
  }

  [[nodiscard]] std::int64_t size() const { return detail::part_count(*this); }

  template <std::derived_from<Value> Item = Tensor>
  [[nodiscard]] Item at(std::int64_t index) const {
    return detail::part<Item>(*this, index);
  }
};

/// Keys of int64 or string, with values of int64, float32, float64 or string.
class Map : public Value {
 public:
  static constexpr Kind kKind = Kind::kMap;

  using Value::Value;

  /// From two one-dimensional tensors of one length. A repeated key is an error.
  [[nodiscard]] static Map of(const Tensor& keys, const Tensor& values) {
    return detail::make<Map>(ortbind_map_create, keys.handle(), values.handle());
  }

  [[nodiscard]] Tensor keys() const { return detail::part<Tensor>(*this, 0); }

  /// In the order of `keys()`.
  [[nodiscard]] Tensor values() const { return detail::part<Tensor>(*this, 1); }
};

/// A tensor, a sequence or nothing. An optional input also takes its content as it is.
class Optional : public Value {
 public:
  static constexpr Kind kKind = Kind::kOptional;

  using Value::Value;

  [[nodiscard]] static Optional of(const Value& content) {
    return detail::make<Optional>(ortbind_optional_create, content.handle());
  }

  [[nodiscard]] static Optional none() {
    return detail::make<Optional>(ortbind_optional_create, 0);
  }

  [[nodiscard]] bool has_value() const { return detail::part_count(*this) != 0; }

  /// Throws if there is none.
  template <std::derived_from<Value> Content = Tensor>
  [[nodiscard]] Content value() const {
    return detail::part<Content>(*this, 0);
  }
};

}  // namespace ortbind

#endif  // ORTBIND_CPP_CONTAINERS_HPP
