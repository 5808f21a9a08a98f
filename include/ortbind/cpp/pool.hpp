#ifndef ORTBIND_CPP_POOL_HPP
#define ORTBIND_CPP_POOL_HPP

#include <algorithm>
#include <chrono>
#include <cstdint>

#include "ortbind/cpp/binding.hpp"
#include "ortbind/cpp/handle.hpp"
#include "ortbind/ortbind.h"

namespace ortbind {

/// A bounded set of ready bindings over one session, for any number of threads.
///
/// Closing or destroying a taken binding gives it back, and the next caller finds it as new.
/// Closing the pool wakes those that wait with Code::kClosed; bindings that are out go on working.
class Pool : public Handle<ortbind_pool_close> {
 public:
  using Handle::Handle;

  /// `size` bindings like `prototype` as it is now, each with its own copy of every writable tensor
  /// that is bound.
  Pool(const Binding& prototype, std::int64_t size)
      : Handle(kAdopt, detail::get<ortbind_pool>(ortbind_pool_create, prototype.handle(), size)) {}

  /// Waits as long as it takes.
  [[nodiscard]] Binding take() const {
    return detail::make<Binding>(ortbind_pool_take, handle(), -1);
  }

  /// Throws Code::kTimedOut after `timeout`. A negative one, as from a missed deadline, is zero.
  [[nodiscard]] Binding take(std::chrono::microseconds timeout) const {
    return detail::make<Binding>(ortbind_pool_take, handle(),
                                 std::max<std::int64_t>(timeout.count(), 0));
  }
};

}  // namespace ortbind

#endif  // ORTBIND_CPP_POOL_HPP
