#include "support/errors.hpp"

#include <gtest/gtest.h>

#include <array>
#include <cstddef>
#include <cstdlib>
#include <exception>
#include <functional>
#include <initializer_list>
#include <iostream>
#include <optional>
#include <ostream>
#include <string_view>

#include "ortbind/ortbind.hpp"

namespace ortbind {

void PrintTo(Code code, std::ostream* stream) {
  constexpr std::array kNames = {
      "kInvalidArgument",   "kClosed",        "kBusy",         "kUnknownName",
      "kTypeMismatch",      "kShapeMismatch", "kInvalidState", "kRuntimeUnavailable",
      "kDeviceUnavailable", "kInvalidModel",  "kCopyRefused",  "kOutOfMemory",
      "kCancelled",         "kTimedOut",      "kUnsupported",  "kFailed"};
  *stream << kNames.at(static_cast<std::size_t>(code) - 1);
}

void PrintTo(ElementType type, std::ostream* stream) { *stream << name_of(type); }

void PrintTo(Kind kind, std::ostream* stream) { *stream << name_of(kind); }

void PrintTo(const Transfers& transfers, std::ostream* stream) {
  *stream << "{host_to_device " << transfers.host_to_device << ", device_to_host "
          << transfers.device_to_host << ", device_to_device " << transfers.device_to_device
          << ", host_to_host " << transfers.host_to_host << "}";
}

namespace test {

std::optional<Error> error_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    return error;
  }
  return std::nullopt;
}

::testing::AssertionResult fails(const std::function<void()>& action, Code code,
                                 std::initializer_list<std::string_view> parts) {
  using ::testing::AssertionFailure;
  using ::testing::PrintToString;
  const std::optional<Error> error = error_of(action);
  if (!error) {
    return AssertionFailure() << "no error, instead of " << PrintToString(code);
  }
  const std::string_view message = error->what();
  if (error->code() != code) {
    return AssertionFailure() << PrintToString(error->code()) << " instead of "
                              << PrintToString(code) << ": " << message;
  }
  for (const std::string_view part : parts) {
    if (message.find(part) == std::string_view::npos) {
      return AssertionFailure() << '"' << part << "\" is not in: " << message;
    }
  }
  return ::testing::AssertionSuccess();
}

void run_and_exit(const std::function<void()>& body) {
  try {
    body();
  } catch (const std::exception& error) {
    ADD_FAILURE() << "thrown: " << error.what();
  }
  // A child prints no results, but its parent shows what it wrote to stderr.
  const auto& result = *::testing::UnitTest::GetInstance()->current_test_info()->result();
  for (int i = 0; i < result.total_part_count(); ++i) {
    std::cerr << result.GetTestPartResult(i) << '\n';
  }
  std::exit(result.Failed() ? 1 : 0);
}

}  // namespace test
}  // namespace ortbind
