// The execution providers that ortbind knows by name.
#pragma once

#include <span>
#include <string_view>
#include <utility>

#include "runtime/runtime.hpp"

namespace ortbind::core {

/// What a session asks of its provider.
struct ProviderSettings {
  Pairs options;
  /// The caller's CUDA stream.
  void* stream = nullptr;
};

struct Provider {
  std::string_view name;
  /// As GetAvailableProviders has it.
  std::string_view ort_name;
  /// Where to get a build that has it.
  std::string_view source;
  /// Its devices have numbers.
  bool numbered = false;
  /// Its tensors are in CUDA's memory.
  bool on_cuda = false;
  /// `auto` tries it, in the order of the table.
  bool automatic = false;
  /// It is known to use a bound input in place when that is in the memory it asked for. For the
  /// others, inputs are bound again before each run.
  bool binds_in_place = false;
  /// Its GroupQueryAttention is known to give each row of a batch its own length, in every
  /// version.
  bool attends_by_row = false;
  /// All its sessions are known to put their work on one queue. DirectML's have one each, for
  /// which neither a run nor an upload waits. Not used for CUDA, which the core orders itself.
  bool has_one_queue = false;
  /// ortbind's tests have passed on a real device of it. `auto` says so where they have not.
  bool run_on_hardware = false;
  /// An option and its value, which it gets unless the user sets that option.
  std::pair<std::string_view, std::string_view> default_option;
  /// Null for a plugin.
  void (*attach)(int id, const ProviderSettings& settings, OrtSessionOptions& options) = nullptr;
};

std::span<const Provider> known_providers();
const Provider& cuda_provider();

bool is_built_in(const Provider& provider);
/// Refuses a provider that the loaded ORT was built without.
void require_built_in(const Provider& provider);

/// For the call that has ORT load the library of a provider: the error names what that `needs`.
void check_loaded(OrtStatus* status, std::string_view provider, std::string_view needs);

/// Has ORT load its TensorRT provider. The error names what is missing.
void load_tensorrt();

/// Call it inside the DeviceScope of a GPU, since CUDA's provider works on the thread's current
/// one. Through the plugin of the provider's name if one is registered, else the classic way.
void attach_provider(const Provider& provider, int id, ProviderSettings settings,
                     OrtSessionOptions& options);

}  // namespace ortbind::core
