#include "capi/barrier.hpp"

#include <cstring>

using namespace ortbind::core;

namespace {

/// For when there is no memory for an error. Its message needs none either.
ortbind_error& no_memory() {
  static ortbind_error error = {{Code::kOutOfMemory, "out of memory"}};
  return error;
}

const std::string* item_of(const ortbind_strings* strings, int64_t index) {
  const bool exists = index >= 0 && index < ortbind_strings_get_count(strings);
  return exists ? &strings->items[static_cast<size_t>(index)] : nullptr;
}

}  // namespace

namespace ortbind::core {

ortbind_error* current_error() noexcept {
  try {
    return new ortbind_error{current_failure()};
  } catch (...) {
    return &no_memory();
  }
}

void check_array(const void* data, int64_t count, const char* what) {
  if (count < 0) {
    fail(Code::kInvalidArgument, "the size of ", what, " is negative: ", count);
  }
  if (count > 0) {
    required(data, what);
  }
}

std::string_view name_from(const char* name, const char* what) {
  const size_t length = strnlen(required(name, what), ORTBIND_MAX_NAME_BYTES + 1);
  if (length > ORTBIND_MAX_NAME_BYTES) {
    fail(Code::kInvalidArgument, what, " is longer than the limit of ", int{ORTBIND_MAX_NAME_BYTES},
         " bytes");
  }
  return {name, length};
}

Shape shape_from(const int64_t* shape, int64_t rank) {
  if (rank > ORTBIND_MAX_RANK) {
    fail(Code::kInvalidArgument, "a rank of ", rank, " is past the limit of ",
         int{ORTBIND_MAX_RANK});
  }
  const auto extents = array_of(shape, rank, "the shape");
  return {extents.begin(), extents.end()};
}

ortbind_strings* to_strings(std::vector<std::string> items) {
  return new ortbind_strings{std::move(items)};
}

ortbind_strings* to_strings(Pairs pairs) {
  std::vector<std::string> items;
  for (auto& [key, value] : pairs) {
    items.push_back(std::move(key));
    items.push_back(std::move(value));
  }
  return to_strings(std::move(items));
}

}  // namespace ortbind::core

int32_t ortbind_error_get_code(const ortbind_error* error) {
  return error != nullptr ? static_cast<int32_t>(error->failure.code) : 0;
}

const char* ortbind_error_get_message(const ortbind_error* error) {
  return error != nullptr ? error->failure.message.c_str() : "";
}

void ortbind_error_free(ortbind_error* error) {
  if (error != &no_memory()) {
    delete error;
  }
}

int64_t ortbind_strings_get_count(const ortbind_strings* strings) {
  return strings != nullptr ? std::ssize(strings->items) : 0;
}

const char* ortbind_strings_get_data(const ortbind_strings* strings, int64_t index) {
  const std::string* item = item_of(strings, index);
  return item != nullptr ? item->c_str() : nullptr;
}

int64_t ortbind_strings_get_length(const ortbind_strings* strings, int64_t index) {
  const std::string* item = item_of(strings, index);
  return item != nullptr ? std::ssize(*item) : -1;
}

void ortbind_strings_free(ortbind_strings* strings) { delete strings; }
