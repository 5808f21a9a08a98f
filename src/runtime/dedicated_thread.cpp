#include "runtime/dedicated_thread.hpp"

#include <utility>

namespace ortbind::core {

DedicatedThread::~DedicatedThread() {
  if (!thread_.joinable()) {
    return;
  }
  {
    const std::scoped_lock lock(mutex_);
    closing_ = true;
    changed_.notify_all();
  }
  thread_.join();
}

void DedicatedThread::call(const std::function<void()>& job) {
  if (!thread_.joinable()) {
    thread_ = std::thread([this] { serve(); });
  }
  const std::scoped_lock lock(mutex_);
  job_ = &job;
  changed_.notify_all();
  changed_.wait(mutex_, [this] { return job_ == nullptr; });
  if (failure_) {
    std::rethrow_exception(std::exchange(failure_, nullptr));
  }
}

void DedicatedThread::serve() {
  std::unique_lock lock(mutex_);
  while (true) {
    changed_.wait(mutex_, [this] { return closing_ || job_ != nullptr; });
    if (closing_) {
      return;
    }
    lock.unlock();
    try {
      (*job_)();
    } catch (...) {
      failure_ = std::current_exception();
    }
    lock.lock();
    job_ = nullptr;
    changed_.notify_all();
  }
}

}  // namespace ortbind::core
