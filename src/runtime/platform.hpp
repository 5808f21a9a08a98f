// All that differs between Linux, macOS and Windows. Paths are UTF-8.
#pragma once

#include <cstdint>
#include <cstdio>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace ortbind::core {

#ifdef _WIN32
using NativePath = std::wstring;
#else
using NativePath = std::string;
#endif

/// A path as ORT and the system take it.
NativePath native_path(const std::string& path);
std::string_view file_name(std::string_view path);
/// Links stay as they are.
std::string absolute_path(const std::string& path);
bool is_directory(const std::string& path);
#ifndef _WIN32
/// Empty if the folder cannot be read.
std::set<std::string> names_in_folder(const std::string& folder);
#endif
bool is_same_file(const std::string& first, const std::string& second);
std::optional<std::string> environment_variable(const char* name);

/// The machine's, in bytes; 0 if the system does not say.
int64_t physical_memory();
/// Gives the heap's free pages back to the system, where malloc would keep them.
void trim_heap();

struct CloseFile {
  void operator()(std::FILE* file) const;
};
using File = std::unique_ptr<std::FILE, CloseFile>;

/// Null, with errno set, if the file cannot be read.
File open_file(const std::string& path);
int64_t file_size(std::FILE* file);
bool seek_file(std::FILE* file, int64_t position);

/// Differs for another file, and after a file is written or renamed.
struct FileStamp {
  int64_t size = 0;
  uint64_t volume = 0;
  uint64_t number = 0;
  int64_t changed_at = 0;

  bool operator==(const FileStamp&) const = default;
};
FileStamp stamp_of(std::FILE* file);

/// A shared library. It is never unloaded: ORT and CUDA have threads and exit handlers inside.
class Library {
 public:
  /// On failure `problem` has the loader's own message.
  static std::optional<Library> open(const std::string& path, std::string& problem);
  /// The paths of all libraries in the process.
  static std::vector<std::string> loaded();
  /// The path of the library that holds `address`, or "".
  static std::string path_of(const void* address);

  [[nodiscard]] void* symbol(const char* name) const;

 private:
  explicit Library(void* handle) : handle_(handle) {}

  void* handle_;
};

}  // namespace ortbind::core
