#pragma once

#include <cstddef>

namespace ortbind::core {

/// A base class that lets an object be in one IntrusiveList. An object that is to be in several
/// derives from one of these for each, with different tags.
template <typename Tag = void>
class ListNode {
 public:
  ListNode() = default;
  ListNode(const ListNode&) = delete;
  ListNode& operator=(const ListNode&) = delete;

  [[nodiscard]] bool is_linked() const { return previous_ != nullptr; }

 protected:
  ~ListNode() = default;

 private:
  template <typename, typename>
  friend class IntrusiveList;

  ListNode* next_ = nullptr;
  /// The first node of a list has the last one here.
  ListNode* previous_ = nullptr;
};

/// A list of objects that it does not own. Adding and removing cannot fail, which is what lets a
/// run end, or be cancelled, when there is no memory left.
template <typename Item, typename Tag = void>
class IntrusiveList {
  using Node = ListNode<Tag>;

 public:
  struct Iterator {
    Node* node;

    Item& operator*() const { return static_cast<Item&>(*node); }
    void operator++() { node = node->next_; }
    bool operator==(const Iterator&) const = default;
  };

  [[nodiscard]] bool empty() const { return first_ == nullptr; }
  [[nodiscard]] size_t size() const { return size_; }
  [[nodiscard]] Item& front() const { return *begin(); }
  [[nodiscard]] Iterator begin() const { return {first_}; }
  [[nodiscard]] static Iterator end() { return {nullptr}; }
  /// The position behind an item of this list.
  [[nodiscard]] static Iterator after(Node& node) { return {node.next_}; }

  void push_back(Node& node) {
    if (first_ == nullptr) {
      first_ = &node;
    } else {
      node.previous_ = first_->previous_;
      node.previous_->next_ = &node;
    }
    first_->previous_ = &node;
    ++size_;
  }

  void remove(Node& node) {
    (node.next_ != nullptr ? node.next_ : first_)->previous_ = node.previous_;
    (&node == first_ ? first_ : node.previous_->next_) = node.next_;
    node.next_ = nullptr;
    node.previous_ = nullptr;
    --size_;
  }

  Item& pop_front() {
    Node& node = *first_;
    remove(node);
    return static_cast<Item&>(node);
  }

 private:
  Node* first_ = nullptr;
  size_t size_ = 0;
};

}  // namespace ortbind::core
