#pragma once

#include <iostream>
#include <nlohmann/json.hpp>

namespace ortbind::cli {

using Json = nlohmann::ordered_json;

/// Bytes that are not UTF-8, which a model's names may hold, become U+FFFD.
inline void print_json(const Json& document) {
  std::cout << document.dump(2, ' ', false, Json::error_handler_t::replace) << '\n';
}

}  // namespace ortbind::cli
