#include "session/pinned_scratch.hpp"

#include "device/cuda_memory.hpp"
#include "runtime/options.hpp"
#include "session/session.hpp"

namespace ortbind::core {

PinnedScratch::PinnedScratch(const Session& session)
    : arena_(
          create<OrtAllocator>(ort().CreateAllocator, session.native(),
                               CudaMemory::get(session.device().id, MemoryKind::kPinned).info())),
      allocations_before_(statistic("num_allocs")) {}

int64_t PinnedScratch::statistic(std::string_view name) const {
  for (const auto& [key, value] : statistics_of(arena_.get())) {
    if (key == name) {
      return parse_integer(value).value_or(0);
    }
  }
  return 0;
}

void PinnedScratch::keep() const {
  if (statistic("num_allocs") == allocations_before_) {
    return;
  }
  // The arena serves a request from the start of the smallest free block that fits, and writes
  // nothing there. So the smallest pieces, taken until one unbroken stretch of them could have held
  // all the tables, cover every place where one can be. Twice the peak allows for gaps.
  constexpr int64_t kPiece = 256;
  const int64_t wanted = 2 * (statistic("max_in_use") - statistic("in_use"));
  const char* next = nullptr;
  for (int64_t stretch = 0; stretch < wanted;) {
    const auto* piece =
        static_cast<const char*>(ask<void*>(ort().AllocatorAlloc, arena_.get(), size_t{kPiece}));
    stretch = piece == next ? stretch + kPiece : kPiece;
    next = piece + kPiece;
  }
}

}  // namespace ortbind::core
