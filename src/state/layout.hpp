// Reads from a model's names and dimensions what its state is, and how that starts and grows.
#pragma once

#include "session/session.hpp"

namespace ortbind::core {

enum class Growth : uint8_t {
  /// Keeps its shape, in two buffers that swap.
  kFixed,
  /// Grows by whatever the model likes; ORT allocates each new value.
  kUnbounded,
  /// A cache in two buffers of full size, which swap.
  kSwapped,
  /// A cache in one buffer of full size, which the model reads and writes.
  kInPlace,
  /// The cross-attention half of a cache: computed by the first run, and only read afterwards.
  kOnce,
};

/// One output that feeds one input.
struct Layout {
  const Port* output = nullptr;
  const Port* input = nullptr;
  Growth growth = Growth::kFixed;
  /// The axis that grows, unless it is fixed.
  size_t axis = 0;
  std::optional<size_t> batch_axis;
  /// Its shape after a reset.
  Shape start;
};

using PortPair = std::pair<const Port*, const Port*>;

/// The present outputs and past inputs of the usual exports. Empty if there are none.
std::vector<PortPair> find_cache_pairs(const Session& session);

/// `initial` may be null. The options are those of ortbind_binding_bind_state.
Layout state_layout(const Session& session, const Port& output, const Port& input,
                    const Tensor* initial, const Options& options);
/// The options are those of ortbind_binding_bind_kv_cache.
std::vector<Layout> cache_layouts(const Session& session, const Options& options);

}  // namespace ortbind::core
