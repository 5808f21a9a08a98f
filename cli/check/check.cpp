#include <algorithm>
#include <exception>

#include "check/checks.hpp"
#include "check/expect.hpp"
#include "check/report.hpp"
#include "commands.hpp"
#include "model.hpp"
#include "text.hpp"

namespace ortbind::cli::checks {
namespace {

/// Those that are named, or all if none is.
std::vector<const Check*> choose(const std::vector<std::string>& names) {
  std::vector<const Check*> chosen;
  std::vector<std::string> known;
  for (const Check& each : kChecks) {
    known.emplace_back(each.name);
    if (names.empty() || std::ranges::count(names, each.name) != 0) {
      chosen.push_back(&each);
    }
  }
  for (const std::string& name : names) {
    if (std::ranges::count(known, name) == 0) {
      throw UsageError("there is no check " + in_quotes(name) + "; there are " + joined(known));
    }
  }
  return chosen;
}

Outcome attempt(const Check& chosen, const Device& device) {
  try {
    return {.check = &chosen, .figures = chosen.run(device)};
  } catch (const Skipped& skipped) {
    return {.check = &chosen, .status = Status::kSkipped, .reason = skipped.what()};
  } catch (const std::exception& error) {
    return {.check = &chosen, .status = Status::kFailed, .reason = error.what()};
  }
}

}  // namespace
}  // namespace ortbind::cli::checks

namespace ortbind::cli {

void check_device(const Arguments& arguments) {
  const std::vector<const checks::Check*> chosen = checks::choose(arguments.checks);
  load_runtime(arguments);
  const checks::Device device(arguments.checked_device);
  checks::Report report(device, arguments.json);
  for (const checks::Check* each : chosen) {
    report.add(checks::attempt(*each, device));
  }
  report.finish();
  if (const int failed = report.count(checks::Status::kFailed); failed != 0) {
    throw std::runtime_error(std::to_string(failed) + " of " + std::to_string(chosen.size()) +
                             " checks failed");
  }
}

}  // namespace ortbind::cli
