#ifndef ORTBIND_TESTS_CORE_SUPPORT_FIXTURES_HPP
#define ORTBIND_TESTS_CORE_SUPPORT_FIXTURES_HPP

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "ortbind/ortbind.hpp"

namespace ortbind::test {

using Floats = std::vector<float>;
using Strings = std::vector<std::string>;
using Longs = std::vector<std::int64_t>;

inline constexpr ElementType kFloat = ElementType::kFloat32;

/// `count` numbers from `first` on.
Floats counting(std::int64_t count, float first = 1);

/// A float tensor of two columns, as most test models take and give.
Tensor rows(const Floats& elements, const Memory& memory = Memory::cpu());

Floats floats(const Tensor& tensor);

/// What the model "linear" makes of rows of two: each (a, b) becomes (a + 3b, 2a + 4b).
Floats linear(const Floats& x);

/// Binds "x", runs, and reads "y".
Floats run_on(Binding& binding, const Tensor& x);

/// What the process copies while `action` runs.
Transfers copied_by(const std::function<void()>& action);

std::vector<std::byte> read_file(const std::filesystem::path& path);

/// A new folder, removed with all that it holds.
class ScratchFolder {
 public:
  ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder(ScratchFolder&&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ScratchFolder& operator=(ScratchFolder&&) = delete;
  ~ScratchFolder();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

}  // namespace ortbind::test

#endif  // ORTBIND_TESTS_CORE_SUPPORT_FIXTURES_HPP
