#include "runtime/run_queue.hpp"

#include <utility>

namespace ortbind::core {

RunQueue::~RunQueue() {
  {
    const std::scoped_lock lock(mutex_);
    closing_ = true;
    has_work_.notify_all();
  }
  for (std::thread& thread : threads_) {
    thread.join();
  }
}

bool RunQueue::try_enter() {
  const std::scoped_lock lock(mutex_);
  const bool is_free = running_ < width_ && jobs_.empty();
  running_ += is_free ? 1 : 0;
  return is_free;
}

void RunQueue::leave() {
  const std::scoped_lock lock(mutex_);
  --running_;
  if (!jobs_.empty()) {
    has_work_.notify_one();
  }
}

bool RunQueue::has_waiting() {
  const std::scoped_lock lock(mutex_);
  return !jobs_.empty() && running_ >= width_;
}

void RunQueue::start_threads() {
  const std::scoped_lock lock(mutex_);
  while (threads_.size() < width_) {
    threads_.emplace_back([this] { serve(); });
  }
}

void RunQueue::push(std::shared_ptr<Job> job) noexcept {
  const std::scoped_lock lock(mutex_);
  Job& queued = *job;
  queued.self_ = std::move(job);
  jobs_.push_back(queued);
  has_work_.notify_one();
}

void RunQueue::withdraw(Job& job) noexcept {
  const std::scoped_lock lock(mutex_);
  if (job.is_linked()) {
    jobs_.remove(job);
    job.self_.reset();
  }
}

void RunQueue::serve() {
  std::unique_lock lock(mutex_);
  while (true) {
    has_work_.wait(mutex_, [this] { return closing_ || (!jobs_.empty() && running_ < width_); });
    if (closing_) {
      return;
    }
    std::shared_ptr<Job> job = std::move(jobs_.pop_front().self_);
    ++running_;
    lock.unlock();
    job->run_on_worker();
    job.reset();
    lock.lock();
    --running_;
  }
}

}  // namespace ortbind::core
