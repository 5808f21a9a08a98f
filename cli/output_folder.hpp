#pragma once

#include <filesystem>
#include <functional>
#include <iosfwd>
#include <string>
#include <vector>

namespace ortbind::cli {

struct OutputFile {
  std::string name;  ///< Any text. It comes from the model, so it is never taken as a path.
  std::string extension;
  std::function<void(std::ostream&)> write;
};

/// A name with whatever a file name cannot have replaced.
[[nodiscard]] std::string safe_stem(std::string name);

/// Writes each file directly inside `folder`, under a name of its own, and returns their paths.
/// None appears or replaces an older one until all of them are complete.
std::vector<std::filesystem::path> write_files(const std::filesystem::path& folder,
                                               const std::vector<OutputFile>& files);

}  // namespace ortbind::cli
