#include "session/known_faults.hpp"

#include <array>

#include "runtime/warning.hpp"

namespace ortbind::core {
namespace {

struct KnownFault {
  /// Empty for an operator that runs on the CPU whatever the session's device.
  std::string_view provider;
  std::string_view op_type;
  /// Minor versions: the first that has the fault, and the first that no longer does.
  uint32_t since;
  uint32_t fixed_in;
  std::string_view effect;
};

constexpr std::array<KnownFault, 1> kKnownFaults = {{
    {"", "TreeEnsembleClassifier", 26, 28,
     "wrong labels and negative probabilities for binary classifiers from scikit-learn"},
}};

}  // namespace

void warn_of_known_faults(const Provider& provider, const std::set<std::string>& operators) {
  const OrtLibrary& library = Runtime::get().library();
  for (const KnownFault& fault : kKnownFaults) {
    if (library.minor_version >= fault.since && library.minor_version < fault.fixed_in &&
        (fault.provider.empty() || fault.provider == provider.name) &&
        operators.contains(std::string(fault.op_type))) {
      warn_once(text("the model uses ", fault.op_type, ", which in ONNX Runtime ", library.version,
                     " gives ", fault.effect, "; version 1.", fault.fixed_in, " fixes that"));
    }
  }
}

}  // namespace ortbind::core
