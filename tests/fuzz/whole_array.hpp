#ifndef ORTBIND_TESTS_FUZZ_WHOLE_ARRAY_HPP
#define ORTBIND_TESTS_FUZZ_WHOLE_ARRAY_HPP

#include <cstdint>

#include "npy/array.hpp"
#include "require.hpp"

namespace ortbind::test {

/// Requires that an array has as many elements as its shape says, of 2 to 128 bits each.
inline void require_whole(const cli::npy::Array& array) {
  require(array.shape.size() <= ORTBIND_MAX_RANK);
  std::uint64_t count = 1;
  for (const std::int64_t size : array.shape) {
    require(size >= 0);
    count *= static_cast<std::uint64_t>(size);
  }
  if (array.type == ElementType::kString) {
    require(array.strings.size() == count && array.bytes.empty());
    return;
  }
  bool fits = false;
  for (std::uint64_t bits = 2; bits <= 128; bits *= 2) {
    fits = fits || array.bytes.size() == ((count * bits) + 7) / 8;
  }
  require(fits && array.strings.empty());
}

}  // namespace ortbind::test

#endif  // ORTBIND_TESTS_FUZZ_WHOLE_ARRAY_HPP
