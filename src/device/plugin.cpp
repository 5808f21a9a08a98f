#include "device/plugin.hpp"

#include <algorithm>
#include <memory>
#include <mutex>

#include "runtime/exit_guard.hpp"
#include "runtime/lock_order.hpp"
#include "runtime/owned.hpp"
#include "runtime/platform.hpp"

namespace ortbind::core {
namespace {

Mutex<LockRank::kPlugins> registry_mutex;

std::vector<const Plugin*>& registry() {
  static auto* const plugins = new std::vector<const Plugin*>;
  return *plugins;
}

std::vector<const OrtEpDevice*> discovered_devices() {
  const OrtEpDevice* const* devices = nullptr;
  size_t count = 0;
  check(ort().GetEpDevices(Runtime::get().env(), &devices, &count));
  return {devices, devices + count};
}

}  // namespace

const OrtEpDevice* Plugin::device(int id) const {
  if (devices.empty()) {
    fail(Code::kDeviceUnavailable, "the plugin ", name, " (", path,
         ") found no device that it supports");
  }
  if (name == cuda_provider().name) {
    // Its devices are in the order of discovery, which need not be CUDA's.
    for (const OrtEpDevice* candidate : devices) {
      const OrtMemoryInfo* info = ort().EpDevice_MemoryInfo(candidate, OrtDeviceMemoryType_DEFAULT);
      if (info != nullptr && ask<int>(ort().MemoryInfoGetId, info) == id) {
        return candidate;
      }
    }
  } else if (static_cast<size_t>(id) < devices.size()) {
    return devices[static_cast<size_t>(id)];
  }
  fail(Code::kDeviceUnavailable, "there is no ", name, ":", id, "; the plugin found ",
       devices.size(), ", numbered from 0");
}

std::string Plugin::describe(int id) const {
  const OrtHardwareDevice* hardware = ort().EpDevice_Device(device(id));
  const OrtHardwareDeviceType type = ort().HardwareDevice_Type(hardware);
  const char* accelerator = type == OrtHardwareDeviceType_GPU ? "GPU" : "NPU";
  return text(ort().HardwareDevice_Vendor(hardware), " ",
              type == OrtHardwareDeviceType_CPU ? "CPU" : accelerator, ", through the plugin ",
              path);
}

void load_plugin(const std::string& name, const std::string& library) {
  // ORT looks for a relative path beside its own library only. Here that is the second choice.
  const std::string path = open_file(library) ? absolute_path(library) : library;
  const std::scoped_lock lock(registry_mutex);
  for (const Plugin* loaded : registry()) {
    if (loaded->name != name) {
      continue;
    }
    if (loaded->path == path || is_same_file(loaded->path, path)) {
      return;
    }
    fail(Code::kInvalidState, "the plugin ", name, " is already registered, from ", loaded->path);
  }
  const auto before = discovered_devices();
  check(ort().RegisterExecutionProviderLibrary(Runtime::get().env(), name.c_str(),
                                               native_path(path).c_str()),
        Code::kDeviceUnavailable, text("the plugin ", path, " did not load"));
  ExitGuard::arm();

  auto plugin = std::make_unique<Plugin>();
  plugin->name = name;
  plugin->path = path;
  for (const OrtEpDevice* device : discovered_devices()) {
    if (std::ranges::find(before, device) == before.end()) {
      plugin->devices.push_back(device);
    }
  }
  plugin->ort_name = plugin->devices.empty() ? name : ort().EpDevice_EpName(plugin->devices[0]);
  plugin->provider = {.name = plugin->name, .ort_name = plugin->ort_name, .numbered = true};
  registry().push_back(plugin.release());
}

const Plugin* find_plugin(std::string_view name) {
  const std::scoped_lock lock(registry_mutex);
  const auto found = std::ranges::find(registry(), name, &Plugin::name);
  return found == registry().end() ? nullptr : *found;
}

std::vector<const Plugin*> all_plugins() {
  const std::scoped_lock lock(registry_mutex);
  return registry();
}

}  // namespace ortbind::core
