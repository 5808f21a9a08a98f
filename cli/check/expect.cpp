#include "check/expect.hpp"

#include <cmath>
#include <sstream>

namespace ortbind::cli::checks {

void expect(bool holds, const std::string& complaint) {
  if (!holds) {
    throw std::runtime_error(complaint);
  }
}

void expect_count(std::int64_t found, std::int64_t expected, const std::string& what) {
  expect(found == expected,
         what + ": expected " + std::to_string(expected) + ", got " + std::to_string(found));
}

void expect_values(std::span<const float> found, std::span<const float> expected,
                   const std::string& what, float tolerance) {
  expect_count(std::ssize(found), std::ssize(expected), "the size of " + what);
  std::size_t wrong = 0;
  std::size_t first = 0;
  for (std::size_t index = 0; index < found.size(); ++index) {
    const bool is_close = std::abs(found[index] - expected[index]) <= tolerance;  // Never for NaN.
    if (!is_close && wrong++ == 0) {
      first = index;
    }
  }
  if (wrong != 0) {
    std::ostringstream complaint;
    complaint << what << ": " << wrong << " of " << found.size() << " values are wrong; at index "
              << first << " expected " << expected[first] << ", got " << found[first];
    throw std::runtime_error(complaint.str());
  }
}

void expect_values(const Tensor& found, std::span<const float> expected, const std::string& what) {
  expect_values(found.to_vector<float>(), expected, what);
}

void expect_refusal(Code code, const std::string& what, const std::function<void()>& call) {
  try {
    call();
  } catch (const Error& error) {
    expect_count(static_cast<std::int64_t>(error.code()), static_cast<std::int64_t>(code),
                 "the error code for " + what + " (" + error.what() + ")");
    return;
  }
  throw std::runtime_error(what + " was not refused");
}

}  // namespace ortbind::cli::checks
