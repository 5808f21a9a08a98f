// Which waiting requests run together. It knows no tensors and reads no clock.
#pragma once

#include <vector>

#include "serving/request_queue.hpp"

namespace ortbind::core {

/// All that the policy knows of a request.
struct BatchTicket : RequestQueue::Entry {
  static constexpr int kAnySession = -1;

  /// Requests of one group differ only in rows and length. One with no group runs alone.
  std::string group;
  int64_t rows = 1;
  /// The tokens of each row.
  int64_t length = 1;
  /// A stream's chunks run on the session that has its state.
  int session = kAnySession;
  Condition::Time queued_at;

  [[nodiscard]] bool may_run_on(int other) const {
    return session == kAnySession || session == other;
  }
};

/// A request that is over these limits by itself runs alone.
struct BatchBudget {
  static constexpr int64_t kNoLimit = std::numeric_limits<int64_t>::max();

  int64_t rows = 1;
  /// Rows times the longest length.
  int64_t tokens = kNoLimit;
  /// The tokens of padding that cost as much as one more run. With 0, nothing is padded.
  int64_t run_cost = 0;
};

struct BatchPlan {
  /// The first is the request that was due. Empty if there is nothing to run.
  std::vector<BatchTicket*> members;
  int64_t rows = 0;
  int64_t length = 0;
  /// In tokens.
  int64_t padding = 0;
  /// Waiting for more requests could not make it larger.
  bool is_full = false;

  /// When it should start, if its requests may wait for company for `delay`.
  [[nodiscard]] Condition::Time start_time(std::chrono::microseconds delay) const;
};

/// The next batch for a session: the request that is due, and those nearest to it in length, for
/// as long as all its padding costs less than one more run. Every entry is a BatchTicket.
BatchPlan plan_batch(const RequestQueue& queue, int session, const BatchBudget& budget);

}  // namespace ortbind::core
