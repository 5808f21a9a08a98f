// How a check ends early. Any exception but Skipped fails it, with that exception's message.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <stdexcept>
#include <string>

#include "ortbind/ortbind.hpp"

namespace ortbind::cli::checks {

/// The check does not apply to the device. The message says why.
class Skipped : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

void expect(bool holds, const std::string& complaint);

/// In the next three, `what` names the thing compared, as in "the result after a failed run".
void expect_count(std::int64_t found, std::int64_t expected, const std::string& what);
void expect_values(std::span<const float> found, std::span<const float> expected,
                   const std::string& what, float tolerance = 0);
void expect_values(const Tensor& found, std::span<const float> expected, const std::string& what);

/// `call` must throw an Error with this code. `what` names the mistake, as in "a wrong type".
void expect_refusal(Code code, const std::string& what, const std::function<void()>& call);

}  // namespace ortbind::cli::checks
