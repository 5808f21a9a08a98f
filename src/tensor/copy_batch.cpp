#include "tensor/copy_batch.hpp"

#include <utility>

#include "device/copy.hpp"
#include "device/cuda_runtime.hpp"

namespace ortbind::core {
namespace {

/// Positions along one axis, or along several that are merged. Strides are in bits.
struct StridedAxis {
  int64_t count = 0;
  int64_t target_stride = 0;
  int64_t source_stride = 0;
};

AxisRange range_along(size_t axis, const Region& region, const Tensor& target,
                      const Tensor& source) {
  const auto* found = std::ranges::find(region, axis, &AxisRange::axis);
  const int64_t room = target.shape()[axis];
  const int64_t extent = source.shape()[axis];
  const bool whole = found == region.end();
  const AxisRange range = whole ? AxisRange{axis, 0, 0, room} : *found;
  if ((whole && room != extent) || std::min({range.target, range.source, range.count}) < 0 ||
      range.target + range.count > room || range.source + range.count > extent) {
    fail(Code::kShapeMismatch, "part of ", source.description(), " does not fit ",
         target.description(), " along axis ", axis);
  }
  return range;
}

/// The fewest blocks that cover a region.
std::vector<Block> blocks_of(const Tensor& target, const Tensor& source, const Region& region) {
  if (target.type() != source.type() || target.shape().size() != source.shape().size()) {
    fail(Code::kShapeMismatch, "cannot copy ", source.description(), " into ",
         target.description());
  }
  const int64_t bits = bits_of(target.type());
  // From the innermost outwards. The first is the contiguous run.
  std::vector<StridedAxis> walks = {{bits, 1, 1}};
  StridedAxis next = {0, bits, bits};
  int64_t target_start = 0;
  int64_t source_start = 0;
  for (size_t axis = target.shape().size(); axis-- > 0;) {
    const AxisRange range = range_along(axis, region, target, source);
    if (range.count == 0) {
      return {};
    }
    target_start += range.target * next.target_stride;
    source_start += range.source * next.source_stride;
    StridedAxis& last = walks.back();
    if (last.count * last.target_stride == next.target_stride &&
        last.count * last.source_stride == next.source_stride) {
      last.count *= range.count;
    } else if (range.count > 1) {
      walks.push_back({range.count, next.target_stride, next.source_stride});
    }
    next.target_stride *= target.shape()[axis];
    next.source_stride *= source.shape()[axis];
  }
  const auto bytes = [&source](int64_t bit_count) {
    if (bit_count % 8 != 0) {
      fail(Code::kUnsupported, "cannot cut ", source.description(),
           " where its packed elements do not fill whole bytes");
    }
    return bit_count / 8;
  };
  const StridedAxis rows =
      walks.size() > 1 ? walks[1] : StridedAxis{1, walks[0].count, walks[0].count};
  std::vector<Block> blocks = {{.rows = rows.count,
                                .row_bytes = bytes(walks[0].count),
                                .target_offset = bytes(target_start),
                                .target_pitch = bytes(rows.target_stride),
                                .source_offset = bytes(source_start),
                                .source_pitch = bytes(rows.source_stride)}};
  for (size_t level = 2; level < walks.size(); ++level) {
    const size_t inner = blocks.size();
    for (int64_t step = 1; step < walks[level].count; ++step) {
      for (size_t i = 0; i < inner; ++i) {
        Block block = blocks[i];
        block.target_offset += bytes(step * walks[level].target_stride);
        block.source_offset += bytes(step * walks[level].source_stride);
        blocks.push_back(block);
      }
    }
  }
  return blocks;
}

bool covers(const Region& region, const Tensor& tensor) {
  return std::ranges::all_of(region, [&tensor](const AxisRange& range) {
    return range.target == 0 && range.source == 0 && range.count == tensor.shape()[range.axis];
  });
}

}  // namespace

CopyBatch::~CopyBatch() {
  try {
    finish();
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the first failure says more
  }
}

CopyBatch& CopyBatch::operator=(CopyBatch&& other) noexcept {
  std::swap(context_, other.context_);
  std::swap(busy_gpu_, other.busy_gpu_);
  std::swap(has_failed_, other.has_failed_);
  targets_.swap(other.targets_);
  return *this;
}

void CopyBatch::finish() {
  if (Memory* gpu = std::exchange(busy_gpu_, nullptr)) {
    const auto targets = std::exchange(targets_, {});
    const bool had_failed = std::exchange(has_failed_, true);
    const DeviceScope scope(*gpu);
    cuda().wait_for(context_.stream != nullptr ? context_.stream : own_stream());
    has_failed_ = had_failed;
  }
}

CopyContext CopyBatch::queue_for(const TensorPtr& target) {
  Memory& memory = target->memory();
  if (memory.kind() != MemoryKind::kCuda) {
    return unqueued(context_);
  }
  if (busy_gpu_ != &memory) {
    finish();
  }
  targets_.push_back(target);
  busy_gpu_ = &memory;
  return {.tally = context_.tally, .stream = context_.stream, .queued = true};
}

void CopyBatch::copy(const TensorPtr& target, const Tensor& source, const Region& region) {
  const bool whole = target->type() == source.type() && target->shape() == source.shape() &&
                     covers(region, source);
  if (&target->memory() != &source.memory() &&
      !(target->memory().on_host() && source.memory().on_host())) {
    if (whole && source.memory().on_host()) {
      copy_bytes(target->address(), source.address(), source.bytes(), queue_for(target));
    } else if (whole) {
      finish();
      copy_bytes(target->address(), source.address(), source.bytes(), unqueued(context_));
    } else {
      copy_between_memories(target, source, region);
    }
  } else if (!whole) {
    for (const Block& block : blocks_of(*target, source, region)) {
      copy_block(target->address(), source.address(), block, queue_for(target));
    }
  } else if (source.bytes() > 0) {
    copy_bytes(target->address(), source.address(), source.bytes(), queue_for(target));
  }
}

void CopyBatch::copy_between_memories(const TensorPtr& target, const Tensor& source,
                                      const Region& region) {
  Shape shape = source.shape();
  Region gathering;
  Region scattering;
  for (const AxisRange& range : region) {
    shape[range.axis] = range.count;
    gathering.push_back({range.axis, 0, range.source, range.count});
    scattering.push_back({range.axis, range.target, 0, range.count});
  }
  const TensorPtr there = Tensor::allocate(source.memory(), source.type(), shape, Fill::kAnything);
  const TensorPtr here = Tensor::allocate(target->memory(), source.type(), shape, Fill::kAnything);
  // The caller's stream belongs to one GPU only.
  finish();
  CopyBatch stepwise({.tally = context_.tally});
  stepwise.copy(there, source, gathering);
  stepwise.copy(here, *there);
  stepwise.copy(target, *here, scattering);
  stepwise.finish();
}

void CopyBatch::zero(const TensorPtr& target, const Region& region) {
  if (target->bytes() == 0) {
    return;
  }
  if (!covers(region, *target)) {
    for (const Block& block : blocks_of(*target, *target, region)) {
      zero_block(target->address(), block, queue_for(target));
    }
  } else if (target->memory().kind() == MemoryKind::kCuda) {
    const int64_t bytes = target->bytes();
    zero_block(target->address(), {.row_bytes = bytes, .target_pitch = bytes}, queue_for(target));
  } else {
    target->memory().zero(target->address().data, target->bytes());
  }
}

void CopyBatch::upload(const TensorPtr& target, const void* data) {
  if (target->bytes() > 0) {
    copy_bytes(target->address(), host_address(data), target->bytes(),
               target->memory().on_host() ? CopyContext{} : queue_for(target));
  }
}

TensorPtr CopyBatch::allocate_zeros(Memory& memory, ElementType type, Shape shape) {
  const bool on_gpu = memory.kind() == MemoryKind::kCuda;
  TensorPtr tensor =
      Tensor::allocate(memory, type, std::move(shape), on_gpu ? Fill::kAnything : Fill::kZeros);
  if (on_gpu) {
    zero(tensor);
  }
  return tensor;
}

}  // namespace ortbind::core
