#pragma once

#include "binding/slots.hpp"

namespace ortbind::core {

/// Allocates small results before a run on the CPU, where the model says what shape they will have.
/// Having ORT allocate a result and hand it over costs half as much as a small model's whole run.
///
/// Models can be wrong about their shapes. So an output is forecast only once a run has borne the
/// model out, and if ORT still finds a shape wrong, the run is made again with no forecasts.
class Forecast {
 public:
  explicit Forecast(const Session& session);

  /// Whether the last request that it saw got a result from it.
  [[nodiscard]] bool in_use() const { return in_use_; }

  /// Gives each fetch that it can a tensor to be written as its result: the one that `slots` has
  /// from the last run if that fits and no one else holds it, or else a new one.
  void plan(Request& request, const Slots& slots);
  /// Compares the results of a run with what the model said.
  void learn(const Request& request);
  void give_up();

 private:
  /// Where a dimension of an output comes from: an axis of an input, or else the model.
  struct Source {
    const Port* input = nullptr;
    int64_t axis_or_extent = 0;
  };

  enum class Trust : uint8_t { kNever, kUntried, kBorneOut };

  struct Rule {
    Trust trust = Trust::kNever;
    std::vector<Source> sources;
  };

  [[nodiscard]] static Rule rule_for(const Session& session, const Port& output);
  /// Sets shape_. False if an input that it needs is not fed.
  [[nodiscard]] bool predict(const Rule& rule, const Request& request);

  const Session& session_;
  /// By output. Made by the second run, so that a binding for one run does not pay for them.
  std::vector<Rule> rules_;
  bool has_run_ = false;
  bool in_use_ = false;
  Shape shape_;
};

}  // namespace ortbind::core
