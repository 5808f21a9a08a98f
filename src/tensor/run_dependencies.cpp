#include "tensor/run_dependencies.hpp"

#include <algorithm>
#include <functional>
#include <utility>

#include "tensor/tensor.hpp"

namespace ortbind::core {
namespace {

/// A run takes all its tickets under this lock. So any two runs are in the same order at every
/// storage that they share, and they cannot wait for each other.
Mutex<LockRank::kRunOrder> run_order;

}  // namespace

void Wakeups::add(RunDependencies& run) noexcept {
  if (!run.woken_.exchange(true)) {
    run.waking_ = run.listener_.lock();
    runs_.push_back(run);
  }
}

void Wakeups::deliver() noexcept {
  // A failure can end a chain of any length, each run waking the next. They are handed to the
  // outermost call on this thread, so that the stack does not grow with the chain.
  thread_local Wakeups* outermost = nullptr;
  if (outermost != nullptr) {
    while (!runs_.empty()) {
      outermost->runs_.push_back(runs_.pop_front());
    }
    return;
  }
  outermost = this;
  while (!runs_.empty()) {
    RunDependencies& run = runs_.pop_front();
    const auto listener = std::move(run.waking_);
    if (run.input_failed_) {
      listener->on_input_failed();
    } else {
      listener->on_ready();
    }
  }
  outermost = nullptr;
}

RunDependencies::RunDependencies(Gate& gate, Acknowledgement acknowledgement)
    : acknowledgement_(std::move(acknowledgement)) {
  // Several ports can share a storage, and a run must not wait for itself.
  std::vector<StorageUsers*> storages;
  storages.reserve(gate.uses().size());
  for (const TensorUse& use : gate.uses()) {
    storages.push_back(&use.tensor()->storage().users());
  }
  std::ranges::sort(storages);
  storages.erase(std::ranges::unique(storages).begin(), storages.end());

  tickets_ = std::vector<Ticket>(storages.size());
  for (const TensorUse& use : gate.uses()) {
    const auto place = std::ranges::lower_bound(storages, &use.tensor()->storage().users());
    Ticket& ticket = tickets_[static_cast<size_t>(place - storages.begin())];
    ticket.run = this;
    ticket.storage = *place;
    (use.writes() ? ticket.writes : ticket.reads) = true;
  }
  missing_ = tickets_.size() + 1;
}

void RunDependencies::enqueue(const std::shared_ptr<Listener>& listener) noexcept {
  listener_ = listener;
  Wakeups wakeups;
  const std::scoped_lock lock(run_order);
  for (Ticket& ticket : tickets_) {
    ticket.storage->enqueue(ticket, wakeups);
  }
  enqueued_ = true;
  grant(wakeups);
  if (input_failed_) {
    wakeups.add(*this);
  }
}

void RunDependencies::release(bool failed) noexcept {
  woken_ = true;
  Wakeups wakeups;
  for (Ticket& ticket : tickets_) {
    ticket.storage->release(ticket, failed, wakeups);
  }
}

void RunDependencies::forget_failure() noexcept {
  for (const Ticket& ticket : tickets_) {
    if (ticket.writes) {
      ticket.storage->forget_failed_writer();
    }
  }
}

void RunDependencies::grant(Wakeups& wakeups) noexcept {
  if (--missing_ == 0) {
    wakeups.add(*this);
  }
}

void RunDependencies::fail_input(Wakeups& wakeups) noexcept {
  input_failed_ = true;
  // The listener may release at once, which it must not while tickets are still being taken.
  if (enqueued_) {
    wakeups.add(*this);
  }
}

}  // namespace ortbind::core
