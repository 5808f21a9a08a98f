#ifndef ORTBIND_TESTS_CORE_PROVIDERS_STAND_IN_HPP
#define ORTBIND_TESTS_CORE_PROVIDERS_STAND_IN_HPP

// For providers that no machine without their hardware can load. A test replaces the few entries of
// ONNX Runtime's API table in which such a provider differs from CUDA's, and runs on the simulator.

#include <onnxruntime_c_api.h>

#include <functional>

namespace ortbind::test {

/// ONNX Runtime's own table.
const OrtApi& real_api();

/// Has ortbind use a copy of the table with these changes. For a child that has not yet loaded ORT.
void adopt_changed_api(const std::function<void(OrtApi&)>& change);

}  // namespace ortbind::test

#endif  // ORTBIND_TESTS_CORE_PROVIDERS_STAND_IN_HPP
