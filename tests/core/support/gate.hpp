#ifndef ORTBIND_TESTS_CORE_SUPPORT_GATE_HPP
#define ORTBIND_TESTS_CORE_SUPPORT_GATE_HPP

#include <filesystem>
#include <string_view>

#include "ortbind/ortbind.hpp"

namespace ortbind::test {

/// Keeps runs in progress for as long as a test likes, on any target. While a Gate is closed, runs
/// block in the middle of a model, at its operator ortbind.test::Gate.
///
/// Declare it after the bindings and threads that it blocks, so that it opens before they wait.
class Gate {
 public:
  /// Closes the gate.
  Gate();
  Gate(const Gate&) = delete;
  Gate(Gate&&) = delete;
  Gate& operator=(const Gate&) = delete;
  Gate& operator=(Gate&&) = delete;
  ~Gate();

  /// Returns once that many runs are blocked; throws if they never are.
  void await(int runs = 1) const;

  void open();

  /// Makes the next run fail at the gate, with Code::kFailed.
  static void fail_next();

  /// A value that fails every run which brings it to the gate, with Code::kFailed.
  static float poison();

  /// For the session option `custom_op_library`.
  static std::filesystem::path library();

 private:
  bool closed_ = true;
};

/// Opens a model that has a Gate. The default one computes the same as the model "linear".
Session open_gated(std::string_view model = "gated", const Options& options = {});

}  // namespace ortbind::test

#endif  // ORTBIND_TESTS_CORE_SUPPORT_GATE_HPP
