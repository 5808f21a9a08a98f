#pragma once

#include <optional>
#include <string>
#include <vector>

#include "inputs.hpp"
#include "ortbind/ortbind.hpp"

namespace ortbind::cli {

/// One way to run a model again and again.
class Runner {
 public:
  /// What ORT's Run does with host tensors: the inputs go to the device at every run, and new
  /// outputs come back. The binding itself is reused, so that nothing else counts against it.
  [[nodiscard]] static Runner plain(const Session& session, const std::vector<Input>& inputs);

  /// The inputs are where the model wants them, and the outputs stay where it leaves them.
  [[nodiscard]] static Runner bound(const Session& session, const std::vector<Input>& inputs);

  /// Returns when the device has finished.
  void run();

  [[nodiscard]] Transfers transfers() const { return binding_.transfers(); }

 private:
  Runner(const Session& session, const std::vector<Input>& inputs);

  Binding binding_;
  /// The output of which one element is read to wait for the device.
  std::optional<std::string> awaited_;
};

}  // namespace ortbind::cli
