// Execution providers that the user loads from a library of their own.
#pragma once

#include <string>
#include <vector>

#include "device/provider.hpp"

namespace ortbind::core {

/// Never unloaded or destroyed.
struct Plugin {
  std::string name;
  std::string path;
  std::string ort_name;
  std::vector<const OrtEpDevice*> devices;
  /// Its row, for a name that the table of providers does not have.
  Provider provider;

  /// Refuses a number that it has no device for.
  [[nodiscard]] const OrtEpDevice* device(int id) const;
  [[nodiscard]] std::string describe(int id) const;
};

/// Registering the same file under the same name again does nothing.
void load_plugin(const std::string& name, const std::string& library);
const Plugin* find_plugin(std::string_view name);
std::vector<const Plugin*> all_plugins();

}  // namespace ortbind::core
