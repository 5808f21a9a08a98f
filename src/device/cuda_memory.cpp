#include "device/cuda_memory.hpp"

#include <algorithm>
#include <bit>
#include <exception>
#include <limits>
#include <utility>

#include "device/growing_list.hpp"
#include "device/provider.hpp"

namespace ortbind::core {
namespace {

constexpr int kRelaxedCapture = 2;
constexpr unsigned kNonBlocking = 1;
/// Giving memory back waits for the whole GPU, which less than this is not worth.
constexpr int64_t kLeastIdleBytes = int64_t{1} << 20;

/// The arena asks the driver for just what is requested, so that all of it can be given back. Sizes
/// are rounded up by at most an eighth, so that tensors of nearly one size reuse the same blocks.
int64_t size_class(int64_t bytes) {
  constexpr int64_t kLargestStep = int64_t{32} << 20;
  const auto floor = static_cast<int64_t>(std::bit_floor(static_cast<uint64_t>(bytes)));
  const int64_t step = std::clamp<int64_t>(floor / 8, 256, kLargestStep);
  return (bytes + step - 1) / step * step;
}

/// Sets a thread up for work on one GPU, and returns what `leave_gpu` needs to undo that.
Memory::Saved enter_gpu(int gpu) {
  const CudaRuntime::Choice before = cuda().choose(gpu);
  // While ORT captures a graph, CUDA refuses allocations by threads that are not in this mode.
  int mode = kRelaxedCapture;
  cuda().exchange_capture_mode(&mode);
  return {.gpu = before.gpu, .capture_mode = mode, .context = before.context};
}

void leave_gpu(int gpu, const Memory::Saved& saved) noexcept {
  const CudaRuntime& runtime = cuda();
  if (std::uncaught_exceptions() > 0) {
    // ORT leaves a failed allocation's error behind, where the next launch would find it.
    runtime.take_last_error();
  }
  int mode = saved.capture_mode;
  runtime.exchange_capture_mode(&mode);
  if (saved.gpu != gpu) {
    runtime.restore({saved.gpu, saved.context});
  }
}

/// A DeviceScope for a GPU that has no Memory yet.
class StartingScope {
 public:
  explicit StartingScope(int gpu) : gpu_(gpu), saved_(enter_gpu(gpu)) {}
  ~StartingScope() { leave_gpu(gpu_, saved_); }
  StartingScope(const StartingScope&) = delete;
  StartingScope& operator=(const StartingScope&) = delete;

 private:
  int gpu_;
  Memory::Saved saved_;
};

/// ORT waits for the whole GPU here, but nothing can be capturing on one that has not started.
const BuiltinSession* open_allocator_session(int gpu) {
  const auto attach = [gpu](OrtSessionOptions& options) {
    const ProviderSettings settings = {.options = {{"arena_extend_strategy", "kSameAsRequested"}}};
    attach_provider(cuda_provider(), gpu, settings, options);
  };
  try {
    const StartingScope scope(gpu);
    return new BuiltinSession(open_builtin(graphs::identity(ElementType::kFloat32), attach));
  } catch (const Error& error) {
    fail(error.code() == Code::kOutOfMemory ? Code::kOutOfMemory : Code::kDeviceUnavailable,
         "cuda:", gpu, " did not start: ", error.what());
  }
}

struct StartedGpu {
  CudaMemory* device;
  CudaMemory* pinned;
};

GrowingList<StartedGpu> started_gpus;

const StartedGpu* find_started_gpu(int gpu) {
  return started_gpus.find([gpu](const StartedGpu& each) { return each.device->gpu() == gpu; });
}

CudaRuntime::Stream stream_of(const CopyContext& context) {
  return context.stream != nullptr ? context.stream : own_stream();
}

}  // namespace

CudaMemory& CudaMemory::get(int gpu, MemoryKind kind) {
  cuda().check_gpu(gpu);
  const StartedGpu* started = find_started_gpu(gpu);
  if (started == nullptr) {
    // Only the first use of a GPU takes this.
    static Mutex<LockRank::kGpuStart> starting_gpu_mutex;
    const std::scoped_lock lock(starting_gpu_mutex);
    started = find_started_gpu(gpu);
    if (started == nullptr) {
      const BuiltinSession& session = *open_allocator_session(gpu);
      const auto open = [&](MemoryKind of, const char* name, OrtMemType type) {
        const auto info =
            create<OrtMemoryInfo>(ort().CreateMemoryInfo, name, OrtDeviceAllocator, gpu, type);
        return new CudaMemory(gpu, of, session, DeviceAllocator(session, info.get()));
      };
      started = &started_gpus.add({open(MemoryKind::kCuda, "Cuda", OrtMemTypeDefault),
                                   open(MemoryKind::kPinned, "CudaPinned", OrtMemTypeCPUOutput)});
    }
  }
  return kind == MemoryKind::kPinned ? *started->pinned : *started->device;
}

AnyGpuScope::AnyGpuScope() {
  if (cuda().current_choice().context != nullptr) {
    return;
  }
  const StartedGpu* gpu = find_started_gpu(0);
  if (gpu == nullptr) {
    gpu = started_gpus.find([](const StartedGpu& /*any*/) { return true; });
  }
  if (gpu != nullptr) {
    scope_.emplace(*gpu->device);
  }
}

CudaMemory::CudaMemory(int gpu, MemoryKind kind, const BuiltinSession& allocator_session,
                       DeviceAllocator allocator)
    : Memory(text(kind == MemoryKind::kPinned ? "cuda-pinned:" : "cuda:", gpu), kind,
             allocator.info()),
      gpu_(gpu),
      allocator_session_(allocator_session),
      allocator_(std::move(allocator)) {}

Memory::Saved CudaMemory::enter() { return enter_gpu(gpu_); }

void CudaMemory::leave(const Saved& saved) noexcept { leave_gpu(gpu_, saved); }

void* CudaMemory::acquire(int64_t bytes, Fill fill) {
  const DeviceScope scope(*this);
  void* data = nullptr;
  try {
    data = allocator_.allocate(size_class(bytes), *this);
  } catch (const Error&) {
    // The arena may be holding the memory in blocks of the wrong size.
    cuda().take_last_error();
    free_unused_regions();
    data = allocator_.allocate(bytes, *this);
  }
  try {
    bound_idle_bytes();
    if (fill == Fill::kZeros) {
      zero(data, bytes);
    }
  } catch (...) {
    release(data);
    throw;
  }
  return data;
}

void CudaMemory::release(void* data) {
  allocator_.release(data);
  freed_since_shrink_ = true;
  freed_since_look_ = true;
}

int64_t CudaMemory::idle_bytes() const {
  return statistic_of(arena(), "TotalAllocated") - statistic_of(arena(), "InUse");
}

// Each miss adds a region to the arena, and regions never merge, so those of outgrown sizes would
// pile up. All of the arena is idle once its tensors are freed, so it is its size that is bounded.
void CudaMemory::bound_idle_bytes() {
  if (on_host()) {
    return;
  }
  const int64_t peak = raise_to(peak_bytes_, live_bytes());
  const int64_t size = statistic_of(arena(), "TotalAllocated");
  const bool has_grown = arena_bytes_.exchange(size) < size;
  if (has_grown && size > std::max(2 * peak, kLeastIdleBytes)) {
    free_unused_regions();
  }
}

void CudaMemory::give_back_idle() {
  if (freed_since_shrink_ && idle_bytes() >= kLeastIdleBytes) {
    shrink();
  }
}

bool CudaMemory::holds_more_than_is_free() {
  if (!freed_since_look_.exchange(false)) {
    return false;
  }
  const int64_t idle = idle_bytes();
  if (idle < kLeastIdleBytes) {
    return false;
  }
  const DeviceScope scope(*this);
  size_t free = 0;
  size_t total = 0;
  cuda().check(cuda().memory_info(&free, &total), "asking for the free memory");
  return std::cmp_greater(idle, free);
}

void CudaMemory::shrink() {
  free_unused_regions();
  peak_bytes_ = live_bytes();
}

void CudaMemory::free_unused_regions() {
  if (on_host()) {
    return;
  }
  const DeviceScope scope(*this);
  // cudaFree waits for the whole GPU.
  const std::shared_lock no_capture(capture_mutex_);
  freed_since_shrink_ = false;
  const auto options = create<OrtRunOptions>(ort().CreateRunOptions);
  check(ort().AddRunConfigEntry(options.get(), kShrinkOption, text("gpu:", gpu_).c_str()));
  const std::array<int64_t, 1> empty = {0};
  const auto input = view_value(info(), nullptr, 0, ElementType::kFloat32, empty);
  const auto output = view_value(info(), nullptr, 0, ElementType::kFloat32, empty);
  allocator_session_.run(std::array<const OrtValue*, 1>{input.get()}, output.get(), options.get());
  arena_bytes_ = statistic_of(arena(), "TotalAllocated");
}

void CudaMemory::check_pointer(const void* data) const {
  const AnyGpuScope scope;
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
  const std::scoped_lock lock(streams_mutex_);
  CudaRuntime::Stream& stream = transfer_streams_[inward ? 0 : 1];
  if (stream == nullptr) {
    const DeviceScope scope(*this);
    cuda().check(cuda().create_stream(&stream, kNonBlocking), "creating a stream");
  }
  return stream;
}

}  // namespace ortbind::core
