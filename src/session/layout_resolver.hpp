#pragma once

#include "session/session.hpp"

namespace ortbind::core {

/// Fills in a ModelLayout. Each fact comes from the strongest source that has it: the options, the
/// graph, the dimensions' names, and last the conventions of known exporters.
class LayoutResolver {
 public:
  LayoutResolver(const Session& session, const Options& options, ModelLayout& layout)
      : session_(session), facts_(session.facts()), options_(options), layout_(layout) {}

  void resolve();

 private:
  /// The ids and names under which one axis of the model is known.
  struct Aliases {
    std::set<AxisId> ids;
    std::set<std::string> names;

    void add(const PortAxis& axis);
    /// Unknown unless exactly one of `axes`, leaving out `taken`, is this axis.
    [[nodiscard]] AxisFact find_in(const PortAxes& axes, std::optional<size_t> taken = {}) const;
  };

  [[nodiscard]] PortLayout& at(const Port& port) {
    return (port.role == Role::kOutput ? layout_.outputs_ : layout_.inputs_)[port.index];
  }
  /// An option that is an axis or "none".
  [[nodiscard]] AxisFact axis_option(const std::string& key, size_t rank) const;
  void check_named_ports() const;

  // The cache's tensors, in layout_resolver_pairs.cpp.
  [[nodiscard]] const Port* present_by_name(const Port& input) const;
  void find_pairs();
  void add_pair(const Port& output, const Port& input, FactSource source);
  void classify_pairs();
  [[nodiscard]] AxisFact proven_token_axis(const CachePair& pair);
  void classify_by_hints(const CachePair& pair, bool has_proven_pair);
  void find_batch_axis(const CachePair& pair);

  // The other ports.
  bool claim(std::string_view name, PortRole role, FactSource source);
  void find_supplied_inputs();
  [[nodiscard]] const Port* find_tokens_input();
  void find_axes_of_tokens(const Port& port);
  void find_encoder_inputs();
  void find_axes(const Port& port);

  const Session& session_;
  const GraphFacts& facts_;
  const Options& options_;
  ModelLayout& layout_;
  Aliases batch_;
  Aliases new_tokens_;
};

}  // namespace ortbind::core
