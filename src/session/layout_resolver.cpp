#include "session/layout_resolver.hpp"

#include <algorithm>

#include "tensor/convert.hpp"

namespace ortbind::core {
namespace {

bool has_rank(const Port& port, size_t least, size_t most) {
  return port.type.is_numeric_tensor() && is_real(port.type.element) &&
         (!port.shape || (port.shape->size() >= least && port.shape->size() <= most));
}

/// Models that see images give each token a position in time, height and width.
bool has_position_planes(const Port& port) {
  return has_rank(port, 3, 3) && port.shape && (*port.shape)[0] >= 3;
}

bool can_be(const Port& port, PortRole role) {
  switch (role) {
    case PortRole::kPositions:
      return has_rank(port, 2, 2) || has_position_planes(port);
    case PortRole::kMask:
    case PortRole::kEncoderMask:
      return has_rank(port, 2, 2);
    case PortRole::kCachePositions:
    case PortRole::kWriteIndices:
    case PortRole::kRowLengths:
      return has_rank(port, 1, 1);
    case PortRole::kLastPositions:
      return has_rank(port, 1, 2);
    case PortRole::kTokens:
    case PortRole::kEncoderOutput:
      return has_rank(port, 2, ORTBIND_MAX_RANK);
    default:
      return has_rank(port, 0, 1);
  }
}

template <typename Predicate>
std::vector<size_t> axes_where(const PortAxes& axes, std::optional<size_t> taken,
                               const Predicate& holds) {
  std::vector<size_t> found;
  for (size_t axis = 0; axis < axes.size(); ++axis) {
    if (axis != taken && holds(axes[axis])) {
      found.push_back(axis);
    }
  }
  return found;
}

template <typename Set>
void drop_common(Set& one, Set& other) {
  std::erase_if(one, [&other](const auto& item) { return other.erase(item) > 0; });
}

}  // namespace

void LayoutResolver::Aliases::add(const PortAxis& axis) {
  if (axis.id >= 0) {
    ids.insert(axis.id);
  }
  if (!axis.name.empty()) {
    names.insert(axis.name);
  }
}

AxisFact LayoutResolver::Aliases::find_in(const PortAxes& axes, std::optional<size_t> taken) const {
  const auto traced =
      axes_where(axes, taken, [this](const PortAxis& axis) { return ids.contains(axis.id); });
  const auto named =
      axes_where(axes, taken, [this](const PortAxis& axis) { return names.contains(axis.name); });
  if (traced.size() == 1 && named.size() <= 1) {
    return {traced.front(), FactSource::kGraph};
  }
  if (traced.empty() && named.size() == 1) {
    return {named.front(), FactSource::kDimensionNames};
  }
  return {};
}

AxisFact LayoutResolver::axis_option(const std::string& key, size_t rank) const {
  const auto value = options_.string(key);
  if (!value || *value == "none") {
    return {std::nullopt, value ? FactSource::kOption : FactSource::kUnknown};
  }
  // Without a rank to count back from, only the run can tell whether the axis is there.
  const int64_t axis = *options_.integer(key, rank > 0 ? -ORTBIND_MAX_RANK : 0, ORTBIND_MAX_RANK);
  return {rank > 0 ? checked_axis(axis, rank) : static_cast<size_t>(axis), FactSource::kOption};
}

void LayoutResolver::check_named_ports() const {
  for (const char* prefix : {"batch_axis.", "token_axis."}) {
    for (const auto& [name, axis] : options_.with_prefix(prefix)) {
      if (session_.find_input(name) == nullptr && session_.find_output(name) == nullptr) {
        fail(Code::kUnknownName, "the option ", prefix, name,
             " names no input or output of the model");
      }
    }
  }
}

bool LayoutResolver::claim(std::string_view name, PortRole role, FactSource source) {
  const Port* port = session_.find_input(name);
  const bool may_have_default = role == PortRole::kTokens;
  if (port == nullptr || (port->role != Role::kInput && !may_have_default) ||
      at(*port).role != PortRole::kOther || !can_be(*port, role) || layout_.find(role) != nullptr) {
    return false;
  }
  PortLayout& layout = at(*port);
  layout = {.role = role, .source = source};
  const size_t first = role == PortRole::kPositions && has_position_planes(*port) ? 1 : 0;
  const FactSource axes_source = source == FactSource::kGraph ? source : FactSource::kConvention;
  if (role == PortRole::kMask || role == PortRole::kPositions) {
    layout.tokens = {first + 1, axes_source};
  } else if (role >= PortRole::kEncoderOutput) {
    layout.tokens = {std::nullopt, axes_source};
  }
  if (role != PortRole::kCachePositions &&
      (role < PortRole::kTotalLength || role > PortRole::kUseCache)) {
    layout.batch = {first, axes_source};
  }
  return true;
}

void LayoutResolver::find_supplied_inputs() {
  for (const auto& [role, option] : {std::pair(PortRole::kMask, "mask_input"),
                                     std::pair(PortRole::kPositions, "positions_input")}) {
    const auto name = options_.string(option);
    if (name && !claim(session_.input(*name).name, role, FactSource::kOption)) {
      const Port& port = session_.input(*name);
      fail(Code::kShapeMismatch, option, " must be numbers of shape [batch, tokens], but ",
           port.title(), " is ", port.description());
    }
  }
  claim(facts_.last_positions, PortRole::kLastPositions, FactSource::kGraph);
  claim(facts_.total_length, PortRole::kTotalLength, FactSource::kGraph);
  if (layout_.uses(StateOperator::kTensorScatter)) {
    claim(facts_.write_indices, PortRole::kWriteIndices, FactSource::kGraph);
    claim(facts_.row_lengths, PortRole::kRowLengths, FactSource::kGraph);
  }
  for (const auto& [name, role] : {std::pair("decoder_attention_mask", PortRole::kMask),
                                   std::pair("attention_mask", PortRole::kMask),
                                   std::pair("decoder_position_ids", PortRole::kPositions),
                                   std::pair("position_ids", PortRole::kPositions),
                                   std::pair("cache_position", PortRole::kCachePositions),
                                   std::pair("seqlens_k", PortRole::kLastPositions),
                                   std::pair("total_sequence_length", PortRole::kTotalLength),
                                   std::pair("past_sequence_length", PortRole::kPastLength),
                                   std::pair("use_cache_branch", PortRole::kUseCache)}) {
    claim(name, role, FactSource::kConvention);
  }
}

const Port* LayoutResolver::find_tokens_input() {
  if (const auto name = options_.string("tokens_input")) {
    const Port& port = session_.input(*name);
    if (!claim(port.name, PortRole::kTokens, FactSource::kOption)) {
      fail(Code::kShapeMismatch, "tokens_input must have a batch and tokens, and no other role, ",
           "but ", port.title(), " is ", port.description());
    }
    return &port;
  }
  for (const char* name : {"decoder_input_ids", "input_ids", "inputs_embeds"}) {
    if (claim(name, PortRole::kTokens, FactSource::kConvention)) {
      return &session_.input(name);
    }
  }
  std::vector<const Port*> candidates;
  for (const Port& port : session_.ports(Role::kInput)) {
    // A past that the options leave out of the cache.
    const bool is_past = present_by_name(port) != nullptr;
    if (at(port).role == PortRole::kOther && !is_past && can_be(port, PortRole::kTokens)) {
      // Any input that has the axis of the new tokens will do to count them.
      if (const AxisFact axis = new_tokens_.find_in(axes_of(port, facts_)); axis.is_known()) {
        claim(port.name, PortRole::kTokens, axis.source);
        return &port;
      }
      candidates.push_back(&port);
    }
  }
  if (candidates.size() != 1) {
    return nullptr;
  }
  claim(candidates.front()->name, PortRole::kTokens, FactSource::kConvention);
  return candidates.front();
}

void LayoutResolver::find_axes_of_tokens(const Port& port) {
  PortAxes axes = axes_of(port, facts_);
  if (axes.size() < 2) {
    axes.clear();
  }
  PortLayout& layout = at(port);
  layout.tokens = axis_option("token_axis." + port.name, axes.size());
  layout.batch = axis_option("batch_axis." + port.name, axes.size());
  if (!layout.tokens.axis) {
    layout.tokens = new_tokens_.find_in(axes, layout.batch.axis);
  }
  if (!layout.tokens.axis) {
    const auto named = axes_where(axes, layout.batch.axis, [](const PortAxis& axis) {
      return axis.is_free && axis.sounds_like_length();
    });
    // Only [tokens, batch], with both names, overrules the convention for axis 0.
    const bool telling = named.size() == 1 && (named.front() > 0 || axes[1].sounds_like_batch());
    layout.tokens = telling ? AxisFact{named.front(), FactSource::kDimensionNames}
                            : AxisFact{layout.batch.axis == 1 ? 0 : 1, FactSource::kConvention};
  }
  if (!layout.batch.axis) {
    layout.batch = batch_.find_in(axes, layout.tokens.axis);
  }
  if (!layout.batch.axis) {
    const auto named = axes_where(axes, layout.tokens.axis,
                                  [](const PortAxis& axis) { return axis.sounds_like_batch(); });
    layout.batch = named.size() == 1
                       ? AxisFact{named.front(), FactSource::kDimensionNames}
                       : AxisFact{layout.tokens.axis == 0 ? 1 : 0, FactSource::kConvention};
  }
  if (layout.batch.axis == layout.tokens.axis) {
    fail(Code::kInvalidArgument, "axis ", *layout.batch.axis, " of ", port.title(),
         " cannot both count the tokens and be the batch");
  }
  if (!axes.empty()) {
    batch_.add(axes[*layout.batch.axis]);
    new_tokens_.add(axes[*layout.tokens.axis]);
  }
}

void LayoutResolver::find_encoder_inputs() {
  claim("encoder_attention_mask", PortRole::kEncoderMask, FactSource::kConvention);
  // This name is only left over where the decoder's own mask has another.
  claim("attention_mask", PortRole::kEncoderMask, FactSource::kConvention);
  claim("encoder_hidden_states", PortRole::kEncoderOutput, FactSource::kConvention);
  claim("encoder_outputs", PortRole::kEncoderOutput, FactSource::kConvention);
  if (layout_.find(PortRole::kCrossAttention) == nullptr) {
    return;
  }
  for (const Port& port : session_.ports(Role::kInput)) {
    if (port.shape && has_rank(port, 3, 3) &&
        !new_tokens_.find_in(axes_of(port, facts_)).is_known()) {
      claim(port.name, PortRole::kEncoderOutput, FactSource::kConvention);
    }
  }
}

void LayoutResolver::find_axes(const Port& port) {
  const PortAxes axes = axes_of(port, facts_);
  PortLayout& layout = at(port);
  if (layout.role == PortRole::kOther) {
    layout.tokens = new_tokens_.find_in(axes);
    layout.batch = batch_.find_in(axes, layout.tokens.axis);
  }
  if (port.role == Role::kOutput && port.name == "logits" && layout.batch.axis.value_or(0) == 0 &&
      layout.tokens.axis != 0) {
    layout.batch = layout.batch.axis ? layout.batch : AxisFact{0, FactSource::kConvention};
    if (!layout.tokens.axis && (axes.empty() || (axes.size() == 3 && axes[1].is_free))) {
      layout.tokens = {1, FactSource::kConvention};
    }
  }
  for (const ReducedOutput& reduced : session_.reduced_outputs()) {
    if (reduced.name == port.name) {
      layout.batch = reduced.batch;
      layout.tokens = reduced.tokens;
    }
  }
  for (const auto& [prefix, fact] :
       {std::pair("batch_axis.", &layout.batch), std::pair("token_axis.", &layout.tokens)}) {
    if (const AxisFact chosen = axis_option(prefix + port.name, axes.size()); chosen.is_known()) {
      *fact = chosen;
    }
  }
}

void LayoutResolver::resolve() {
  check_named_ports();
  find_pairs();
  if (layout_.pairs_.empty()) {
    return;
  }
  // An operator that the cache does not pass through may have another batch, such as of images.
  for (const CachePair& pair : layout_.pairs_) {
    for (const PortAxis& axis : pair.axes) {
      if (facts_.axes.batches.contains(axis.id)) {
        batch_.ids.insert(axis.id);
      }
    }
  }
  new_tokens_.ids = facts_.axes.new_tokens;
  classify_pairs();
  // Broadcasting, or a careless name, can make two different axes look like one.
  drop_common(batch_.ids, new_tokens_.ids);
  find_supplied_inputs();
  if (const Port* tokens = find_tokens_input()) {
    find_axes_of_tokens(*tokens);
  }
  drop_common(batch_.ids, new_tokens_.ids);
  drop_common(batch_.names, new_tokens_.names);
  for (const CachePair& pair : layout_.pairs_) {
    find_batch_axis(pair);
    at(*pair.output) = at(*pair.input);
  }
  find_encoder_inputs();
  for (const auto* ports : {&session_.inputs(), &session_.outputs()}) {
    for (const Port& port : *ports) {
      const PortRole role = at(port).role;
      if (role != PortRole::kTokens && role != PortRole::kMask &&
          role < PortRole::kAttentionCache) {
        find_axes(port);
      }
    }
  }
}

}  // namespace ortbind::core
