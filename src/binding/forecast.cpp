#include "binding/forecast.hpp"

#include <algorithm>
#include <utility>

namespace ortbind::core {
namespace {

/// Larger results are better off in ORT's arena, whose pages are already mapped.
constexpr int64_t kMostElements = 16384;

bool wants_host_result(const Fetch& fetch) {
  return fetch.target == nullptr && fetch.memory->kind() == MemoryKind::kHost;
}

bool is_small(ShapeView shape) {
  int64_t count = 1;
  return std::ranges::all_of(shape, [&count](int64_t extent) {
    count *= std::clamp<int64_t>(extent, 1, kMostElements + 1);
    return count <= kMostElements;
  });
}

}  // namespace

Forecast::Forecast(const Session& session) : session_(session) {}

Forecast::Rule Forecast::rule_for(const Session& session, const Port& output) {
  if (session.device().provider->name != "cpu" || !output.type.is_numeric_tensor() ||
      !output.shape || output.passes_through || output.rebinds) {
    return {};
  }
  Rule rule = {Trust::kUntried};
  for (size_t axis = 0; axis < output.shape->size(); ++axis) {
    Source source = {nullptr, (*output.shape)[axis]};
    const std::string& name = output.dimension_names[axis];
    for (const Port& input : session.ports(Role::kInput)) {
      const auto found = std::ranges::find(input.dimension_names, name);
      if (source.axis_or_extent == kFreeDimension && !name.empty() &&
          input.type.kind() == ValueKind::kTensor && found != input.dimension_names.end()) {
        source = {&input, found - input.dimension_names.begin()};
      }
    }
    if (source.axis_or_extent == kFreeDimension) {
      return {};
    }
    rule.sources.push_back(source);
  }
  return rule;
}

bool Forecast::predict(const Rule& rule, const Request& request) {
  shape_.clear();
  for (const Source& source : rule.sources) {
    int64_t extent = source.axis_or_extent;
    if (source.input != nullptr) {
      // Feeds are in the order of the inputs, unless an optional one is left out.
      const size_t index = source.input->index;
      if (index >= request.feeds.size() || request.feeds[index].port != source.input) {
        return false;
      }
      extent = request.feeds[index].tensor()->shape()[static_cast<size_t>(extent)];
    }
    shape_.push_back(extent);
  }
  return true;
}

void Forecast::plan(Request& request, const Slots& slots) {
  in_use_ = false;
  if (rules_.empty()) {
    return;
  }
  for (Fetch& fetch : request.fetches) {
    const Rule& rule = rules_[fetch.port->index];
    if (rule.trust != Trust::kBorneOut || !wants_host_result(fetch) || !predict(rule, request) ||
        !is_small(shape_)) {
      continue;
    }
    const Slots::Slot& slot = slots.at(*fetch.port);
    if (slot.has_result_to_itself() && static_cast<const Tensor&>(*slot.result).shape() == shape_) {
      fetch.result = slot.result;
    } else {
      fetch.result = Tensor::allocate_result(fetch.port->type.element, shape_);
    }
    fetch.target = static_cast<const Tensor*>(fetch.result.get());
    fetch.stamp = kUnstamped;
    in_use_ = true;
  }
}

void Forecast::learn(const Request& request) {
  if (!std::exchange(has_run_, true)) {
    return;
  }
  for (const Fetch& fetch : request.fetches) {
    if (!wants_host_result(fetch)) {
      continue;
    }
    for (size_t i = rules_.size(); i < session_.outputs().size(); ++i) {
      rules_.push_back(rule_for(session_, session_.outputs()[i]));
    }
    Rule& rule = rules_[fetch.port->index];
    if (rule.trust == Trust::kUntried && predict(rule, request)) {
      const bool right = static_cast<const Tensor&>(*fetch.result).shape() == shape_;
      rule.trust = right ? Trust::kBorneOut : Trust::kNever;
    }
  }
}

void Forecast::give_up() {
  rules_.assign(rules_.size(), {});
  in_use_ = false;
}

}  // namespace ortbind::core
