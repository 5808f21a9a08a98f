// Any bytes are either refused, or read as an array that survives being written and read again.
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <sstream>
#include <string>

#include "npy/array.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  namespace npy = ortbind::cli::npy;
  std::istringstream input(std::string(data, data + size));
  npy::Array array;
  try {
    array = npy::read(input);
  } catch (const npy::FormatError&) {
    return 0;
  }
  std::stringstream copy;
  npy::write(copy, array);
  if (npy::read(copy) != array) {
    std::abort();
  }
  return 0;
}
