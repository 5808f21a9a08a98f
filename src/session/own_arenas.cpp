#include "session/own_arenas.hpp"

#include <optional>

#include "device/cuda_memory.hpp"
#include "session/session.hpp"

namespace ortbind::core {
namespace {

constexpr const char* kUseEnvAllocators = "session.use_env_allocators";

/// Whether an allocation from `source` counts as one from `arena`, which no other thread is using.
/// Handles cannot be compared, since ORT makes a new one for each caller.
bool counts_in(const OrtAllocator* arena, OrtAllocator* source) {
  const int64_t before = statistic_of(arena, "NumAllocs");
  void* data = nullptr;
  check(ort().AllocatorAlloc(source, 1, &data), Code::kOutOfMemory, "out of memory");
  check(ort().AllocatorFree(source, data));
  return statistic_of(arena, "NumAllocs") != before;
}

/// A session that gets the environment's allocators, some of which ORT gives out in no other way.
BuiltinSession open_on_env_allocators(int gpu) {
  return open_builtin(graphs::identity(ElementType::kFloat32), [gpu](OrtSessionOptions& options) {
    check(ort().AddSessionConfigEntry(&options, kUseEnvAllocators, "1"));
    attach_provider(cuda_provider(), gpu, {}, options);
  });
}

bool has_own_arena(const Session& session, const CudaMemory& memory,
                   const std::optional<BuiltinSession>& neighbour) {
  const auto allocator_of = [&memory](const OrtSession* owner) {
    return create<OrtAllocator>(ort().CreateAllocator, owner, memory.info());
  };
  const auto arena = allocator_of(session.native());
  // An allocator that counts nothing is no arena, and hands what is freed to the driver. The
  // stand-alone CUDA plugin gives one arena to all sessions, and so to the allocator session.
  return counts_in(arena.get(), arena.get()) && !counts_in(arena.get(), memory.arena()) &&
         !(neighbour && counts_in(arena.get(), allocator_of(neighbour->native()).get()));
}

}  // namespace

void require_own_arenas(const Session& session, const Options& options) {
  CudaMemory& gpu = CudaMemory::from(session.memory());
  CudaMemory& pinned = CudaMemory::get(gpu.gpu(), MemoryKind::kPinned);
  const DeviceScope scope(gpu);
  // Opening a session, or freeing to the driver, waits for the whole GPU.
  const std::shared_lock no_capture(gpu.capture_mutex());
  std::optional<BuiltinSession> neighbour;
  if (options.string(text("config.", kUseEnvAllocators)) == "1") {
    neighbour = open_on_env_allocators(gpu.gpu());
  }
  for (const CudaMemory* memory : {&gpu, &pinned}) {
    if (!has_own_arena(session, *memory, neighbour)) {
      fail(Code::kUnsupported, "graph_capture needs the session to have an arena of its own in ",
           memory->name(), ", or a replay could overwrite other tensors. The stand-alone CUDA ",
           "plugin shares its arenas, and so does session.use_env_allocators; use ONNX Runtime's ",
           "built-in CUDA provider with its default allocators, or turn graph_capture off");
    }
  }
}

}  // namespace ortbind::core
