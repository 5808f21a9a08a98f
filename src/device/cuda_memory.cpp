#include "device/cuda_memory.hpp"

#include <algorithm>
#include <bit>
#include <exception>
#include <limits>
#include <map>

#include "device/provider.hpp"

namespace ortbind::core {
namespace {

constexpr int kRelaxedCapture = 2;
constexpr unsigned kNonBlocking = 1;

/// The arena asks the driver for just what is requested, so that all of it can be given back. Sizes
/// are rounded up by at most an eighth, so that tensors of nearly one size reuse the same blocks.
int64_t size_class(int64_t bytes) {
  constexpr int64_t kLargestStep = int64_t{32} << 20;
  const auto floor = static_cast<int64_t>(std::bit_floor(static_cast<uint64_t>(bytes)));
  const int64_t step = std::clamp<int64_t>(floor / 8, 256, kLargestStep);
  return (bytes + step - 1) / step * step;
}

const BuiltinSession* open_allocator_session(int gpu) {
  const auto attach = [gpu](OrtSessionOptions& options) {
    const ProviderSettings settings = {.options = {{"arena_extend_strategy", "kSameAsRequested"}}};
    attach_provider(cuda_provider(), gpu, settings, options);
  };
  // There is no scope for this GPU yet, and ORT makes it current.
  const int before = cuda().current_gpu();
  const std::shared_lock no_capture(capture_mutex());
  try {
    auto* allocator_session =
        new BuiltinSession(open_builtin(graphs::identity(ElementType::kFloat32), attach));
    cuda().set_device(before);
    return allocator_session;
  } catch (const Error& error) {
    cuda().set_device(before);
    cuda().take_last_error();
    fail(error.code() == Code::kOutOfMemory ? Code::kOutOfMemory : Code::kDeviceUnavailable,
         "cuda:", gpu, " did not start: ", error.what());
  }
}

CudaRuntime::Stream stream_of(const CopyContext& context) {
  return context.stream != nullptr ? context.stream : own_stream();
}

}  // namespace

CudaMemory& CudaMemory::get(int gpu, MemoryKind kind) {
  struct Gpu {
    const BuiltinSession* allocator_session = nullptr;
    std::map<MemoryKind, CudaMemory*> memories;
  };
  static std::mutex mutex;
  static auto* const gpus = new std::map<int, Gpu>;

  cuda().check_gpu(gpu);
  const std::scoped_lock lock(mutex);
  Gpu& entry = (*gpus)[gpu];
  if (entry.allocator_session == nullptr) {
    entry.allocator_session = open_allocator_session(gpu);
  }
  CudaMemory*& memory = entry.memories[kind];
  if (memory == nullptr) {
    const bool pinned = kind == MemoryKind::kPinned;
    const auto info = create<OrtMemoryInfo>(ort().CreateMemoryInfo, pinned ? "CudaPinned" : "Cuda",
                                            OrtDeviceAllocator, gpu,
                                            pinned ? OrtMemTypeCPUOutput : OrtMemTypeDefault);
    memory = new CudaMemory(gpu, kind, *entry.allocator_session,
                            DeviceAllocator(*entry.allocator_session, info.get()));
  }
  return *memory;
}

CudaMemory::CudaMemory(int gpu, MemoryKind kind, const BuiltinSession& allocator_session,
                       DeviceAllocator allocator)
    : Memory(text(kind == MemoryKind::kPinned ? "cuda-pinned:" : "cuda:", gpu), kind,
             allocator.info()),
      gpu_(gpu),
      allocator_session_(allocator_session),
      allocator_(std::move(allocator)) {}

Memory::Saved CudaMemory::enter() {
  const CudaRuntime& runtime = cuda();
  Saved saved{.capture_mode = kRelaxedCapture};
  runtime.check(runtime.get_device(&saved.gpu), "asking for the current GPU");
  if (saved.gpu != gpu_) {
    runtime.check(runtime.set_device(gpu_), "choosing a GPU");
  }
  // While ORT captures a graph, CUDA refuses allocations by threads that are not in this mode.
  runtime.exchange_capture_mode(&saved.capture_mode);
  return saved;
}

void CudaMemory::leave(const Saved& saved) noexcept {
  const CudaRuntime& runtime = cuda();
  if (std::uncaught_exceptions() > 0) {
    // ORT leaves a failed allocation's error behind, where the next launch would find it.
    runtime.take_last_error();
  }
  int mode = saved.capture_mode;
  runtime.exchange_capture_mode(&mode);
  if (saved.gpu != gpu_) {
    runtime.set_device(saved.gpu);
  }
}

void* CudaMemory::acquire(int64_t bytes, Fill fill) {
  const DeviceScope scope(*this);
  void* data = nullptr;
  try {
    data = allocator_.allocate(size_class(bytes), *this);
  } catch (const Error&) {
    // The arena may be holding the memory in blocks of the wrong size.
    cuda().take_last_error();
    shrink();
    data = allocator_.allocate(bytes, *this);
  }
  try {
    if (fill == Fill::kZeros) {
      zero(data, bytes);
    }
  } catch (...) {
    release(data);
    throw;
  }
  return data;
}

void CudaMemory::shrink() {
  if (on_host()) {
    return;
  }
  const DeviceScope scope(*this);
  const auto options = create<OrtRunOptions>(ort().CreateRunOptions);
  check(ort().AddRunConfigEntry(options.get(), kShrinkOption, text("gpu:", gpu_).c_str()));
  const std::array<int64_t, 1> empty = {0};
  const auto input = view_value(info(), nullptr, 0, ElementType::kFloat32, empty);
  const auto output = view_value(info(), nullptr, 0, ElementType::kFloat32, empty);
  allocator_session_.run(std::array<const OrtValue*, 1>{input.get()}, output.get(), options.get());
}

void CudaMemory::check_pointer(const void* data) const {
  CudaRuntime::PointerAttributes found;
  if (cuda().pointer_attributes(&found, data) != 0) {
    cuda().take_last_error();
    found.kind = CudaRuntime::kUnregistered;
  }
  const bool right = on_host() ? found.kind == CudaRuntime::kPinned
                               : found.kind == CudaRuntime::kManaged ||
                                     (found.kind == CudaRuntime::kDevice && found.gpu == gpu_);
  if (!right) {
    const char* host = found.kind == CudaRuntime::kPinned ? "pinned" : "ordinary";
    fail(Code::kInvalidArgument, "the pointer is not in ", name(), "; CUDA says that it is ",
         found.kind >= CudaRuntime::kDevice ? text("in cuda:", found.gpu)
                                            : text(host, " host memory"));
  }
}

void CudaMemory::zero(void* data, int64_t bytes) {
  if (on_host()) {
    Memory::zero(data, bytes);
    return;
  }
  const DeviceScope scope(*this);
  cuda().check(cuda().fill(data, 0, static_cast<size_t>(bytes), own_stream()), "zeroing memory");
  cuda().wait_for(own_stream());
}

void CudaMemory::copy(Address target, Address source, int64_t bytes, const CopyContext& context) {
  if (on_host()) {
    Memory::copy(target, source, bytes, context);
    return;
  }
  const CudaRuntime& runtime = cuda();
  const DeviceScope scope(*this);
  const auto size = static_cast<size_t>(bytes);
  CudaRuntime::Stream stream = stream_of(context);
  CudaRuntime::Status status = 0;
  if (source.memory->on_host()) {
    status = runtime.copy(target.data, source.data, size, CudaRuntime::kHostToDevice, stream);
  } else if (target.memory->on_host()) {
    status = runtime.copy(target.data, source.data, size, CudaRuntime::kDeviceToHost, stream);
  } else if (source.memory == target.memory) {
    status = runtime.copy(target.data, source.data, size, CudaRuntime::kDeviceToDevice, stream);
  } else {
    status = runtime.copy_peer(target.data, from(*target.memory).gpu_, source.data,
                               from(*source.memory).gpu_, size, stream);
  }
  runtime.check(status, "copying a tensor");
  if (!context.queued) {
    runtime.wait_for(stream);
  }
}

bool CudaMemory::select(void* target, void* source, const Selection& selection,
                        const CopyContext& context) {
  if (on_host()) {
    return Memory::select(target, source, selection, context);
  }
  const CudaRuntime& runtime = cuda();
  const DeviceScope scope(*this);
  CudaRuntime::Stream stream = stream_of(context);
  const auto target_pitch = static_cast<size_t>(selection.width() * selection.item_bytes);
  const auto source_pitch = static_cast<size_t>(selection.extent * selection.item_bytes);
  const auto rows = static_cast<size_t>(selection.outer);
  const bool at_once =
      rows > 1 && std::max(target_pitch, source_pitch) <= std::numeric_limits<int32_t>::max();
  CudaRuntime::Status status = 0;
  selection.for_each_span([&](int64_t target_offset, int64_t source_offset, int64_t bytes) {
    char* to = static_cast<char*>(target) + target_offset;
    const char* from = static_cast<char*>(source) + source_offset;
    const auto size = static_cast<size_t>(bytes);
    if (at_once && status == 0) {
      status = runtime.copy_rows(to, target_pitch, from, source_pitch, size, rows,
                                 CudaRuntime::kDeviceToDevice, stream);
    }
    for (size_t row = 0; !at_once && status == 0 && row < rows; ++row) {
      status = runtime.copy(to + (row * target_pitch), from + (row * source_pitch), size,
                            CudaRuntime::kDeviceToDevice, stream);
    }
  });
  // Also after a failure: the copies before it must not outlive their memory.
  runtime.wait_for(stream);
  runtime.check(status, "copying part of a tensor");
  return true;
}

bool CudaMemory::write_block(void* target, void* source, const Block& block,
                             const CopyContext& context) {
  if (on_host()) {
    return Memory::write_block(target, source, block, context);
  }
  const CudaRuntime& runtime = cuda();
  const DeviceScope scope(*this);
  CudaRuntime::Stream stream = stream_of(context);
  const auto size = static_cast<size_t>(block.row_bytes);
  const auto rows = static_cast<size_t>(block.rows);
  const auto target_pitch = static_cast<size_t>(block.target_pitch);
  const auto source_pitch = static_cast<size_t>(block.source_pitch);
  const bool at_once =
      rows > 1 && std::max(target_pitch, source_pitch) <= std::numeric_limits<int32_t>::max();
  CudaRuntime::Status status = 0;
  for (size_t row = 0; status == 0 && row < (at_once ? 1 : rows); ++row) {
    char* to = static_cast<char*>(target) + block.target_offset + (row * target_pitch);
    if (source == nullptr) {
      status = at_once ? runtime.fill_rows(to, target_pitch, 0, size, rows, stream)
                       : runtime.fill(to, 0, size, stream);
      continue;
    }
    const char* from = static_cast<char*>(source) + block.source_offset + (row * source_pitch);
    status = at_once ? runtime.copy_rows(to, target_pitch, from, source_pitch, size, rows,
                                         CudaRuntime::kDeviceToDevice, stream)
                     : runtime.copy(to, from, size, CudaRuntime::kDeviceToDevice, stream);
  }
  if (!context.queued) {
    runtime.wait_for(stream);
  }
  runtime.check(status, "writing part of a tensor");
  return true;
}

void CudaMemory::check_stream(CudaRuntime::Stream stream) {
  // Older runtimes cannot name a stream's GPU, but all refuse to record another one's event on it.
  const CudaRuntime& runtime = cuda();
  const DeviceScope scope(*this);
  CudaRuntime::Event event = nullptr;
  runtime.check(runtime.create_event(&event, 0), "creating an event");
  const CudaRuntime::Status status = runtime.record_event(event, stream);
  runtime.destroy_event(event);
  if (status != 0) {
    fail(Code::kInvalidArgument, "the stream is not a live stream of ", name(), ": ",
         runtime.error_string(status));
  }
}

CudaRuntime::Stream CudaMemory::transfer_stream(bool inward) {
  const std::scoped_lock lock(mutex_);
  CudaRuntime::Stream& stream = transfer_streams_[inward ? 0 : 1];
  if (stream == nullptr) {
    const DeviceScope scope(*this);
    cuda().check(cuda().create_stream(&stream, kNonBlocking), "creating a stream");
  }
  return stream;
}

}  // namespace ortbind::core
