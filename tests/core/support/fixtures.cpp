#include "support/fixtures.hpp"

#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <functional>
#include <numeric>
#include <span>
#include <string>
#include <system_error>
#include <vector>

#include "ortbind/ortbind.hpp"

namespace ortbind::test {

Floats counting(std::int64_t count, float first) {
  Floats numbers(static_cast<std::size_t>(count));
  std::iota(numbers.begin(), numbers.end(), first);
  return numbers;
}

Tensor rows(const Floats& elements, const Memory& memory) {
  return Tensor::of(elements, {std::ssize(elements) / 2, 2}, memory);
}

Floats floats(const Tensor& tensor) { return tensor.to_vector<float>(); }

Floats linear(const Floats& x) {
  Floats y;
  for (std::size_t i = 0; i + 1 < x.size(); i += 2) {
    y.push_back(x[i] + (3 * x[i + 1]));
    y.push_back((2 * x[i]) + (4 * x[i + 1]));
  }
  return y;
}

Floats run_on(Binding& binding, const Tensor& x) {
  binding.bind_input("x", x);
  binding.run();
  return floats(binding.output("y"));
}

Transfers copied_by(const std::function<void()>& action) {
  const Transfers before = runtime::transfers();
  action();
  return runtime::transfers() - before;
}

std::vector<std::byte> read_file(const std::filesystem::path& path) {
  std::string text(std::filesystem::file_size(path), '\0');
  std::ifstream(path, std::ios::binary).read(text.data(), std::ssize(text));
  const auto bytes = std::as_bytes(std::span(text));
  return {bytes.begin(), bytes.end()};
}

ScratchFolder::ScratchFolder() {
  std::string name = std::filesystem::temp_directory_path() / "ortbind-test-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) {
    throw std::system_error(errno, std::generic_category(), name);
  }
  path_ = name;
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace ortbind::test
