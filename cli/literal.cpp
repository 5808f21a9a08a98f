#include "literal.hpp"

#include <cmath>
#include <cstdint>
#include <limits>
#include <span>
#include <utility>
#include <vector>

#include "element_kinds.hpp"
#include "json.hpp"

namespace ortbind::cli {
namespace {

using Leaves = std::vector<const Json*>;

Shape shape_of_lists(const Json& document) {
  Shape shape;
  for (const Json* list = &document; list->is_array(); list = &list->front()) {
    if (shape.size() == ORTBIND_MAX_RANK) {
      throw npy::FormatError("its lists are nested too deeply for any tensor");
    }
    shape.push_back(static_cast<std::int64_t>(list->size()));
    if (list->empty()) {
      break;
    }
  }
  return shape;
}

void collect_leaves(const Json& item, std::span<const std::int64_t> shape, Leaves& leaves) {
  if (shape.empty() ? item.is_array() : !item.is_array() || std::ssize(item) != shape.front()) {
    throw npy::FormatError("its lists differ in length or depth");
  }
  if (!shape.empty()) {
    for (const Json& inner : item) {
      collect_leaves(inner, shape.subspan(1), leaves);
    }
  } else if (item.is_object() || item.is_null()) {
    throw npy::FormatError("a tensor holds no objects and no null");
  } else {
    leaves.push_back(&item);
  }
}

/// JSON lacks three floats, which are written as the command's own JSON has them.
double real_of(const Json& leaf) {
  if (leaf.is_boolean()) {
    return leaf.get<bool>() ? 1 : 0;
  }
  if (leaf.is_number()) {
    return leaf.get<double>();
  }
  const auto& text = leaf.get_ref<const std::string&>();
  if (text == "NaN") {
    return std::numeric_limits<double>::quiet_NaN();
  }
  if (text != "Infinity" && text != "-Infinity") {
    throw npy::FormatError("the string \"" + text + "\" is not a number");
  }
  return (text == "Infinity" ? 1 : -1) * std::numeric_limits<double>::infinity();
}

template <class T>
T integer_of(const Json& leaf) {
  if (leaf.is_number_unsigned() && std::in_range<T>(leaf.get<std::uint64_t>())) {
    return leaf.get<T>();
  }
  // This has been rounded to a double, which is exact only for small integers.
  const double real = real_of(leaf);
  const bool is_exact = leaf.is_number_integer() ? real < 0 : std::abs(real) < 0x1p53;
  if (!is_exact || std::trunc(real) != real || (real < 0 && std::is_unsigned_v<T>)) {
    throw npy::FormatError(leaf.dump() + " is not an integer that the model's type can hold");
  }
  return leaf.is_number_integer() ? leaf.get<T>() : static_cast<T>(real);
}

template <class T>
npy::Array array_of_leaves(const Shape& shape, const Leaves& leaves, T (*number_of)(const Json&)) {
  npy::Array array = {.type = kElementTypeOf<T>, .shape = shape};
  for (const Json* leaf : leaves) {
    const T number = number_of(*leaf);
    const auto bytes = std::as_bytes(std::span(&number, 1));
    array.bytes.insert(array.bytes.end(), bytes.begin(), bytes.end());
  }
  return array;
}

}  // namespace

bool is_literal(std::string_view text) { return Json::accept(text); }

npy::Array parse_literal(std::string_view text, ElementType wanted) {
  const Json document = Json::parse(text, nullptr, false);
  if (document.is_discarded()) {
    throw npy::FormatError("it is not JSON");
  }
  const Shape shape = shape_of_lists(document);
  Leaves leaves;
  collect_leaves(document, shape, leaves);
  if (wanted == ElementType::kUint64) {
    return array_of_leaves(shape, leaves, integer_of<std::uint64_t>);
  }
  if (holds_integers(wanted)) {
    return array_of_leaves(shape, leaves, integer_of<std::int64_t>);
  }
  if (wanted != ElementType::kString) {
    return array_of_leaves(shape, leaves, real_of);
  }
  npy::Array array = {.type = wanted, .shape = shape};
  for (const Json* leaf : leaves) {
    if (!leaf->is_string()) {
      throw npy::FormatError(leaf->dump() + " is not a string; put it in double quotes");
    }
    array.strings.push_back(leaf->get<std::string>());
  }
  return array;
}

}  // namespace ortbind::cli
