#include "tensor/transfer.hpp"

#include "device/fence.hpp"
#include "tensor/access.hpp"
#include "tensor/copying.hpp"

namespace ortbind::core {
namespace {

bool on_gpu(const Tensor& tensor) { return tensor.memory().kind() == MemoryKind::kCuda; }

bool is_pinned(const Tensor& tensor) { return tensor.memory().kind() == MemoryKind::kPinned; }

bool can_overlap(const Tensor& source, const Tensor& target) {
  return source.bytes() > 0 && ((on_gpu(source) && (on_gpu(target) || is_pinned(target))) ||
                                (is_pinned(source) && on_gpu(target)));
}

}  // namespace

Transfer::Transfer(TensorPtr source, TensorPtr target)
    : source_(std::move(source)), target_(std::move(target)) {
  check_copy(*source_, *target_);
  source_->require_lasting("the source of a transfer");
  target_->require_lasting("the target of a transfer");
  if (!can_overlap(*source_, *target_)) {
    const Access access(source_.get(), target_.get());
    copy_tensor(*source_, *target_);
    return;
  }
  const bool inward = on_gpu(*target_);
  CudaMemory& gpu = CudaMemory::from((inward ? target_ : source_)->memory());
  const DeviceScope scope(gpu);
  void* const stream = gpu.transfer_stream(inward);
  Access access(source_.get(), target_.get(), stream);
  copy_tensor(*source_, *target_, {.stream = stream, .queued = true});
  fence_ = std::make_shared<Fence>(gpu, stream);
  access.extend_to(fence_);
}

void Transfer::wait() const {
  if (fence_) {
    fence_->wait();
  }
}

}  // namespace ortbind::core
