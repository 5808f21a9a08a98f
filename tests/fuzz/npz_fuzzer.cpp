// Any bytes are either refused, or read as an archive of whole arrays.
#include <cstddef>
#include <cstdint>
#include <memory>
#include <sstream>
#include <string>

#include "npz/archive.hpp"
#include "whole_array.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  namespace cli = ortbind::cli;
  constexpr std::uint64_t kMostUnpacked = 65536;
  try {
    cli::npz::Archive archive(std::make_unique<std::istringstream>(std::string(data, data + size)),
                              kMostUnpacked);
    for (const std::string& name : archive.names()) {
      const cli::npy::Array array = archive.read(name);
      ortbind::test::require_whole(array);
      ortbind::test::require(array.bytes.size() <= kMostUnpacked || array.bytes.size() < size);
    }
  } catch (const cli::npy::FormatError&) {
    return 0;
  }
  return 0;
}
