#define WIN32_LEAN_AND_MEAN
#include <windows.h>
// windows.h comes first.
#include <io.h>
#include <psapi.h>

#include <algorithm>

#include "runtime/platform.hpp"

namespace ortbind::core {
namespace {

constexpr DWORD kLongestPath = 32768;

std::string to_utf8(std::wstring_view wide) {
  const int length = static_cast<int>(wide.size());
  const int size =
      WideCharToMultiByte(CP_UTF8, 0, wide.data(), length, nullptr, 0, nullptr, nullptr);
  std::string result(static_cast<size_t>(size), '\0');
  WideCharToMultiByte(CP_UTF8, 0, wide.data(), length, result.data(), size, nullptr, nullptr);
  return result;
}

std::string module_path(HMODULE module) {
  std::wstring path(kLongestPath, L'\0');
  path.resize(GetModuleFileNameW(module, path.data(), kLongestPath));
  return to_utf8(path);
}

std::wstring full_path(const std::string& path) {
  std::wstring full(kLongestPath, L'\0');
  full.resize(GetFullPathNameW(native_path(path).c_str(), kLongestPath, full.data(), nullptr));
  return full;
}

std::string last_error_message() {
  constexpr DWORD kRoom = 512;
  std::wstring message(kRoom, L'\0');
  message.resize(FormatMessageW(
      FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS | FORMAT_MESSAGE_MAX_WIDTH_MASK,
      nullptr, GetLastError(), 0, message.data(), kRoom, nullptr));
  return to_utf8(message);
}

}  // namespace

NativePath native_path(const std::string& path) {
  const int length = static_cast<int>(path.size());
  const int size = MultiByteToWideChar(CP_UTF8, 0, path.data(), length, nullptr, 0);
  std::wstring wide(static_cast<size_t>(size), L'\0');
  MultiByteToWideChar(CP_UTF8, 0, path.data(), length, wide.data(), size);
  return wide;
}

std::string_view file_name(std::string_view path) {
  return path.substr(path.find_last_of("/\\") + 1);
}

std::string absolute_path(const std::string& path) { return to_utf8(full_path(path)); }

bool is_directory(const std::string& path) {
  const DWORD attributes = GetFileAttributesW(native_path(path).c_str());
  return attributes != INVALID_FILE_ATTRIBUTES && (attributes & FILE_ATTRIBUTE_DIRECTORY) != 0;
}

bool is_same_file(const std::string& first, const std::string& second) {
  return _wcsicmp(full_path(first).c_str(), full_path(second).c_str()) == 0;
}

std::optional<std::string> environment_variable(const char* name) {
  std::wstring value(kLongestPath, L'\0');
  value.resize(GetEnvironmentVariableW(native_path(name).c_str(), value.data(), kLongestPath));
  if (value.empty()) {
    return std::nullopt;
  }
  return to_utf8(value);
}

int64_t physical_memory() {
  MEMORYSTATUSEX status = {};
  status.dwLength = sizeof status;
  return GlobalMemoryStatusEx(&status) != 0 ? static_cast<int64_t>(status.ullTotalPhys) : 0;
}

void trim_heap() {}

void CloseFile::operator()(std::FILE* file) const { static_cast<void>(std::fclose(file)); }

File open_file(const std::string& path) { return File(_wfopen(native_path(path).c_str(), L"rb")); }

int64_t file_size(std::FILE* file) { return std::max<int64_t>(_filelengthi64(_fileno(file)), 0); }

bool seek_file(std::FILE* file, int64_t position) {
  return _fseeki64(file, position, SEEK_SET) == 0;
}

FileStamp stamp_of(std::FILE* file) {
  auto* const handle = reinterpret_cast<HANDLE>(_get_osfhandle(_fileno(file)));
  BY_HANDLE_FILE_INFORMATION about = {};
  if (GetFileType(handle) != FILE_TYPE_DISK || GetFileInformationByHandle(handle, &about) == 0) {
    return {};
  }
  const auto joined = [](DWORD high, DWORD low) { return (uint64_t{high} << 32U) | low; };
  const FILETIME& written = about.ftLastWriteTime;
  return {file_size(file), about.dwVolumeSerialNumber,
          joined(about.nFileIndexHigh, about.nFileIndexLow),
          static_cast<int64_t>(joined(written.dwHighDateTime, written.dwLowDateTime))};
}

std::optional<Library> Library::open(const std::string& path, std::string& problem) {
  // With a full path and this flag, the library's own dependencies are looked for beside it.
  const bool bare = file_name(path) == path;
  HMODULE module =
      bare ? LoadLibraryW(native_path(path).c_str())
           : LoadLibraryExW(full_path(path).c_str(), nullptr, LOAD_WITH_ALTERED_SEARCH_PATH);
  if (module == nullptr) {
    problem = last_error_message();
    return std::nullopt;
  }
  return Library(module);
}

std::vector<std::string> Library::loaded() {
  constexpr size_t kMostModules = 4096;
  std::vector<HMODULE> modules(kMostModules);
  DWORD bytes = 0;
  K32EnumProcessModules(GetCurrentProcess(), modules.data(), kMostModules * sizeof(HMODULE),
                        &bytes);
  modules.resize(std::min<size_t>(bytes / sizeof(HMODULE), kMostModules));
  std::vector<std::string> paths;
  for (HMODULE module : modules) {
    paths.push_back(module_path(module));
  }
  return paths;
}

std::string Library::path_of(const void* address) {
  HMODULE module = nullptr;
  const DWORD flags =
      GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT;
  if (GetModuleHandleExW(flags, static_cast<LPCWSTR>(address), &module) == 0) {
    return "";
  }
  return module_path(module);
}

void* Library::symbol(const char* name) const {
  return reinterpret_cast<void*>(GetProcAddress(static_cast<HMODULE>(handle_), name));
}

}  // namespace ortbind::core
