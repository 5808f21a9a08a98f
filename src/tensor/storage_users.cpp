#include "tensor/storage_users.hpp"

#include <algorithm>
#include <utility>

#include "device/fence.hpp"

namespace ortbind::core {

void StorageUsers::update_gate(TensorUse& use) const {
  const bool dirty =
      is_shared() || !queued_.empty() || unseen_failure_ != nullptr || copies_exclude(use.writes_);
  if (std::exchange(use.dirties_gate_, dirty) == dirty) {
    return;
  }
  if (dirty) {
    use.gate_->add_dirty();
  } else {
    use.gate_->remove_dirty();
  }
}

void StorageUsers::update_gates(bool of_readers_too) const {
  for (TensorUse& use : writers_) {
    update_gate(use);
  }
  if (of_readers_too) {
    for (TensorUse& use : readers_) {
      update_gate(use);
    }
  }
}

void StorageUsers::set_unseen_failure(Acknowledgement failure) {
  if (unseen_failure_ != failure) [[unlikely]] {
    unseen_failure_ = std::move(failure);
    update_gates(true);
  }
}

void StorageUsers::add(TensorUse& use) noexcept {
  const std::scoped_lock lock(mutex_);
  const bool was_shared = is_shared();
  (use.writes_ ? writers_ : readers_).push_back(use);
  if (was_shared || !is_shared()) [[likely]] {
    update_gate(use);
    return;
  }
  // From now on every run takes a ticket. A direct run that is under way has none, so count it.
  update_gates(true);
  for (const Uses* uses : {&readers_, &writers_}) {
    for (TensorUse& other : *uses) {
      if (!other.is_running_ && other.gate_->watch_direct_run()) {
        other.is_running_ = true;
        ++(other.writes_ ? writing_runs_ : reading_runs_);
      }
    }
  }
}

void StorageUsers::remove(TensorUse& use) noexcept {
  const std::scoped_lock lock(mutex_);
  const bool was_shared = is_shared();
  (use.writes_ ? writers_ : readers_).remove(use);
  if (std::exchange(use.dirties_gate_, false)) {
    use.gate_->remove_dirty();
  }
  if (was_shared && !is_shared()) {
    update_gates(true);
  }
}

StorageUsers::CopyStart StorageUsers::begin_copy(bool writes, bool may_wait) {
  const std::scoped_lock lock(mutex_);
  if (copies_exclude(writes)) [[unlikely]] {
    if (!may_wait) {
      return CopyStart::kWouldWait;
    }
    ++waiting_copies_;
    copy_ended_.wait(mutex_, [&] { return !copies_exclude(writes); });
    --waiting_copies_;
  }
  int& copies = writes ? writing_copies_ : reading_copies_;
  ++copies;
  // First, so that a run which is not seen below finds its gate dirty, and waits for this copy.
  update_gates(writes);
  const auto any_has_run = [](const Uses& uses) {
    for (const TensorUse& use : uses) {
      if (use.gate_->has_run()) {
        return true;
      }
    }
    return false;
  };
  const bool run_writes = any_has_run(writers_);
  if (!run_writes && !(writes && any_has_run(readers_))) [[likely]] {
    if (writes) {
      set_unseen_failure(nullptr);
    }
    return CopyStart::kStarted;
  }
  --copies;
  update_gates(writes);
  return run_writes ? CopyStart::kRunWrites : CopyStart::kRunReads;
}

void StorageUsers::end_copy(bool writes) noexcept {
  Wakeups wakeups;
  const std::scoped_lock lock(mutex_);
  --(writes ? writing_copies_ : reading_copies_);
  update_gates(writes);
  grant_waiting(wakeups);
  if (waiting_copies_ > 0) {
    copy_ended_.notify_all();
  }
}

void StorageUsers::grant_waiting(Wakeups& wakeups) {
  while (!waiting_.empty()) {
    const Ticket& next = waiting_.front();
    if (writing_runs_ > 0 || (next.writes && reading_runs_ > 0) || copies_exclude(next.writes)) {
      return;
    }
    waiting_.pop_front();
    waiting_readers_ -= next.reads ? 1 : 0;
    ++(next.writes ? writing_runs_ : reading_runs_);
    next.run->grant(wakeups);
  }
}

void StorageUsers::fail_readers(Line::Iterator first, Wakeups& wakeups) const {
  for (auto place = first; waiting_readers_ > 0 && place != Line::end(); ++place) {
    if (const Ticket& ticket = *place; ticket.reads) {
      ticket.run->fail_input(wakeups);
    }
  }
}

void StorageUsers::enqueue(Ticket& ticket, Wakeups& wakeups) noexcept {
  const std::scoped_lock lock(mutex_);
  const bool is_unseen = unseen_failure_ != nullptr && !*unseen_failure_;
  if (ticket.reads && (failed_writers_ > 0 || is_unseen)) {
    ticket.run->fail_input(wakeups);
  }
  if (ticket.writes || !is_unseen) {
    set_unseen_failure(nullptr);
  }
  waiting_.push_back(ticket);
  waiting_readers_ += ticket.reads ? 1 : 0;
  grant_waiting(wakeups);
}

void StorageUsers::release(Ticket& ticket, bool failed, Wakeups& wakeups) noexcept {
  const std::scoped_lock lock(mutex_);
  const bool is_waiting = ticket.is_linked();
  if (failed && ticket.writes) {
    ++failed_writers_;
    if (const Acknowledgement& acknowledgement = ticket.run->acknowledgement()) {
      set_unseen_failure(acknowledgement);
    }
    fail_readers(is_waiting ? Line::after(ticket) : waiting_.begin(), wakeups);
  }
  if (is_waiting) {
    waiting_.remove(ticket);
    waiting_readers_ -= ticket.reads ? 1 : 0;
  } else {
    --(ticket.writes ? writing_runs_ : reading_runs_);
  }
  grant_waiting(wakeups);
}

void StorageUsers::forget_failed_writer() noexcept {
  const std::scoped_lock lock(mutex_);
  --failed_writers_;
}

void StorageUsers::end_direct_run(TensorUse& use, bool failed, Wakeups& wakeups) noexcept {
  const std::scoped_lock lock(mutex_);
  if (!std::exchange(use.is_running_, false)) {
    return;
  }
  if (failed && use.writes_) {
    fail_readers(waiting_.begin(), wakeups);
  }
  --(use.writes_ ? writing_runs_ : reading_runs_);
  grant_waiting(wakeups);
}

void StorageUsers::add_queued(const std::shared_ptr<Fence>& fence, bool writes) {
  const std::scoped_lock lock(mutex_);
  queued_.push_back({fence, writes});
  if (!has_queued_.exchange(true)) {
    update_gates(true);
  }
}

std::vector<std::shared_ptr<Fence>> StorageUsers::fences_before(bool writes) {
  if (!has_queued_) [[likely]] {
    return {};
  }
  std::unique_lock lock(mutex_);
  // The device is asked, and the fences are destroyed, outside the lock.
  const std::vector<QueuedUse> uses = queued_;
  lock.unlock();
  std::vector<std::shared_ptr<Fence>> pending;
  for (const QueuedUse& use : uses) {
    if (!use.fence->is_passed() && (writes || use.writes)) {
      pending.push_back(use.fence);
    }
  }
  const std::scoped_lock relock(mutex_);
  std::erase_if(queued_, [](const QueuedUse& use) { return use.fence->was_seen_passed(); });
  if (queued_.empty() && has_queued_.exchange(false)) {
    update_gates(true);
  }
  return pending;
}

}  // namespace ortbind::core
