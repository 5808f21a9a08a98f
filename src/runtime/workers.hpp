#pragma once

#include <cstddef>
#include <functional>
#include <memory>

namespace ortbind::core {

/// Threads of the core's own, started as jobs come. Jobs start in order. The threads stay until the
/// Workers is destroyed, because CUDA graphs belong to the thread that captured them.
class Workers {
 public:
  explicit Workers(size_t most_threads);
  ~Workers();
  Workers(const Workers&) = delete;
  Workers& operator=(const Workers&) = delete;

  /// `job` must not throw.
  void submit(std::function<void()> job);
  /// Runs `job` on one of the threads, waits for it, and rethrows what it threw.
  void call(const std::function<void()>& job);

 private:
  struct Queue;

  void serve();

  std::unique_ptr<Queue> queue_;
};

}  // namespace ortbind::core
