// What `ortbind check` prints.
#pragma once

#include <string>
#include <vector>

#include "check/checks.hpp"

namespace ortbind::cli::checks {

enum class Status { kPassed, kFailed, kSkipped };

struct Outcome {
  const Check* check = nullptr;
  Status status = Status::kPassed;
  /// Why it failed or was skipped.
  std::string reason = {};
  Figures figures = {};
};

/// As text, each part is printed at once, so that a crash or a hang leaves all before it.
class Report {
 public:
  /// Starts with the versions.
  Report(const Device& device, bool as_json);

  void add(const Outcome& outcome);
  void finish() const;

  [[nodiscard]] int count(Status status) const;

 private:
  const Device& device_;
  bool as_json_;
  runtime::Description library_;
  std::string hardware_;
  std::string driver_;
  std::vector<Outcome> outcomes_;
};

}  // namespace ortbind::cli::checks
