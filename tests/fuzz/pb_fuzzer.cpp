// As each kind of message, any bytes are either refused or read as whole arrays.
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "pb/value.hpp"
#include "whole_array.hpp"

namespace {

using ortbind::Kind;
using ortbind::test::require;

void require_whole_value(const ortbind::cli::StoredValue& value) {
  if (value.kind == Kind::kTensor) {
    ortbind::test::require_whole(value.array);
  } else if (value.kind == Kind::kMap) {
    require(value.parts.size() == 2 && value.parts[0].array.shape == value.parts[1].array.shape);
  }
  for (const auto& part : value.parts) {
    require_whole_value(part);
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view bytes(reinterpret_cast<const char*>(data), size);
  for (const Kind kind : {Kind::kTensor, Kind::kSequence, Kind::kMap, Kind::kOptional}) {
    try {
      require(ortbind::cli::pb::name_in(bytes, kind).size() <= size);
      require_whole_value(ortbind::cli::pb::parse(bytes, kind));
    } catch (const ortbind::cli::npy::FormatError&) {
      continue;
    }
  }
  return 0;
}
