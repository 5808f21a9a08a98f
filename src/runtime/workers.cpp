#include "runtime/workers.hpp"

#include <condition_variable>
#include <deque>
#include <exception>
#include <mutex>
#include <thread>
#include <vector>

namespace ortbind::core {

struct Workers::Queue {
  std::mutex mutex;
  std::condition_variable has_work;
  std::condition_variable call_done;
  std::deque<std::function<void()>> jobs;
  std::vector<std::thread> threads;
  size_t most_threads = 0;
  size_t idle = 0;
  bool closing = false;
};

Workers::Workers(size_t most_threads) : queue_(std::make_unique<Queue>()) {
  queue_->most_threads = most_threads;
}

Workers::~Workers() {
  {
    const std::scoped_lock lock(queue_->mutex);
    queue_->closing = true;
  }
  queue_->has_work.notify_all();
  for (std::thread& thread : queue_->threads) {
    thread.join();
  }
}

void Workers::submit(std::function<void()> job) {
  Queue& queue = *queue_;
  const std::scoped_lock lock(queue.mutex);
  if (queue.jobs.size() >= queue.idle && queue.threads.size() < queue.most_threads) {
    queue.threads.emplace_back([this] { serve(); });
  }
  queue.jobs.push_back(std::move(job));
  queue.has_work.notify_one();
}

void Workers::call(const std::function<void()>& job) {
  std::exception_ptr failure;
  bool done = false;
  submit([&] {
    try {
      job();
    } catch (...) {
      failure = std::current_exception();
    }
    const std::scoped_lock lock(queue_->mutex);
    done = true;
    queue_->call_done.notify_all();
  });
  std::unique_lock lock(queue_->mutex);
  queue_->call_done.wait(lock, [&done] { return done; });
  if (failure) {
    std::rethrow_exception(failure);
  }
}

void Workers::serve() {
  Queue& queue = *queue_;
  std::unique_lock lock(queue.mutex);
  while (true) {
    ++queue.idle;
    queue.has_work.wait(lock, [&queue] { return queue.closing || !queue.jobs.empty(); });
    --queue.idle;
    if (queue.jobs.empty()) {
      return;
    }
    std::function<void()> job = std::move(queue.jobs.front());
    queue.jobs.pop_front();
    lock.unlock();
    job();
    job = nullptr;
    lock.lock();
  }
}

}  // namespace ortbind::core
