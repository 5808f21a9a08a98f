#include "session/headroom.hpp"

#include "device/cuda_memory.hpp"
#include "session/request.hpp"

namespace ortbind::core {
namespace {

int64_t bytes_of(const Feed& feed) { return feed.tensor() != nullptr ? feed.tensor()->bytes() : 0; }

}  // namespace

Headroom::Headroom(CudaMemory& memory) : memory_(memory) { give_back(); }

void Headroom::set_input_count(size_t count) {
  largest_ = std::vector<std::atomic<int64_t>>(count);
}

void Headroom::before_run(const Request& request) {
  int64_t total = 0;
  bool larger = false;
  for (const Feed& feed : request.feeds) {
    total += bytes_of(feed);
    larger = larger || bytes_of(feed) > largest_[feed.port->index];
  }
  if (!larger && total <= largest_total_ && !memory_.holds_more_than_is_free()) {
    return;
  }
  give_back();
  // Only now, so that another run of this size does not start while the memory is still idle.
  for (const Feed& feed : request.feeds) {
    raise_to(largest_[feed.port->index], bytes_of(feed));
  }
  raise_to(largest_total_, total);
}

void Headroom::after_failed_run() {
  forget_runs();
  give_back();
}

void Headroom::forget_runs() {
  largest_total_ = -1;
  for (std::atomic<int64_t>& bytes : largest_) {
    bytes = 0;
  }
}

void Headroom::give_back() {
  free_leftovers();
  memory_.give_back_idle();
}

}  // namespace ortbind::core
