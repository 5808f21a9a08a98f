// The parts of LayoutResolver that find the cache's tensors, their kinds and their axes.
#include <algorithm>
#include <array>

#include "session/layout_resolver.hpp"

namespace ortbind::core {
namespace {

/// The output's axes, or unknown ones if it does not have the input's rank.
PortAxes present_axes(const CachePair& pair, const GraphFacts& facts) {
  PortAxes axes = axes_of(*pair.output, facts);
  return axes.size() == pair.axes.size() ? axes : PortAxes(pair.axes.size());
}

}  // namespace

const Port* LayoutResolver::present_by_name(const Port& input) const {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 2> kRenamings = {
      {{"past_key_values", "present"}, {"past", "present"}}};
  for (const auto& [past, present] : kRenamings) {
    std::string name = input.name;
    if (const size_t at = name.find(past); at != std::string::npos) {
      if (const Port* output = session_.find_output(name.replace(at, past.size(), present))) {
        return output;
      }
    }
  }
  return nullptr;
}

void LayoutResolver::add_pair(const Port& output, const Port& input, FactSource source) {
  CachePair pair = {&output, &input, axes_of(input, facts_)};
  const auto use = facts_.state.find(input.name);
  if (use != facts_.state.end() && use->second.output == output.name) {
    pair.use = &use->second;
  }
  const PortAxes after = present_axes(pair, facts_);
  for (size_t index = 0; index < pair.axes.size(); ++index) {
    PortAxis& axis = pair.axes[index];
    const std::string key = text("dimension.", axis.name.empty() ? text(index) : axis.name);
    if (axis.is_free) {
      const int64_t known = after[index].is_free ? axis.size : after[index].size;
      axis.size = options_.integer(key, 0).value_or(known);
    }
  }
  at(input) = {.role = PortRole::kAttentionCache,
               .source = pair.use != nullptr ? std::max(source, FactSource::kGraph) : source};
  layout_.pairs_.push_back(std::move(pair));
}

void LayoutResolver::find_pairs() {
  const std::vector<CachePair>& pairs = layout_.pairs_;
  for (const auto& [output, input] : options_.with_prefix("pair.")) {
    add_pair(session_.output(output), session_.input(input), FactSource::kOption);
  }
  if (!pairs.empty()) {
    return;
  }
  for (const Port& input : session_.ports(Role::kInput)) {
    const Port* output = present_by_name(input);
    if (output != nullptr && input.type.is_numeric_tensor()) {
      add_pair(*output, input, FactSource::kConvention);
    }
  }
  // Beside a cache with the usual names, other state is the caller's to declare or to feed.
  if (!pairs.empty()) {
    return;
  }
  for (const Port& input : session_.ports(Role::kInput)) {
    const auto use = facts_.state.find(input.name);
    const Port* output =
        use != facts_.state.end() ? session_.find_output(use->second.output) : nullptr;
    if (output != nullptr && input.type.is_numeric_tensor()) {
      add_pair(*output, input, FactSource::kGraph);
    }
  }
}

AxisFact LayoutResolver::proven_token_axis(const CachePair& pair) {
  const auto rank = std::ssize(pair.axes);
  if (pair.use != nullptr) {
    const int64_t axis = pair.use->token_axis;
    if (pair.use->op == StateOperator::kRecurrent) {
      return {std::nullopt, FactSource::kGraph};
    }
    if (axis >= -rank && axis < rank) {
      return {checked_axis(axis, pair.axes.size()), FactSource::kGraph};
    }
  }
  const PortAxes after = present_axes(pair, facts_);
  AxisFact found;
  for (size_t axis = 0; axis < after.size(); ++axis) {
    const PortAxis& before = pair.axes[axis];
    const std::string term = after[axis].term_added_to(before);
    if (before.is_free && !term.empty()) {
      new_tokens_.names.insert(term);
      found = found.is_known() ? found : AxisFact{axis, FactSource::kDimensionNames};
    }
    for (const auto& [part, rest] : after[axis].parts) {
      if (before.is_free && part == before.id) {
        found = {axis, FactSource::kGraph};
        new_tokens_.add({.id = rest});
      }
    }
  }
  return found;
}

/// A wrong choice here gives no wrong result: ORT refuses the first run, whose shapes do not fit.
void LayoutResolver::classify_by_hints(const CachePair& pair, bool has_proven_pair) {
  PortLayout& layout = at(*pair.input);
  const bool is_cross = layout.role == PortRole::kCrossAttention;
  const PortAxes after = present_axes(pair, facts_);
  std::vector<size_t> open;
  std::vector<size_t> named;
  bool may_grow = false;
  for (size_t index = 0; index < after.size(); ++index) {
    const PortAxis& axis = pair.axes[index];
    if (!axis.is_free || axis.size != kFreeDimension) {
      continue;
    }
    open.push_back(index);
    const bool kept =
        !is_cross &&
        (axis.is_traced_as(after[index]) ||
         (has_proven_pair && axis.is_named_as(after[index]) && !axis.sounds_like_length()));
    if (!kept && axis.sounds_like_length()) {
      named.push_back(index);
    }
    // In every known layout the batch comes before the tokens.
    may_grow = !kept && index > 0 && !axis.sounds_like_batch();
  }
  if (named.size() == 1) {
    layout.tokens = {named.front(), FactSource::kDimensionNames};
  } else if (may_grow && open.size() <= 2) {
    layout.tokens = {open.back(), FactSource::kConvention};
  } else if (!may_grow && named.empty() && !is_cross && !pair.axes.empty()) {
    layout.role = PortRole::kRecurrent;
    layout.tokens = {std::nullopt, layout.source};
  }
}

void LayoutResolver::classify_pairs() {
  const std::vector<CachePair>& pairs = layout_.pairs_;
  const auto chosen = options_.integer("sequence_axis", -ORTBIND_MAX_RANK, ORTBIND_MAX_RANK);
  const bool has_self_attention = std::ranges::any_of(
      pairs, [](const CachePair& pair) { return !is_named_cross_attention(*pair.input); });
  bool has_proven_pair = false;
  for (const CachePair& pair : pairs) {
    PortLayout& layout = at(*pair.input);
    layout.tokens = proven_token_axis(pair);
    has_proven_pair = has_proven_pair || layout.tokens.axis;
    if (layout.tokens.is_known() && !layout.tokens.axis) {
      layout.role = PortRole::kRecurrent;
      continue;
    }
    if (has_self_attention && !layout.tokens.axis && is_named_cross_attention(*pair.input)) {
      layout.role = PortRole::kCrossAttention;
      layout.source = FactSource::kConvention;
    }
    const auto rank = std::ssize(pair.axes);
    if (chosen && *chosen >= -rank && *chosen < rank) {
      const size_t axis = checked_axis(*chosen, pair.axes.size());
      if (pair.axes[axis].is_free || axis == layout.tokens.axis) {
        layout.tokens = {axis, FactSource::kOption};
      }
    }
  }
  for (const CachePair& pair : pairs) {
    if (!at(*pair.input).tokens.is_known()) {
      classify_by_hints(pair, has_proven_pair);
    }
  }
}

void LayoutResolver::find_batch_axis(const CachePair& pair) {
  PortLayout& layout = at(*pair.input);
  const bool is_recurrent = layout.role == PortRole::kRecurrent;
  layout.batch = batch_.find_in(pair.axes, layout.tokens.axis);
  if (options_.string("batch_axis") && !pair.axes.empty() &&
      !(is_recurrent && layout.batch.is_known())) {
    layout.batch = axis_option("batch_axis", pair.axes.size());
  }
  if (layout.batch.is_known()) {
    return;
  }
  std::optional<size_t> first_free;
  for (size_t axis = 0; axis < pair.axes.size(); ++axis) {
    if (axis == layout.tokens.axis || !pair.axes[axis].is_free) {
      continue;
    }
    if (pair.axes[axis].sounds_like_batch()) {
      layout.batch = {axis, FactSource::kDimensionNames};
      return;
    }
    first_free = first_free.value_or(axis);
  }
  if (first_free || layout.tokens.axis.value_or(0) != 0) {
    layout.batch = {first_free.value_or(0), FactSource::kConvention};
  }
}

}  // namespace ortbind::core
