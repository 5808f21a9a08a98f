#include "binding/pool.hpp"

#include <utility>

namespace ortbind::core {

struct Pool::Lease {
  explicit Lease(std::shared_ptr<Pool> lender) : pool(std::move(lender)) {}
  ~Lease() {
    if (slot.binding) {
      pool->give_back(std::move(slot));
    }
  }
  Lease(const Lease&) = delete;
  Lease& operator=(const Lease&) = delete;

  std::shared_ptr<Pool> pool;
  Slot slot;
};

Pool::Pool(Binding& prototype, int64_t size) : template_(prototype.make_template()), size_(size) {
  constexpr int64_t kLargest = int64_t{1} << 16U;
  if (size < 1 || size > kLargest) {
    fail(Code::kInvalidArgument, "a pool's size must be from 1 to ", kLargest, ", got ", size);
  }
  idle_.reserve(static_cast<size_t>(size));
  for (int64_t i = 0; i < size; ++i) {
    Slot& slot = idle_.emplace_back();
    slot.binding = std::make_shared<Binding>(template_.session, template_.options);
    slot.binding->reset_to(template_, slot.tensors);
  }
}

BindingPtr Pool::take(std::chrono::microseconds max_wait) {
  const auto lease = std::make_shared<Lease>(shared_from_this());
  {
    const std::scoped_lock lock(mutex_);
    const auto deadline = max_wait.count() < 0 ? Condition::Time::max() : deadline_after(max_wait);
    if (!returned_.wait(mutex_, [this] { return closed_ || !idle_.empty(); }, deadline)) {
      fail(Code::kTimedOut, "timed out after ", max_wait.count(), " microseconds: all ", size_,
           " bindings of the pool are in use");
    }
    if (closed_) {
      fail(Code::kClosed, "the pool is closed");
    }
    lease->slot = std::move(idle_.back());
    idle_.pop_back();
  }
  // Here and not on return, since this can fail and closing cannot.
  if (!std::exchange(lease->slot.is_new, false)) {
    lease->slot.binding->reset_to(template_, lease->slot.tensors);
  }
  return {lease, lease->slot.binding.get()};
}

void Pool::give_back(Slot slot) noexcept {
  slot.binding->clear_for(template_);
  const std::scoped_lock lock(mutex_);
  if (!closed_) {
    idle_.push_back(std::move(slot));
    returned_.notify_one();
  }
}

void Pool::stop_lending() {
  const std::scoped_lock lock(mutex_);
  closed_ = true;
  returned_.notify_all();
}

void Pool::close() {
  stop_lending();
  std::vector<Slot> idle;
  const std::scoped_lock lock(mutex_);
  idle.swap(idle_);
}

}  // namespace ortbind::core
