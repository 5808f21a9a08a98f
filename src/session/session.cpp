#include "session/session.hpp"

#include <algorithm>

#include "device/cuda_memory.hpp"

namespace ortbind::core {
namespace {

[[noreturn]] void fail_unknown(std::string_view what, std::string_view name,
                               const std::vector<Port>& ports) {
  std::vector<std::string_view> names;
  names.reserve(ports.size());
  for (const Port& port : ports) {
    names.push_back(port.name);
  }
  fail(Code::kUnknownName, "the model has no ", what, " '", name, "'; its ", what, "s are ",
       names.empty() ? "none" : join(names));
}

void add_custom_metadata(const OrtModelMetadata* metadata, Pairs& pairs) {
  OrtAllocator* allocator = Runtime::get().allocator();
  char** keys = nullptr;
  int64_t count = 0;
  check(ort().ModelMetadataGetCustomMetadataMapKeys(metadata, allocator, &keys, &count));
  std::vector<std::string> names;
  names.reserve(static_cast<size_t>(count));
  for (int64_t i = 0; i < count; ++i) {
    names.push_back(take_string(keys[i]));
  }
  allocator->Free(allocator, static_cast<void*>(keys));
  std::ranges::sort(names);
  for (const std::string& name : names) {
    pairs.emplace_back("metadata." + name,
                       take_string(ask<char*>(ort().ModelMetadataLookupCustomMetadataMap, metadata,
                                              allocator, name.c_str())));
  }
}

}  // namespace

std::span<const Port> Session::ports(Role role) const {
  if (role == Role::kOutput) {
    return outputs_;
  }
  const std::span all(inputs_);
  return role == Role::kInput ? all.first(required_inputs_) : all.subspan(required_inputs_);
}

const Port* Session::find(const std::vector<Port>& ports, const Names& names,
                          std::string_view name) {
  // Comparing a few names is quicker than hashing one.
  constexpr size_t kFew = 8;
  if (ports.size() <= kFew) {
    const auto found = std::ranges::find(ports, name, &Port::name);
    return found != ports.end() ? &*found : nullptr;
  }
  const auto found = names.find(name);
  return found != names.end() ? found->second : nullptr;
}

const Port* Session::find_input(std::string_view name) const {
  return find(inputs_, input_names_, name);
}

const Port* Session::find_output(std::string_view name) const {
  return find(outputs_, output_names_, name);
}

const Port& Session::input(std::string_view name) const {
  const Port* port = find_input(name);
  if (port == nullptr) {
    fail_unknown("input", name, inputs_);
  }
  return *port;
}

const Port& Session::output(std::string_view name) const {
  const Port* port = find_output(name);
  if (port == nullptr) {
    fail_unknown("output", name, outputs_);
  }
  return *port;
}

Pairs Session::describe() const {
  const OrtApi& api = ort();
  const auto metadata = create<OrtModelMetadata>(api.SessionGetModelMetadata, native_);
  const auto read = [&metadata](auto getter) {
    return take_string(ask<char*>(getter, metadata.get(), Runtime::get().allocator()));
  };
  Pairs pairs = {
      {"device", device().name},
      {"device_reason", device().reason},
      {"producer", read(api.ModelMetadataGetProducerName)},
      {"graph_name", read(api.ModelMetadataGetGraphName)},
      {"domain", read(api.ModelMetadataGetDomain)},
      {"description", read(api.ModelMetadataGetDescription)},
      {"graph_description", read(api.ModelMetadataGetGraphDescription)},
      {"version", text(ask<int64_t>(api.ModelMetadataGetVersion, metadata.get()))},
  };
  add_custom_metadata(metadata.get(), pairs);
  return pairs;
}

Owned<OrtAllocator> Session::allocator() const {
  return create<OrtAllocator>(ort().CreateAllocator, native_, memory().info());
}

Pairs Session::statistics() const { return statistics_of(allocator().get()); }

std::string Session::end_profiling() {
  const DeviceScope scope(memory());
  std::string path =
      take_string(ask<char*>(ort().SessionEndProfiling, native_, Runtime::get().allocator()));
  if (path.empty()) {
    fail(Code::kInvalidState, "the session is not profiling; open it with profile_prefix");
  }
  return path;
}

void Session::request_shrink() {
  if (graphs_) {
    fail(Code::kUnsupported,
         "a session with graph_capture cannot shrink: its graphs use memory that looks free");
  }
  // ORT fails the run that asks to shrink anything but an arena, and only arenas count extensions.
  const Pairs pairs = statistics();
  if (std::ranges::find(pairs, "num_arena_extensions", &Pairs::value_type::first) != pairs.end()) {
    wants_shrink_ = true;
  }
}

OrtStatus* Session::wait_for_queue(OrtStatus* of_run) const {
  // Also after a failure, which leaves the work of the earlier nodes queued.
  OrtStatus* of_wait = wait_for_session(native_);
  if (of_run == nullptr) {
    return of_wait;
  }
  succeeded(of_wait);
  return of_run;
}

void Session::await_failed_run() const noexcept {
  if (!headroom_) {
    return;
  }
  try {
    const DeviceScope scope(memory());
    std::shared_lock no_capture(CudaMemory::from(memory()).capture_mutex());
    if (stream() != nullptr) {
      cuda().wait_for(stream());
    } else {
      // ORT does not give out the stream that it made.
      cuda().check(cuda().synchronize_device(), "waiting for a GPU");
    }
    no_capture.unlock();
    headroom_->after_failed_run();
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the run's own error says more
  }
}

}  // namespace ortbind::core
