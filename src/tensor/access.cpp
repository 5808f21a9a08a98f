#include "tensor/access.hpp"

#include <functional>

#include "device/fence.hpp"

namespace ortbind::core {
namespace {

[[noreturn]] void fail_would_wait(const Tensor& tensor) {
  fail(Code::kBusy, "the tensor ", tensor.description(), " cannot be copied without waiting");
}

}  // namespace

Access::Part::~Part() {
  if (tensor != nullptr) {
    tensor->storage().users().end_copy(writes);
  }
}

Access::Access(const Tensor* source, const Tensor* target, void* stream) {
  begin(source, target, true);
  for (const Part& part : parts_) {
    if (part.tensor != nullptr) {
      order_after_queued(*part.tensor, part.writes, stream);
    }
  }
}

Access::Access(const Tensor* source, const Tensor* target, WithoutWaiting /*unused*/) {
  begin(source, target, false);
  for (const Part& part : parts_) {
    if (part.tensor != nullptr &&
        (!part.tensor->memory().on_host() ||
         !part.tensor->storage().users().fences_before(part.writes).empty())) {
      fail_would_wait(*part.tensor);
    }
  }
}

void Access::begin(const Tensor* source, const Tensor* target, bool may_wait) {
  const bool both = source != nullptr && target != nullptr;
  if (both && &source->storage() == &target->storage()) {
    begin_part(parts_[1], target, true, may_wait);
  } else if (both && std::less<>()(&target->storage(), &source->storage())) {
    // All copies begin at their storages in one order, so that no two wait for each other.
    begin_part(parts_[1], target, true, may_wait);
    begin_part(parts_[0], source, false, may_wait);
  } else {
    begin_part(parts_[0], source, false, may_wait);
    begin_part(parts_[1], target, true, may_wait);
  }
}

void Access::begin_part(Part& part, const Tensor* tensor, bool writes, bool may_wait) {
  if (tensor == nullptr) {
    return;
  }
  using Start = StorageUsers::CopyStart;
  const Start start = tensor->storage().users().begin_copy(writes, may_wait);
  if (start == Start::kWouldWait) {
    fail_would_wait(*tensor);
  }
  if (start != Start::kStarted) {
    fail(Code::kBusy, "the tensor ", tensor->description(), " is busy: a run that ",
         start == Start::kRunWrites ? "writes" : "reads", " it has not been waited for");
  }
  part.tensor = tensor;
  part.writes = writes;
}

void Access::extend_to(const std::shared_ptr<Fence>& fence) {
  for (const Part& part : parts_) {
    if (part.tensor != nullptr) {
      part.tensor->storage().users().add_queued(fence, part.writes);
    }
  }
}

void order_after_queued(const Tensor& tensor, bool writes, void* stream) {
  for (const auto& fence : tensor.storage().users().fences_before(writes)) {
    if (stream != nullptr) {
      fence->hold(stream);
    } else {
      fence->wait();
    }
  }
}

}  // namespace ortbind::core
