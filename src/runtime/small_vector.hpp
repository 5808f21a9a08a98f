#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <initializer_list>
#include <iterator>
#include <vector>

namespace ortbind::core {

/// A vector of plain values that needs no allocation for the first `Room` of them.
template <typename Item, size_t Room>
class SmallVector {
 public:
  SmallVector() = default;
  explicit SmallVector(size_t count, Item item = {}) {
    while (size() < count) {
      push_back(item);
    }
  }
  template <std::input_iterator Iterator>
  SmallVector(Iterator first, Iterator last) {
    for (; first != last; ++first) {
      push_back(*first);
    }
  }
  SmallVector(std::initializer_list<Item> items) : SmallVector(items.begin(), items.end()) {}

  [[nodiscard]] size_t size() const { return count_ + spilled_.size(); }
  [[nodiscard]] bool empty() const { return size() == 0; }
  [[nodiscard]] Item* data() { return spilled_.empty() ? items_.data() : spilled_.data(); }
  [[nodiscard]] const Item* data() const {
    return spilled_.empty() ? items_.data() : spilled_.data();
  }
  [[nodiscard]] Item* begin() { return data(); }
  [[nodiscard]] const Item* begin() const { return data(); }
  [[nodiscard]] Item* end() { return data() + size(); }
  [[nodiscard]] const Item* end() const { return data() + size(); }
  Item& operator[](size_t index) { return data()[index]; }
  const Item& operator[](size_t index) const { return data()[index]; }
  [[nodiscard]] Item& back() { return end()[-1]; }

  bool operator==(const SmallVector& other) const { return std::ranges::equal(*this, other); }

  void push_back(Item item) {
    if (spilled_.empty() && count_ < Room) [[likely]] {
      items_[count_++] = item;
    } else {
      spill(item);
    }
  }
  void pop_back() {
    if (spilled_.empty()) {
      --count_;
    } else {
      spilled_.pop_back();
    }
  }
  void clear() {
    count_ = 0;
    spilled_.clear();
  }

 private:
  [[gnu::noinline]] void spill(Item item) {
    if (spilled_.empty()) {
      spilled_.reserve(2 * Room);
      spilled_.assign(items_.begin(), items_.end());
      count_ = 0;
    }
    spilled_.push_back(item);
  }

  /// All the items are in one of the two, and the other is empty.
  std::array<Item, Room> items_{};
  size_t count_ = 0;
  std::vector<Item> spilled_;
};

}  // namespace ortbind::core
