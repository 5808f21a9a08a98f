#include "check/report.hpp"

#include <algorithm>
#include <fstream>
#include <iomanip>
#include <iostream>
#include <sstream>

#ifndef _WIN32
#include <sys/utsname.h>
#endif

#include "console.hpp"
#include "json.hpp"
#include "text.hpp"

namespace ortbind::cli::checks {
namespace {

constexpr int kStatusColumns = 9;
constexpr int kNameColumns = 16;

const char* word_for(Status status) {
  constexpr std::array kWords = {"passed", "failed", "skipped"};
  return kWords.at(static_cast<std::size_t>(status));
}

std::string operating_system() {
#ifdef _WIN32
  return "Windows";
#else
  utsname system{};
  uname(&system);
  return std::string(system.sysname) + " " + system.release + " " + system.machine;
#endif
}

/// For a GPU of CUDA's, its name and the versions of CUDA that the runtime and the driver have.
std::string hardware_of(const Device& device) {
  const std::vector<device::Description> all = device::list();
  const auto found = std::ranges::find(all, device.name(), &device::Description::name);
  return found == all.end() ? "" : found->detail;
}

/// The release of NVIDIA's driver, where Linux tells it.
std::string driver_of(const Device& device) {
  std::string line;
  if (device.is_on_cuda()) {
    std::getline(std::ifstream("/proc/driver/nvidia/version"), line);
  }
  return line;
}

void print_columns(std::string_view status, std::string_view name, std::string_view text) {
  std::ostringstream line;
  line << std::left << std::setw(kStatusColumns) << status << std::setw(kNameColumns) << name
       << text;
  print_line(line.str());
}

void print_outcome(const Outcome& outcome) {
  print_columns(outcome.status == Status::kFailed ? "FAILED" : word_for(outcome.status),
                outcome.check->name,
                outcome.status == Status::kPassed ? outcome.check->summary : outcome.reason);
  Table rows;
  for (const auto& [name, value, unit] : outcome.figures) {
    std::ostringstream number;
    number << std::fixed << std::setprecision(value < 100 ? 2 : 0) << value << ' ' << unit;
    rows.push_back({name, number.str()});
  }
  print_table(rows, std::string(kStatusColumns + kNameColumns + 2, ' '));
}

Json outcome_as_json(const Outcome& outcome) {
  Json figures = Json::array();
  for (const auto& [name, value, unit] : outcome.figures) {
    figures.push_back({{"name", name}, {"value", value}, {"unit", unit}});
  }
  return {{"name", outcome.check->name},
          {"summary", outcome.check->summary},
          {"status", word_for(outcome.status)},
          {"reason", outcome.reason},
          {"figures", figures}};
}

}  // namespace

Report::Report(const Device& device, bool as_json)
    : device_(device),
      as_json_(as_json),
      library_(runtime::describe()),
      hardware_(hardware_of(device)),
      driver_(driver_of(device)) {
  if (as_json_) {
    return;
  }
  Table rows = {{"ortbind", std::string(core_version())},
                {"ONNX Runtime", library_.version},
                {"Library", as_text(library_.path)},
                {"Providers", joined(library_.providers)},
                {"System", operating_system()},
                {"Device", device.name() + ": " + hardware_},
                {"Driver", driver_},
                {"Choice", device.reason()}};
  std::erase_if(rows, [](const auto& row) { return row.back().empty(); });
  print_table(rows);
  print_line();
  std::cout.flush();
}

void Report::add(const Outcome& outcome) {
  outcomes_.push_back(outcome);
  if (!as_json_) {
    print_outcome(outcome);
    std::cout.flush();
  }
}

int Report::count(Status status) const {
  return static_cast<int>(std::ranges::count(outcomes_, status, &Outcome::status));
}

void Report::finish() const {
  constexpr std::array kAll = {Status::kPassed, Status::kFailed, Status::kSkipped};
  if (!as_json_) {
    std::vector<std::string> counts(kAll.size());
    std::ranges::transform(kAll, counts.begin(), [this](Status status) {
      return std::to_string(count(status)) + " " + word_for(status);
    });
    print_line();
    print_line("On " + device_.name() + ": " + joined(counts));
    if (count(Status::kFailed) != 0) {
      print_line("Please paste all of this into a bug report.");
    }
    return;
  }
  Json document = {{"ortbind_version", core_version()},
                   {"onnxruntime",
                    {{"version", library_.version},
                     {"path", as_text(library_.path)},
                     {"providers", library_.providers}}},
                   {"system", operating_system()},
                   {"device", device_.name()},
                   {"device_detail", hardware_},
                   {"device_reason", device_.reason()},
                   {"driver", driver_},
                   {"checks", Json::array()}};
  for (const Outcome& outcome : outcomes_) {
    document["checks"].push_back(outcome_as_json(outcome));
  }
  for (const Status status : kAll) {
    document[word_for(status)] = count(status);
  }
  print_json(document);
}

}  // namespace ortbind::cli::checks
