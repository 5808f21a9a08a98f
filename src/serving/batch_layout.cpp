#include "serving/batch_layout.hpp"

#include <algorithm>

#include "session/port_axes.hpp"
#include "tensor/convert.hpp"

namespace ortbind::core {
namespace {

/// The size of what they give depends on the data, and may equal the number of rows by chance.
constexpr std::array kSelectors = {"NonZero", "NonMaxSuppression", "Compress", "Unique"};
/// With one of these, a model can tell padding by its value.
constexpr std::array kComparisons = {"Equal", "Greater",     "GreaterOrEqual", "Less",
                                     "Cast",  "LessOrEqual", "IsNaN",          "IsInf"};

bool can_be_cut(const Port& port) {
  return port.type.is_numeric_tensor() && bits_of(port.type.element) % 8 == 0;
}

std::vector<size_t> free_axes_where(const PortAxes& axes,
                                    const std::function<bool(size_t, const PortAxis&)>& holds) {
  std::vector<size_t> found;
  for (size_t index = 0; index < axes.size(); ++index) {
    if (axes[index].is_free && holds(index, axes[index])) {
      found.push_back(index);
    }
  }
  return found;
}

std::vector<size_t> free_axes_but(const PortAxes& axes, std::optional<size_t> left_out) {
  return free_axes_where(axes, [&](size_t index, const PortAxis&) { return index != left_out; });
}

bool is_one_of(const PortAxis& axis, const PortAxes& known) {
  return std::ranges::any_of(known, [&](const PortAxis& other) {
    return axis.is_traced_as(other) || axis.is_named_as(other);
  });
}

std::string padding_bytes(const Port& port, const std::string& written) {
  const ElementType type = port.type.element;
  std::string bytes(static_cast<size_t>(width_of(type)), '\0');
  try {
    if (const auto whole = parse_integer(written)) {
      convert_values(bytes.data(), type, &*whole, ElementType::kInt64, 0, 1);
      return bytes;
    }
    if (const auto number = parse_decimal(written)) {
      convert_values(bytes.data(), type, &*number, ElementType::kFloat64, 0, 1);
      return bytes;
    }
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): refused below, with the input's name
  }
  fail(Code::kTypeMismatch, "the padding of ", port.title(), " must be a number that ",
       name_of(type), " can hold, got '", written, "'");
}

/// Its sources, strongest first, are the options, the graph, the dimensions' names, and the
/// convention that the batch comes first. The batcher checks what it finds against real runs.
class BatchAxisFinder {
 public:
  BatchAxisFinder(const Session& session, const Options& options, BatchLayout& layout)
      : session_(session), options_(options), layout_(layout) {}

  void find() {
    check_names();
    for (const Port& port : session_.inputs()) {
      layout_.inputs.push_back({.port = &port});
    }
    choose_outputs();
    find_the_batch();
    for (BatchLayout::Input& input : layout_.inputs) {
      place_input(input);
    }
    if (std::ranges::none_of(layout_.inputs,
                             [](const auto& one) { return one.batch_axis && !one.is_state; })) {
      cannot_batch("no input has a free batch axis; if one has, name it with batch_axis");
    }
    check_unpadded_inputs();
    for (BatchLayout::Output& output : layout_.outputs) {
      place_output(output);
    }
    for (BatchLayout::Output& output : layout_.state) {
      place_state(output);
    }
    if (!layout_.allows_dependent_rows) {
      read_operators();
      read_reductions();
    }
  }

 private:
  [[nodiscard]] PortAxes axes(const Port& port) const { return axes_of(port, session_.facts()); }

  [[nodiscard]] bool has_one_of(std::span<const char* const> operators) const {
    return std::ranges::any_of(
        operators, [&](const char* name) { return session_.facts().operators.contains(name); });
  }

  void cannot_batch(std::string reason) {
    if (layout_.unbatched_because.empty()) {
      layout_.unbatched_because = std::move(reason);
    }
  }

  void cannot_pad(std::string reason) {
    if (layout_.pads && layout_.unpadded_because.empty()) {
      layout_.unpadded_because = std::move(reason);
    }
  }

  void check_names() {
    for (const char* prefix : {"batch_axis.", "token_axis."}) {
      for (const auto& [name, value] : options_.with_prefix(prefix)) {
        if (session_.find_input(name) == nullptr && session_.find_output(name) == nullptr) {
          std::vector<std::string> known;
          for (const auto* ports : {&session_.inputs(), &session_.outputs()}) {
            std::ranges::transform(*ports, std::back_inserter(known), &Port::name);
          }
          fail(Code::kUnknownName, "option '", prefix, name, "' names no input or output; the ",
               "model has ", join(known));
        }
      }
    }
    for (const auto& [name, value] : options_.with_prefix("padding.")) {
      static_cast<void>(session_.input(name));
      layout_.pads = true;
    }
  }

  /// What the option PREFIX.NAME says, if it is there.
  [[nodiscard]] AxisFact named_axis(std::string_view prefix, const Port& port) const {
    const std::string key = text(prefix, ".", port.name);
    const auto value = options_.string(key);
    if (!value) {
      return {};
    }
    if (*value == "none") {
      return {.source = FactSource::kOption};
    }
    const auto axis = static_cast<size_t>(options_.integer(key, 0, ORTBIND_MAX_RANK).value_or(0));
    if (!can_be_cut(port) ||
        (port.shape && (axis >= port.shape->size() || (*port.shape)[axis] != kFreeDimension))) {
      fail(Code::kInvalidArgument, "option '", key, "' must name a free axis of a tensor of whole ",
           "bytes, but it is ", axis, " and ", port.title(), " is ", port.description());
    }
    return {axis, FactSource::kOption};
  }

  void choose_outputs() {
    for (const auto& [output, input] : options_.with_prefix("state.")) {
      const Port& fed = session_.input(input);
      if (std::exchange(layout_.inputs[fed.index].is_state, true)) {
        fail(Code::kInvalidArgument, "two outputs are to be the state of ", fed.title());
      }
      layout_.state.push_back({.port = &session_.output(output), .feeds = fed.index});
    }
    const auto has = [](const std::vector<BatchLayout::Output>& list, const Port& port) {
      return std::ranges::find(list, &port, &BatchLayout::Output::port) != list.end();
    };
    std::vector<std::string> names = options_.all("output");
    const bool are_chosen = !names.empty();
    if (!are_chosen) {
      std::ranges::transform(session_.outputs(), std::back_inserter(names), &Port::name);
    }
    for (const std::string& name : names) {
      const Port& port = session_.output(name);
      if (are_chosen && has(layout_.state, port)) {
        fail(Code::kInvalidArgument, port.title(), " is state, which a stream keeps for itself");
      }
      if (port.type.kind() == ValueKind::kUnsupported) {
        fail(Code::kUnsupported, port.title(), " has a sparse, opaque or nested type, which ",
             "ortbind lacks; choose only the other outputs");
      }
      if (!has(layout_.state, port) && !has(layout_.outputs, port)) {
        layout_.outputs.push_back({.port = &port});
      }
    }
  }

  /// Notes the axes that are known to count rows, or else the one that does by convention.
  void find_the_batch() {
    std::array<PortAxes, 4> by_source;
    for (const Port& port : session_.ports(Role::kInput)) {
      const PortAxes all = axes(port);
      const AxisFact named = named_axis("batch_axis", port);
      for (const size_t index : free_axes_but(all, std::nullopt)) {
        const bool is_open = !named.is_known();
        const std::array<bool, 4> says = {
            named.axis == index, is_open && session_.facts().axes.batches.contains(all[index].id),
            is_open && all[index].sounds_like_batch(),
            is_open && index == 0 && by_source.back().empty() &&
                !layout_.inputs[port.index].is_state};
        for (size_t source = 0; source < says.size(); ++source) {
          if (says[source]) {
            by_source[source].push_back(all[index]);
          }
        }
      }
    }
    const auto strongest = std::ranges::find_if_not(by_source, &PortAxes::empty);
    batch_ = strongest != by_source.end() ? *strongest : PortAxes();
  }

  [[nodiscard]] std::optional<size_t> batch_axis_of(const Port& port) {
    if (const AxisFact named = named_axis("batch_axis", port); named.is_known()) {
      return named.axis;
    }
    const PortAxes all = axes(port);
    const auto same =
        free_axes_where(all, [&](size_t, const PortAxis& axis) { return is_one_of(axis, batch_); });
    if (same.size() > 1) {
      cannot_batch(text(port.title(), " has the batch on more than one axis"));
    }
    if (!same.empty()) {
      return same.front();
    }
    // An input that the model names otherwise is not one row for each of the batch's.
    const bool may_be_first =
        port.role == Role::kOutput ? !has_one_of(kSelectors) : all.empty() || all[0].name.empty();
    const bool is_first_free = all.empty() ? !port.shape : all[0].is_free;
    return may_be_first && is_first_free ? std::optional<size_t>(0) : std::nullopt;
  }

  void place_input(BatchLayout::Input& input) {
    const Port& port = *input.port;
    if (!port.type.is_numeric_tensor()) {
      cannot_batch(text(port.title(), " is ", port.description(), ", not a tensor of numbers"));
    } else if (port.role == Role::kInput && can_be_cut(port)) {
      input.batch_axis = batch_axis_of(port);
    }
    const auto padding = options_.string(text("padding.", port.name));
    if (!padding) {
      return;
    }
    if (!can_be_cut(port) || !is_real(port.type.element) || input.is_state) {
      fail(Code::kInvalidArgument, port.title(), " cannot be padded: it is ",
           input.is_state ? "state" : port.description());
    }
    input.padding = padding_bytes(port, *padding);
    const PortAxes all = axes(port);
    const std::vector<size_t> free = free_axes_but(all, input.batch_axis);
    if (const AxisFact named = named_axis("token_axis", port); named.is_known()) {
      input.token_axis = named.axis;
    } else if (free.size() == 1) {
      input.token_axis = free.front();
    } else if (!free.empty() || !port.shape) {
      fail(Code::kInvalidArgument, "cannot tell along which axis to pad ", port.title(), ", ",
           port.description(), "; name it with token_axis");
    }
    if (input.token_axis && input.token_axis == input.batch_axis) {
      fail(Code::kInvalidArgument, "axis ", *input.token_axis, " of ", port.title(),
           " cannot count both rows and tokens");
    }
    if (!input.token_axis || !input.batch_axis) {
      cannot_pad(text(port.title(), " is ", port.description(), ", with no free ",
                      input.token_axis ? "batch" : "token", " axis"));
      input.token_axis.reset();
    } else if (*input.token_axis < all.size()) {
      tokens_.push_back(all[*input.token_axis]);
    }
  }

  [[nodiscard]] std::vector<size_t> token_axes_of(const Port& port,
                                                  std::optional<size_t> batch_axis) const {
    return free_axes_where(axes(port), [&](size_t index, const PortAxis& axis) {
      return index != batch_axis && is_one_of(axis, tokens_);
    });
  }

  void check_unpadded_inputs() {
    for (const BatchLayout::Input& input : layout_.inputs) {
      if (!input.token_axis && !token_axes_of(*input.port, input.batch_axis).empty()) {
        cannot_pad(text(input.port->title(), " has the token axis too, but no padding"));
      }
    }
  }

  /// Whether a reduction has taken its token axis away.
  [[nodiscard]] bool is_pooled(const Port& port) const {
    return std::ranges::any_of(session_.reduced_outputs(), [&](const ReducedOutput& reduced) {
      return reduced.name == port.name && reduced.tokens.is_known() && !reduced.tokens.axis;
    });
  }

  void place_output(BatchLayout::Output& output) {
    const Port& port = *output.port;
    if (!can_be_cut(port)) {
      cannot_batch(text(port.title(), " is ", port.description(),
                        ", which cannot be cut into rows; choose only the other outputs"));
      return;
    }
    output.batch_axis = batch_axis_of(port);
    if (!output.batch_axis && !named_axis("batch_axis", port).is_known()) {
      cannot_batch(text(port.title(), " is ", port.description(), ", with no batch axis that is ",
                        "known; name it with batch_axis, or choose only the other outputs"));
    }
    if (const AxisFact named = named_axis("token_axis", port); named.is_known()) {
      if (named.axis) {
        output.token_axes.push_back(*named.axis);
      }
      return;
    }
    const std::vector<size_t> tokens = token_axes_of(port, output.batch_axis);
    output.token_axes = {tokens.begin(), tokens.end()};
    const PortAxes all = axes(port);
    const auto unsized = free_axes_where(all, [&](size_t index, const PortAxis& axis) {
      return index != output.batch_axis && (axis.size < 0 || is_one_of(axis, tokens_));
    });
    if (!is_pooled(port) && (!port.shape || unsized != tokens)) {
      cannot_pad(text("the model does not say which axis of ", port.title(), ", ",
                      port.description(), ", counts tokens; name it, or none, with token_axis"));
    }
  }

  void place_state(BatchLayout::Output& output) {
    BatchLayout::Input& input = layout_.inputs[output.feeds];
    const Port& port = *input.port;
    if (!can_be_cut(port) || port.type != output.port->type) {
      fail(Code::kTypeMismatch, output.port->title(), " is ", output.port->description(),
           ", which cannot be the state of ", port.title(), ", ", port.description());
    }
    const std::vector<size_t> free = free_axes_but(axes(port), std::nullopt);
    if (!port.shape || free.size() > 1) {
      fail(Code::kShapeMismatch, "a stream's state has one size for each row, but ", port.title(),
           " is ", port.description(), "; fix its other dimensions when you open the session");
    }
    if (free.empty()) {
      cannot_batch(text(port.title(), " is state with no free batch axis"));
    }
    input.batch_axis = free.empty() ? std::nullopt : std::optional(free.front());
    output.batch_axis = input.batch_axis;
  }

  void read_operators() {
    const GraphFacts& facts = session_.facts();
    constexpr std::string_view kWayOut = "; allow_dependent_rows accepts that";
    if (const std::string name = facts.dynamic_quantizer(); !name.empty()) {
      cannot_batch(text("the operator ", name, " takes one scale from all rows, so they would ",
                        "affect each other", kWayOut));
    }
    for (const BatchLayout::Input& input : layout_.inputs) {
      const PortAxes all = axes(*input.port);
      if (!input.batch_axis || *input.batch_axis >= all.size()) {
        continue;
      }
      if (const auto found = facts.axes.mixed.find(all[*input.batch_axis].id);
          found != facts.axes.mixed.end()) {
        cannot_batch(text("the operator ", found->second, " works across the rows of ",
                          input.port->title(), ", so they would affect each other", kWayOut));
      }
      // A model with one input of floats, and no comparison, has nothing to mask its padding with.
      // Only a sum can ignore it all the same, and the check sees whether it does.
      const ElementType type = input.port->type.element;
      const bool has_no_mask = layout_.inputs.size() == 1 && !has_one_of(kComparisons) &&
                               (type == ElementType::kFloat32 || type == ElementType::kFloat16 ||
                                type == ElementType::kFloat64 || type == ElementType::kBfloat16);
      if (has_no_mask && input.token_axis && *input.token_axis < all.size()) {
        const auto found = facts.axes.mixed.find(all[*input.token_axis].id);
        if (found != facts.axes.mixed.end() && found->second != "ReduceSum") {
          cannot_pad(text("the operator ", found->second, " works across the tokens of ",
                          input.port->title(), " with no mask", kWayOut));
        }
      }
    }
    if (!facts.axes.mixes_all.empty()) {
      cannot_batch(text("the operator ", facts.axes.mixes_all,
                        " takes one value from all rows, so ", "they would affect each other",
                        kWayOut));
    }
  }

  /// False if an input has the same axis, since padding does not change that axis of the input.
  [[nodiscard]] bool may_grow_with_tokens(const PortAxis& axis) const {
    const auto has_it = [&](const Port& input) { return is_one_of(axis, axes(input)); };
    return axis.is_free && axis.size < 0 && std::ranges::none_of(session_.inputs(), has_it);
  }

  void read_reductions() {
    for (const ReducedOutput& reduced : session_.reduced_outputs()) {
      const Port& port = session_.output(reduced.name);
      if (std::ranges::count(layout_.outputs, &port, &BatchLayout::Output::port) == 0) {
        continue;
      }
      for (const PortAxis& axis : reduced.unmasked_axes) {
        if (is_one_of(axis, batch_)) {
          cannot_batch(text(port.title(), " is reduced across the rows"));
        } else if (is_one_of(axis, tokens_) || may_grow_with_tokens(axis)) {
          cannot_pad(text(port.title(), " is reduced across the tokens with no mask"));
        }
      }
    }
  }

  const Session& session_;
  const Options& options_;
  BatchLayout& layout_;
  PortAxes batch_;
  PortAxes tokens_;
};

}  // namespace

BatchLayout::BatchLayout(const Session& session, const Options& options)
    : allows_dependent_rows(options.boolean("allow_dependent_rows").value_or(false)) {
  BatchAxisFinder(session, options, *this).find();
}

}  // namespace ortbind::core
