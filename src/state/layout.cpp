#include "state/layout.hpp"

#include <algorithm>
#include <array>

namespace ortbind::core {
namespace {

constexpr int64_t kLowestAxis = -ORTBIND_MAX_RANK;

bool mentions(std::string_view name, std::initializer_list<std::string_view> words) {
  const std::string lower = lowered(name);
  return std::ranges::any_of(words, [&](std::string_view word) { return contains(lower, word); });
}

bool sounds_like_length(std::string_view name) {
  return mentions(name, {"past", "seq", "len", "time"}) && !mentions(name, {"batch"});
}

bool is_cross_attention(const Port& port) { return mentions(port.name, {"encoder", "cross"}); }

std::vector<size_t> free_axes(const Port& port) {
  std::vector<size_t> axes;
  for (size_t axis = 0; port.shape && axis < port.shape->size(); ++axis) {
    if ((*port.shape)[axis] == kFreeDimension) {
      axes.push_back(axis);
    }
  }
  return axes;
}

bool has_dimension(const Port& port, std::string_view name) {
  return std::ranges::find(port.dimension_names, name) != port.dimension_names.end();
}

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
    if (std::ranges::none_of(session.inputs(), has_it)) {
      fail(Code::kUnknownName, "no input of the model has a dimension '", pair.first, "'");
    }
  }
}

std::optional<size_t> axis_option(const Options& options, std::string_view key, size_t rank) {
  const auto axis = options.integer(key, kLowestAxis, ORTBIND_MAX_RANK);
  return axis ? std::optional(checked_axis(*axis, rank)) : std::nullopt;
}

void choose_batch_axis(Layout& layout, size_t rank, const Options& options) {
  const auto grows = [&layout](size_t axis) {
    return layout.growth != Growth::kFixed && axis == layout.axis;
  };
  layout.batch_axis = axis_option(options, "batch_axis", rank);
  if (layout.batch_axis && grows(*layout.batch_axis)) {
    fail(Code::kInvalidArgument, "axis ", layout.axis, " of ", layout.input->title(),
         " cannot both grow and be the batch");
  }
  std::vector<size_t> axes = free_axes(*layout.input);
  std::erase_if(axes, grows);
  if (layout.batch_axis || axes.empty()) {
    return;
  }
  const auto named = std::ranges::find_if(axes, [&layout](size_t axis) {
    return mentions(layout.input->dimension_names[axis], {"batch"});
  });
  layout.batch_axis = named != axes.end() ? *named : axes.front();
}

/// Empty along the axis that grows, with all other free dimensions filled in from the options.
Shape start_shape(const Layout& layout, const Options& options) {
  const Port& input = *layout.input;
  const std::optional<Shape>& given = layout.output->shape;
  const auto batch = options.integer("batch", 1);
  Shape shape = input.shape.value_or(Shape{});
  for (const size_t axis : free_axes(input)) {
    const std::string& name = input.dimension_names[axis];
    if (layout.growth != Growth::kFixed && axis == layout.axis) {
      shape[axis] = 0;
    } else if (const auto extent = options.integer("dimension." + name, 0)) {
      shape[axis] = *extent;
    } else if (given && (*given)[axis] != kFreeDimension) {
      shape[axis] = (*given)[axis];
    } else if (axis == layout.batch_axis) {
      shape[axis] = batch.value_or(1);
    } else {
      fail(Code::kInvalidArgument, input.title(), " is ", input.description(),
           ", and the size of its axis ", axis, " is unknown; ",
           name.empty() ? "give the state an initial value" : text("set dimension.", name));
    }
  }
  if (batch && (layout.batch_axis ? shape[*layout.batch_axis] : 1) != *batch) {
    fail(Code::kShapeMismatch, input.title(), " is ", input.description(),
         ", which cannot have a batch of ", *batch);
  }
  return shape;
}

void require_free(const Port& input, size_t axis) {
  if (input.shape && (*input.shape)[axis] != kFreeDimension) {
    fail(Code::kShapeMismatch, input.title(), " is ", input.description(), ", whose axis ", axis,
         " cannot grow");
  }
}

/// An axis grows if the model calls it something else on the way out. Exporters often lose the name
/// of the batch too, but other inputs share that one.
std::optional<size_t> growing_axis(const Session& session, const Port& output, const Port& input) {
  std::vector<size_t> axes = free_axes(input);
  std::erase_if(axes, [&](size_t axis) {
    const std::string& name = input.dimension_names[axis];
    const bool kept = output.shape && (output.dimension_names[axis] == name ||
                                       (*output.shape)[axis] != kFreeDimension);
    const bool shared = std::ranges::any_of(session.inputs(), [&](const Port& other) {
      return &other != &input && has_dimension(other, name);
    });
    return name.empty() || kept || mentions(name, {"batch"}) ||
           (shared && !sounds_like_length(name));
  });
  if (axes.size() > 1) {
    fail(Code::kInvalidArgument, "cannot tell which axis of ", input.title(), ", ",
         input.description(), ", grows; set the option axis to a number, or to none");
  }
  return axes.empty() ? std::nullopt : std::optional(axes.front());
}

size_t sequence_axis(const Port& input, const Options& options) {
  if (const auto axis = axis_option(options, "sequence_axis", input.shape->size())) {
    require_free(input, *axis);
    return *axis;
  }
  const std::vector<size_t> axes = free_axes(input);
  std::vector<size_t> named = axes;
  std::erase_if(named,
                [&](size_t axis) { return !sounds_like_length(input.dimension_names[axis]); });
  if (named.size() == 1) {
    return named.front();
  }
  // Without telling names: the batch comes before the sequence in every known layout.
  if (axes.size() == 2 || (axes.size() == 1 && axes.front() != 0)) {
    return axes.back();
  }
  fail(Code::kInvalidArgument, "cannot tell which axis of ", input.title(), ", ",
       input.description(), ", counts the tokens; set the option sequence_axis");
}

const Port* present_of(const Session& session, const Port& input) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 2> kRenamings = {
      {{"past_key_values", "present"}, {"past", "present"}}};
  for (const auto& [past, present] : kRenamings) {
    std::string name = input.name;
    if (const size_t at = name.find(past); at != std::string::npos) {
      if (const Port* output = session.find_output(name.replace(at, past.size(), present))) {
        return output;
      }
    }
  }
  return nullptr;
}

[[noreturn]] void fail_unpaired(const Session& session, std::string_view problem) {
  const auto names = [](std::span<const Port> ports) {
    std::vector<std::string_view> list;
    for (const Port& port : ports) {
      list.push_back(port.name);
    }
    return join(list);
  };
  fail(Code::kInvalidArgument, problem,
       ". Name each pair with the option pair.OUTPUT = INPUT, as in ",
       "pair.present.0.key = past_key_values.0.key. The inputs are ",
       names(session.ports(Role::kInput)), "; the outputs are ", names(session.outputs()));
}

std::vector<PortPair> choose_pairs(const Session& session, const Options& options) {
  std::vector<PortPair> pairs;
  for (const auto& [output, input] : options.with_prefix("pair.")) {
    pairs.emplace_back(&session.output(output), &session.input(input));
  }
  if (!pairs.empty()) {
    return pairs;
  }
  pairs = find_cache_pairs(session);
  if (pairs.empty()) {
    fail_unpaired(session, "the model has no past and present tensors that ortbind recognises");
  }
  for (const Port& input : session.ports(Role::kInput)) {
    const bool is_cache = input.name.starts_with("past") && input.shape && input.shape->size() > 2;
    // A decoder that is exported for the later steps alone only reads its cross-attention.
    if (is_cache && !is_cross_attention(input) && present_of(session, input) == nullptr) {
      fail_unpaired(session, text("no output of the model goes with ", input.title()));
    }
  }
  return pairs;
}

/// One buffer or two is the same for the whole cache, since the mask's width depends on it.
bool works_in_place(const Session& session, const std::vector<Layout>& layouts) {
  constexpr size_t kAttentionAxis = 2;
  const auto& allowed = session.facts().in_place;
  return session.device().provider->binds_in_place &&
         std::ranges::all_of(layouts, [&](const Layout& layout) {
           const auto found = allowed.find(layout.input->name);
           return layout.growth == Growth::kOnce ||
                  (found != allowed.end() && found->second == layout.output->name &&
                   layout.axis == kAttentionAxis && layout.input->place == layout.output->place);
         });
}

}  // namespace

std::vector<PortPair> find_cache_pairs(const Session& session) {
  std::vector<PortPair> pairs;
  for (const Port& input : session.ports(Role::kInput)) {
    const Port* output = present_of(session, input);
    if (output != nullptr && input.type.is_numeric_tensor()) {
      pairs.emplace_back(output, &input);
    }
  }
  return pairs;
}

Layout state_layout(const Session& session, const Port& output, const Port& input,
                    const Tensor* initial, const Options& options) {
  options.allow_only("state", {"axis", "batch_axis", "batch", "dimension."});
  check_dimension_names(session, options);
  check_pair(output, input);
  if (initial != nullptr) {
    input.check_tensor(initial->type(), initial->shape());
  } else if (!input.shape) {
    fail(Code::kInvalidArgument, "the model does not give the shape of ", input.title(),
         "; give the state an initial value");
  }
  const size_t rank = initial != nullptr ? initial->shape().size() : input.shape->size();
  std::optional<size_t> axis;
  if (!options.string("axis")) {
    axis = growing_axis(session, output, input);
  } else if (options.string("axis") != "none") {
    axis = axis_option(options, "axis", rank);
  }
  Layout layout = {.output = &output, .input = &input};
  if (axis) {
    require_free(input, *axis);
    layout.growth = Growth::kUnbounded;
    layout.axis = *axis;
  }
  choose_batch_axis(layout, rank, options);
  layout.start = initial != nullptr ? initial->shape() : start_shape(layout, options);
  return layout;
}

std::vector<Layout> cache_layouts(const Session& session, const Options& options) {
  options.allow_only("cache", {"batch", "in_place", "pair.", "sequence_axis", "batch_axis",
                               "tokens_input", "mask_input", "positions_input", "dimension."});
  check_dimension_names(session, options);
  const std::vector<PortPair> pairs = choose_pairs(session, options);
  const bool has_self_attention = std::ranges::any_of(
      pairs, [](const PortPair& pair) { return !is_cross_attention(*pair.second); });
  std::vector<Layout> layouts;
  for (const auto& [output, input] : pairs) {
    check_pair(*output, *input);
    if (!input->shape || input->shape->empty()) {
      fail(Code::kInvalidArgument, "the model does not give the dimensions of ", input->title());
    }
    if (std::ranges::find(layouts, input, &Layout::input) != layouts.end()) {
      fail(Code::kInvalidArgument, "two outputs feed ", input->title());
    }
    const bool once = has_self_attention && is_cross_attention(*input);
    Layout layout = {output, input, once ? Growth::kOnce : Growth::kSwapped,
                     sequence_axis(*input, options)};
    choose_batch_axis(layout, input->shape->size(), options);
    if (!layout.batch_axis && layout.axis != 0) {
      layout.batch_axis = 0;
    }
    layout.start = start_shape(layout, options);
    layouts.push_back(std::move(layout));
  }
  if (options.boolean("in_place").value_or(true) && works_in_place(session, layouts)) {
    for (Layout& layout : layouts) {
      layout.growth = layout.growth == Growth::kOnce ? Growth::kOnce : Growth::kInPlace;
    }
  }
  return layouts;
}

}  // namespace ortbind::core
