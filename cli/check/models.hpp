// The small models that most checks run, and their data.
//
// CUDA multiplies float32 matrices in TF32, which keeps 11 bits of each factor. All factors here
// are whole numbers below 2,048, so the results are exact on every device.
#pragma once

#include <cstdint>
#include <vector>

#include "check/onnx.hpp"

namespace ortbind::cli::checks {

using Floats = std::vector<float>;

/// Turns each row (a, b) of "x" into (a + 3b, 2a + 4b) in "y".
[[nodiscard]] Model linear_model();
/// What that model computes.
[[nodiscard]] Floats linear(const Floats& rows);

/// "y" is "x", of any rank.
[[nodiscard]] Model identity_model();

/// "sum_out" is "sum_in" plus "x", all rows of two. Then "y" is that sum in the given "shape", so a
/// shape that does not fit fails the run after it has written its state.
[[nodiscard]] Model running_sum_model();

/// `count` rows of two whole numbers from -50 to 50. Seeds from 0 to 100 differ in every number.
[[nodiscard]] Floats sample_rows(std::int64_t count, int seed);
[[nodiscard]] Floats scaled(Floats values, int factor);

[[nodiscard]] Tensor as_rows(const Floats& values, const Memory& memory = Memory::cpu());
[[nodiscard]] Tensor zero_rows(std::int64_t count, const Memory& memory);

}  // namespace ortbind::cli::checks
