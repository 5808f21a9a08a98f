// A Batcher's side towards the model: when a lane starts, what it takes, and how that runs.
#include <bit>
#include <thread>

#include "serving/batcher.hpp"

namespace ortbind::core {
namespace {

/// After requests have had to share, this many must come alone before callers run their own again.
constexpr int kCrowdMemory = 16;
constexpr int64_t kShortestGraphLength = 16;

int64_t power_of_two_from(int64_t number) {
  return static_cast<int64_t>(std::bit_ceil(static_cast<uint64_t>(number)));
}

/// Each shape needs a CUDA graph of its own. With lengths to round too, rows go by powers of four.
BatchShape rounded_for_graphs(BatchShape shape, bool pads, int64_t most_rows) {
  int64_t rows = power_of_two_from(shape.rows);
  if (pads) {
    rows *= std::countr_zero(static_cast<uint64_t>(rows)) % 2 == 0 ? 1 : 2;
    shape.length = std::max(power_of_two_from(shape.length), kShortestGraphLength);
  }
  shape.rows = std::max(shape.rows, std::min(rows, most_rows));
  return shape;
}

/// Whether two batches that run at once do not slow each other.
bool has_own_cores(const Session& session) {
  return session.memory().kind() == MemoryKind::kHost && session.intra_op_threads() > 0;
}

/// Returns whether all that ran succeeded.
bool run_apart(BatchRunner& runner, BatchMembers members) noexcept {
  bool all_succeeded = true;
  for (const BatchRequestPtr& member : members) {
    try {
      if (member->end_if_stopped()) {
        all_succeeded = false;
      } else {
        member->succeed(runner.run_alone(*member, /*worth_a_graph=*/false));
      }
    } catch (...) {
      member->fail_with(current_failure());
      all_succeeded = false;
    }
  }
  return all_succeeded;
}

}  // namespace

void Batcher::wake_lane(int session) noexcept {
  const std::shared_ptr<Lane>* idle = nullptr;
  for (const auto& lane : lanes_) {
    if (session != BatchTicket::kAnySession && session != lane->session) {
      continue;
    }
    // A second lane would start on the first caller who asks again, with a batch of one.
    if (lane->phase == Lane::Phase::kWoken || lane->phase == Lane::Phase::kAnswering) {
      return;
    }
    idle = idle == nullptr && lane->phase == Lane::Phase::kIdle ? &lane : idle;
  }
  if (idle != nullptr) {
    (*idle)->phase = Lane::Phase::kWoken;
    (*idle)->threads.push(*idle);
  }
}

void Batcher::wake_lanes() noexcept {
  for (size_t session = 0; session < sessions_.size() && !queue_.empty(); ++session) {
    wake_lane(static_cast<int>(session));
  }
}

void Batcher::rest(Lane& lane) noexcept {
  lane.phase = Lane::Phase::kIdle;
  if (queue_.is_closed()) {
    changed_.notify_all();
  }
}

Batcher::Lane* Batcher::lane_for_caller(const BatchRequest& request) {
  // In a crowd, a caller that ran its own request would keep a core from those about to submit.
  if (crowded_for_ > 0 || alarm_ || queue_.entries().size() != 1 || queue_.next() != &request) {
    return nullptr;
  }
  for (const auto& lane : lanes_) {
    if (lane->phase == Lane::Phase::kIdle && request.may_run_on(lane->session) &&
        (!lane->threads.is_serial() || lane->threads.try_enter())) {
      return lane.get();
    }
  }
  return nullptr;
}

BatchBudget Batcher::budget(const Lane& lane) {
  BatchBudget budget = limits_;
  budget.rows = unbatched_because_.empty() ? budget.rows : 1;
  budget.run_cost = may_pad() ? budget.run_cost : 0;
  const auto& oldest = static_cast<const BatchTicket&>(queue_.entries().front());
  if (!adaptive_) {
    return budget;
  }
  if (has_own_cores(lane.runner->session()) && !alarm_) {
    // It leaves their share to the lanes whose cores would otherwise be idle.
    const int64_t sharers = 1 + std::ranges::count_if(lanes_, [](const auto& other) {
                              return other->phase <= Lane::Phase::kWoken;
                            });
    const auto share = (static_cast<int64_t>(queue_.entries().size()) + sharers - 1) / sharers;
    if (sharers > 1 && oldest.rows < budget.rows) {
      budget.rows = std::min(budget.rows, share * std::max<int64_t>(oldest.rows, 1));
    }
  }
  return tuner_.budget(budget, oldest.rows * oldest.length);
}

bool Batcher::take_batch(Lane& lane) noexcept {
  lane.phase = Lane::Phase::kRunning;
  while (lane.members.empty() && !queue_.empty() && !queue_.is_closed() && !is_paused_) {
    BatchPlan plan;
    try {
      plan = plan_batch(queue_, lane.session, budget(lane));
      lane.members.reserve(plan.members.size());
    } catch (const std::bad_alloc&) {
      // The requests stay queued, and the caller of the next one has a lane try again.
      return false;
    }
    if (plan.members.empty()) {
      return false;
    }
    if (const auto wait = plan.start_time(delay_) - Clock::now(); alarm_ && wait.count() > 0) {
      if (!std::exchange(alarm_is_set_, true)) {
        alarm_->set(std::chrono::ceil<std::chrono::microseconds>(wait));
      }
      return false;
    }
    begin_batch(lane, plan);
  }
  return !lane.members.empty();
}

void Batcher::begin_batch(Lane& lane, const BatchPlan& plan) noexcept {
  const auto now = Clock::now();
  lane.shape = {};
  lane.taken_at = now;
  for (BatchTicket* ticket : plan.members) {
    auto& request = static_cast<BatchRequest&>(*ticket);
    if (ticket == plan.members.front()) {
      queue_.take(request);
    } else {
      queue_.withdraw(request);
    }
    if (plan.members.size() == 1) {
      request.run_alone_with(lane.runner->options());
    }
    // It is being cancelled if this fails.
    if (request.begin()) {
      request.is_in_lane = true;
      lane.members.push_back(request.self);
      lane.shape = {lane.shape.rows + request.rows, std::max(lane.shape.length, request.length)};
    }
  }
  if (lane.members.empty()) {
    return;
  }
  const BatchRequest& first = *lane.members.front();
  const int64_t rows = lane.shape.rows;
  if (lane.runner->session().graphs() != nullptr && !first.group.empty() &&
      unbatched_because_.empty()) {
    lane.shape = rounded_for_graphs(lane.shape, may_pad() && first.is_paddable(), limits_.rows);
  }
  const bool is_crowded = lane.members.size() > 1 || !queue_.empty();
  crowded_for_ = is_crowded ? kCrowdMemory : std::max(crowded_for_ - 1, 0);
  if (!first.is_warm_up) {
    batch_rows_.add(rows);
    padded_tokens_ += lane.shape.tokens();
    for (const BatchRequestPtr& member : lane.members) {
      waiting_.add(now - member->queued_at);
      tokens_ += member->rows * member->length;
    }
  }
  wake_lanes();
}

void Batcher::let_callers_submit(std::unique_lock<ServingMutex>& lock) const noexcept {
  if (crowded_for_ > 0) {
    lock.unlock();
    std::this_thread::yield();
    lock.lock();
  }
}

void Batcher::serve(Lane& lane) noexcept {
  const ExitGuard guard;
  std::unique_lock lock(mutex_);
  for (let_callers_submit(lock); take_batch(lane); let_callers_submit(lock)) {
    lock.unlock();
    run_batch(lane);
    lock.lock();
    if (lane.threads.has_waiting()) {
      // Other work on the device has its turn.
      rest(lane);
      wake_lanes();
      return;
    }
  }
  if (queue_.is_closed()) {
    cancel_queued(lock);
  }
  rest(lane);
}

void Batcher::run_batch(Lane& lane) noexcept {
  const BatchRequest& first = *lane.members.front();
  if (lane.members.size() == 1 && lane.shape == BatchShape{first.rows, first.length}) {
    run_single(lane);
  } else {
    run_shared(lane);
  }
  lane.members.clear();
}

void Batcher::note_run(const Lane& lane, Clock::duration time) {
  const std::scoped_lock lock(mutex_);
  tuner_.record(lane.shape.tokens(), time);
  if (!lane.members.front()->is_warm_up) {
    running_.add(time);
    if (is_logging_ && log_.size() < kLongestBatchLog) {
      log_batch(lane, time);
    }
  }
}

void Batcher::log_batch(const Lane& lane, Clock::duration time) {
  BatchRecord record = {.session = lane.session,
                        .requests = std::ssize(lane.members),
                        .padded_tokens = lane.shape.tokens(),
                        .running = time};
  for (const BatchRequestPtr& member : lane.members) {
    record.rows += member->rows;
    record.tokens += member->rows * member->length;
    record.waiting =
        std::max<std::chrono::nanoseconds>(record.waiting, lane.taken_at - member->queued_at);
  }
  log_.push_back(record);
}

void Batcher::run_single(Lane& lane) noexcept {
  BatchRequest& request = *lane.members.front();
  try {
    const auto start = Clock::now();
    BatchResult result = lane.runner->run_alone(request, /*worth_a_graph=*/true);
    note_run(lane, Clock::now() - start);
    request.succeed(std::move(result));
  } catch (...) {
    request.fail_with(current_failure());
  }
}

std::optional<std::vector<BatchResult>> Batcher::run_checked(Lane& lane, BatchKind kind) {
  const auto start = Clock::now();
  std::vector<BatchResult> results = lane.runner->run_together(lane.members, lane.shape);
  note_run(lane, Clock::now() - start);

  std::unique_lock lock(mutex_);
  const CheckSchedule::Extent extent = checks_.next(kind);
  // Another lane may have found the model out while this batch ran.
  if (!unbatched_because_.empty() || (kind.is_padded() && !may_pad())) {
    return std::nullopt;
  }
  if (extent == CheckSchedule::Extent::kNone) {
    lane.phase = Lane::Phase::kAnswering;
    return results;
  }
  lock.unlock();
  const Port* const dependent =
      layout_.allows_dependent_rows
          ? nullptr
          : find_dependent_output(*lane.runner, layout_, lane.members, results, extent);
  if (dependent != nullptr) {
    give_up(kind, text(dependent->title(), " of a request was not the same ",
                       kind.is_padded() ? "padded as alone, so the model does not mask its padding"
                                        : "in a batch as alone, so rows affect each other",
                       "; allow_dependent_rows accepts that"));
    return std::nullopt;
  }
  lock.lock();
  checks_.note_pass(kind);
  return results;
}

void Batcher::run_shared(Lane& lane) noexcept {
  const BatchKind kind = BatchKind::of(layout_, lane.members, lane.shape);
  std::optional<Failure> failure;
  try {
    if (auto results = run_checked(lane, kind)) {
      BatchRequest::succeed_all(lane.members, *results);
      return;
    }
  } catch (...) {
    failure = current_failure();
  }
  {
    const std::scoped_lock lock(mutex_);
    ++retried_batches_;
  }
  if (run_apart(*lane.runner, lane.members) && failure) {
    note_failed_batch(lane, kind, *failure);
  }
}

void Batcher::note_failed_batch(const Lane& lane, BatchKind kind, const Failure& failure) noexcept {
  std::unique_lock lock(mutex_);
  if (failure.code == Code::kOutOfMemory) {
    limits_.tokens = std::min(limits_.tokens, std::max<int64_t>(lane.shape.tokens() / 2, 1));
  } else if (checks_.note_failure(kind)) {
    lock.unlock();
    try {
      give_up(kind, text("batches fail although their requests succeed alone: ", failure.message));
    } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): the next failure tries again
    }
  }
}

}  // namespace ortbind::core
