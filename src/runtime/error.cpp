#include "runtime/error.hpp"

namespace ortbind::core {

void append(std::string& text, std::string_view part) { text += part; }

void append(std::string& text, int64_t number) { text += std::to_string(number); }

void throw_error(Code code, const std::string& message) { throw Error(code, message); }

}  // namespace ortbind::core
