// One step of a Binding: from what is bound to a request, and from its outputs to results and
// state.
#include "binding/binding.hpp"
#include "device/fence.hpp"

namespace ortbind::core {
namespace {

/// Whether an error before the model began was the caller's mistake, which changes nothing.
bool is_refusal(Code code) { return code != Code::kFailed && code != Code::kOutOfMemory; }

}  // namespace

void Binding::check_run(bool started) {
  if (started) {
    ports_.require_lasting();
  }
  if (!repeatable_) {
    ports_.check(state_, run_options_.has_adapters());
  }
}

bool Binding::execute(bool may_queue) {
  if (repeatable_ && !may_queue && !session_->wants_shrink()) [[likely]] {
    try {
      executor_.repeat(request_);
    } catch (...) {
      fail_run_cleanly();
    }
    tally_.add(Counter::kRuns);
    return false;
  }
  repeatable_ = false;
  build_request();
  CopyContext context = copy_context();
  context.queued = may_queue && request_.may_queue;
  // First, so that the run can reuse the memory of results that no one else holds.
  ports_.drop_results();
  try {
    if (state_.empty()) {
      repeatable_ = executor_.run(request_, context);
    } else {
      state_.run(
          request_, [this, &context](Request& part) { executor_.run(part, context); }, context);
    }
    if (!context.queued) {
      take_results();
    }
  } catch (...) {
    fail_run_cleanly();
  }
  return context.queued;
}

void Binding::build_request() {
  try {
    ports_.fill(request_, state_);
    if (!state_.empty()) {
      state_.plan(request_, strict_, copy_context());
      for (size_t i = 0; strict_ && i < request_.fetches.size(); ++i) {
        refuse_copy(request_.fetches[i], session_->graphs() != nullptr);
      }
    }
    request_.worth_a_graph = request_.worth_a_graph && graph_capture_;
  } catch (...) {
    if (is_refusal(current_failure().code)) {
      request_.fetches.clear();
      state_.end_step();
    } else {
      discard_results();
    }
    throw;
  }
}

void Binding::complete_queued(Fence& fence) {
  try {
    fence.wait();
    take_results();
  } catch (...) {
    fail_run_cleanly();
  }
}

void Binding::take_results() {
  if (!state_.empty()) {
    state_.advance(request_, copy_context());
    state_.end_step();
    state_is_result_ = true;
  }
  ports_.take_results(request_);
  tally_.add(Counter::kRuns);
  session_->note_run();
}

void Binding::discard_results() noexcept {
  repeatable_ = false;
  state_is_result_ = false;
  ports_.drop_results();
  request_.fetches.clear();
  state_.end_step();
}

void Binding::fail_run_cleanly() {
  const Failure failure = executor_.recover();
  discard_results();
  throw_error(failure.code, failure.message);
}

}  // namespace ortbind::core
