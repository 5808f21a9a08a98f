#include "state/padded_ports.hpp"

namespace ortbind::core {
namespace {

constexpr const char* kBecause = "ortbind has to take the rows of this run apart, and ";

/// Whether the model leaves open that this axis follows the tokens' axis `fact`.
bool may_follow(const Port& port, size_t axis, const Cache& cache, AxisFact PortLayout::* fact) {
  const Port& tokens = cache.tokens_input();
  const size_t model_axis = *(cache.layout().of(tokens).*fact).axis;
  const int64_t size = port.shape ? (*port.shape)[axis] : kFreeDimension;
  return size == kFreeDimension || (tokens.shape && size == (*tokens.shape)[model_axis]);
}

std::optional<size_t> checked_step_axis(const Feed& feed, std::optional<size_t> axis, int64_t size,
                                        std::string_view option, const Cache& cache) {
  const Shape& shape = feed.tensor()->shape();
  if (!axis || (*axis < shape.size() && shape[*axis] == size)) {
    return axis;
  }
  if (cache.layout().of(*feed.port).role == PortRole::kPositions) {
    fail(Code::kShapeMismatch, feed.port->title(), " is ", feed.value->description(),
         ", but this run needs a position for each token of each row; unbind it, and the cache ",
         "supplies it");
  }
  if (*axis >= shape.size() || shape[*axis] != 1) {
    fail(Code::kShapeMismatch, kBecause, feed.port->title(), " is ", feed.value->description(),
         ", whose axis ", *axis, " should have the size ", size, "; if that is not so, ",
         advise_axis(option, *feed.port));
  }
  return std::nullopt;
}

}  // namespace

std::string advise_axis(std::string_view option, const Port& port) {
  return text("set the option ", option, ".", port.name, " to that axis, or to none");
}

StepAxes axes_in_step(const Feed& feed, const Cache& cache) {
  const Port& port = *feed.port;
  const PortLayout& layout = cache.layout().of(port);
  if (feed.tensor() == nullptr) {
    return {};
  }
  const int64_t tokens = cache.step_tokens();
  const int64_t total = cache.step_lengths().length + tokens;
  const Shape& shape = feed.tensor()->shape();
  for (size_t axis = 0; !layout.tokens.is_known() && axis < shape.size(); ++axis) {
    if (axis != layout.batch.axis && shape[axis] > 1 &&
        (shape[axis] == tokens || shape[axis] == total) &&
        may_follow(port, axis, cache, &PortLayout::tokens)) {
      fail(Code::kInvalidArgument, kBecause, "cannot tell which axis of ", port.title(), ", ",
           port.description(), ", counts the new tokens; ", advise_axis("token_axis", port));
    }
  }
  const int64_t rows = cache.step_lengths().batch();
  return {checked_step_axis(feed, layout.batch.axis, rows, "batch_axis", cache),
          checked_step_axis(feed, layout.tokens.axis, tokens, "token_axis", cache)};
}

bool may_mix_rows(const Feed& feed, const Cache& cache) {
  const PortLayout& layout = cache.layout().of(*feed.port);
  if (layout.batch.is_known() || cache.step_lengths().batch() == 1) {
    return false;
  }
  if (feed.tensor() == nullptr) {
    return true;
  }
  const Shape& shape = feed.tensor()->shape();
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (axis != layout.tokens.axis && shape[axis] > 1 &&
        may_follow(*feed.port, axis, cache, &PortLayout::batch)) {
      return true;
    }
  }
  return false;
}

StepAxes axes_in_step(const Fetch& fetch, const Cache& cache) {
  const Port& port = *fetch.port;
  const PortLayout& layout = cache.layout().of(port);
  if (!port.type.is_numeric_tensor() || bits_of(port.type.element) < 8) {
    fail(Code::kUnsupported, kBecause, "cannot put ", port.title(), ", ", port.description(),
         ", together again; bind only the other outputs");
  }
  bool is_open = !port.shape;
  for (size_t axis = 0; port.shape && axis < port.shape->size(); ++axis) {
    is_open = is_open ||
              (axis != layout.batch.axis && may_follow(port, axis, cache, &PortLayout::tokens));
  }
  const bool lacks_batch = !layout.batch.axis && cache.step_lengths().batch() > 1;
  if (lacks_batch && (layout.batch.is_known() || !is_open)) {
    fail(Code::kUnsupported, kBecause, port.title(), " is ", port.description(),
         ", with no entry for each row; bind only the other outputs");
  }
  if (lacks_batch) {
    fail(Code::kInvalidArgument, kBecause, "cannot tell which axis of ", port.title(), ", ",
         port.description(), ", is the batch; set the option batch_axis.", port.name,
         " to that axis, or bind only the other outputs");
  }
  if (is_open && !layout.tokens.is_known()) {
    fail(Code::kInvalidArgument, kBecause, "cannot tell which axis of ", port.title(), ", ",
         port.description(), ", counts the new tokens; ", advise_axis("token_axis", port));
  }
  return {layout.batch.axis, layout.tokens.axis};
}

const Tensor& checked_result(const Fetch& fetch, const StepAxes& axes, int64_t rows,
                             int64_t tokens) {
  const Tensor& result = *as_tensor(fetch.result);
  const auto require = [&](std::optional<size_t> axis, int64_t size, std::string_view option) {
    if (axis && (*axis >= result.shape().size() || result.shape()[*axis] != size)) {
      fail(Code::kShapeMismatch, kBecause, fetch.port->title(), " came out as ",
           result.description(), ", whose axis ", *axis, " should have the size ", size,
           "; if that is not so, ", advise_axis(option, *fetch.port));
    }
  };
  require(axes.batch, rows, "batch_axis");
  require(axes.tokens, tokens, "token_axis");
  return result;
}

}  // namespace ortbind::core
