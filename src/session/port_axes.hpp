// What the graph and the dimensions' names say about the axes of one port.
#pragma once

#include "session/graph_scan.hpp"
#include "session/port.hpp"

namespace ortbind::core {

struct PortAxis {
  /// As ORT has it.
  bool is_free = true;
  /// -1 unless the port or the graph fixes it.
  int64_t size = kFreeDimension;
  /// "" if it has none.
  std::string name;
  /// -1 if it was not traced.
  AxisId id = -1;
  std::vector<AxisPart> parts;

  [[nodiscard]] bool is_traced_as(const PortAxis& other) const { return id >= 0 && id == other.id; }
  [[nodiscard]] bool is_named_as(const PortAxis& other) const {
    return !name.empty() && name == other.name;
  }
  /// Whether the graph lays `other` and something else end to end to make it.
  [[nodiscard]] bool is_traced_from(const PortAxis& other) const;
  /// For a name such as "past + new", given the axis "past": "new". Else "".
  [[nodiscard]] std::string term_added_to(const PortAxis& other) const;

  // Hints, for where nothing else tells.
  [[nodiscard]] bool sounds_like_length() const;
  [[nodiscard]] bool sounds_like_batch() const;
};

using PortAxes = std::vector<PortAxis>;

/// Empty if neither ORT nor the graph knows the port's rank.
PortAxes axes_of(const Port& port, const GraphFacts& facts);

/// Whether the name holds one of these words, in any case.
bool mentions(std::string_view name, std::initializer_list<std::string_view> words);

}  // namespace ortbind::core
