#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace ortbind::core {

/// "cuda:1" taken apart.
struct DeviceName {
  /// In lower case.
  std::string provider;
  std::optional<int> id;
};

/// Checks the form only, not that there is such a provider.
DeviceName parse_device_name(std::string_view name);

}  // namespace ortbind::core
