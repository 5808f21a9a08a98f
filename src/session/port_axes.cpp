#include "session/port_axes.hpp"

#include <algorithm>

namespace ortbind::core {

bool mentions(std::string_view name, std::initializer_list<std::string_view> words) {
  const std::string lower = lowered(name);
  return std::ranges::any_of(words, [&](std::string_view word) { return contains(lower, word); });
}

bool PortAxis::is_traced_from(const PortAxis& other) const {
  return std::ranges::find(parts, other.id, &AxisPart::part) != parts.end();
}

std::string PortAxis::term_added_to(const PortAxis& other) const {
  std::string sum = name;
  std::erase(sum, ' ');
  const size_t plus = sum.find('+');
  if (plus == std::string::npos || other.name.empty()) {
    return "";
  }
  const std::string first = sum.substr(0, plus);
  const std::string second = sum.substr(plus + 1);
  if (first != other.name && second != other.name) {
    return "";
  }
  return first == other.name ? second : first;
}

bool PortAxis::sounds_like_length() const {
  return mentions(name, {"past", "seq", "len", "time"}) && !sounds_like_batch();
}

bool PortAxis::sounds_like_batch() const { return mentions(name, {"batch"}); }

PortAxes axes_of(const Port& port, const GraphFacts& facts) {
  std::span<const TracedAxis> traced;
  if (const auto found = facts.axes.ports.find(port.name); found != facts.axes.ports.end()) {
    traced = found->second;
  }
  // The trace of an input is whole or empty, but that of an output may lack its first axes.
  const size_t traced_rank = port.role == Role::kOutput ? 0 : traced.size();
  PortAxes axes(port.shape ? port.shape->size() : traced_rank);
  if (traced.size() > axes.size()) {
    traced = {};
  }
  const size_t untraced = axes.size() - traced.size();
  for (size_t index = 0; index < axes.size(); ++index) {
    PortAxis& axis = axes[index];
    if (index >= untraced) {
      const TracedAxis& known = traced[index - untraced];
      axis = {.size = known.size, .name = known.name, .id = known.id, .parts = known.parts};
    }
    if (port.shape && (*port.shape)[index] != kFreeDimension) {
      axis.is_free = false;
      axis.size = (*port.shape)[index];
    } else if (port.shape && !port.dimension_names[index].empty()) {
      axis.name = port.dimension_names[index];
    }
  }
  return axes;
}

}  // namespace ortbind::core
