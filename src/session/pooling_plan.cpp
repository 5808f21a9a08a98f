#include "session/pooling_plan.hpp"

#include <algorithm>

namespace ortbind::core {
namespace {

const Port* find_mask(const Session& model, const ReductionStep& step) {
  if (step.mask == "none" && model.find_input(step.mask) == nullptr) {
    return nullptr;
  }
  if (!step.mask.empty()) {
    return &model.input(step.mask);
  }
  const ModelLayout& layout = *model.layout();
  const Port* usual =
      layout.pairs().empty() ? model.find_input("attention_mask") : layout.find(PortRole::kMask);
  for (const Port& port : model.ports(Role::kInput)) {
    const PortRole role = layout.of(port).role;
    const bool may_tell_of_padding =
        role == PortRole::kLastPositions || role == PortRole::kRowLengths ||
        (role == PortRole::kOther && mentions(port.name, {"mask", "len"}));
    const bool is_second_mask = role == PortRole::kOther && port.name == "decoder_attention_mask";
    if (usual == nullptr ? may_tell_of_padding : is_second_mask) {
      fail(Code::kInvalidArgument, port.title(), " may say which tokens are padding; give ",
           step.name(), " a mask, or none to count every token");
    }
  }
  return usual;
}

/// Nothing unless exactly one axis is such.
template <typename Predicate>
std::optional<size_t> only_axis(const PortAxes& axes, const Predicate& holds) {
  if (std::ranges::count_if(axes, holds) != 1) {
    return std::nullopt;
  }
  return static_cast<size_t>(std::ranges::find_if(axes, holds) - axes.begin());
}

std::optional<size_t> axis_like(const PortAxes& axes, const PortAxis& model) {
  const auto traced = only_axis(axes, [&](const auto& axis) { return axis.is_traced_as(model); });
  return traced ? traced
                : only_axis(axes, [&](const auto& axis) { return axis.is_named_as(model); });
}

/// Whether the graph has moved this axis from behind an input's first.
bool is_inner_axis_of_input(const Session& model, const PortAxis& axis) {
  return std::ranges::any_of(model.ports(Role::kInput), [&](const Port& input) {
    const auto place = only_axis(axes_of(input, model.facts()),
                                 [&](const PortAxis& each) { return each.is_traced_as(axis); });
    return place.value_or(0) > 0;
  });
}

/// [batch, tokens, features] is what exporters write, unless the model speaks against it.
std::optional<size_t> usual_token_axis(const Session& model, const PortAxes& axes) {
  const bool is_doubtful = axes.size() != 3 || axes[1].sounds_like_batch() ||
                           (!axes[1].is_free && axes[2].is_free) ||
                           is_inner_axis_of_input(model, axes[0]);
  return is_doubtful ? std::nullopt : std::optional<size_t>(1);
}

MaskColumns mask_columns(const Session& model, const Port& mask) {
  const ModelLayout& layout = *model.layout();
  if (layout.of(mask).role != PortRole::kMask) {
    return MaskColumns::kSame;
  }
  if (layout.uses(StateOperator::kTensorScatter)) {
    fail(Code::kUnsupported, "the model writes its cache with TensorScatter, so ", mask.title(),
         " does not show which tokens are new; give none as the mask if no row is padded");
  }
  return model.facts().has_grouped_attention ? MaskColumns::kCounted : MaskColumns::kLastOnes;
}

}  // namespace

PoolingPlan plan_pooling(const Session& model, const Port& source, const ReductionStep& step) {
  const PortAxes axes = axes_of(source, model.facts());
  if (axes.size() < 3) {
    fail(Code::kShapeMismatch, step.name(), " needs a batch, tokens and features, but ",
         source.title(), " is ", source.description());
  }
  PoolingPlan plan = {.mask = find_mask(model, step)};
  const PortLayout& known = model.layout()->of(source);
  std::optional<size_t> tokens =
      step.number ? checked_axis(*step.number, axes.size()) : known.tokens.axis;
  std::optional<size_t> batch = known.batch.axis;
  if (plan.mask != nullptr) {
    const Port& mask = *plan.mask;
    if (!mask.type.is_numeric_tensor() || (mask.shape && mask.shape->size() != 2)) {
      fail(Code::kShapeMismatch, "a mask must be numbers of shape [batch, tokens], but ",
           mask.title(), " is ", mask.description());
    }
    plan.columns = mask_columns(model, mask);
    if (const PortAxes of_mask = axes_of(mask, model.facts()); of_mask.size() == 2) {
      const bool transposed = (of_mask[1].sounds_like_batch() && !of_mask[0].sounds_like_batch()) ||
                              (tokens && axis_like(axes, of_mask[0]) == tokens);
      plan.mask_is_transposed = transposed;
      tokens = tokens ? tokens : axis_like(axes, of_mask[transposed ? 0 : 1]);
      batch = batch ? batch : axis_like(axes, of_mask[transposed ? 1 : 0]);
    }
  }
  if (!tokens) {
    tokens = only_axis(axes, [](const PortAxis& axis) { return axis.sounds_like_length(); });
  }
  if (!tokens) {
    tokens = usual_token_axis(model, axes);
  }
  if (!batch) {
    batch = only_axis(axes, [](const PortAxis& axis) { return axis.sounds_like_batch(); });
  }
  if (!tokens || (tokens == batch && !step.number)) {
    fail(Code::kInvalidArgument, "the model does not show which axis of ", source.title(), ", ",
         source.description(), ", counts the tokens; give it last, as in ", step.name(), "(",
         source.name, ", 1)");
  }
  plan.token_axis = *tokens;
  const size_t first_other = *tokens == 0 ? 1 : 0;
  plan.batch_axis = batch != tokens ? batch.value_or(first_other) : first_other;
  return plan;
}

}  // namespace ortbind::core
