#ifndef ORTBIND_CPP_SHAPE_HPP
#define ORTBIND_CPP_SHAPE_HPP

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <ranges>
#include <span>
#include <vector>

namespace ortbind {

/// The dimensions of a tensor; none for a scalar.
using Shape = std::vector<std::int64_t>;

/// A parameter that takes `{1, 3}` or any contiguous range of `int64_t`, without allocating. It
/// must not outlive the call.
class Integers {
 public:
  Integers() noexcept = default;
  Integers(std::initializer_list<std::int64_t> numbers) noexcept
      : numbers_(numbers.begin(), numbers.size()) {}

  template <std::ranges::contiguous_range Range>
    requires std::same_as<std::ranges::range_value_t<Range>, std::int64_t>
  Integers(const Range& numbers) noexcept  // NOLINT(google-explicit-constructor): a parameter type
      : numbers_(numbers) {}

  [[nodiscard]] const std::int64_t* data() const noexcept { return numbers_.data(); }
  [[nodiscard]] std::int64_t size() const noexcept { return std::ssize(numbers_); }

 private:
  std::span<const std::int64_t> numbers_;
};

}  // namespace ortbind

#endif  // ORTBIND_CPP_SHAPE_HPP
