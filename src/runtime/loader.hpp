// Finds the user's ONNX Runtime. The core links none.
#pragma once

#include <onnxruntime_c_api.h>

#include <cstdint>
#include <optional>
#include <string>

namespace ortbind::core {

/// The first version whose C API copies between devices and says where a model's inputs live.
inline constexpr uint32_t kOldestApi = 23;

struct OrtLibrary {
  const OrtApi* api = nullptr;
  /// No slot of a later version than this may be touched.
  uint32_t api_version = 0;
  std::string version;
  /// 29 for 1.29.0. A version that cannot be read counts as newer than any.
  uint32_t minor_version = UINT32_MAX;
  std::string path;
};

/// Searches in the order that ortbind_runtime_load documents. The error lists every place tried.
OrtLibrary find_ort(const std::optional<std::string>& path,
                    const std::optional<std::string>& packaged);
/// Whether the search would stop before it comes to a packaged copy.
bool is_ort_chosen();
/// Describes a table that someone else got from their ORT.
OrtLibrary describe_ort(const OrtApi* api, int32_t api_version);
/// The library at `path`, which may name its folder. There a file with the plain name comes first,
/// then one with a version in its name. Fails if that leaves a choice between several.
std::string ort_file(const std::string& path);

}  // namespace ortbind::core
