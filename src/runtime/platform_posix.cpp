#include <dirent.h>
#include <dlfcn.h>
#include <sys/stat.h>
#include <unistd.h>

#ifdef __APPLE__
#include <mach-o/dyld.h>
#else
#include <link.h>
#endif

#ifdef __GLIBC__
#include <malloc.h>
#endif

#include <array>
#include <climits>
#include <cstdlib>
#include <mutex>

#include "runtime/platform.hpp"

#include "runtime/lock_order.hpp"

namespace ortbind::core {

NativePath native_path(const std::string& path) { return path; }

std::string_view file_name(std::string_view path) { return path.substr(path.rfind('/') + 1); }

std::string absolute_path(const std::string& path) {
  std::array<char, PATH_MAX> folder{};
  if (path.starts_with('/') || getcwd(folder.data(), folder.size()) == nullptr) {
    return path;
  }
  return std::string(folder.data()) + "/" + path;
}

bool is_directory(const std::string& path) {
  struct stat status = {};
  return stat(path.c_str(), &status) == 0 && S_ISDIR(status.st_mode);
}

// Not std::filesystem, which would bring much of the C++ runtime into the library.
std::set<std::string> names_in_folder(const std::string& folder) {
  const auto close = [](DIR* opened) { closedir(opened); };
  const std::unique_ptr<DIR, decltype(close)> entries(opendir(folder.c_str()), close);
  std::set<std::string> names;
  while (const dirent* entry = entries ? readdir(entries.get()) : nullptr) {
    names.emplace(static_cast<const char*>(entry->d_name));
  }
  return names;
}

bool is_same_file(const std::string& first, const std::string& second) {
  struct stat one = {};
  struct stat other = {};
  return stat(first.c_str(), &one) == 0 && stat(second.c_str(), &other) == 0 &&
         one.st_dev == other.st_dev && one.st_ino == other.st_ino;
}

std::optional<std::string> environment_variable(const char* name) {
  const char* value = std::getenv(name);
  if (value == nullptr || *value == '\0') {
    return std::nullopt;
  }
  return value;
}

int64_t physical_memory() {
  const int64_t pages = sysconf(_SC_PHYS_PAGES);
  return pages > 0 ? pages * sysconf(_SC_PAGESIZE) : 0;
}

void trim_heap() {
#ifdef __GLIBC__
  // Where another malloc is preloaded, this call starts glibc's, which two threads must not do.
  static Mutex<LockRank::kLeaf> trimming;
  const std::scoped_lock lock(trimming);
  malloc_trim(0);
#endif
}

void CloseFile::operator()(std::FILE* file) const { static_cast<void>(std::fclose(file)); }

File open_file(const std::string& path) { return File(std::fopen(path.c_str(), "rbe")); }

int64_t file_size(std::FILE* file) {
  struct stat status = {};
  return fstat(fileno(file), &status) == 0 ? status.st_size : 0;
}

bool seek_file(std::FILE* file, int64_t position) { return fseeko(file, position, SEEK_SET) == 0; }

FileStamp stamp_of(std::FILE* file) {
  struct stat status = {};
  if (fstat(fileno(file), &status) != 0 || !S_ISREG(status.st_mode)) {
    return {};
  }
#ifdef __APPLE__
  const timespec changed = status.st_ctimespec;
#else
  const timespec changed = status.st_ctim;
#endif
  constexpr uint64_t kNanoseconds = 1'000'000'000;
  return {status.st_size, static_cast<uint64_t>(status.st_dev), status.st_ino,
          static_cast<int64_t>((static_cast<uint64_t>(changed.tv_sec) * kNanoseconds) +
                               static_cast<uint64_t>(changed.tv_nsec))};
}

std::optional<Library> Library::open(const std::string& path, std::string& problem) {
  void* handle = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (handle == nullptr) {
    const char* message = dlerror();
    problem = message != nullptr ? message : "the loader gave no reason";
    return std::nullopt;
  }
  return Library(handle);
}

std::vector<std::string> Library::loaded() {
  std::vector<std::string> paths;
#ifdef __APPLE__
  for (uint32_t i = 0; i < _dyld_image_count(); ++i) {
    if (const char* path = _dyld_get_image_name(i)) {
      paths.emplace_back(path);
    }
  }
#else
  const auto collect = [](dl_phdr_info* library, size_t /*size*/, void* list) {
    static_cast<std::vector<std::string>*>(list)->emplace_back(library->dlpi_name);
    return 0;
  };
  dl_iterate_phdr(collect, &paths);
#endif
  return paths;
}

std::string Library::path_of(const void* address) {
  Dl_info found = {};
  return dladdr(address, &found) != 0 && found.dli_fname != nullptr ? found.dli_fname : "";
}

void* Library::symbol(const char* name) const { return dlsym(handle_, name); }

}  // namespace ortbind::core
