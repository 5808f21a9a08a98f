#ifndef ORTBIND_CPP_TRANSFER_HPP
#define ORTBIND_CPP_TRANSFER_HPP

#include "ortbind/cpp/error.hpp"
#include "ortbind/cpp/handle.hpp"
#include "ortbind/cpp/tensor.hpp"
#include "ortbind/ortbind.h"

namespace ortbind {

/// A copy that overlaps with runs. Later runs and copies on either tensor are ordered after it,
/// and their memory lives until it is done, so dropping it without a wait is safe.
class Transfer : public Handle<ortbind_transfer_close> {
 public:
  using Handle::Handle;

  /// Returns at once between pinned memory and a GPU, or on GPUs. Elsewhere it copies first.
  static Transfer start(const Tensor& source, const Tensor& target) {
    return detail::make<Transfer>(ortbind_transfer_start, source.handle(), target.handle());
  }

  void wait() const { check(ortbind_transfer_wait(handle())); }
};

}  // namespace ortbind

#endif  // ORTBIND_CPP_TRANSFER_HPP
