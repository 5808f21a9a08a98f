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

std::string TextPart::join(std::initializer_list<TextPart> parts) {
  std::string result;
  for (const TextPart& part : parts) {
    if (part.characters_ != nullptr) {
      result.append(part.characters_, static_cast<size_t>(part.size_or_number_));
    } else {
      result += std::to_string(part.size_or_number_);
    }
  }
  return result;
}

void TextPart::raise(Code code, std::initializer_list<TextPart> parts) {
  throw_error(code, join(parts));
}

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
