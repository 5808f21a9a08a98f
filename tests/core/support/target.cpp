#include "support/target.hpp"

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "ortbind/ortbind.hpp"

namespace ortbind::test {

std::string environment(const char* name) {
  const char* value = std::getenv(name);
  if (value == nullptr) {
    throw std::runtime_error(std::string(name) + " is not set: run this with ./dev test core");
  }
  return value;
}

unsigned seed() {
  const char* value = std::getenv("ORTBIND_TEST_SEED");
  return value == nullptr ? 1 : static_cast<unsigned>(std::stoul(value));
}

std::string target() { return environment("ORTBIND_TEST_TARGET"); }

std::string test_device() { return environment("ORTBIND_TEST_DEVICE"); }

bool has_device() { return test_device() != "cpu"; }

Memory device_memory() { return Memory(test_device()); }

std::vector<Memory> all_memories() {
  std::vector<Memory> memories;
  memories.push_back(Memory::cpu());
  if (has_device()) {
    memories.push_back(device_memory());
  }
  if (test_device().starts_with("cuda")) {
    memories.emplace_back("cuda-pinned:0");
  }
  return memories;
}

std::filesystem::path model_path(std::string_view name) {
  std::filesystem::path path = std::filesystem::path(environment("ORTBIND_TEST_MODELS")) / name;
  if (!path.has_extension()) {
    path += ".onnx";
  }
  return path;
}

Options with_defaults(const Options& options) {
  const auto has = [&](std::string_view key) {
    return std::ranges::find(options, key, &Option::key) != options.end();
  };
  Options all = options;
  if (!has("device")) {
    all.add("device", test_device());
  }
  // A pool's threads spin after each run, which starves other tests on a small machine.
  if (!has("intra_op_threads") && !has("shared_threads")) {
    all.add("intra_op_threads", 1);
  }
  return all;
}

Session open(std::string_view model, const Options& options) {
  return Session::open(model_path(model), with_defaults(options));
}

}  // namespace ortbind::test
