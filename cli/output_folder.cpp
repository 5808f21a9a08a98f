#include "output_folder.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <csignal>
#include <fstream>
#include <random>
#include <stdexcept>
#include <string_view>

#include "text.hpp"

namespace ortbind::cli {
namespace {

namespace fs = std::filesystem;

#ifdef _WIN32
constexpr bool kWindows = true;
#else
constexpr bool kWindows = false;
#endif

// File systems take 255 bytes. The rest is for a number and the extension.
constexpr std::size_t kLongestStem = 240;

/// On Windows, NUL.npy and the like are devices in every folder.
bool is_windows_device(std::string_view stem) {
  std::string word(stem.substr(0, stem.find_first_of(". ")));
  for (char& letter : word) {
    letter = static_cast<char>(std::toupper(static_cast<unsigned char>(letter)));
  }
  const bool port = word.size() == 4 && (word.starts_with("COM") || word.starts_with("LPT")) &&
                    std::isdigit(static_cast<unsigned char>(word.back())) != 0;
  return port || word == "CON" || word == "PRN" || word == "AUX" || word == "NUL";
}

[[noreturn]] void fail_to_write(const fs::path& path, const std::string& reason) {
  throw std::runtime_error("cannot write " + as_text(path) + ": " + reason);
}

volatile std::sig_atomic_t pending_signal = 0;

/// Holds back the signals that ask a program to end, so that it can clean up first.
class DeferredSignals {
 public:
  DeferredSignals() {
    for (std::size_t i = 0; i < kSignals.size(); ++i) {
      previous_[i] = std::signal(kSignals[i], [](int number) { pending_signal = number; });
      if (previous_[i] == SIG_IGN) {
        static_cast<void>(std::signal(kSignals[i], SIG_IGN));
      }
    }
#ifdef SIGXFSZ
    // Past the limit on a file's size, the write then fails like any other.
    static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));
#endif
  }

  DeferredSignals(const DeferredSignals&) = delete;
  DeferredSignals& operator=(const DeferredSignals&) = delete;

  ~DeferredSignals() {
    for (std::size_t i = 0; i < kSignals.size(); ++i) {
      static_cast<void>(std::signal(kSignals[i], previous_[i]));
    }
    if (pending_signal != 0) {
      static_cast<void>(std::raise(pending_signal));
    }
  }

 private:
  static constexpr std::array kSignals = {SIGINT, SIGTERM};

  std::array<void (*)(int), kSignals.size()> previous_{};
};

/// A hidden folder inside the destination, so that moving a file out of it is one atomic step.
class Staging {
 public:
  explicit Staging(const fs::path& destination) : destination_(destination) {
    std::error_code error;
    fs::create_directories(destination, error);
    std::random_device random;
    for (bool created = false; !created && !error;) {
      folder_ = destination / (".ortbind-" + std::to_string(random()));
      created = fs::create_directory(folder_, error);
    }
    if (error) {
      fail_to_write(destination, error.message());
    }
  }

  Staging(const Staging&) = delete;
  Staging& operator=(const Staging&) = delete;

  ~Staging() {
    std::error_code ignored;
    fs::remove_all(folder_, ignored);
  }

  /// Returns the path that the file will have.
  [[nodiscard]] fs::path write(const OutputFile& file) const {
    const fs::path name = unused_name(safe_stem(file.name), file.extension);
    fs::path target = destination_ / name;
    if (fs::is_directory(fs::symlink_status(target))) {
      fail_to_write(target, "a folder has that name");
    }
    std::ofstream stream(folder_ / name, std::ios::binary);
    if (stream) {
      file.write(stream);
      stream.close();
    }
    if (!stream) {
      fail_to_write(target, system_reason());
    }
    return target;
  }

  /// A link at `target` is replaced, not followed.
  void publish(const fs::path& target) const {
    std::error_code error;
    fs::rename(folder_ / target.filename(), target, error);
    if (error) {
      fail_to_write(target, error.message());
    }
  }

 private:
  /// Asks the file system, since only it knows whether case and accents tell names apart.
  [[nodiscard]] fs::path unused_name(const std::string& stem, const std::string& extension) const {
    fs::path name = as_path(stem + extension);
    for (int number = 2; fs::exists(folder_ / name); ++number) {
      name = as_path(stem + "-" + std::to_string(number) + extension);
    }
    return name;
  }

  fs::path destination_;
  fs::path folder_;
};

}  // namespace

std::string safe_stem(std::string name) {
  constexpr std::string_view kForbidden = kWindows ? R"(/\:*?"<>|)" : R"(/\)";
  const auto is_forbidden = [&](char letter) {
    return is_control(letter) || kForbidden.find(letter) != std::string_view::npos;
  };
  std::ranges::replace_if(name, is_forbidden, '_');
  // A leading dot would hide the file.
  std::fill_n(name.begin(), std::min(name.find_first_not_of('.'), name.size()), '_');
  if (name.empty() || (kWindows && is_windows_device(name))) {
    name.insert(0, "_");
  }
  std::size_t length = std::min(name.size(), kLongestStem);
  while (length > 1 && is_continuation(name[length])) {
    --length;
  }
  return name.substr(0, length);
}

std::vector<fs::path> write_files(const fs::path& folder, const std::vector<OutputFile>& files) {
  const DeferredSignals signals;
  const Staging staging(folder);
  std::vector<fs::path> targets(files.size());
  // Names that need no change go first, so that a changed one never takes their file.
  for (const bool unchanged : {true, false}) {
    for (std::size_t i = 0; i < files.size() && pending_signal == 0; ++i) {
      if ((safe_stem(files[i].name) == files[i].name) == unchanged) {
        targets[i] = staging.write(files[i]);
      }
    }
  }
  if (pending_signal != 0) {
    throw std::runtime_error("interrupted");
  }
  for (const fs::path& target : targets) {
    staging.publish(target);
  }
  return targets;
}

}  // namespace ortbind::cli
