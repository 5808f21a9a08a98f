#pragma once

#include <atomic>
#include <cstddef>

namespace ortbind::core {

inline constexpr size_t kCacheLine = 64;

/// One Record for each thread, which that thread changes with no atomic instruction and any thread
/// may read. Records are never freed: a new thread takes over, as it is, that of one that has
/// ended.
template <typename Record>
class PerThread {
 public:
  [[gnu::always_inline]] static Record& mine() {
    Node* node = own_;
    return (node != nullptr ? *node : take()).record;
  }

  template <typename Visit>
  static void for_each(const Visit& visit) {
    for (const Node* node = newest_.load(); node != nullptr; node = node->next) {
      visit(node->record);
    }
  }

 private:
  struct alignas(kCacheLine) Node {
    Record record{};
    std::atomic<bool> taken{true};
    Node* next = nullptr;
  };

  struct Return {
    Return() = default;
    ~Return() {
      own_->taken = false;
      own_ = nullptr;
    }
    Return(const Return&) = delete;
    Return& operator=(const Return&) = delete;
  };

  [[gnu::cold, gnu::noinline]] static Node& take() {
    Node* node = newest_.load();
    while (node != nullptr && (node->taken.load() || node->taken.exchange(true))) {
      node = node->next;
    }
    if (node == nullptr) {
      node = new Node;
      node->next = newest_.load();
      while (!newest_.compare_exchange_weak(node->next, node)) {
      }
    }
    own_ = node;
    thread_local const Return at_thread_exit;
    return *node;
  }

  static inline std::atomic<Node*> newest_{nullptr};
  static inline thread_local constinit Node* own_ = nullptr;
};

/// Adds to a number in this thread's own record.
template <typename Number>
[[gnu::always_inline]] inline void add_to_own(std::atomic<Number>& number, Number amount) {
  number.store(number.load(std::memory_order_relaxed) + amount, std::memory_order_release);
}

}  // namespace ortbind::core
