// Streams and their queued work.
//
// Work is done as late as CUDA allows: when a thread waits for it, or for something that is ordered
// after it. Code that lacks a wait therefore reads a wrong value every time, not once in a while.
#pragma once

#include <cuda_runtime_api.h>

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <set>
#include <vector>

namespace cuda_sim {

struct Capture;
struct Stream;

// A copy, a fill or a computation.
struct Work {
  std::function<void()> count;    // Enters it in the ledger.
  std::function<void()> perform;  // May throw Failure, which the next wait on its GPU reports.
  bool is_compute = false;
};

// The moment when a stream has done its first `steps` steps. With no stream, it is in the past.
struct Point {
  std::shared_ptr<Stream> stream;
  uint64_t steps = 0;

  [[nodiscard]] bool reached() const;
};

enum class StreamKind : uint8_t { kLegacy, kBlocking, kNonBlocking };

struct Stream {
  struct Step {
    std::vector<Point> after;
    Work work;  // Empty in a step that only waits.
  };

  int device = 0;
  StreamKind kind = StreamKind::kBlocking;
  bool held = false;
  int64_t work_issued = 0;
  uint64_t steps_done = 0;
  std::deque<Step> queue;
  std::shared_ptr<Capture> capture;  // While set, work is recorded there and not queued.
};

class Scheduler {
 public:
  cudaStream_t create_stream(int device, StreamKind kind);
  void destroy_stream(cudaStream_t handle);

  // Knows the default streams too, which are those of the calling thread's current GPU.
  std::shared_ptr<Stream> stream(cudaStream_t handle);

  // Queues the work, or records it if the stream is capturing.
  void issue(const std::shared_ptr<Stream>& stream, Work work);

  void order_after(const std::shared_ptr<Stream>& stream, const Point& point);

  // The moment when all that is now queued on the stream is done.
  Point end_of(const std::shared_ptr<Stream>& stream);

  // Does the work that `point` needs, as far as it is not held. True if the point is reached.
  bool advance(const Point& point);

  // These block while the work is held.
  void wait(const Point& point);
  void wait_for_device(int device);

  void drain();
  void hold_compute() { compute_held_ = true; }
  void hold(const std::shared_ptr<Stream>& stream);
  void release();
  bool await_blocked(int64_t threads, std::chrono::milliseconds timeout);
  void forget_errors() { errors_.clear(); }

  [[nodiscard]] int64_t live_streams() const { return static_cast<int64_t>(streams_.size()); }
  [[nodiscard]] int64_t blocked_threads() const { return blocked_threads_; }
  [[nodiscard]] int64_t queued_work() const;

 private:
  void enqueue(const std::shared_ptr<Stream>& stream, Stream::Step step);
  [[nodiscard]] std::vector<Point> implicit_order(const Stream& stream) const;
  [[nodiscard]] std::vector<Point> busy_ends() const;
  void block_until(const Point& point);
  void report_error(int device);

  std::map<cudaStream_t, std::shared_ptr<Stream>> streams_;
  std::map<int, std::shared_ptr<Stream>> legacy_streams_;
  std::set<std::shared_ptr<Stream>> busy_;  // Also keeps a destroyed stream until it is done.
  std::vector<std::shared_ptr<Stream>> held_;
  std::map<int, cudaError_t> errors_;  // By GPU: failed work that no wait has reported yet.
  bool compute_held_ = false;
  int64_t blocked_threads_ = 0;
  std::condition_variable_any changed_;
};

Scheduler& scheduler();

}  // namespace cuda_sim
