#include "device/device_name.hpp"

#include <limits>

#include "runtime/error.hpp"
#include "runtime/options.hpp"

namespace ortbind::core {

DeviceName parse_device_name(std::string_view name) {
  const size_t colon = name.find(':');
  DeviceName parsed{.provider = lowered(name.substr(0, colon))};
  const bool plain = parsed.provider.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_-.") ==
                     std::string::npos;
  bool valid = plain && !parsed.provider.empty();
  if (valid && colon != std::string_view::npos) {
    const std::string_view digits = name.substr(colon + 1);
    const auto id = parse_integer(digits);
    // ORT keeps a device's number in 16 bits.
    valid = id && !digits.starts_with('-') && *id <= std::numeric_limits<int16_t>::max();
    parsed.id = static_cast<int>(id.value_or(0));
  }
  if (!valid) {
    fail(Code::kInvalidArgument, "'", name,
         "' is not a device; write a name and, if need be, a number, such as cpu, cuda or cuda:1");
  }
  return parsed;
}

}  // namespace ortbind::core
