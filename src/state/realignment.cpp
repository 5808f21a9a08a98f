#include "state/realignment.hpp"

namespace ortbind::core {

Realignment::Realignment(Request& request, const Cache& cache, const CopyContext& context)
    : padding_(cache.step_lengths().padding), tokens_(cache.step_tokens()) {
  for (Feed& feed : request.feeds) {
    if (cache.supplies(*feed.port) && cache.layout().of(*feed.port).role != PortRole::kPositions) {
      continue;
    }
    const StepAxes axes = axes_in_step(feed, cache);
    if (!axes.tokens) {
      continue;
    }
    if (!axes.batch && padding_.size() > 1) {
      fail(Code::kInvalidArgument, feed.port->title(), " has an entry for each token, so a padded ",
           "prompt needs one for each row too; bind it so, and set the option batch_axis.",
           feed.port->name, " to that axis");
    }
    feed = {.port = feed.port,
            .value = inputs_.emplace_back(rotated(*feed.tensor(), axes, false, context)).get()};
  }
  for (Fetch& fetch : request.fetches) {
    const StepAxes axes = axes_in_step(fetch, cache);
    if (!axes.tokens) {
      fail(Code::kUnsupported, fetch.port->title(), " is ", fetch.port->description(),
           ", with no entry for each token, so it is not right for a padded prompt whose rows ",
           "cannot run alone. Bind only the other outputs, or run prompts of one length together");
    }
    outputs_.emplace_back(fetch, axes);
    fetch = {.port = fetch.port, .memory = fetch.port->place};
  }
  request.may_queue = false;
}

TensorPtr Realignment::rotated(const Tensor& source, const StepAxes& axes, bool back,
                               const CopyContext& context) const {
  TensorPtr target =
      Tensor::allocate(source.memory(), source.type(), source.shape(), Fill::kAnything);
  CopyBatch copies(context);
  for (int64_t row = 0; row < std::ssize(padding_); ++row) {
    const int64_t count = padding_[static_cast<size_t>(row)];
    const int64_t shift = back ? tokens_ - count : count;
    for (const AxisRange& tokens : {AxisRange{*axes.tokens, 0, shift, tokens_ - shift},
                                    AxisRange{*axes.tokens, tokens_ - shift, 0, shift}}) {
      copies.copy(target, source,
                  axes.batch ? Region{tokens, {*axes.batch, row, row, 1}} : Region{tokens});
    }
  }
  copies.finish();
  return target;
}

void Realignment::restore_outputs(Request& request, const CopyContext& context) {
  for (auto& [wanted, axes] : outputs_) {
    Fetch& fetch = *request.fetch_of(*wanted.port);
    const Tensor& result = checked_result(fetch, axes, std::ssize(padding_), tokens_);
    deliver(wanted, rotated(result, axes, true, context), false, context);
    fetch = std::move(wanted);
  }
}

}  // namespace ortbind::core
