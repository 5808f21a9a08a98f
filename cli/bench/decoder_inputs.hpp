// The inputs of a decoder that must agree with the lengths of its cache and of its new tokens.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "ortbind/ortbind.hpp"

namespace ortbind::cli {

/// One step of a decode, with no padding. For any other model it says nothing.
class DecoderInputs {
 public:
  /// Gives the size that an axis of an input has, or is to have.
  using SizeOf = std::function<std::int64_t(const Port& port, std::size_t axis)>;

  DecoderInputs(const Session& session, const SizeOf& size_of);

  /// The size that a free axis must have, if the step decides it.
  [[nodiscard]] std::optional<std::int64_t> size(const Port& port, std::size_t axis) const;
  /// The elements that an input must have, if the step decides them.
  [[nodiscard]] std::optional<std::vector<std::int64_t>> values(const Port& port,
                                                                const Shape& shape) const;

 private:
  struct Layout {
    std::string role;
    std::optional<std::size_t> token_axis;
  };

  std::map<std::string, Layout> layouts_;
  /// Nothing unless the cache's length is free.
  std::optional<std::int64_t> past_;
  std::int64_t fresh_ = 1;
};

}  // namespace ortbind::cli
