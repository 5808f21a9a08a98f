#include "runtime/error.hpp"

namespace ortbind::core {

Failure current_failure() noexcept {
  try {
    throw;
  } catch (const Error& error) {
    return make_failure(error.code(), error.what());
  } catch (const std::bad_alloc&) {
    return make_failure(Code::kOutOfMemory, "out of memory");
  } catch (const std::exception& error) {
    return make_failure(Code::kFailed, error.what());
  } catch (...) {
    return make_failure(Code::kFailed, "an unknown exception");
  }
}

void append(std::string& text, std::string_view part) { text += part; }

void append(std::string& text, int64_t number) { text += std::to_string(number); }

std::string lowered(std::string_view name) {
  std::string result(name);
  for (char& letter : result) {
    if (letter >= 'A' && letter <= 'Z') {
      letter = static_cast<char>(letter - 'A' + 'a');
    }
  }
  return result;
}

void throw_error(Code code, const std::string& message) { throw Error(code, message); }

}  // namespace ortbind::core
