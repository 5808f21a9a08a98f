#pragma once

#include "session/request.hpp"

namespace ortbind::core {

/// Whole numbers in a shape.
struct Numbers {
  Shape shape;
  std::vector<int64_t> values;
};

/// An input that a cache fills in for the caller, in a buffer that it keeps.
class SuppliedInput {
 public:
  /// With room for `most` numbers.
  SuppliedInput(const Port& port, int64_t most);

  [[nodiscard]] const Port& port() const { return *port_; }

  /// Puts ones all through the buffer. A mask without padding then needs no copy at any width.
  void fill_with_ones(int64_t count, const CopyContext& context);
  /// Feeds these numbers in place of whatever the request has for this input.
  void supply(Request& request, Numbers numbers, int64_t most, bool strict,
              const CopyContext& context);

 private:
  void store(Numbers numbers, int64_t most, bool strict, const CopyContext& context);

  const Port* port_;
  TensorPtr tensor_;
  /// What the buffer starts with.
  std::vector<int64_t> held_;
  /// Those numbers in the input's type, kept so that converting them takes no new tensor.
  std::vector<std::byte> converted_;
};

/// What the caller bound to an input that the cache could supply.
Numbers read_numbers(const Feed& feed, bool strict, const CopyContext& context);

}  // namespace ortbind::core
