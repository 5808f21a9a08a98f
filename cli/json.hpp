#pragma once

#include <cmath>
#include <iostream>
#include <nlohmann/json.hpp>

namespace ortbind::cli {

using Json = nlohmann::ordered_json;

/// JSON has no NaN and no infinities, and null would lose which one it was.
inline Json real_to_json(double number) {
  if (std::isnan(number)) {
    return "NaN";
  }
  if (std::isinf(number)) {
    return number > 0 ? "Infinity" : "-Infinity";
  }
  return number;
}

/// Bytes that are not UTF-8, which a model's names may hold, become U+FFFD.
inline void print_json(const Json& document) {
  std::cout << document.dump(2, ' ', false, Json::error_handler_t::replace) << '\n';
}

}  // namespace ortbind::cli
