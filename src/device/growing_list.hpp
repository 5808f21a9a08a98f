#pragma once

#include <atomic>
#include <utility>

namespace ortbind::core {

/// A list that any thread can search or add to with no lock. Its items are never destroyed.
template <typename Item>
class GrowingList {
 public:
  /// The newest item that `matches`, or null.
  template <typename Predicate>
  [[nodiscard]] const Item* find(const Predicate& matches) const {
    for (const Node* node = newest_.load(); node != nullptr; node = node->next) {
      if (matches(node->item)) {
        return &node->item;
      }
    }
    return nullptr;
  }

  const Item& add(Item item) {
    auto* node = new Node{std::move(item), newest_.load()};
    while (!newest_.compare_exchange_weak(node->next, node)) {
    }
    return node->item;
  }

 private:
  struct Node {
    Item item;
    Node* next;
  };

  std::atomic<Node*> newest_{nullptr};
};

}  // namespace ortbind::core
