#include "bench/decoder_inputs.hpp"

#include <algorithm>
#include <numeric>

namespace ortbind::cli {

DecoderInputs::DecoderInputs(const Session& session, const SizeOf& size_of) {
  if (session.state_pairs().empty()) {
    return;
  }
  const std::vector<Port> ports = session.inputs();
  auto layouts = session.input_layouts();
  for (std::size_t i = 0; i < ports.size(); ++i) {
    const Port& port = ports[i];
    Layout& layout = layouts_[port.name];
    layout.role = layouts[i]["role"];
    if (!port.shape || layouts[i]["token_axis"].empty()) {
      continue;
    }
    const std::size_t axis = std::stoul(layouts[i]["token_axis"]);
    layout.token_axis = axis;
    if (layout.role == "tokens") {
      fresh_ = size_of(port, axis);
    } else if (layout.role == "attention_cache" && port.shape->at(axis) < 0 && !past_) {
      past_ = size_of(port, axis);
    }
  }
}

std::optional<std::int64_t> DecoderInputs::size(const Port& port, std::size_t axis) const {
  const auto found = layouts_.find(port.name);
  if (!past_ || found == layouts_.end() || found->second.token_axis != axis) {
    return std::nullopt;
  }
  const std::string& role = found->second.role;
  if (role == "mask") {
    return *past_ + std::min(fresh_, INT64_MAX - *past_);
  }
  if (role == "attention_cache") {
    return past_;
  }
  return role == "positions" || role == "cache_positions" ? std::optional(fresh_) : std::nullopt;
}

std::optional<std::vector<std::int64_t>> DecoderInputs::values(const Port& port,
                                                               const Shape& shape) const {
  const auto found = layouts_.find(port.name);
  if (found == layouts_.end()) {
    return std::nullopt;
  }
  const auto& [role, token_axis] = found->second;
  const auto elements_from = [&shape](std::size_t axis) {
    return std::accumulate(shape.begin() + static_cast<std::ptrdiff_t>(axis), shape.end(),
                           std::int64_t{1}, std::multiplies());
  };
  const std::int64_t past = past_.value_or(0);
  const std::map<std::string, std::int64_t> firsts = {{"positions", past},
                                                      {"cache_positions", past},
                                                      {"write_indices", past},
                                                      {"past_length", past},
                                                      {"row_lengths", past + fresh_},
                                                      {"total_length", past + fresh_},
                                                      {"last_positions", past + fresh_ - 1},
                                                      {"use_cache", past > 0 ? 1 : 0}};
  if (!firsts.contains(role)) {
    return std::nullopt;
  }
  std::vector<std::int64_t> values(static_cast<std::size_t>(elements_from(0)), firsts.at(role));
  if (token_axis && (role == "positions" || role == "cache_positions")) {
    const std::int64_t stride = elements_from(*token_axis + 1);
    for (std::size_t i = 0; i < values.size(); ++i) {
      values[i] += static_cast<std::int64_t>(i) / stride % shape[*token_axis];
    }
  }
  return values;
}

}  // namespace ortbind::cli
