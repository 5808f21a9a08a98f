#pragma once

#include "runtime/options.hpp"
#include "session/port_axes.hpp"

namespace ortbind::core {

class Session;

enum class PortRole : uint8_t {
  kOther,
  kTokens,

  // What a cache can supply. The mask comes first, since it sets the padding for the others.
  kMask,
  kPositions,
  /// The place of each new token in the cache.
  kCachePositions,
  /// For each row: the place of its last token; that of its first new one; its length.
  kLastPositions,
  kWriteIndices,
  kRowLengths,
  kTotalLength,
  kPastLength,
  kUseCache,

  kEncoderOutput,
  kEncoderMask,

  kAttentionCache,
  kCrossAttention,
  kRecurrent,
};

inline bool is_supplied(PortRole role) {
  return role >= PortRole::kMask && role <= PortRole::kUseCache;
}

/// Where a fact came from, weakest first.
enum class FactSource : uint8_t { kUnknown, kConvention, kDimensionNames, kGraph, kOption };

struct AxisFact {
  /// Nothing with a source means that the port is known to have no such axis.
  std::optional<size_t> axis;
  FactSource source = FactSource::kUnknown;

  [[nodiscard]] bool is_known() const { return source != FactSource::kUnknown; }
};

struct PortLayout {
  PortRole role = PortRole::kOther;
  FactSource source = FactSource::kUnknown;
  AxisFact batch;
  AxisFact tokens;
};

/// An output that feeds an input. The layout of either port has their role and axes.
struct CachePair {
  const Port* output = nullptr;
  const Port* input = nullptr;
  /// The input's, with the sizes that the options and the output add.
  PortAxes axes;
  /// Null unless one operator carries the one to the other.
  const StateUse* use = nullptr;
};

/// What each port of a model with a KV cache is for. It never changes. What it cannot know it
/// leaves unknown, for whoever needs that fact to refuse.
class ModelLayout {
 public:
  ModelLayout() = default;
  /// The options are those of ortbind_binding_bind_kv_cache. It only fails for a bad one.
  ModelLayout(const Session& session, const Options& options);

  /// Whether these options say anything about the layout.
  [[nodiscard]] static bool depends_on(const Options& options);

  [[nodiscard]] const PortLayout& of(const Port& port) const {
    return (port.role == Role::kOutput ? outputs_ : inputs_)[port.index];
  }
  /// In the order of the inputs, or of the options. Empty for a model with no cache.
  [[nodiscard]] const std::vector<CachePair>& pairs() const { return pairs_; }
  /// The first input with this role, or null.
  [[nodiscard]] const Port* find(PortRole role) const;
  [[nodiscard]] bool uses(StateOperator op) const;

  /// As ortbind_session_get_port_layout has it.
  [[nodiscard]] Pairs describe(const Port& port) const;

 private:
  friend class LayoutResolver;

  std::span<const Port> ports_;
  std::vector<PortLayout> inputs_;
  std::vector<PortLayout> outputs_;
  std::vector<CachePair> pairs_;
};

/// Whether exporters name a past of cross-attention so.
bool is_named_cross_attention(const Port& input);

}  // namespace ortbind::core
