#pragma once

#include <string>
#include <vector>

#include "check/onnx.hpp"
#include "ortbind/ortbind.hpp"

namespace ortbind::cli::checks {

/// The device that is being checked.
class Device {
 public:
  /// Throws if the device is not there. With CUDA, makes its GPU the thread's current one.
  explicit Device(const std::string& requested);

  /// Canonical, such as "cuda:0", and never "auto".
  [[nodiscard]] const std::string& name() const { return name_; }
  /// Why "auto" chose it; else empty.
  [[nodiscard]] const std::string& reason() const { return reason_; }

  /// The host's, for a device that has no memory of its own.
  [[nodiscard]] Memory memory() const { return Memory(memory_); }
  [[nodiscard]] bool has_own_memory() const { return !memory().is_host_accessible(); }
  /// The host's memory, the device's own, and pinned memory, as far as there are such.
  [[nodiscard]] std::vector<Memory> memories() const;

  [[nodiscard]] bool is_on_cuda() const { return memory_.starts_with("cuda:"); }
  /// Skips the check on any other device, as `pinned_memory` does.
  void require_cuda() const;
  [[nodiscard]] Memory pinned_memory() const;

  [[nodiscard]] Session open(const Model& model, Options options = {}) const;
  /// With CUDA graphs. Skips the check where ortbind offers none.
  [[nodiscard]] Session open_with_graphs(const Model& model) const;

 private:
  [[nodiscard]] std::string gpu_number() const { return memory_.substr(memory_.find(':') + 1); }

  std::string name_;
  std::string reason_;
  std::string memory_;
};

}  // namespace ortbind::cli::checks
