#include "session/reduction.hpp"

#include <algorithm>

#include "session/reduction_nodes.hpp"

namespace ortbind::core {
namespace {

const Port& find_source(const Session& model, const std::string& name) {
  const bool takes_first = name.empty() && !model.outputs().empty();
  const Port& port = takes_first ? model.outputs().front() : model.output(name);
  const ElementType type = port.type.element;
  const bool holds_floats = type == ElementType::kFloat16 || type == ElementType::kBfloat16 ||
                            type == ElementType::kFloat32 || type == ElementType::kFloat64;
  if (!port.type.is_numeric_tensor() || !holds_floats) {
    fail(Code::kTypeMismatch, "only a tensor of floats can be reduced, but ", port.title(), " is ",
         port.description());
  }
  if (port.dimension_names.empty()) {
    fail(Code::kShapeMismatch, "the model declares no axes for ", port.title(), ", ",
         port.description());
  }
  return port;
}

/// Adds the nodes of reductions, and works out the ports that they make.
class ReductionAdder {
 public:
  explicit ReductionAdder(const Session& model) : model_(model), editor_(*model.native()) {
    for (const auto* ports : {&model.inputs(), &model.outputs()}) {
      for (const Port& port : *ports) {
        names_.push_back(port.name);
      }
    }
  }

  void add(const std::string& name, const std::string& expression) {
    const Reduction reduction = parse_reduction(expression, names_);
    const Port& source = find_source(model_, reduction.source);
    const PortLayout& layout = model_.layout()->of(source);
    if (layout.role < PortRole::kAttentionCache) {
      sources_.insert(source.name);
    }
    axes_ = axes_of(source, model_.facts());
    next_ = {.batch = layout.batch, .tokens = layout.tokens};
    ReductionNodes nodes(editor_, source);
    for (const ReductionStep& step : reduction.steps) {
      if (step.pools()) {
        const PoolingPlan plan = plan_pooling(model_, source, step);
        nodes.pool(step.reducer, plan);
        note_pooling(step.reducer, plan);
        continue;
      }
      next_.unmasked_axes.push_back(axes_.back());
      if (step.reducer == Reducer::kNormalize) {
        nodes.normalize();
      }
    }
    finish(nodes, reduction.steps.back(), name, source.type.element);
  }

  std::vector<ReducedOutput> apply(bool keeps_sources) {
    std::vector<Port> outputs = model_.outputs();
    if (!keeps_sources) {
      std::erase_if(outputs, [this](const Port& port) { return sources_.contains(port.name); });
    }
    outputs.insert(outputs.end(), ports_.begin(), ports_.end());
    editor_.apply(outputs);
    return std::move(reduced_);
  }

 private:
  void note_pooling(Reducer reducer, const PoolingPlan& plan) {
    // Padding comes after the first token.
    if (plan.mask == nullptr && reducer != Reducer::kFirst) {
      next_.unmasked_axes.push_back(axes_[plan.token_axis]);
    }
    PortAxes kept = {axes_[plan.batch_axis]};
    for (size_t axis = 0; axis < axes_.size(); ++axis) {
      if (axis != plan.batch_axis && axis != plan.token_axis) {
        kept.push_back(axes_[axis]);
      }
    }
    axes_ = std::move(kept);
    next_.batch = {0, FactSource::kGraph};
    next_.tokens = {std::nullopt, FactSource::kGraph};
  }

  void finish(ReductionNodes& nodes, const ReductionStep& last, const std::string& name,
              ElementType type) {
    if (!last.ranks()) {
      nodes.give(declare(name, type));
      return;
    }
    const PortAxis ranked = axes_.back();
    axes_.pop_back();
    for (AxisFact* fact : {&next_.batch, &next_.tokens}) {
      if (fact->axis == axes_.size()) {
        *fact = {};
      }
    }
    if (last.reducer == Reducer::kArgmax) {
      nodes.give_argmax(declare(name, ElementType::kInt64));
      return;
    }
    const int64_t k = last.number.value_or(1);
    if (!ranked.is_free && k > ranked.size) {
      fail(Code::kInvalidArgument, "top_k cannot take ", k, " from an axis of ", ranked.size);
    }
    axes_.push_back({.is_free = false, .size = k});
    const std::string values = declare(name + ".values", type);
    nodes.give_top_k(k, values, declare(name + ".indices", ElementType::kInt64));
  }

  /// Makes an output of the present axes, and returns its name.
  std::string declare(const std::string& name, ElementType type) {
    if (name.empty() || std::ranges::find(names_, name) != names_.end()) {
      fail(Code::kInvalidArgument, "a reduction needs a name that no input or output has, not '",
           name, "'");
    }
    names_.push_back(name);
    Port port = {.name = name, .role = Role::kOutput, .type = {.element = type}};
    ReducedOutput output = next_;
    output.name = name;
    Shape shape;
    for (const PortAxis& axis : axes_) {
      shape.push_back(axis.is_free ? kFreeDimension : axis.size);
      port.dimension_names.push_back(axis.is_free ? axis.name : "");
      output.axes.push_back({axis.id, axis.size, axis.parts, axis.name});
    }
    port.shape = std::move(shape);
    ports_.push_back(std::move(port));
    reduced_.push_back(std::move(output));
    return name;
  }

  const Session& model_;
  GraphEditor editor_;
  std::vector<std::string> names_;
  std::set<std::string> sources_;
  std::vector<Port> ports_;
  std::vector<ReducedOutput> reduced_;

  // Of the reduction that is being added.
  PortAxes axes_;
  ReducedOutput next_;
};

}  // namespace

bool has_reductions(const Options& options) { return !options.with_prefix("reduce.").empty(); }

std::vector<ReducedOutput> add_reductions(const Session& model, const Options& options) {
  ReductionAdder adder(model);
  std::set<std::string> added;
  for (const auto& option : options.with_prefix("reduce.")) {
    const std::string& name = option.first;
    const std::string expression = options.string("reduce." + name).value_or("");
    try {
      if (added.insert(name).second) {
        adder.add(name, expression);
      }
    } catch (const Error& error) {
      fail(error.code(), "reducing '", name, "' as ", expression, ": ", error.what());
    }
  }
  return adder.apply(options.boolean("keep_unreduced").value_or(false));
}

}  // namespace ortbind::core
