#ifndef ORTBIND_TESTS_CORE_SUPPORT_TARGET_HPP
#define ORTBIND_TESTS_CORE_SUPPORT_TARGET_HPP

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "ortbind/ortbind.hpp"

namespace ortbind::test {

/// A variable that `./dev` sets for tests. Throws if it is not set.
std::string environment(const char* name);

/// For random tests: fixed, unless ORTBIND_TEST_SEED gives another.
unsigned seed();

/// "cpu", "webgpu", "cuda-sim" or "cuda".
std::string target();

/// The target's device, such as "cuda:0".
std::string test_device();

/// Whether the device has memory of its own, apart from the host's.
bool has_device();

Memory device_memory();

/// The host's memory, the device's if it has any, and pinned memory on CUDA.
std::vector<Memory> all_memories();

/// The file of a test model. A name without an extension gets ".onnx".
std::filesystem::path model_path(std::string_view name);

/// `options`, with the target's device and one thread unless they say otherwise.
Options with_defaults(const Options& options);

/// Opens a test model `with_defaults`.
Session open(std::string_view model, const Options& options = {});

}  // namespace ortbind::test

#endif  // ORTBIND_TESTS_CORE_SUPPORT_TARGET_HPP
