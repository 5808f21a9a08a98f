#include "session/known_faults.hpp"

#include <algorithm>
#include <array>

#include "device/plugin.hpp"
#include "runtime/warning.hpp"

namespace ortbind::core {
namespace {

struct KnownFault {
  /// Empty for an operator that runs on the CPU whatever the session's device.
  std::string_view provider;
  std::string_view op_type;
  /// Minor versions: the first and the last that are known to have the fault, and the first that is
  /// known not to.
  uint32_t first;
  uint32_t last;
  uint32_t fixed_in;
  std::string_view effect;
};

// Only faults that a newer version fixes, and that a common use of the operator meets. A warning
// about any other would be noise. docs/devices.md lists both kinds.
constexpr std::array<KnownFault, 2> kKnownFaults = {{
    {"", "TreeEnsembleClassifier", 26, 27, 28,
     "wrong labels and negative probabilities for binary classifiers from scikit-learn"},
    {"webgpu", "GroupQueryAttention", kOldestApi, 27, 29,
     "wrong results on webgpu for a batch whose rows have different lengths"},
}};

bool applies_to(const KnownFault& fault, const Provider& provider) {
  // A plugin brings its own kernels, so ORT's version says nothing about them.
  return fault.provider.empty() ||
         (fault.provider == provider.name && find_plugin(provider.name) == nullptr);
}

}  // namespace

bool attends_by_row(const Provider& provider) {
  const auto is_fixed = [&provider](const KnownFault& fault) {
    return fault.op_type == "GroupQueryAttention" && applies_to(fault, provider) &&
           Runtime::get().library().minor_version >= fault.fixed_in;
  };
  return provider.attends_by_row || std::ranges::any_of(kKnownFaults, is_fixed);
}

void warn_of_known_faults(const Provider& provider, const std::set<std::string>& operators) {
  const OrtLibrary& library = Runtime::get().library();
  for (const KnownFault& fault : kKnownFaults) {
    if (library.minor_version >= fault.first && library.minor_version <= fault.last &&
        applies_to(fault, provider) && operators.contains(std::string(fault.op_type))) {
      warn_once(text("the model uses ", fault.op_type, ", which in ONNX Runtime ", library.version,
                     " gives ", fault.effect, "; version 1.", fault.fixed_in, " fixes that"));
    }
  }
}

}  // namespace ortbind::core
