#ifndef ORTBIND_TESTS_CORE_SUPPORT_BATCHING_HPP
#define ORTBIND_TESTS_CORE_SUPPORT_BATCHING_HPP

#include <cstdint>
#include <vector>

#include "support/support.hpp"

namespace ortbind::test {

/// A batcher that runs one batch at a time, of all the requests that may share one.
inline Batcher one_worker(const Session& session, const Options& options = {}) {
  return Batcher(session, Options(options).add("concurrent_runs", 1).add("adaptive", false));
}

/// Keeps that worker busy with one request at the Gate, so that the next ones gather in the queue.
class Blocker {
 public:
  /// `target` is a Batcher or a Stream.
  template <class Target>
  Blocker(const Target& target, const RequestInputs& inputs) : request_(target.submit(inputs)) {
    gate_.await();
  }

  void open() { gate_.open(); }
  [[nodiscard]] const PendingRequest& request() const { return request_; }

 private:
  Gate gate_;
  PendingRequest request_;
};

/// Rows of `length` tokens of two floats, which count up from `first`.
inline Tensor tokens(std::int64_t count, std::int64_t length, float first = 1) {
  return Tensor::of(counting(count * length * 2, first), {count, length, 2});
}

inline Floats first_floats(const std::vector<Value>& outputs) {
  return floats(outputs.at(0).as<Tensor>());
}

inline Floats floats(const PendingRequest& request) { return first_floats(request.take_outputs()); }

}  // namespace ortbind::test

#endif  // ORTBIND_TESTS_CORE_SUPPORT_BATCHING_HPP
