#include "device/device.hpp"

#include <algorithm>
#include <mutex>

#include "device/cuda_memory.hpp"
#include "device/device_name.hpp"
#include "device/growing_list.hpp"
#include "device/opaque_memory.hpp"
#include "device/plugin.hpp"
#include "runtime/lock_order.hpp"

namespace ortbind::core {
namespace {

constexpr std::string_view kAuto = "auto";
constexpr std::string_view kPinned = "cuda-pinned";
constexpr uint32_t kNvidia = 0x10DE;
constexpr uint32_t kAmd = 0x1002;

struct StartedDevice {
  const Provider* provider;
  int id;
  Memory* memory;
};

GrowingList<StartedDevice> started_devices;
/// Only the first use of a device takes this, and the registering of a plugin.
Mutex<LockRank::kDeviceStart> starting_mutex;

Memory* find_started(const Provider& provider, int id) {
  const StartedDevice* found = started_devices.find(
      [&](const StartedDevice& each) { return each.provider == &provider && each.id == id; });
  return found != nullptr ? found->memory : nullptr;
}

/// The table's providers, then the plugins that have names of their own.
std::vector<const Provider*> all_providers() {
  std::vector<const Provider*> providers;
  for (const Provider& provider : known_providers()) {
    providers.push_back(&provider);
  }
  for (const Plugin* plugin : all_plugins()) {
    if (std::ranges::find(providers, plugin->name, &Provider::name) == providers.end()) {
      providers.push_back(&plugin->provider);
    }
  }
  return providers;
}

const Provider& provider_named(std::string_view name) {
  std::vector<std::string_view> names;
  for (const Provider* provider : all_providers()) {
    if (provider->name == name) {
      return *provider;
    }
    names.push_back(provider->name);
  }
  if (name == "rocm") {
    fail(Code::kDeviceUnavailable,
         "ONNX Runtime no longer has a rocm provider; use the device migraphx for AMD GPUs");
  }
  fail(Code::kInvalidArgument, "unknown device '", name, "'; the devices are ", join(names),
       " and ", kAuto);
}

/// A plugin may have several devices where the built-in provider has one.
bool is_numbered(const Provider& provider) {
  const Plugin* plugin = find_plugin(provider.name);
  return provider.numbered || (plugin != nullptr && plugin->devices.size() > 1);
}

std::string name_of(const Provider& provider, int id) {
  return is_numbered(provider) ? text(provider.name, ":", id) : std::string(provider.name);
}

/// Opens a one-node session, which proves that the provider works and shows where it keeps tensors.
Memory& start(const Provider& provider, int id) {
  if (Memory* memory = find_started(provider, id)) {
    return *memory;
  }
  const std::scoped_lock lock(starting_mutex);
  if (Memory* memory = find_started(provider, id)) {
    return *memory;
  }
  const Attach attach = [&provider, id](OrtSessionOptions& options) {
    attach_provider(provider, id, {}, options);
  };
  Memory* memory = &Memory::host();
  try {
    if (provider.on_cuda) {
      memory = &CudaMemory::get(id, MemoryKind::kCuda);
      const DeviceScope scope(*memory);
      attach(*builtin_session_options());
    } else {
      BuiltinSession allocator_session =
          open_builtin(graphs::identity(ElementType::kFloat32), attach);
      if (!is_host_accessible(allocator_session.output_memory())) {
        memory = new OpaqueMemory(name_of(provider, id), std::move(allocator_session), attach,
                                  provider.has_one_queue);
      }
    }
  } catch (const Error& error) {
    if (error.code() == Code::kOutOfMemory) {
      throw;
    }
    fail(Code::kDeviceUnavailable, name_of(provider, id), " did not start: ", error.what());
  }
  started_devices.add({&provider, id, memory});
  return *memory;
}

Device open(const Provider& provider, std::optional<int> number) {
  const Plugin* plugin = find_plugin(provider.name);
  if (plugin == nullptr) {
    require_built_in(provider);
  }
  int id = number.value_or(0);
  if (provider.on_cuda) {
    id = number ? id : cuda().current_gpu();
    cuda().check_gpu(id);
  } else if (plugin != nullptr && !is_built_in(provider)) {
    static_cast<void>(plugin->device(id));
  } else if (id != 0 && !is_numbered(provider)) {
    fail(Code::kDeviceUnavailable, "there is no ", provider.name, ":", id, "; ", provider.name,
         " has one device");
  }
  Memory& memory = provider.name == "cpu" ? Memory::host() : start(provider, id);
  return {.provider = &provider, .id = id, .name = name_of(provider, id), .memory = &memory};
}

Device choose_device() {
  std::vector<std::string> passed;
  std::vector<std::string_view> absent;
  const auto explain = [&](Device device, std::string_view why) {
    if (!absent.empty()) {
      passed.push_back(text("this build of ONNX Runtime has no ", join(absent)));
    }
    if (!device.provider->run_on_hardware) {
      passed.insert(passed.begin(), text("ortbind has never been run on real hardware with ",
                                         device.provider->name));
    }
    passed.insert(passed.begin(), text("auto chose ", device.name, why));
    device.reason = join(passed, "; ");
    return device;
  };
  for (const Provider& provider : known_providers()) {
    if (!provider.automatic) {
      continue;
    }
    if (!is_built_in(provider) && find_plugin(provider.name) == nullptr) {
      absent.push_back(provider.name);
      continue;
    }
    try {
      return explain(open(provider, std::nullopt), ", the first accelerator that works");
    } catch (const Error& error) {
      passed.push_back(text(provider.name, ": ", error.what()));
    }
  }
  return explain(open_device("cpu"), ", since no accelerator works");
}

int device_count(const Provider& provider) {
  if (provider.on_cuda) {
    return cuda().gpu_count();
  }
  const Plugin* plugin = find_plugin(provider.name);
  return plugin != nullptr ? std::max(static_cast<int>(plugin->devices.size()), 1) : 1;
}

std::string detail_of(const Provider& provider, int id) {
  if (provider.on_cuda) {
    // Without starting it, which would take memory on every GPU.
    if (&provider != &cuda_provider() && find_plugin(provider.name) == nullptr) {
      load_tensorrt();
    }
    return cuda().describe_gpu(id);
  }
  static_cast<void>(open(provider, id));
  const Plugin* plugin = find_plugin(provider.name);
  return plugin != nullptr && !plugin->devices.empty() ? plugin->describe(id)
                                                       : "built into ONNX Runtime";
}

}  // namespace

Memory* Device::memory_for(const OrtMemoryInfo* info) const {
  if (Memory::host().matches(info)) {
    return &Memory::host();
  }
  if (memory->matches(info)) {
    return memory;
  }
  if (provider->on_cuda && is_host_accessible(info)) {
    Memory& pinned = CudaMemory::get(id, MemoryKind::kPinned);
    return pinned.matches(info) ? &pinned : nullptr;
  }
  return nullptr;
}

Device open_device(std::string_view name) {
  const DeviceName parsed = parse_device_name(name);
  if (parsed.provider == kAuto && !parsed.id) {
    return choose_device();
  }
  return open(provider_named(parsed.provider), parsed.id);
}

Device device_of(const OrtMemoryInfo* info) {
  const std::string name = lowered(ask<const char*>(ort().MemoryInfoGetName, info));
  const uint32_t vendor = ort().MemoryInfoGetVendorId(info);
  const int id = ask<int>(ort().MemoryInfoGetId, info);
  if (name.starts_with("cuda") && vendor == kNvidia) {
    return open(cuda_provider(), id);
  }
  if (is_host_accessible(info)) {
    return open_device("cpu");
  }
  if (name.starts_with("webgpu")) {
    return open_device("webgpu");
  }
  if (name == "dml") {
    return open(provider_named("directml"), id);
  }
  return vendor == kAmd ? open(provider_named("migraphx"), id) : open_device("cpu");
}

Memory& open_memory(std::string_view name) {
  const DeviceName parsed = parse_device_name(name);
  if (parsed.provider == kPinned) {
    return CudaMemory::get(open(cuda_provider(), parsed.id).id, MemoryKind::kPinned);
  }
  return *open_device(name).memory;
}

Pairs list_devices() {
  Pairs pairs;
  for (const Provider* provider : all_providers()) {
    const auto add = [&](const std::string& name, bool available, const std::string& detail) {
      pairs.emplace_back("device", name);
      pairs.emplace_back("provider", provider->ort_name);
      pairs.emplace_back("available", available ? "true" : "false");
      pairs.emplace_back("detail", detail);
    };
    try {
      if (find_plugin(provider->name) == nullptr) {
        require_built_in(*provider);
      }
      const int count = device_count(*provider);
      for (int id = 0; id < count; ++id) {
        add(name_of(*provider, id), true, detail_of(*provider, id));
      }
    } catch (const Error& error) {
      if (error.code() == Code::kRuntimeUnavailable) {
        throw;
      }
      add(std::string(provider->name), false, error.what());
    }
  }
  return pairs;
}

void register_plugin(std::string_view name, const std::string& path) {
  const DeviceName parsed = parse_device_name(name);
  if (parsed.id || parsed.provider == "cpu" || parsed.provider == kAuto ||
      parsed.provider == kPinned) {
    fail(Code::kInvalidArgument, "'", name, "' cannot be the name of a plugin");
  }
  const std::scoped_lock lock(starting_mutex);
  const auto has_tensors = [&parsed](const StartedDevice& each) {
    return each.provider->name == parsed.provider && each.memory->kind() == MemoryKind::kOpaque;
  };
  // Its tensors would belong to another copy of the provider than its sessions.
  if (started_devices.find(has_tensors) != nullptr && find_plugin(parsed.provider) == nullptr) {
    fail(Code::kInvalidState, "the built-in ", parsed.provider,
         " provider is already in use; register the plugin first, or under another name");
  }
  load_plugin(parsed.provider, path);
}

}  // namespace ortbind::core
