#include "state/row_split.hpp"

#include "tensor/copying.hpp"

namespace ortbind::core {

RowSplit::RowSplit(Request& request, const Cache& cache)
    : rows_(cache.step_lengths().batch()), tokens_(cache.step_tokens()) {
  for (const Feed& feed : request.feeds) {
    // Each row gets a mask and lengths of its own.
    if (!cache.supplies(*feed.port) || cache.layout().of(*feed.port).role == PortRole::kPositions) {
      inputs_.push_back({feed, axes_in_step(feed, cache)});
    }
  }
  for (Fetch& fetch : request.fetches) {
    outputs_.push_back({&fetch, axes_in_step(fetch, cache)});
  }
  request.may_queue = false;
}

Request RowSplit::request_for(int64_t row, int64_t skipped, const CopyContext& context) {
  Request part = {.worth_a_graph = false, .may_queue = false};
  for (Input& input : inputs_) {
    input.part.reset();
    const auto cut = [&](std::optional<size_t> axis, int64_t start, int64_t end) {
      const Tensor* tensor = input.part ? input.part.get() : input.feed.tensor();
      if (axis && end - start < tensor->shape()[*axis]) {
        input.part = slice(*tensor, static_cast<int64_t>(*axis), start, end, context);
      }
    };
    cut(input.axes.batch, row, row + 1);
    cut(input.axes.tokens, skipped, tokens_);
    part.feeds.push_back(
        {.port = input.feed.port, .value = input.part ? input.part.get() : input.feed.value});
  }
  for (const Output& output : outputs_) {
    part.fetches.push_back({.port = output.fetch->port, .memory = output.fetch->port->place});
  }
  return part;
}

void RowSplit::collect(const Request& part, int64_t row, int64_t skipped, bool is_padding,
                       CopyBatch& copies) {
  for (size_t i = 0; i < outputs_.size(); ++i) {
    Output& output = outputs_[i];
    const Tensor& result = checked_result(part.fetches[i], output.axes, 1, tokens_ - skipped);
    Shape shape = result.shape();
    Region region;
    if (const auto axis = output.axes.batch) {
      shape[*axis] = rows_;
      region.push_back({*axis, row, 0, 1});
    }
    if (const auto axis = output.axes.tokens) {
      shape[*axis] = tokens_;
      region.push_back({*axis, skipped, 0, tokens_ - skipped});
    }
    if (!output.whole) {
      output.whole = copies.allocate_zeros(result.memory(), result.type(), shape);
    }
    if (shape != output.whole->shape()) {
      fail(Code::kShapeMismatch, output.fetch->port->title(), " has another shape for row ", row,
           " than for the rows before it; bind only the other outputs");
    }
    if (!is_padding) {
      copies.copy(output.whole, result, region);
    }
  }
}

void RowSplit::deliver_outputs(const CopyContext& context) {
  for (Output& output : outputs_) {
    deliver(*output.fetch, std::move(output.whole), false, context);
  }
}

}  // namespace ortbind::core
