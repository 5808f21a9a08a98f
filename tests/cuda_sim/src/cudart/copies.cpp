// Copies and fills, and when each of them blocks the host.
#include <cuda_runtime_api.h>

#include <cstring>
#include <memory>
#include <vector>

#include "address_space.h"
#include "call.h"
#include "capture.h"
#include "ledger.h"
#include "scheduler.h"
#include "settings.h"

using namespace cuda_sim;

namespace {

// `height` rows of `width` bytes. A plain copy has one row.
struct Copy {
  void* target;
  size_t target_pitch;
  const void* source;
  size_t source_pitch;
  size_t width;
  size_t height;

  static Copy plain(void* target, const void* source, size_t size) {
    return {.target = target,
            .target_pitch = size,
            .source = source,
            .source_pitch = size,
            .width = size,
            .height = 1};
  }

  [[nodiscard]] size_t extent(size_t pitch) const { return ((height - 1) * pitch) + width; }
  [[nodiscard]] Place from() const { return memory().find(source, extent(source_pitch)); }
  [[nodiscard]] Place to() const { return memory().find(target, extent(target_pitch)); }

  void perform(const std::byte* source_bytes) const {
    std::byte* target_bytes = to().bytes;
    for (size_t row = 0; row < height; ++row) {
      std::memmove(target_bytes + (row * target_pitch), source_bytes + (row * source_pitch), width);
    }
  }
};

void check_direction(cudaMemcpyKind kind, MemoryKind from, MemoryKind to) {
  if (kind == cudaMemcpyDefault) {
    return;
  }
  // Pinned memory has an address on both sides.
  const auto fits = [](bool said_device, MemoryKind real) {
    return real == MemoryKind::kPinned || said_device == (real == MemoryKind::kDevice);
  };
  const bool from_device = kind == cudaMemcpyDeviceToHost || kind == cudaMemcpyDeviceToDevice;
  const bool to_device = kind == cudaMemcpyHostToDevice || kind == cudaMemcpyDeviceToDevice;
  if (!fits(from_device, from) || !fits(to_device, to)) {
    violation(cudaErrorInvalidValue, "a copy's direction does not match its addresses");
  }
}

void count_copy(const Place& from, const Place& to, size_t size) {
  const auto count = [&](Total copies, Total bytes) {
    ledger().add(copies);
    ledger().add(bytes, static_cast<int64_t>(size));
  };
  const bool from_device = from.kind == MemoryKind::kDevice;
  const bool to_device = to.kind == MemoryKind::kDevice;
  if (from_device && to_device && from.device == to.device) {
    count(Total::kDeviceToDeviceCopies, Total::kDeviceToDeviceBytes);
  } else if (from_device && to_device) {
    count(Total::kPeerCopies, Total::kPeerBytes);
  } else if (from_device) {
    count(Total::kDeviceToHostCopies, Total::kDeviceToHostBytes);
  } else if (to_device) {
    count(Total::kHostToDeviceCopies, Total::kHostToDeviceBytes);
  } else {
    count(Total::kHostToHostCopies, Total::kHostToHostBytes);
  }
  const bool pageable = from.kind == MemoryKind::kPageable || to.kind == MemoryKind::kPageable;
  if (pageable && from_device != to_device) {
    ledger().add(Total::kPageableCopies);
  }
}

enum class Form : uint8_t { kSynchronous, kAsynchronous };

// Even the synchronous form may return before a copy from pageable or device memory has arrived on
// a GPU, and even the asynchronous form has finished a copy into pageable memory.
bool finishes_before_return(Form form, MemoryKind from, MemoryKind to) {
  if (to == MemoryKind::kDevice) {
    return form == Form::kSynchronous && from == MemoryKind::kPinned;
  }
  return form == Form::kSynchronous || to == MemoryKind::kPageable || from != MemoryKind::kDevice;
}

void issue(const Copy& copy, cudaMemcpyKind kind, cudaStream_t handle, Form form) {
  const std::shared_ptr<Stream> stream = scheduler().stream(handle);
  if (copy.width == 0 || copy.height == 0) {
    return;
  }
  if (copy.source == nullptr || copy.target == nullptr) {
    violation(cudaErrorInvalidValue, "a copy from or to NULL");
  }
  if (copy.width > copy.source_pitch || copy.width > copy.target_pitch) {
    violation(cudaErrorInvalidPitchValue, "a copy's rows are wider than their pitch");
  }
  const Place from = copy.from();
  const Place to = copy.to();
  check_direction(kind, from.kind, to.kind);
  inject_fault(settings().fail_copy, cudaErrorUnknown);

  Work work{.count = [=] { count_copy(from, to, copy.width * copy.height); },
            .perform = [copy] { copy.perform(copy.from().bytes); }};
  if (stream->capture) {
    scheduler().issue(stream, work);
    return;
  }
  if (from.kind == MemoryKind::kPageable && to.kind == MemoryKind::kDevice) {
    if (form == Form::kSynchronous) {
      scheduler().wait(scheduler().end_of(stream));
    }
    // The driver stages pageable memory during the call. Pinned memory is read when the copy runs.
    const auto staged = std::make_shared<std::vector<std::byte>>(
        from.bytes, from.bytes + copy.extent(copy.source_pitch));
    work.perform = [copy, staged] { copy.perform(staged->data()); };
  }
  scheduler().issue(stream, work);
  if (finishes_before_return(form, from.kind, to.kind)) {
    scheduler().wait(scheduler().end_of(stream));
  }
}

std::byte* bytes_to_fill(void* address, size_t size) {
  const Place place = memory().find(address, size);
  if (place.kind == MemoryKind::kPageable) {
    violation(cudaErrorInvalidValue, "a fill of memory that CUDA did not allocate");
  }
  return place.bytes;
}

}  // namespace

cudaError_t cudaMemcpy(void* dst, const void* src, size_t count, cudaMemcpyKind kind) {
  return call([&] { issue(Copy::plain(dst, src, count), kind, nullptr, Form::kSynchronous); });
}

cudaError_t cudaMemcpyAsync(void* dst, const void* src, size_t count, cudaMemcpyKind kind,
                            cudaStream_t stream) {
  return call([&] { issue(Copy::plain(dst, src, count), kind, stream, Form::kAsynchronous); });
}

cudaError_t cudaMemcpy2DAsync(void* dst, size_t dpitch, const void* src, size_t spitch,
                              size_t width, size_t height, cudaMemcpyKind kind,
                              cudaStream_t stream) {
  const Copy copy{.target = dst,
                  .target_pitch = dpitch,
                  .source = src,
                  .source_pitch = spitch,
                  .width = width,
                  .height = height};
  return call([&] { issue(copy, kind, stream, Form::kAsynchronous); });
}

cudaError_t cudaMemcpyPeerAsync(void* dst, int dstDevice, const void* src, int srcDevice,
                                size_t count, cudaStream_t stream) {
  return call([&] {
    require_device(dstDevice);
    require_device(srcDevice);
    const Copy copy = Copy::plain(dst, src, count);
    if (count > 0 && (copy.to().device != dstDevice || copy.from().device != srcDevice)) {
      violation(cudaErrorInvalidValue, "a peer copy names the wrong GPU for an address");
    }
    issue(copy, cudaMemcpyDeviceToDevice, stream, Form::kAsynchronous);
  });
}

cudaError_t cudaMemset2DAsync(void* devPtr, size_t pitch, int value, size_t width, size_t height,
                              cudaStream_t stream) {
  return call([&] {
    if (width == 0 || height == 0) {
      return;
    }
    if (width > pitch) {
      violation(cudaErrorInvalidPitchValue, "a fill's rows are wider than their pitch");
    }
    const size_t extent = ((height - 1) * pitch) + width;
    bytes_to_fill(devPtr, extent);
    const auto count = [=] {
      ledger().add(Total::kMemsets);
      ledger().add(Total::kMemsetBytes, static_cast<int64_t>(width * height));
    };
    const auto perform = [=] {
      std::byte* bytes = bytes_to_fill(devPtr, extent);
      for (size_t row = 0; row < height; ++row) {
        std::memset(bytes + (row * pitch), value, width);
      }
    };
    scheduler().issue(scheduler().stream(stream), {.count = count, .perform = perform});
  });
}

cudaError_t cudaMemsetAsync(void* devPtr, int value, size_t count, cudaStream_t stream) {
  return cudaMemset2DAsync(devPtr, count, value, count, 1, stream);
}

// Despite its name, it does not wait for a fill of device memory.
cudaError_t cudaMemset(void* devPtr, int value, size_t count) {
  return cudaMemsetAsync(devPtr, value, count, nullptr);
}
