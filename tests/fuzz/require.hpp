#ifndef ORTBIND_TESTS_FUZZ_REQUIRE_HPP
#define ORTBIND_TESTS_FUZZ_REQUIRE_HPP

#include <cstdlib>

namespace ortbind::test {

/// Ends the run, so that libFuzzer keeps the input and shows the stack.
inline void require(bool holds) {
  if (!holds) {
    std::abort();
  }
}

}  // namespace ortbind::test

#endif  // ORTBIND_TESTS_FUZZ_REQUIRE_HPP
