#include "session/model_layout.hpp"

#include <algorithm>
#include <array>

#include "session/layout_resolver.hpp"

namespace ortbind::core {
namespace {

constexpr std::array kRoleNames = {
    "other",          "tokens",         "mask",         "positions",       "cache_positions",
    "last_positions", "write_indices",  "row_lengths",  "total_length",    "past_length",
    "use_cache",      "encoder_output", "encoder_mask", "attention_cache", "cross_attention",
    "recurrent"};
static_assert(kRoleNames.size() == static_cast<size_t>(PortRole::kRecurrent) + 1);

constexpr std::array kSourceNames = {"", "convention", "dimension_names", "graph", "option"};

/// For one row. Nothing if a size is unknown.
std::optional<int64_t> bytes_per_token(const CachePair& pair, const PortLayout& layout) {
  constexpr double kMostBytes = 1e15;
  double elements = 1;
  for (size_t axis = 0; axis < pair.axes.size(); ++axis) {
    if (axis != layout.batch.axis && axis != layout.tokens.axis) {
      if (pair.axes[axis].size == kFreeDimension) {
        return std::nullopt;
      }
      elements *= static_cast<double>(pair.axes[axis].size);
    }
  }
  if (!layout.tokens.axis || elements > kMostBytes) {
    return std::nullopt;
  }
  return byte_count(pair.input->type.element, static_cast<int64_t>(elements));
}

}  // namespace

ModelLayout::ModelLayout(const Session& session, const Options& options)
    : ports_(session.inputs()), inputs_(ports_.size()), outputs_(session.outputs().size()) {
  LayoutResolver(session, options, *this).resolve();
}

bool ModelLayout::depends_on(const Options& options) {
  const auto has_key = [&options](const char* start) {
    return !options.with_prefix(start).empty();
  };
  return std::ranges::any_of(
      std::array{"pair.", "sequence_axis", "batch_axis", "token_axis.", "tokens_input",
                 "mask_input", "positions_input", "dimension."},
      has_key);
}

const Port* ModelLayout::find(PortRole role) const {
  const auto found = std::ranges::find(inputs_, role, &PortLayout::role);
  return found != inputs_.end() ? &ports_[static_cast<size_t>(found - inputs_.begin())] : nullptr;
}

bool ModelLayout::uses(StateOperator op) const {
  return std::ranges::any_of(
      pairs_, [op](const CachePair& pair) { return pair.use != nullptr && pair.use->op == op; });
}

Pairs ModelLayout::describe(const Port& port) const {
  const PortLayout& layout = of(port);
  Pairs pairs;
  const auto add = [&pairs](std::string_view key, std::string value, FactSource source) {
    pairs.emplace_back(key, std::move(value));
    pairs.emplace_back(text(key, "_source"), kSourceNames.at(static_cast<size_t>(source)));
  };
  add("role", kRoleNames.at(static_cast<size_t>(layout.role)), layout.source);
  if (layout.batch.axis) {
    add("batch_axis", text(*layout.batch.axis), layout.batch.source);
  }
  if (layout.tokens.axis) {
    add("token_axis", text(*layout.tokens.axis), layout.tokens.source);
  }
  const auto pair = std::ranges::find(pairs_, &port, &CachePair::input);
  if (pair != pairs_.end() && layout.role == PortRole::kAttentionCache) {
    if (const auto bytes = bytes_per_token(*pair, layout)) {
      pairs.emplace_back("bytes_per_token", text(*bytes));
    }
  }
  return pairs;
}

bool is_named_cross_attention(const Port& input) {
  return mentions(input.name, {"encoder", "cross"});
}

}  // namespace ortbind::core
