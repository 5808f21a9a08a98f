// A Batcher's side towards its callers: options, taking requests in, statistics and closing.
#include "serving/batcher.hpp"

#include <thread>

#include "runtime/warning.hpp"

namespace ortbind::core {
namespace {

constexpr int64_t kDefaultBatchRows = 256;
constexpr int64_t kMostWorkers = 1024;
constexpr int64_t kLongestDelay = 3'600'000'000;
/// The tuner trusts a size once it has run twice, and the first of all runs is slower still.
constexpr int kWarmUpRuns = 3;

std::vector<SessionPtr> checked_sessions(std::vector<SessionPtr> sessions, const Options& options) {
  options.allow_only(
      "batcher", {"output", "padding.", "batch_axis.", "token_axis.", "state.", "max_batch_rows",
                  "max_batch_tokens", "max_delay_us", "adaptive", "concurrent_runs",
                  "allow_dependent_rows", QueueLimits::kRequestsKey, QueueLimits::kBytesKey});
  if (sessions.empty()) {
    fail(Code::kInvalidArgument, "a batcher needs at least one session");
  }
  const auto ports_of = [](const Session& session) {
    std::vector<std::string> ports;
    for (const auto* list : {&session.inputs(), &session.outputs()}) {
      for (const Port& port : *list) {
        ports.push_back(text(port.title(), " ", port.description()));
      }
    }
    return join(ports);
  };
  for (const SessionPtr& session : sessions) {
    if (ports_of(*session) != ports_of(*sessions.front())) {
      fail(Code::kInvalidArgument, "a batcher's sessions must be of one model, but one has ",
           ports_of(*sessions.front()), " and another ", ports_of(*session));
    }
  }
  return sessions;
}

int64_t workers_for(const Session& session) {
  // One batch is put together, or taken apart, while another runs.
  constexpr int64_t kOverlapping = 2;
  if (session.memory().kind() != MemoryKind::kHost) {
    return kOverlapping;
  }
  const int64_t cores = std::max(std::thread::hardware_concurrency(), 1U);
  if (const int64_t width = session.intra_op_threads(); width > 0) {
    return std::max<int64_t>(cores / width, 1);
  }
  // Each run may spread over all cores, but few operators are large enough to fill many. With few
  // cores, a second run would only take one from ORT's threads, for which the first run then waits.
  constexpr int64_t kCoresForEachRun = 4;
  return (cores + kCoresForEachRun - 1) / kCoresForEachRun;
}

void warn_unless_empty(bool is_about_padding, const std::string& reason) {
  if (!reason.empty()) {
    warn_once(text(is_about_padding ? "the batcher pads no request, and batches only equal lengths"
                                    : "the batcher runs each request alone",
                   ": ", reason));
  }
}

}  // namespace

Batcher::Worker::Worker(Batcher& owner, int session_index)
    : batcher(owner),
      session(session_index),
      threads(owner.sessions_[static_cast<size_t>(session)]->run_queue()),
      runner(std::make_unique<BatchRunner>(owner.sessions_[static_cast<size_t>(session)],
                                           owner.layout_)) {
  threads.start_threads();
}

Batcher::Batcher(std::vector<SessionPtr> sessions, const Options& options)
    : sessions_(checked_sessions(std::move(sessions), options)),
      layout_(session(), options),
      limits_{.rows = options.integer("max_batch_rows", 1).value_or(kDefaultBatchRows),
              .tokens = options.integer("max_batch_tokens", 1, BatchBudget::kNoLimit)
                            .value_or(BatchBudget::kNoLimit),
              .run_cost = BatchBudget::kNoLimit},
      delay_(options.integer("max_delay_us", 0, kLongestDelay).value_or(0)),
      adaptive_(options.boolean("adaptive").value_or(true)),
      queue_("batcher", QueueLimits().with(options), mutex_),
      unbatched_because_(layout_.unbatched_because),
      unpadded_because_(layout_.unpadded_because) {
  const auto asked = options.integer("concurrent_runs", 1, kMostWorkers);
  std::vector<int64_t> wanted;
  wanted.reserve(sessions_.size());
  for (const SessionPtr& each : sessions_) {
    wanted.push_back(each->run_queue().is_serial() ? 1 : asked.value_or(workers_for(*each)));
  }
  // Round by round, so that every session has a batch before any has a second.
  for (int64_t round = 0; round < std::ranges::max(wanted); ++round) {
    for (size_t index = 0; index < wanted.size(); ++index) {
      if (round < wanted[index]) {
        workers_.push_back(std::make_shared<Worker>(*this, static_cast<int>(index)));
      }
    }
  }
  if (delay_.count() > 0) {
    alarm_.emplace([this] {
      const std::scoped_lock lock(mutex_);
      alarm_is_set_ = false;
      wake_workers();
    });
  }
  warn_unless_empty(false, unbatched_because_);
  warn_unless_empty(true, unbatched_because_.empty() ? unpadded_because_ : "");
}

void Batcher::give_up(BatchKind kind, const std::string& reason) {
  {
    const std::scoped_lock lock(mutex_);
    std::string& because = kind.is_padded() ? unpadded_because_ : unbatched_because_;
    if (!because.empty()) {
      return;
    }
    because = reason;
  }
  warn_unless_empty(kind.is_padded(), reason);
}

std::shared_ptr<BatchStream> Batcher::open_stream() {
  if (layout_.state.empty()) {
    fail(Code::kInvalidState, "a stream needs a batcher with state; name an output and the input ",
         "that it feeds when you create the batcher");
  }
  auto stream = std::make_shared<BatchStream>();
  const std::scoped_lock lock(mutex_);
  stream->session = static_cast<int>(streams_opened_++ % sessions_.size());
  return stream;
}

BatchRequestPtr Batcher::submit(std::vector<ValuePtr> values, const RequestOptions& options,
                                std::shared_ptr<BatchStream> stream, bool will_wait) {
  auto request =
      std::make_shared<BatchRequest>(*this, std::move(values), options, std::move(stream));
  // The room comes first, so that a refusal costs no copy.
  std::unique_lock lock(mutex_);
  queue_.await_room(request->bytes, options);
  queue_.reserve(*request);
  lock.unlock();
  std::exception_ptr failure;
  try {
    request->copy_inputs();
  } catch (...) {
    failure = std::current_exception();
  }
  lock.lock();
  queue_.unreserve(*request);
  if (failure) {
    std::rethrow_exception(failure);
  }
  accept(request);
  Worker* const worker = will_wait ? worker_for_caller(*request) : nullptr;
  if (worker == nullptr && request->RequestQueue::Entry::is_linked()) {
    wake_worker(request->session);
  }
  const bool runs_here = worker != nullptr && take_batch(*worker);
  lock.unlock();
  request->start_deadline();
  if (runs_here) {
    run_batch(*worker);
  }
  if (worker != nullptr) {
    if (worker->threads.is_serial()) {
      worker->threads.leave();
    }
    lock.lock();
    rest(*worker);
    wake_workers();
    lock.unlock();
  }
  return request;
}

void Batcher::accept(const BatchRequestPtr& request) {
  BatchStream* const stream = request->stream();
  if (queue_.is_closed()) {
    fail(Code::kClosed, "the batcher is closed");
  }
  if (stream != nullptr && stream->rows != 0 && stream->rows != request->rows) {
    fail(Code::kShapeMismatch, "the stream's state has ", stream->rows, " rows, like its first ",
         "chunk, but this chunk has ", request->rows);
  }
  if (stream != nullptr && request->rows == 0) {
    fail(Code::kShapeMismatch, "a stream's chunk needs at least one row");
  }
  request->self = request;
  ++open_requests_;
  counts_.accepted += request->is_warm_up ? 0 : 1;
  if (stream != nullptr) {
    stream->rows = request->rows;
    stream->chunks.push_back(*request);
    if (&stream->chunks.front() != request.get()) {
      queue_.reserve(*request);
      return;
    }
  }
  enqueue(*request);
}

void Batcher::enqueue(BatchRequest& request) noexcept {
  request.queued_at = Clock::now();
  queue_.push(request);
  for (const auto& worker : workers_) {
    if (worker->awaited_requests == queue_.entries().size()) {
      refilled_.notify_all();
    }
  }
}

void Batcher::note_end(BatchRequest& request, std::optional<Code> failure) noexcept {
  const std::scoped_lock lock(mutex_);
  queue_.withdraw(request);
  if (BatchStream* const stream = request.stream()) {
    const bool was_first = &stream->chunks.front() == &request;
    stream->chunks.remove(request);
    if (!was_first) {
      queue_.unreserve(request);
    } else if (!stream->chunks.empty()) {
      queue_.unreserve(stream->chunks.front());
      enqueue(stream->chunks.front());
      // A worker comes back to the queue by itself, once all streams of its batch have moved on.
      if (!request.is_in_worker) {
        wake_worker(stream->session);
      }
    } else if (stream->state.empty()) {
      stream->rows = 0;
    }
  }
  if (!request.is_warm_up) {
    counts_.count_end(failure);
  }
  --open_requests_;
  if (queue_.is_closed()) {
    changed_.notify_all();
  }
}

void Batcher::warm_up(std::vector<ValuePtr> values) {
  const auto stream = [this] {
    return layout_.state.empty() ? nullptr : std::make_shared<BatchStream>();
  };
  BatchRequest sample(*this, std::move(values), {}, stream());
  sample.copy_inputs();
  const auto is_worth_trying = [&](int64_t times) {
    const std::scoped_lock lock(mutex_);
    const int64_t tokens = times * sample.rows * sample.length;
    const bool pays = !adaptive_ || tokens <= 4 * tuner_.best_size();
    return !sample.group.empty() && unbatched_because_.empty() && pays &&
           times * sample.rows <= limits_.rows && tokens <= limits_.tokens;
  };
  for (int64_t times = 1; times == 1 || is_worth_trying(times); times *= 2) {
    for (size_t run = 0; run < kWarmUpRuns * sessions_.size(); ++run) {
      const auto request = std::make_shared<BatchRequest>(
          *this, repeat_rows(layout_, sample, times), RequestOptions(), stream());
      request->is_warm_up = true;
      request->bytes = 0;
      request->session = static_cast<int>(run % sessions_.size());
      {
        const std::scoped_lock lock(mutex_);
        accept(request);
        wake_worker(request->session);
      }
      try {
        request->wait();
      } catch (const Error& error) {
        // Only a failure of the sample itself is the caller's to hear of.
        if (times == 1 || error.code() == Code::kCancelled) {
          throw;
        }
        return;
      }
    }
  }
}

Pairs Batcher::statistics() {
  Pairs pairs;
  const std::scoped_lock lock(mutex_);
  queue_.describe(pairs);
  counts_.describe(pairs);
  batch_rows_.describe("batch_rows", pairs);
  waiting_.describe("waiting_us", pairs);
  running_.describe("running_us", pairs);
  pairs.emplace_back("tokens", text(tokens_));
  pairs.emplace_back("padded_tokens", text(padded_tokens_));
  pairs.emplace_back("retried_batches", text(retried_batches_));
  pairs.emplace_back("best_batch_tokens", text(tuner_.best_size()));
  pairs.emplace_back("unbatched_because", unbatched_because_);
  pairs.emplace_back("unpadded_because", unpadded_because_);
  return pairs;
}

BatchLog Batcher::take_log(bool keeps_logging) {
  const std::scoped_lock lock(mutex_);
  is_logging_ = keeps_logging;
  return std::exchange(log_, {});
}

void Batcher::set_paused(bool paused) {
  const std::scoped_lock lock(mutex_);
  is_paused_ = paused;
  wake_workers();
}

void Batcher::stop() noexcept {
  const std::scoped_lock lock(mutex_);
  queue_.close();
  for (const auto& worker : workers_) {
    worker->runner->options().stop({});
  }
  wake_workers();
}

void Batcher::close() noexcept {
  const auto is_quiet = [this] {
    return open_requests_ == 0 && std::ranges::all_of(workers_, [](const auto& worker) {
             return worker->phase == Worker::Phase::kIdle;
           });
  };
  std::unique_lock lock(mutex_);
  queue_.close();
  while (!is_quiet()) {
    cancel_queued(lock);
    changed_.wait(mutex_, [&] { return is_quiet() || !queue_.empty(); });
  }
  const auto workers = std::move(workers_);
  workers_.clear();
  lock.unlock();
  if (alarm_) {
    alarm_->clear();
  }
  for (const auto& worker : workers) {
    worker->runner.reset();
  }
}

void Batcher::cancel_queued(std::unique_lock<ServingMutex>& lock) noexcept {
  while (!queue_.empty()) {
    const BatchRequestPtr request = static_cast<BatchRequest&>(queue_.entries().front()).self;
    queue_.withdraw(*request);
    lock.unlock();
    request->abort(make_failure(Code::kCancelled, "the batcher was closed before the request ran"));
    lock.lock();
  }
}

}  // namespace ortbind::core
