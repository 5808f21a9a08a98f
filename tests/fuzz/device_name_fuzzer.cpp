// Any text is either refused as a device, or is just what its parts spell.
#include <strings.h>

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <string>

#include "device/device_name.hpp"
#include "require.hpp"
#include "runtime/error.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  namespace core = ortbind::core;
  using ortbind::test::require;
  const std::string name(data, data + size);
  core::DeviceName parsed;
  try {
    parsed = core::parse_device_name(name);
  } catch (const core::Error& error) {
    require(error.code() == core::Code::kInvalidArgument);
    return 0;
  }
  const std::size_t length = parsed.provider.size();
  require(length > 0 && strncasecmp(name.c_str(), parsed.provider.c_str(), length) == 0);
  if (!parsed.id) {
    require(name.size() == length);
    return 0;
  }
  const std::string digits = name.substr(length + 1);
  require(name[length] == ':' && !digits.empty());
  require(digits.find_first_not_of("0123456789") == std::string::npos);
  require(std::strtoll(digits.c_str(), nullptr, 10) == *parsed.id);
  return 0;
}
