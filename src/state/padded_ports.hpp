// Which axes of the caller's tensors have to be cut or moved to get a prompt's padding out of the
// model's way.
#pragma once

#include "session/request.hpp"
#include "state/cache.hpp"

namespace ortbind::core {

/// A tensor's axes that have an entry for each row, and for each new token.
struct StepAxes {
  std::optional<size_t> batch;
  std::optional<size_t> tokens;
};

/// For an input of the cache's present step. An axis that is broadcast counts as none. Refuses an
/// input whose axes are unknown, if the sizes leave room for one of the tokens.
StepAxes axes_in_step(const Feed& feed, const Cache& cache);
/// Refuses an output whose axes are unknown.
StepAxes axes_in_step(const Fetch& fetch, const Cache& cache);

/// Whether an input has a free axis along which it may hold something for each row, though it is
/// not known to have a batch.
bool may_mix_rows(const Feed& feed, const Cache& cache);

/// Refuses a result that does not have these sizes on its axes.
const Tensor& checked_result(const Fetch& fetch, const StepAxes& axes, int64_t rows,
                             int64_t tokens);

/// The advice to declare an axis of a port, with `option` as "batch_axis" or "token_axis".
std::string advise_axis(std::string_view option, const Port& port);

}  // namespace ortbind::core
