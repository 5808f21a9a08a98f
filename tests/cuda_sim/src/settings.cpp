#include "settings.h"

#include <array>
#include <cctype>
#include <charconv>
#include <cstdlib>
#include <limits>
#include <string>

#include "call.h"
#include "ledger.h"

namespace cuda_sim {
namespace {

struct Setting {
  std::string_view name;
  int64_t Settings::* field;
  int64_t max = std::numeric_limits<int64_t>::max();
};

constexpr std::array kSettings{
    Setting{.name = "device_count", .field = &Settings::device_count, .max = kMaxDevices},
    Setting{.name = "driver_version", .field = &Settings::driver_version},
    Setting{.name = "runtime_version", .field = &Settings::runtime_version},
    Setting{.name = "capacity", .field = &Settings::capacity},
    Setting{.name = "ledger_only", .field = &Settings::ledger_only, .max = 1},
    Setting{.name = "tf32", .field = &Settings::tf32, .max = 1},
    Setting{.name = "fail_allocation", .field = &Settings::fail_allocation},
    Setting{.name = "fail_copy", .field = &Settings::fail_copy},
    Setting{.name = "fail_wait", .field = &Settings::fail_wait},
    Setting{.name = "keep_failing", .field = &Settings::keep_failing, .max = 1},
};

void assign(Settings& target, const Setting& setting, int64_t value) {
  if (value < 0 || value > setting.max) {
    fatal(std::string(setting.name) + " cannot be " + std::to_string(value));
  }
  target.*setting.field = value;
}

Settings from_environment() {
  Settings result;
  for (const Setting& setting : kSettings) {
    std::string variable = "CUDA_SIM_";
    for (const char letter : setting.name) {
      variable += static_cast<char>(std::toupper(letter));
    }
    const char* found = std::getenv(variable.c_str());
    if (found == nullptr) {
      continue;
    }
    const std::string text = found;
    const char* end = text.data() + text.size();
    int64_t value = 0;
    const auto parsed = std::from_chars(text.data(), end, value);
    if (parsed.ec != std::errc() || parsed.ptr != end) {
      fatal(variable + " is not an integer");
    }
    assign(result, setting, value);
  }
  return result;
}

}  // namespace

Settings& settings() {
  static Settings current = from_environment();
  return current;
}

void change_setting(std::string_view name, int64_t value) {
  for (const Setting& setting : kSettings) {
    if (setting.name == name) {
      assign(settings(), setting, value);
      return;
    }
  }
  fatal("there is no setting named " + std::string(name));
}

void restore_settings() { settings() = from_environment(); }

void inject_fault(int64_t& countdown, cudaError_t code) {
  if (countdown == 0) {
    return;
  }
  --countdown;
  if (countdown == 0) {
    countdown = settings().keep_failing;
    ledger().add(Total::kInjectedFaults);
    throw Failure(code);
  }
}

}  // namespace cuda_sim
