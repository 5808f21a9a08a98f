#include "runtime/loader.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include "runtime/error.hpp"
#include "runtime/platform.hpp"

namespace ortbind::core {
namespace {

constexpr const char* kVariable = "ORTBIND_ONNXRUNTIME";

#if defined(_WIN32)
constexpr std::array kFileNames = {"onnxruntime.dll"};
#elif defined(__APPLE__)
constexpr std::array kFileNames = {"libonnxruntime.dylib", "libonnxruntime.1.dylib"};
constexpr std::string_view kBeforeVersion = "libonnxruntime.";
constexpr std::string_view kAfterVersion = ".dylib";
#else
constexpr std::array kFileNames = {"libonnxruntime.so", "libonnxruntime.so.1"};
constexpr std::string_view kBeforeVersion = "libonnxruntime.so.";
constexpr std::string_view kAfterVersion;
#endif

#ifndef _WIN32
/// As libonnxruntime.so.1.32.0 or libonnxruntime.1.32.0.dylib.
bool has_versioned_name(std::string_view name) {
  const size_t around = kBeforeVersion.size() + kAfterVersion.size();
  return name.size() > around && name.starts_with(kBeforeVersion) &&
         name.ends_with(kAfterVersion) &&
         name.substr(kBeforeVersion.size(), name.size() - around)
                 .find_first_not_of("0123456789.") == std::string_view::npos;
}

/// The one library in `folder` that has a version in its name. Links to one file count once.
std::optional<std::string> versioned_file(const std::string& folder) {
  std::vector<std::string> files;
  for (const std::string& name : names_in_folder(folder)) {
    std::string file = text(folder, "/", name);
    const auto is_this_one = [&](const std::string& other) { return is_same_file(other, file); };
    if (has_versioned_name(name) && open_file(file) && std::ranges::none_of(files, is_this_one)) {
      files.push_back(std::move(file));
    }
  }
  if (files.size() > 1) {
    fail(Code::kRuntimeUnavailable, "the folder ", folder,
         " has several versions of ONNX Runtime; name one of these files in its place:\n  ",
         join(files, "\n  "));
  }
  return files.empty() ? std::nullopt : std::optional(files.front());
}
#endif

uint32_t minor_version_of(std::string_view version) {
  if (!version.starts_with("1.")) {
    return UINT32_MAX;
  }
  uint32_t minor = 0;
  for (const char digit : version.substr(2, 4)) {
    if (digit < '0' || digit > '9') {
      break;
    }
    minor = (minor * 10) + static_cast<uint32_t>(digit - '0');
  }
  return minor;
}

std::optional<OrtLibrary> try_load(const std::string& path, std::string& problem) {
  const auto library = Library::open(path, problem);
  if (!library) {
    return std::nullopt;
  }
  void* entry = library->symbol("OrtGetApiBase");
  if (entry == nullptr) {
    problem = "it is not ONNX Runtime (it has no OrtGetApiBase)";
    return std::nullopt;
  }
  const OrtApiBase* base = reinterpret_cast<decltype(&OrtGetApiBase)>(entry)();
  OrtLibrary found;
  found.version = base->GetVersionString();
  found.path = Library::path_of(entry);
  found.minor_version = minor_version_of(found.version);
  // From the text, because GetApi prints to stderr when asked for too much.
  found.api_version = std::min<uint32_t>(found.minor_version, ORT_API_VERSION);
  found.api = found.api_version >= kOldestApi ? base->GetApi(found.api_version) : nullptr;
  if (found.api == nullptr) {
    problem = text("it is version ", found.version, ", which is too old");
    return std::nullopt;
  }
  return found;
}

std::optional<std::string> copy_in_process() {
  for (const std::string& path : Library::loaded()) {
    const std::string_view name = file_name(path);
    if (name.starts_with("libonnxruntime.") || name == "onnxruntime.dll") {
      return path;
    }
  }
  return std::nullopt;
}

[[noreturn]] void fail_search(const std::vector<std::string>& places) {
  fail(Code::kRuntimeUnavailable, "found no usable ONNX Runtime; get version 1.", kOldestApi,
       " or newer from github.com/microsoft/onnxruntime/releases and set ", kVariable,
       " to its library. Looked at:\n  ", join(places, "\n  "));
}

}  // namespace

std::string ort_file(const std::string& path) {
  if (!is_directory(path)) {
    return path;
  }
  for (const char* name : kFileNames) {
    std::string file = text(path, "/", name);
    if (open_file(file)) {
      return file;
    }
  }
#ifndef _WIN32
  // A Python wheel has only this file, since it cannot hold links.
  if (auto file = versioned_file(path)) {
    return *std::move(file);
  }
#endif
  return text(path, "/", kFileNames.front());
}

OrtLibrary find_ort(const std::optional<std::string>& path,
                    const std::optional<std::string>& packaged) {
  const std::array<std::pair<const char*, std::optional<std::string>>, 4> named = {{
      {"the path given in code", path},
      {kVariable, environment_variable(kVariable)},
      {"a copy already in the process", copy_in_process()},
      {"a packaged copy", packaged},
  }};
  std::vector<std::string> places;
  std::string problem;
  for (const auto& [place, candidate] : named) {
    if (!candidate) {
      places.push_back(text(place, ": none"));
      continue;
    }
    // Someone chose this copy, so going on to another would be a silent fallback.
    if (auto found = try_load(ort_file(*candidate), problem)) {
      return *std::move(found);
    }
    places.push_back(text(place, ", ", *candidate, ": ", problem));
    fail_search(places);
  }
  for (const char* name : kFileNames) {
    if (auto found = try_load(name, problem)) {
      return *std::move(found);
    }
    places.push_back(text("the system's search path, ", name, ": ", problem));
  }
  fail_search(places);
}

bool is_ort_chosen() { return environment_variable(kVariable) || copy_in_process(); }

OrtLibrary describe_ort(const OrtApi* api, int32_t api_version) {
  const std::string path = Library::path_of(reinterpret_cast<const void*>(api->CreateStatus));
  std::string problem;
  OrtLibrary found = try_load(path, problem).value_or(OrtLibrary{.version = "unknown"});
  if (api_version < static_cast<int32_t>(kOldestApi)) {
    fail(Code::kRuntimeUnavailable, "the ONNX Runtime at ", path, " offers API version ",
         api_version, ", which is too old; ortbind needs 1.", kOldestApi, " or newer");
  }
  // ORT has one table for all versions, so its own may be longer than the caller asked for.
  if (found.api != api) {
    found.api_version = std::min<uint32_t>(static_cast<uint32_t>(api_version), ORT_API_VERSION);
  }
  found.api = api;
  found.path = path;
  return found;
}

}  // namespace ortbind::core
