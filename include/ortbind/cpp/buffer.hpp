#ifndef ORTBIND_CPP_BUFFER_HPP
#define ORTBIND_CPP_BUFFER_HPP

#include <cstdint>

#include "ortbind/cpp/element_type.hpp"
#include "ortbind/cpp/handle.hpp"
#include "ortbind/cpp/memory.hpp"
#include "ortbind/cpp/shape.hpp"
#include "ortbind/cpp/tensor.hpp"
#include "ortbind/ortbind.h"

namespace ortbind {

/// A zeroed block of memory that tensors of changing shape reuse.
class Buffer : public Handle<ortbind_buffer_close> {
 public:
  using Handle::Handle;

  [[nodiscard]] static Buffer allocate(const Memory& memory, std::int64_t bytes) {
    return detail::make<Buffer>(ortbind_buffer_allocate, memory.handle(), bytes);
  }

  /// Any shape that fits. All start at byte 0, alias each other and keep the memory alive.
  [[nodiscard]] Tensor tensor(ElementType type, Integers shape) const {
    return detail::make<Tensor>(ortbind_buffer_get_tensor, handle(),
                                static_cast<std::int32_t>(type), shape.data(), shape.size());
  }
};

}  // namespace ortbind

#endif  // ORTBIND_CPP_BUFFER_HPP
