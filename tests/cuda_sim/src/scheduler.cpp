#include "scheduler.h"

#include <utility>

#include "call.h"
#include "capture.h"

namespace cuda_sim {
namespace {

// A test that forgets to release its hold ends with a message, where it would hang.
constexpr std::chrono::minutes kLongestHold{2};

Point tail(const std::shared_ptr<Stream>& stream) {
  return {.stream = stream, .steps = stream->steps_done + stream->queue.size()};
}

std::shared_ptr<Stream> make_stream(int device, StreamKind kind) {
  auto stream = std::make_shared<Stream>();
  stream->device = device;
  stream->kind = kind;
  return stream;
}

std::shared_ptr<Stream> default_stream(std::map<int, std::shared_ptr<Stream>>& by_device,
                                       StreamKind kind) {
  std::shared_ptr<Stream>& stream = by_device[this_thread().device];
  if (!stream) {
    stream = make_stream(this_thread().device, kind);
  }
  return stream;
}

}  // namespace

bool Point::reached() const { return !stream || stream->steps_done >= steps; }

cudaStream_t Scheduler::create_stream(int device, StreamKind kind) {
  auto* handle = new_handle<cudaStream_t>();
  streams_[handle] = make_stream(device, kind);
  return handle;
}

void Scheduler::destroy_stream(cudaStream_t handle) {
  if (streams_.erase(handle) == 0) {
    violation(cudaErrorInvalidResourceHandle, "destroying a stream that does not exist");
  }
}

std::shared_ptr<Stream> Scheduler::stream(cudaStream_t handle) {
  if (handle == nullptr || handle == cudaStreamLegacy) {
    return default_stream(legacy_streams_, StreamKind::kLegacy);
  }
  if (handle == cudaStreamPerThread) {
    thread_local std::map<int, std::shared_ptr<Stream>> per_thread_streams;
    return default_stream(per_thread_streams, StreamKind::kBlocking);
  }
  const auto found = streams_.find(handle);
  if (found == streams_.end()) {
    violation(cudaErrorInvalidResourceHandle, "using a stream that does not exist");
  }
  return found->second;
}

void Scheduler::issue(const std::shared_ptr<Stream>& stream, Work work) {
  if (stream->capture) {
    stream->capture->record(std::move(work));
    return;
  }
  const std::function<void()> count = work.count;
  enqueue(stream, {.after = {}, .work = std::move(work)});
  ++stream->work_issued;
  count();
}

void Scheduler::order_after(const std::shared_ptr<Stream>& stream, const Point& point) {
  if (!point.reached()) {
    enqueue(stream, {.after = {point}, .work = {}});
  }
}

Point Scheduler::end_of(const std::shared_ptr<Stream>& stream) {
  if (stream->kind == StreamKind::kLegacy && !implicit_order(*stream).empty()) {
    enqueue(stream, {});
  }
  return tail(stream);
}

void Scheduler::enqueue(const std::shared_ptr<Stream>& stream, Stream::Step step) {
  if (stream->kind == StreamKind::kLegacy) {
    captures().check_legacy_stream_use(stream->device);
  }
  for (Point& point : implicit_order(*stream)) {
    step.after.push_back(std::move(point));
  }
  stream->queue.push_back(std::move(step));
  busy_.insert(stream);
}

// The legacy default stream and the blocking streams of its GPU wait for each other.
std::vector<Point> Scheduler::implicit_order(const Stream& stream) const {
  std::vector<Point> points;
  if (stream.kind == StreamKind::kNonBlocking) {
    return points;
  }
  const StreamKind other_kind =
      stream.kind == StreamKind::kLegacy ? StreamKind::kBlocking : StreamKind::kLegacy;
  for (const auto& other : busy_) {
    if (other->device == stream.device && other->kind == other_kind) {
      points.push_back(tail(other));
    }
  }
  return points;
}

bool Scheduler::advance(const Point& point) {
  while (!point.reached()) {
    Stream& stream = *point.stream;
    const Stream::Step& step = stream.queue.front();
    for (const Point& earlier : step.after) {
      if (!advance(earlier)) {
        return false;
      }
    }
    if (stream.held || (compute_held_ && step.work.is_compute)) {
      return false;
    }
    try {
      if (step.work.perform) {
        step.work.perform();
      }
    } catch (const Failure& failure) {
      errors_.emplace(stream.device, failure.code);
    }
    stream.queue.pop_front();
    ++stream.steps_done;
    if (stream.queue.empty()) {
      busy_.erase(point.stream);
    }
  }
  return true;
}

void Scheduler::block_until(const Point& point) {
  if (advance(point)) {
    return;
  }
  ++blocked_threads_;
  changed_.notify_all();
  if (!changed_.wait_for(big_lock(), kLongestHold, [&] { return advance(point); })) {
    fatal("a thread waits for held work, and cuda_sim_release was not called");
  }
  --blocked_threads_;
}

void Scheduler::report_error(int device) {
  if (const auto error = errors_.extract(device)) {
    throw Failure(error.mapped());
  }
}

void Scheduler::wait(const Point& point) {
  block_until(point);
  if (point.stream) {
    report_error(point.stream->device);
  }
}

std::vector<Point> Scheduler::busy_ends() const {
  std::vector<Point> points;
  points.reserve(busy_.size());
  for (const auto& stream : busy_) {
    points.push_back(tail(stream));
  }
  return points;
}

void Scheduler::wait_for_device(int device) {
  for (const Point& point : busy_ends()) {
    if (point.stream->device == device) {
      block_until(point);
    }
  }
  report_error(device);
}

void Scheduler::drain() {
  for (const Point& point : busy_ends()) {
    advance(point);
  }
}

void Scheduler::hold(const std::shared_ptr<Stream>& stream) {
  stream->held = true;
  held_.push_back(stream);
}

void Scheduler::release() {
  for (const auto& stream : held_) {
    stream->held = false;
  }
  held_.clear();
  compute_held_ = false;
  changed_.notify_all();
}

bool Scheduler::await_blocked(int64_t threads, std::chrono::milliseconds timeout) {
  return changed_.wait_for(big_lock(), timeout, [&] { return blocked_threads_ >= threads; });
}

int64_t Scheduler::queued_work() const {
  int64_t count = 0;
  for (const auto& stream : busy_) {
    for (const Stream::Step& step : stream->queue) {
      count += step.work.perform ? 1 : 0;
    }
  }
  return count;
}

Scheduler& scheduler() { return instance<Scheduler>(); }

}  // namespace cuda_sim
