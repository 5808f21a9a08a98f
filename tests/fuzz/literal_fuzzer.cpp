// For each kind of element, any text is either refused or read as a whole array.
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "literal.hpp"
#include "whole_array.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using enum ortbind::ElementType;
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  for (const ortbind::ElementType type : {kFloat32, kInt64, kUint64, kString}) {
    try {
      ortbind::test::require_whole(ortbind::cli::parse_literal(text, type));
      ortbind::test::require(ortbind::cli::is_literal(text));
    } catch (const ortbind::cli::npy::FormatError&) {
      continue;
    }
  }
  return 0;
}
