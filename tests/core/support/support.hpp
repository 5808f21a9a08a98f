#ifndef ORTBIND_TESTS_CORE_SUPPORT_SUPPORT_HPP
#define ORTBIND_TESTS_CORE_SUPPORT_SUPPORT_HPP

// All that a test of the core needs. Write tests in the namespace ortbind::test.
//
// Every test runs on every target, and fails if it ends with a live object. A suite that applies to
// some targets only says so with the end of its name, and is left out elsewhere:
//
//   ...OnCpu         cpu alone: no device is involved, so once is enough
//   ...OnDevice      all but cpu
//   ...WithKernels   all but cuda-sim, where only Identity, Reshape, Gemm and MatMul compute
//   ...OnWebGpu      webgpu
//   ...OnCuda        cuda-sim and cuda
//   ...OnSim         cuda-sim

// IWYU pragma: begin_exports
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "ortbind/ortbind.hpp"
#include "support/errors.hpp"
#include "support/fixtures.hpp"
#include "support/gate.hpp"
#include "support/target.hpp"
// IWYU pragma: end_exports

#endif  // ORTBIND_TESTS_CORE_SUPPORT_SUPPORT_HPP
