#include "tensor/value.hpp"

#include "runtime/error.hpp"

namespace ortbind::core {

std::string ValueType::describe(std::string_view shape) const {
  if (element == ElementType::kUndefined) {
    return optional ? "an empty optional" : "an unsupported type";
  }
  std::string words = key == ElementType::kUndefined
                          ? text(name_of(element), shape)
                          : text("map<", name_of(key), ", ", name_of(element), ">");
  if (sequence) {
    words = text("sequence<", words, ">");
  }
  return optional ? text("optional<", words, ">") : words;
}

}  // namespace ortbind::core
