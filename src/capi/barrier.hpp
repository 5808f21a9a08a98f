// What every function of the C ABI is made of: the exception barrier and the checks of arguments.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/error.hpp"
#include "runtime/exit_guard.hpp"
#include "runtime/options.hpp"
#include "tensor/shape.hpp"

struct ortbind_error {
  ortbind::core::Failure failure;
};

struct ortbind_strings {
  std::vector<std::string> items;
};

namespace ortbind::core {

/// The exception that is being handled, for the caller to free.
ortbind_error* current_error() noexcept;

/// Runs the body of a call, unless the process is exiting.
template <typename Body>
ortbind_error* guarded(const Body& body) noexcept {
  try {
    const ExitGuard guard;
    if (ExitGuard::exiting()) [[unlikely]] {
      ExitGuard::refuse();
    }
    body();
    return nullptr;
  } catch (...) {
    return current_error();
  }
}

/// Refuses NULL. Do this first for out parameters, so that a refused call changes nothing.
template <typename Type>
Type* required(Type* pointer, const char* what) {
  if (pointer == nullptr) [[unlikely]] {
    fail(Code::kInvalidArgument, what, " is NULL");
  }
  return pointer;
}

/// Refuses a negative count, and NULL unless the count is 0.
void check_array(const void* data, int64_t count, const char* what);

template <typename Item>
std::span<const Item> array_of(const Item* items, int64_t count, const char* what) {
  check_array(items, count, what);
  return {items, static_cast<size_t>(count)};
}

std::string_view name_from(const char* name, const char* what = "the name");
Shape shape_from(const int64_t* shape, int64_t rank);

ortbind_strings* to_strings(std::vector<std::string> items);
ortbind_strings* to_strings(Pairs pairs);

}  // namespace ortbind::core
