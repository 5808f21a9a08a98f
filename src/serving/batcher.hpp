#pragma once

#include "serving/batch_log.hpp"
#include "serving/batch_tuner.hpp"
#include "serving/isolation_check.hpp"
#include "serving/statistics.hpp"

namespace ortbind::core {

/// Serves many callers with one model, by running the requests that are waiting together. A
/// *worker* runs one batch at a time, on a thread of its device's RunQueue or on that of a lone
/// caller.
class Batcher {
 public:
  /// The options are those of ortbind_batcher_create.
  Batcher(std::vector<SessionPtr> sessions, const Options& options);
  ~Batcher() { close(); }
  Batcher(const Batcher&) = delete;
  Batcher& operator=(const Batcher&) = delete;

  /// The first one, whose ports the layout has.
  [[nodiscard]] const Session& session() const { return *sessions_.front(); }
  [[nodiscard]] const BatchLayout& layout() const { return layout_; }

  /// `values` are by the ports' indexes. `stream` is null unless the request is a chunk. A caller
  /// that `will_wait` for the request at once may be made to run it.
  [[nodiscard]] BatchRequestPtr submit(std::vector<ValuePtr> values, const RequestOptions& options,
                                       std::shared_ptr<BatchStream> stream, bool will_wait);
  [[nodiscard]] std::shared_ptr<BatchStream> open_stream();
  /// Runs batches of copies of a request on each session, in growing sizes for as long as that
  /// pays.
  void warm_up(std::vector<ValuePtr> values);
  [[nodiscard]] Pairs statistics();
  [[nodiscard]] BatchLog take_log(bool keeps_logging);
  void set_paused(bool paused);

  /// Cancels the requests that are waiting, and returns when all the others have ended.
  void close() noexcept;
  /// For the process's exit: stops the runs, and sends away those who wait for room.
  void stop() noexcept;

  /// For a request that is ending. No lock is held.
  void note_end(BatchRequest& request, std::optional<Code> failure) noexcept;

 private:
  using Clock = std::chrono::steady_clock;

  struct Worker final : RunQueue::Job {
    /// One that is answering is ending the requests of its batch, and will look at the queue next.
    enum class Phase : uint8_t { kIdle, kWoken, kRunning, kCompleting };

    Worker(Batcher& owner, int session_index);
    void run_on_worker() noexcept override { batcher.serve(*this); }

    Batcher& batcher;
    int session;
    RunQueue& threads;
    /// Closing frees it, since the thread that frees the worker may belong to the session.
    std::unique_ptr<BatchRunner> runner;
    Phase phase = Phase::kIdle;
    std::vector<BatchRequestPtr> members;
    BatchShape shape;
    /// When it took them from the queue.
    Clock::time_point taken_at;
    /// After a batch, how many requests it would like to find queued, and how long it waits for
    /// them.
    size_t awaited_requests = 0;
    Clock::duration longest_wait{};
  };

  // These need the lock.
  void accept(const BatchRequestPtr& request);
  void enqueue(BatchRequest& request) noexcept;
  /// Makes sure that a worker of the session, or of any, will look at the queue if one is idle.
  void wake_worker(int session) noexcept;
  void wake_workers() noexcept;
  [[nodiscard]] Worker* worker_for_caller(const BatchRequest& request);
  [[nodiscard]] BatchBudget budget(const Worker& worker);
  /// Moves the next batch from the queue to the worker. False if there is none to run now.
  [[nodiscard]] bool take_batch(Worker& worker) noexcept;
  void begin_batch(Worker& worker, const BatchPlan& plan) noexcept;
  void log_batch(const Worker& worker, Clock::duration time);
  void rest(Worker& worker) noexcept;
  /// Callers that have just been answered often ask again. A worker that took a batch at once would
  /// keep them from its core, and run half empty.
  void let_callers_submit(Worker& worker, std::unique_lock<ServingMutex>& lock) noexcept;
  /// Lets go of the lock for each request.
  void cancel_queued(std::unique_lock<ServingMutex>& lock) noexcept;
  [[nodiscard]] bool may_pad() const { return layout_.pads && unpadded_because_.empty(); }

  // These take it.
  void serve(Worker& worker) noexcept;
  /// Ends every member of the worker's batch.
  void run_batch(Worker& worker) noexcept;
  void run_single(Worker& worker) noexcept;
  void run_shared(Worker& worker) noexcept;
  /// Nothing if the batch differs from its requests alone.
  [[nodiscard]] std::optional<std::vector<BatchResult>> run_checked(Worker& worker, BatchKind kind);
  void note_run(Worker& worker, Clock::duration time);
  void note_failed_batch(const Worker& worker, BatchKind kind, const Failure& failure) noexcept;
  /// Stops padding, or for a kind that has none, batching.
  void give_up(BatchKind kind, const std::string& reason);

  Live live_;
  std::vector<SessionPtr> sessions_;
  BatchLayout layout_;
  BatchBudget limits_;
  std::chrono::microseconds delay_;
  bool adaptive_;

  ServingMutex mutex_;
  /// For close: a request has ended or been queued, or a worker has become idle.
  Condition changed_;
  /// For let_callers_submit: the queue has as many requests as a worker awaits.
  Condition refilled_;
  RequestQueue queue_;
  std::vector<std::shared_ptr<Worker>> workers_;
  BatchTuner tuner_;
  CheckSchedule checks_{layout_};
  std::string unbatched_because_;
  std::string unpadded_because_;
  /// Accepted, and not yet ended.
  int64_t open_requests_ = 0;
  /// How many more batches must be of one request before callers run their own again.
  int crowded_for_ = 0;
  bool is_paused_ = false;
  size_t streams_opened_ = 0;
  /// Only with a delay.
  std::optional<Alarm> alarm_;
  bool alarm_is_set_ = false;

  RequestCounts counts_;
  Histogram batch_rows_;
  Histogram waiting_;
  Histogram running_;
  int64_t tokens_ = 0;
  int64_t padded_tokens_ = 0;
  int64_t retried_batches_ = 0;
  bool is_logging_ = false;
  BatchLog log_;
};

}  // namespace ortbind::core
