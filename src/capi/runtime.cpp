// The C ABI of the runtime, devices and memories.
#include "capi/objects.hpp"
#include "device/cuda_runtime.hpp"
#include "device/device.hpp"

using namespace ortbind::core;

const char* ortbind_library_get_version() { return ORTBIND_VERSION; }

ortbind_error* ortbind_runtime_load(const char* const* options, int64_t option_count) {
  return guarded([&] { Runtime::load(Options(options, option_count)); });
}

ortbind_error* ortbind_runtime_adopt(const void* api, int32_t api_version) {
  return guarded([&] {
    Runtime::adopt(static_cast<const OrtApi*>(required(api, "the OrtApi")), api_version);
  });
}

int32_t ortbind_runtime_is_chosen() {
  bool chosen = false;
  ortbind_error_free(guarded([&] { chosen = Runtime::is_loaded() || is_ort_chosen(); }));
  return chosen ? 1 : 0;
}

ortbind_error* ortbind_runtime_describe(ortbind_strings** pairs) {
  return giving(pairs, [] {
    const OrtLibrary& library = Runtime::get().library();
    return to_strings(Pairs{{"version", library.version},
                            {"path", library.path},
                            {"api_version", text(library.api_version)},
                            {"providers", join(Runtime::get().providers(), ",")}});
  });
}

ortbind_error* ortbind_runtime_get_native(void** api, void** env) {
  return guarded([&] {
    tell(api, const_cast<OrtApi*>(&ort()));
    tell(env, Runtime::get().env());
  });
}

ortbind_error* ortbind_runtime_get_counter(int32_t counter, int64_t* value) {
  return giving(value, [&] {
    if (counter < 0 || counter > ORTBIND_COUNTER_ALLOCATIONS) {
      fail(Code::kInvalidArgument, counter, " is not a counter of the process");
    }
    return counter == ORTBIND_COUNTER_LIVE_BYTES ? Memory::total_live_bytes()
                                                 : process_count(static_cast<Counter>(counter));
  });
}

ortbind_error* ortbind_device_list(ortbind_strings** pairs) {
  return giving(pairs, [] { return to_strings(list_devices()); });
}

ortbind_error* ortbind_device_get_current_gpu(int32_t* id) {
  return giving(id, [] { return cuda().current_gpu(); });
}

ortbind_error* ortbind_device_set_current_gpu(int32_t id) {
  return guarded([&] { cuda().set_current_gpu(id); });
}

ortbind_error* ortbind_device_restore_current_gpu(int32_t id) {
  return guarded([&] { cuda().restore_current_gpu(id); });
}

ortbind_error* ortbind_device_register_plugin(const char* name, const char* path) {
  return guarded([&] { register_plugin(name_from(name), required(path, "the path")); });
}

ortbind_error* ortbind_memory_open(const char* name, ortbind_memory* memory) {
  return giving(memory, [&] { return open_memory_handle(open_memory(name_from(name))); });
}

ortbind_error* ortbind_memory_close(ortbind_memory memory) { return HeldMemory::close(memory); }

ortbind_error* ortbind_memory_describe(ortbind_memory memory, const char** name,
                                       int32_t* host_accessible) {
  return guarded([&] {
    const Memory& place = memory_from(memory);
    tell(name, place.name().c_str());
    tell(host_accessible, place.on_host());
  });
}

ortbind_error* ortbind_memory_get_native(ortbind_memory memory, void** info) {
  return giving(info, [&] { return const_cast<OrtMemoryInfo*>(memory_from(memory).info()); });
}

ortbind_error* ortbind_memory_set_limit(ortbind_memory memory, int64_t bytes) {
  return guarded([&] {
    if (bytes < 0) {
      fail(Code::kInvalidArgument, "a memory limit cannot be negative, got ", bytes);
    }
    memory_from(memory).set_limit(bytes);
  });
}

ortbind_error* ortbind_memory_shrink(ortbind_memory memory) {
  return guarded([&] { shrink(memory_from(memory)); });
}

ortbind_error* ortbind_memory_get_statistics(ortbind_memory memory, ortbind_strings** pairs) {
  return giving(pairs, [&] { return to_strings(memory_from(memory).statistics()); });
}
