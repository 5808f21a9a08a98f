// The C ABI of completions and their queues.
#include "binding/completion.hpp"

#include "capi/objects.hpp"

using namespace ortbind::core;

ortbind_error* ortbind_completion_close(ortbind_completion completion) {
  return HeldCompletion::close(completion);
}

ortbind_error* ortbind_completion_wait(ortbind_completion completion) {
  return guarded([&] { HeldCompletion(completion)->completion->wait(); });
}

ortbind_error* ortbind_completion_cancel(ortbind_completion completion) {
  return guarded([&] { HeldCompletion(completion)->completion->cancel({}); });
}

ortbind_error* ortbind_completion_notify(ortbind_completion completion,
                                         ortbind_completion_queue queue, int64_t tag) {
  return guarded(
      [&] { HeldCompletion(completion)->completion->notify(HeldQueue(queue).share(), tag); });
}

ortbind_error* ortbind_completion_queue_create(ortbind_completion_queue* queue) {
  return giving(queue, [] { return HeldQueue::open(std::make_shared<CompletionQueue>()); });
}

ortbind_error* ortbind_completion_queue_close(ortbind_completion_queue queue) {
  return HeldQueue::close(queue,
                          [](void* object) { static_cast<CompletionQueue*>(object)->close(); });
}

// This has no ExitGuard, or the exit handler would wait for a thread that polls for ever.
ortbind_error* ortbind_completion_queue_poll(ortbind_completion_queue queue, int64_t microseconds,
                                             int64_t* tags, int64_t capacity, int64_t* count) {
  try {
    required(count, "the pointer for the count");
    if (capacity < 1) {
      fail(Code::kInvalidArgument, "there must be room for at least one tag, got ", capacity);
    }
    const std::span room(required(tags, "the array for the tags"), static_cast<size_t>(capacity));
    *count =
        static_cast<int64_t>(HeldQueue(queue)->poll(room, std::chrono::microseconds(microseconds)));
    return nullptr;
  } catch (...) {
    return current_error();
  }
}
