#include "state/cell_spec.hpp"

#include <algorithm>

namespace ortbind::core {
namespace {

bool has_dimension(const Port& port, std::string_view name) {
  return std::ranges::find(port.dimension_names, name) != port.dimension_names.end();
}

std::string dimension_key(const PortAxis& axis, size_t index) {
  return text("dimension.", axis.name.empty() ? text(index) : axis.name);
}

std::optional<size_t> axis_option(const Options& options, std::string_view key, size_t rank) {
  const auto axis = options.integer(key, -ORTBIND_MAX_RANK, ORTBIND_MAX_RANK);
  return axis ? std::optional(checked_axis(*axis, rank)) : std::nullopt;
}

/// Where the graph does not tell, an axis grows if the model calls it something else on the way
/// out. Exporters often lose the name of the batch too, but other inputs share that one.
bool is_named_as_growing(const Session& session, const Port& input, const PortAxis& before,
                         const PortAxis& after) {
  const GraphFacts& facts = session.facts();
  // PyTorch numbers the axes that it is given no names for.
  const bool is_numbered = before.name.starts_with(input.name + "_dynamic_axes_");
  if (is_numbered && facts.known && !facts.appended_inputs.contains(input.name)) {
    return false;
  }
  const bool shared = std::ranges::any_of(session.inputs(), [&](const Port& other) {
    return &other != &input && has_dimension(other, before.name);
  });
  return !before.name.empty() && !before.is_named_as(after) && !before.sounds_like_batch() &&
         (!shared || before.sounds_like_length());
}

std::optional<size_t> growing_axis(const Session& session, const Port& input,
                                   const PortAxes& before, const PortAxes& after) {
  std::vector<size_t> traced;
  std::vector<size_t> named;
  for (size_t axis = 0; axis < before.size(); ++axis) {
    if (!before[axis].is_free || !after[axis].is_free) {
      continue;
    }
    if (after[axis].is_traced_from(before[axis])) {
      traced.push_back(axis);
    } else if (!before[axis].is_traced_as(after[axis]) &&
               !session.facts().axes.batches.contains(before[axis].id) &&
               is_named_as_growing(session, input, before[axis], after[axis])) {
      named.push_back(axis);
    }
  }
  const std::vector<size_t>& axes = traced.empty() ? named : traced;
  if (axes.size() > 1) {
    fail(Code::kInvalidArgument, "cannot tell which axis of ", input.title(), ", ",
         input.description(), ", grows; set the option axis to a number, or to none");
  }
  return axes.empty() ? std::nullopt : std::optional(axes.front());
}

std::optional<size_t> find_batch_axis(const CellSpec& spec, const PortAxes& axes,
                                      const GraphFacts& facts) {
  const auto first = [&](const auto& holds) -> std::optional<size_t> {
    for (size_t axis = 0; axis < axes.size(); ++axis) {
      const bool grows = spec.kind == CellKind::kUnbounded && axis == spec.token_axis;
      if (axes[axis].is_free && !grows && holds(axes[axis])) {
        return axis;
      }
    }
    return std::nullopt;
  };
  auto axis =
      first([&facts](const PortAxis& each) { return facts.axes.batches.contains(each.id); });
  axis = axis ? axis : first([](const PortAxis& each) { return each.sounds_like_batch(); });
  axis = axis ? axis : first([](const PortAxis& each) { return each.size == kFreeDimension; });
  return axis ? axis : first([](const PortAxis& /*each*/) { return true; });
}

bool may_be_broadcast(const CellSpec& spec, const PortAxes& axes) {
  for (size_t axis = 0; axis < axes.size(); ++axis) {
    if (axes[axis].is_free && spec.start[axis] == 1 && axis != spec.batch_axis) {
      return true;
    }
  }
  return !spec.output->admits(spec.start);
}

}  // namespace

void check_pair(const Port& output, const Port& input) {
  if (!input.type.is_numeric_tensor() || output.type != input.type) {
    fail(Code::kTypeMismatch, output.title(), " is ", output.description(), " and ", input.title(),
         " is ", input.description(), ", but state is a numeric tensor of one type");
  }
  const auto agree = [](int64_t one, int64_t other) {
    return one == other || one == kFreeDimension || other == kFreeDimension;
  };
  if (output.shape && input.shape && !std::ranges::equal(*output.shape, *input.shape, agree)) {
    fail(Code::kShapeMismatch, output.title(), " is ", output.description(), ", which cannot feed ",
         input.title(), ", which is ", input.description());
  }
}

void check_dimension_names(const Session& session, const Options& options) {
  for (const auto& pair : options.with_prefix("dimension.")) {
    const auto has_it = [&pair](const Port& port) { return has_dimension(port, pair.first); };
    if (std::ranges::none_of(session.inputs(), has_it) && !parse_integer(pair.first)) {
      fail(Code::kUnknownName, "no input of the model has a dimension '", pair.first, "'");
    }
  }
}

void choose_start(CellSpec& spec, const PortAxes& axes, const Options& options) {
  const Port& input = *spec.input;
  const auto batch = options.integer("batch", 1);
  spec.start = Shape(axes.size());
  for (size_t index = 0; index < axes.size(); ++index) {
    const PortAxis& axis = axes[index];
    if (spec.kind != CellKind::kRecurrent && index == spec.token_axis) {
      continue;
    }
    const auto chosen =
        axis.is_free ? options.integer(dimension_key(axis, index), 0) : std::nullopt;
    spec.start[index] = chosen.value_or(axis.size);
    if (spec.start[index] == kFreeDimension && index == spec.batch_axis) {
      spec.start[index] = batch.value_or(1);
    } else if (spec.start[index] == kFreeDimension) {
      fail(Code::kInvalidArgument, input.title(), " is ", input.description(),
           ", and the size of its axis ", index, " is unknown; set ", dimension_key(axis, index));
    }
  }
  if (batch && spec.batch() != *batch) {
    fail(Code::kShapeMismatch, input.title(), " is ", input.description(),
         ", which cannot have a batch of ", *batch);
  }
}

CellSpec state_spec(const Session& session, const Port& output, const Port& input,
                    const TensorPtr& initial, const Options& options) {
  options.allow_only("state", {"axis", "batch_axis", "batch", "dimension."});
  check_dimension_names(session, options);
  check_pair(output, input);
  if (initial) {
    input.check_tensor(initial->type(), initial->shape());
  } else if (!input.shape) {
    fail(Code::kInvalidArgument, "the model does not give the shape of ", input.title(),
         "; give the state an initial value and, if it grows, the option axis");
  }
  PortAxes before = input.shape ? axes_of(input, session.facts()) : PortAxes{};
  PortAxes after = axes_of(output, session.facts());
  after.resize(before.size());
  const size_t rank = initial ? initial->shape().size() : before.size();
  const auto chosen = options.string("axis");
  std::optional<size_t> axis;
  if (!chosen) {
    axis = growing_axis(session, input, before, after);
  } else if (chosen != "none") {
    axis = axis_option(options, "axis", rank);
  }
  if (axis && input.shape && !before[*axis].is_free) {
    fail(Code::kShapeMismatch, input.title(), " is ", input.description(), ", whose axis ", *axis,
         " cannot grow");
  }
  CellSpec spec = {.output = &output,
                   .input = &input,
                   .kind = axis ? CellKind::kUnbounded : CellKind::kRecurrent,
                   .token_axis = axis.value_or(0),
                   .batch_axis = axis_option(options, "batch_axis", rank),
                   .initial = initial};
  if (axis && spec.batch_axis == axis) {
    fail(Code::kInvalidArgument, "axis ", *axis, " of ", input.title(),
         " cannot both grow and be the batch");
  }
  if (!spec.batch_axis) {
    spec.batch_axis = find_batch_axis(spec, before, session.facts());
  }
  if (initial) {
    spec.start = initial->shape();
    spec.takes_shape_from_run = !chosen && !axis && may_be_broadcast(spec, before);
    return spec;
  }
  for (size_t index = 0; index < before.size(); ++index) {
    if (before[index].is_free && !after[index].is_free) {
      before[index].size = after[index].size;
    }
  }
  choose_start(spec, before, options);
  return spec;
}

}  // namespace ortbind::core
