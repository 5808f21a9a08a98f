// The objects behind event and graph handles.
#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <utility>

#include "call.h"
#include "capture.h"
#include "scheduler.h"

namespace cuda_sim {

template <typename Handle, typename Object>
class HandleTable {
 public:
  Handle add(Object object) {
    auto handle = new_handle<Handle>();
    objects_.emplace(handle, std::move(object));
    return handle;
  }

  Object& at(Handle handle) {
    const auto found = objects_.find(handle);
    if (found == objects_.end()) {
      violation(cudaErrorInvalidResourceHandle, "using a handle that does not exist");
    }
    return found->second;
  }

  void remove(Handle handle) {
    at(handle);
    objects_.erase(handle);
  }

  [[nodiscard]] int64_t size() const { return static_cast<int64_t>(objects_.size()); }

 private:
  std::map<Handle, Object> objects_;
};

struct Event {
  int device = 0;
  Point point;
  std::weak_ptr<Capture> capture;  // Live if it was last recorded in a capture that is under way.
  bool polled = false;
};

inline auto& events() { return instance<HandleTable<cudaEvent_t, Event>>(); }
inline auto& graphs() { return instance<HandleTable<cudaGraph_t, Graph>>(); }
inline auto& executable_graphs() { return instance<HandleTable<cudaGraphExec_t, Graph>>(); }

}  // namespace cuda_sim
