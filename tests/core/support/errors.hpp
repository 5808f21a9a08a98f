#ifndef ORTBIND_TESTS_CORE_SUPPORT_ERRORS_HPP
#define ORTBIND_TESTS_CORE_SUPPORT_ERRORS_HPP

#include <gtest/gtest.h>

#include <functional>
#include <initializer_list>
#include <optional>
#include <ostream>
#include <string_view>

#include "ortbind/ortbind.hpp"

/// Expects an expression to throw an Error with a code, and with any given parts in its message:
///     EXPECT_ERROR(binding.run(), Code::kInvalidState, "x", "not bound");
#define EXPECT_ERROR(expression, code, ...) \
  EXPECT_TRUE(::ortbind::test::fails([&] { (void)(expression); }, code, {__VA_ARGS__}))

/// Runs a function in a new process that has not loaded ONNX Runtime, as long as the test has not
/// by then. Its expectations count, and so does a crash or a leak when that process exits.
#define EXPECT_IN_CHILD(...) \
  EXPECT_EXIT(::ortbind::test::run_and_exit(__VA_ARGS__), ::testing::ExitedWithCode(0), "")

namespace ortbind {

// How GoogleTest prints these.
void PrintTo(Code code, std::ostream* stream);
void PrintTo(ElementType type, std::ostream* stream);
void PrintTo(Kind kind, std::ostream* stream);
void PrintTo(const Transfers& transfers, std::ostream* stream);

namespace test {

/// The Error that `action` throws, if any.
std::optional<Error> error_of(const std::function<void()>& action);

::testing::AssertionResult fails(const std::function<void()>& action, Code code,
                                 std::initializer_list<std::string_view> parts = {});

[[noreturn]] void run_and_exit(const std::function<void()>& body);

}  // namespace test
}  // namespace ortbind

#endif  // ORTBIND_TESTS_CORE_SUPPORT_ERRORS_HPP
