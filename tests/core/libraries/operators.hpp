// A custom-operator library with one operator, ortbind.test::Gate. It runs on the host and copies
// a float tensor, but a test can make it block or fail.
#ifndef ORTBIND_TESTS_CORE_LIBRARIES_OPERATORS_HPP
#define ORTBIND_TESTS_CORE_LIBRARIES_OPERATORS_HPP

#include <functional>

namespace ortbind::test::gate_operator {

/// The file of this library.
const char* library();

void set_closed(bool closed);

/// Whether `runs` runs came to be blocked at the gate, within a minute.
bool await_blocked(int runs);

/// Makes the next run that passes the gate fail with kFailure.
void fail_next();
inline constexpr const char* kFailure = "the gate was told to fail";

/// Every run that brings this value to the gate fails, as one with a token id out of range does.
inline constexpr float kPoison = -12345;

/// Runs `action` once, when a session that names this library is about to load its model.
void before_next_load(std::function<void()> action);

}  // namespace ortbind::test::gate_operator

#endif  // ORTBIND_TESTS_CORE_LIBRARIES_OPERATORS_HPP
