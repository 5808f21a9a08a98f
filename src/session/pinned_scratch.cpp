#include "session/pinned_scratch.hpp"

#include "device/cuda_memory.hpp"
#include "session/session.hpp"

namespace ortbind::core {

PinnedScratch::PinnedScratch(const Session& session) {
  constexpr uint32_t kFixedIn = 30;
  // A version that cannot be read gets the workaround, which does no harm.
  const uint32_t version = Runtime::get().library().minor_version;
  if (version < kFixedIn || version == UINT32_MAX) {
    const Memory& pinned = CudaMemory::get(session.device().id, MemoryKind::kPinned);
    arena_ = create<OrtAllocator>(ort().CreateAllocator, session.native(), pinned.info());
    allocations_before_ = statistic_of(arena_.get(), "NumAllocs");
  }
}

void PinnedScratch::keep() const {
  if (!arena_ || statistic_of(arena_.get(), "NumAllocs") == allocations_before_) {
    return;
  }
  // The arena serves a request from the start of the smallest free block that fits, and writes
  // nothing there. So the smallest pieces, taken until one unbroken stretch of them could have held
  // all the tables, cover every place where one can be. Twice the peak allows for gaps.
  constexpr int64_t kPiece = 256;
  const int64_t wanted =
      2 * (statistic_of(arena_.get(), "MaxInUse") - statistic_of(arena_.get(), "InUse"));
  const char* next = nullptr;
  for (int64_t stretch = 0; stretch < wanted;) {
    const auto* piece =
        static_cast<const char*>(ask<void*>(ort().AllocatorAlloc, arena_.get(), size_t{kPiece}));
    stretch = piece == next ? stretch + kPiece : kPiece;
    next = piece + kPiece;
  }
}

}  // namespace ortbind::core
