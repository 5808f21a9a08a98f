#include "tensor/ordering.hpp"

#include <algorithm>
#include <functional>
#include <utility>

#include "device/fence.hpp"

namespace ortbind::core {
namespace {

/// Runs take their turns one at a time, so that no two wait for each other.
std::mutex turn_mutex;
/// Guards the queued uses of all storages.
std::mutex queue_mutex;

/// How often a run that waits for another looks whether it has been cancelled.
constexpr std::chrono::milliseconds kCancelCheck{5};

Storage::Users& users_of(const Tensor& tensor) { return tensor.storage().users(); }

/// The queued work that a new use must come after.
std::vector<std::shared_ptr<Fence>> fences_before(Storage::Users& users, bool writes) {
  std::vector<std::shared_ptr<Fence>> fences;
  const std::scoped_lock lock(queue_mutex);
  std::erase_if(users.queued, [](const QueuedUse& use) { return use.fence->is_passed(); });
  users.has_queued = !users.queued.empty();
  for (const QueuedUse& use : users.queued) {
    if (writes || use.writes) {
      fences.push_back(use.fence);
    }
  }
  return fences;
}

void order_after_queued(const Tensor& tensor, bool writes, void* stream) {
  Storage::Users& users = users_of(tensor);
  if (!users.has_queued) [[likely]] {
    return;
  }
  for (const auto& fence : fences_before(users, writes)) {
    if (stream != nullptr) {
      fence->hold(stream);
    } else {
      fence->wait();
    }
  }
}

/// The caller holds the storage's mutex.
void add_queued(Storage::Users& users, const std::shared_ptr<Fence>& fence, bool writes) {
  {
    const std::scoped_lock lock(queue_mutex);
    users.queued.push_back({fence, writes});
    users.has_queued = true;
  }
  for (const auto& claim : users.claims) {
    claim.gate->ask_attention();
  }
}

}  // namespace

Claim::Claim(Gate& gate, const Tensor& tensor, bool writes)
    : gate_(&gate), tensor_(&tensor), writes_(writes) {
  Storage::Users& users = users_of(tensor);
  const std::scoped_lock lock(users.mutex);
  users.claims.push_back({&gate, writes});
  users.writers += writes ? 1 : 0;
  if (users.has_queued) {
    gate.ask_attention();
  }
  if (users.writers == 0) {
    return;
  }
  for (const auto& other : users.claims) {
    if (other.gate != &gate && (writes || other.writes)) {
      other.gate->ask_attention();
      gate.ask_attention();
    }
  }
}

Claim& Claim::operator=(Claim&& other) noexcept {
  drop();
  gate_ = other.gate_;
  tensor_ = std::exchange(other.tensor_, nullptr);
  writes_ = other.writes_;
  return *this;
}

void Claim::drop() {
  if (tensor_ == nullptr) {
    return;
  }
  Storage::Users& users = users_of(*std::exchange(tensor_, nullptr));
  const std::scoped_lock lock(users.mutex);
  auto* const mine = std::ranges::find_if(users.claims, [this](const auto& claim) {
    return claim.gate == gate_ && claim.writes == writes_;
  });
  *mine = users.claims.back();
  users.claims.pop_back();
  users.writers -= writes_ ? 1 : 0;
}

Access::Access(const Tensor* source, const Tensor* target, void* stream)
    : parts_{{{source, false}, {target, true}}} {
  if (source != nullptr && target != nullptr) {
    // One order of locking for all, and one lock for one storage.
    if (&source->storage() == &target->storage()) {
      parts_[0] = {};
    } else if (std::less<>()(&target->storage(), &source->storage())) {
      std::swap(parts_[0], parts_[1]);
    }
  }
  try {
    for (Part& part : parts_) {
      take(part);
    }
    for (const Part& part : parts_) {
      if (part.tensor != nullptr) {
        order_after_queued(*part.tensor, part.writes, stream);
      }
    }
  } catch (...) {
    give_up();
    throw;
  }
}

void Access::take(Part& part) {
  if (part.tensor == nullptr) {
    return;
  }
  Storage::Users& users = users_of(*part.tensor);
  if (part.writes) {
    users.mutex.lock();
  } else {
    users.mutex.lock_shared();
  }
  part.locked = true;
  if (!part.writes && users.writers == 0) {
    return;
  }
  for (const auto& claim : users.claims) {
    if ((part.writes || claim.writes) && !claim.gate->hold()) {
      fail(Code::kBusy, "the tensor ", part.tensor->description(), " is busy: a run that ",
           claim.writes ? "writes" : "reads", " it has not been waited for");
    }
    ++part.claims_held;
  }
}

void Access::give_up() {
  for (const Part& part : parts_) {
    if (!part.locked) {
      continue;
    }
    Storage::Users& users = users_of(*part.tensor);
    for (const auto& claim : std::span(users.claims).first(part.claims_held)) {
      if (part.writes || claim.writes) {
        claim.gate->release_hold();
      }
    }
    if (part.writes) {
      users.mutex.unlock();
    } else {
      users.mutex.unlock_shared();
    }
  }
}

void Access::extend_to(const std::shared_ptr<Fence>& fence) {
  for (const Part& part : parts_) {
    if (part.tensor != nullptr) {
      add_queued(users_of(*part.tensor), fence, part.writes);
    }
  }
}

Turn::Turn(Gate& gate, std::vector<const Claim*> claims) : claims_(std::move(claims)) {
  while (true) {
    gate.settle();
    rivals_.clear();
    bool has_queued = false;
    for (const Claim* claim : claims_) {
      Storage::Users& users = users_of(*claim->tensor());
      const std::shared_lock lock(users.mutex);
      has_queued = has_queued || users.has_queued;
      for (const auto& other : users.claims) {
        if (other.gate != &gate && (claim->writes() || other.writes)) {
          rivals_.push_back({other.gate->shared_from_this(), !claim->writes()});
        }
      }
    }
    const std::scoped_lock lock(turn_mutex);
    if (gate.activate(has_queued || !rivals_.empty())) {
      for (Rival& rival : rivals_) {
        rival.run = rival.gate->active_run();
        rival.had_failed = rival.run == 0 && rival.gate->has_failed(0);
      }
      return;
    }
  }
}

void Turn::await(const Gate& gate, const CopyContext& context) const {
  for (const Rival& rival : rivals_) {
    while (rival.run != 0 && !rival.gate->await_run(rival.run, kCancelCheck)) {
      if (gate.is_cancelled()) {
        return;
      }
    }
    if (rival.feeds && (rival.run != 0 ? rival.gate->has_failed(rival.run) : rival.had_failed)) {
      fail(Code::kFailed, "the run that was to write an input of this one has failed or ",
           "was cancelled; wait for that one to get its error");
    }
  }
  for (const Claim* claim : claims_) {
    // The host may read a host tensor at any point of the run, whatever is on the stream.
    const bool on_stream = context.queued && claim->tensor()->memory().kind() == MemoryKind::kCuda;
    order_after_queued(*claim->tensor(), claim->writes(), on_stream ? context.stream : nullptr);
  }
}

void extend_claim(const Claim& claim, const std::shared_ptr<Fence>& fence) {
  Storage::Users& users = users_of(*claim.tensor());
  const std::shared_lock lock(users.mutex);
  add_queued(users, fence, claim.writes());
}

void await_queued(const Tensor& tensor) { order_after_queued(tensor, true, nullptr); }

}  // namespace ortbind::core
