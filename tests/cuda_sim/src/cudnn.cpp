// The CUDA provider makes a cuDNN handle for each thread and stream, whether a model needs one or
// not. These calls take only opaque handles and return 0 for success, so they need no cuDNN header.
#include <cstddef>

#include "call.h"

// NOLINTBEGIN(readability-identifier-naming): cuDNN's names
extern "C" {

int cudnnCreate(void** handle) {
  const std::scoped_lock lock(cuda_sim::big_lock());
  *handle = cuda_sim::new_handle_value();
  return 0;
}

int cudnnDestroy(void* /*handle*/) { return 0; }

int cudnnSetStream(void* /*handle*/, void* /*stream*/) { return 0; }

size_t cudnnGetVersion() { return 91000; }

}  // extern "C"
// NOLINTEND(readability-identifier-naming)
