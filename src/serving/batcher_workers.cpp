// A Batcher's side towards the model: when a worker starts, what it takes, and how that runs.
#include <bit>
#include <thread>

#include "serving/batcher.hpp"

namespace ortbind::core {
namespace {

/// After requests have had to share, this many must come alone before callers run their own again.
constexpr int kCrowdMemory = 16;
/// A worker waits for its callers to ask again for at most a quarter of its last run, and this
/// long.
constexpr std::chrono::milliseconds kLongestRefill{1};
constexpr int kRunsForEachWait = 4;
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

void Batcher::wake_worker(int session) noexcept {
  const std::shared_ptr<Worker>* idle = nullptr;
  for (const auto& worker : workers_) {
    if (session != BatchTicket::kAnySession && session != worker->session) {
      continue;
    }
    // A second worker would start on the first caller who asks again, with a batch of one.
    if (worker->phase == Worker::Phase::kWoken || worker->phase == Worker::Phase::kCompleting) {
      return;
    }
    idle = idle == nullptr && worker->phase == Worker::Phase::kIdle ? &worker : idle;
  }
  if (idle != nullptr) {
    (*idle)->phase = Worker::Phase::kWoken;
    (*idle)->threads.push(*idle);
  }
}

void Batcher::wake_workers() noexcept {
  for (size_t session = 0; session < sessions_.size() && !queue_.empty(); ++session) {
    wake_worker(static_cast<int>(session));
  }
}

void Batcher::rest(Worker& worker) noexcept {
  worker.phase = Worker::Phase::kIdle;
  worker.awaited_requests = 0;
  if (queue_.is_closed()) {
    changed_.notify_all();
  }
}

Batcher::Worker* Batcher::worker_for_caller(const BatchRequest& request) {
  // In a crowd, a caller that ran its own request would keep a core from those about to submit.
  if (crowded_for_ > 0 || alarm_ || queue_.entries().size() != 1 || queue_.next() != &request) {
    return nullptr;
  }
  for (const auto& worker : workers_) {
    if (worker->phase == Worker::Phase::kIdle && request.may_run_on(worker->session) &&
        (!worker->threads.is_serial() || worker->threads.try_enter())) {
      return worker.get();
    }
  }
  return nullptr;
}

BatchBudget Batcher::budget(const Worker& worker) {
  BatchBudget budget = limits_;
  budget.rows = unbatched_because_.empty() ? budget.rows : 1;
  budget.run_cost = may_pad() ? budget.run_cost : 0;
  const auto& oldest = static_cast<const BatchTicket&>(queue_.entries().front());
  if (!adaptive_) {
    return budget;
  }
  if (has_own_cores(worker.runner->session()) && !alarm_) {
    // It leaves their share to the workers whose cores would otherwise be idle.
    const int64_t sharers = 1 + std::ranges::count_if(workers_, [](const auto& other) {
                              return other->phase <= Worker::Phase::kWoken;
                            });
    const auto share = (static_cast<int64_t>(queue_.entries().size()) + sharers - 1) / sharers;
    if (sharers > 1 && oldest.rows < budget.rows) {
      budget.rows = std::min(budget.rows, share * std::max<int64_t>(oldest.rows, 1));
    }
  }
  return tuner_.budget(budget, oldest.rows * oldest.length);
}

bool Batcher::take_batch(Worker& worker) noexcept {
  worker.phase = Worker::Phase::kRunning;
  while (worker.members.empty() && !queue_.empty() && !queue_.is_closed() && !is_paused_) {
    BatchPlan plan;
    try {
      plan = plan_batch(queue_, worker.session, budget(worker));
      worker.members.reserve(plan.members.size());
    } catch (const std::bad_alloc&) {
      // The requests stay queued, and the caller of the next one has a worker try again.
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
    begin_batch(worker, plan);
  }
  return !worker.members.empty();
}

void Batcher::begin_batch(Worker& worker, const BatchPlan& plan) noexcept {
  const auto now = Clock::now();
  worker.shape = {};
  worker.taken_at = now;
  for (BatchTicket* ticket : plan.members) {
    auto& request = static_cast<BatchRequest&>(*ticket);
    if (ticket == plan.members.front()) {
      queue_.take(request);
    } else {
      queue_.withdraw(request);
    }
    if (plan.members.size() == 1) {
      request.run_alone_with(worker.runner->options());
    }
    // It is being cancelled if this fails.
    if (request.begin()) {
      request.is_in_worker = true;
      worker.members.push_back(request.self);
      worker.shape = {worker.shape.rows + request.rows,
                      std::max(worker.shape.length, request.length)};
    }
  }
  if (worker.members.empty()) {
    return;
  }
  const BatchRequest& first = *worker.members.front();
  const int64_t rows = worker.shape.rows;
  if (worker.runner->session().graphs() != nullptr && !first.group.empty() &&
      unbatched_because_.empty()) {
    worker.shape = rounded_for_graphs(worker.shape, may_pad() && first.is_paddable(), limits_.rows);
  }
  const bool is_crowded = worker.members.size() > 1 || !queue_.empty();
  crowded_for_ = is_crowded ? kCrowdMemory : std::max(crowded_for_ - 1, 0);
  if (!first.is_warm_up) {
    batch_rows_.add(rows);
    padded_tokens_ += worker.shape.tokens();
    for (const BatchRequestPtr& member : worker.members) {
      waiting_.add(now - member->queued_at);
      tokens_ += member->rows * member->length;
    }
  }
  wake_workers();
}

void Batcher::let_callers_submit(Worker& worker, std::unique_lock<ServingMutex>& lock) noexcept {
  if (worker.awaited_requests > 0) {
    const auto is_refilled = [&] { return queue_.entries().size() >= worker.awaited_requests; };
    refilled_.wait(mutex_, is_refilled, Clock::now() + worker.longest_wait);
    worker.awaited_requests = 0;
  } else if (crowded_for_ > 0) {
    lock.unlock();
    std::this_thread::yield();
    lock.lock();
  }
}

void Batcher::serve(Worker& worker) noexcept {
  const ExitGuard guard;
  std::unique_lock lock(mutex_);
  for (let_callers_submit(worker, lock); take_batch(worker); let_callers_submit(worker, lock)) {
    lock.unlock();
    run_batch(worker);
    lock.lock();
    if (worker.threads.has_waiting()) {
      // Other work on the device has its turn.
      rest(worker);
      wake_workers();
      return;
    }
  }
  if (queue_.is_closed()) {
    cancel_queued(lock);
  }
  rest(worker);
}

void Batcher::run_batch(Worker& worker) noexcept {
  const BatchRequest& first = *worker.members.front();
  if (worker.members.size() == 1 && worker.shape == BatchShape{first.rows, first.length}) {
    run_single(worker);
  } else {
    run_shared(worker);
  }
  worker.members.clear();
}

void Batcher::note_run(Worker& worker, Clock::duration time) {
  const std::scoped_lock lock(mutex_);
  tuner_.record(worker.shape.tokens(), time);
  if (adaptive_ && !alarm_ && worker.members.size() > 1) {
    // Its share of all open requests, but no more than its own callers could bring the queue to.
    worker.awaited_requests = std::min(static_cast<size_t>(open_requests_) / workers_.size(),
                                       queue_.entries().size() + worker.members.size());
    worker.longest_wait = std::min<Clock::duration>(time / kRunsForEachWait, kLongestRefill);
  }
  if (!worker.members.front()->is_warm_up) {
    running_.add(time);
    if (is_logging_ && log_.size() < kLongestBatchLog) {
      log_batch(worker, time);
    }
  }
}

void Batcher::log_batch(const Worker& worker, Clock::duration time) {
  BatchRecord record = {.session = worker.session,
                        .requests = std::ssize(worker.members),
                        .padded_tokens = worker.shape.tokens(),
                        .running = time};
  for (const BatchRequestPtr& member : worker.members) {
    record.rows += member->rows;
    record.tokens += member->rows * member->length;
    record.waiting =
        std::max<std::chrono::nanoseconds>(record.waiting, worker.taken_at - member->queued_at);
  }
  log_.push_back(record);
}

void Batcher::run_single(Worker& worker) noexcept {
  BatchRequest& request = *worker.members.front();
  try {
    const auto start = Clock::now();
    BatchResult result = worker.runner->run_alone(request, /*worth_a_graph=*/true);
    note_run(worker, Clock::now() - start);
    request.succeed(std::move(result));
  } catch (...) {
    request.fail_with(current_failure());
  }
}

std::optional<std::vector<BatchResult>> Batcher::run_checked(Worker& worker, BatchKind kind) {
  const auto start = Clock::now();
  std::vector<BatchResult> results = worker.runner->run_together(worker.members, worker.shape);
  note_run(worker, Clock::now() - start);

  std::unique_lock lock(mutex_);
  const CheckSchedule::Extent extent = checks_.next(kind);
  // Another worker may have found the model out while this batch ran.
  if (!unbatched_because_.empty() || (kind.is_padded() && !may_pad())) {
    return std::nullopt;
  }
  if (extent == CheckSchedule::Extent::kNone) {
    worker.phase = Worker::Phase::kCompleting;
    return results;
  }
  lock.unlock();
  const Port* const dependent =
      layout_.allows_dependent_rows
          ? nullptr
          : find_dependent_output(*worker.runner, layout_, worker.members, results, extent);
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

void Batcher::run_shared(Worker& worker) noexcept {
  const BatchKind kind = BatchKind::of(layout_, worker.members, worker.shape);
  std::optional<Failure> failure;
  try {
    if (auto results = run_checked(worker, kind)) {
      BatchRequest::succeed_all(worker.members, *results);
      return;
    }
  } catch (...) {
    failure = current_failure();
  }
  {
    const std::scoped_lock lock(mutex_);
    ++retried_batches_;
  }
  if (run_apart(*worker.runner, worker.members) && failure) {
    note_failed_batch(worker, kind, *failure);
  }
}

void Batcher::note_failed_batch(const Worker& worker, BatchKind kind,
                                const Failure& failure) noexcept {
  std::unique_lock lock(mutex_);
  if (failure.code == Code::kOutOfMemory) {
    limits_.tokens = std::min(limits_.tokens, std::max<int64_t>(worker.shape.tokens() / 2, 1));
  } else if (checks_.note_failure(kind)) {
    lock.unlock();
    try {
      give_up(kind, text("batches fail although their requests succeed alone: ", failure.message));
    } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): the next failure tries again
    }
  }
}

}  // namespace ortbind::core
