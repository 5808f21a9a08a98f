#include "device/memory.hpp"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <mutex>

#include "runtime/lock_order.hpp"
#include "runtime/owned.hpp"

namespace ortbind::core {
namespace {

std::atomic<Memory*> newest_memory{nullptr};

class HostMemory final : public Memory {
 public:
  HostMemory()
      : Memory(
            "cpu", MemoryKind::kHost,
            ask<OrtMemoryInfo*>(ort().CreateCpuMemoryInfo, OrtDeviceAllocator, OrtMemTypeDefault)) {
  }

  void release(void* data) override {
    auto* aligned = static_cast<unsigned char*>(data);
    std::free(aligned - aligned[-1]);
  }

 private:
  static constexpr size_t kAlignment = 64;

  /// Aligns by hand, since only calloc gets large zeroed blocks without touching their pages. The
  /// byte before the data says where the block starts.
  void* acquire(int64_t bytes, Fill fill) override {
    const size_t size = static_cast<size_t>(bytes) + kAlignment;
    void* block = fill == Fill::kZeros ? std::calloc(size, 1) : std::malloc(size);
    if (block == nullptr) {
      fail(Code::kOutOfMemory, "out of memory: cannot allocate ", bytes, " bytes in cpu");
    }
    const size_t offset = kAlignment - (reinterpret_cast<uintptr_t>(block) % kAlignment);
    unsigned char* aligned = static_cast<unsigned char*>(block) + offset;
    aligned[-1] = static_cast<unsigned char>(offset);
    return aligned;
  }
};

size_t run_threads_for(MemoryKind kind) {
  // Even with fewer cores, a short run should not have to wait behind a few long ones.
  constexpr unsigned kFewestOnHost = 4;
  // These mostly wait for the GPU, on streams that can overlap.
  constexpr unsigned kForEachGpu = 8;
  if (kind == MemoryKind::kOpaque) {
    return 1;
  }
  return kind == MemoryKind::kCuda ? kForEachGpu
                                   : std::max(std::thread::hardware_concurrency(), kFewestOnHost);
}

OrtMemoryInfoDeviceType device_type_of(const OrtMemoryInfo* info) {
  OrtMemoryInfoDeviceType type = OrtMemoryInfoDeviceType_CPU;
  ort().MemoryInfoGetDeviceType(info, &type);
  return type;
}

std::string snake_case(std::string_view name) {
  std::string result;
  for (const char letter : name) {
    if (letter >= 'A' && letter <= 'Z' && !result.empty()) {
      result += '_';
    }
    result += letter;
  }
  return lowered(result);
}

}  // namespace

int64_t Selection::width() const {
  int64_t total = 0;
  for (const Span& span : spans) {
    total += span.count;
  }
  return total;
}

void Selection::for_each_span(const std::function<void(int64_t, int64_t, int64_t)>& visit) const {
  int64_t position = 0;
  for (const Span& span : spans) {
    if (span.start != kGap && span.count > 0) {
      visit(position * item_bytes, span.start * item_bytes, span.count * item_bytes);
    }
    position += span.count;
  }
}

Memory::Memory(std::string name, MemoryKind kind, const OrtMemoryInfo* info)
    : name_(std::move(name)),
      kind_(kind),
      info_(info),
      next_(newest_memory.load()),
      run_queue_(run_threads_for(kind)) {
  while (!newest_memory.compare_exchange_weak(next_, this)) {
  }
}

Memory& Memory::host() {
  static auto* const memory = new HostMemory;
  return *memory;
}

int64_t Memory::total_live_bytes() {
  int64_t total = 0;
  for (const Memory* memory = newest_memory.load(); memory != nullptr; memory = memory->next_) {
    total += memory->live_bytes();
  }
  return total;
}

bool Memory::matches(const OrtMemoryInfo* other) const {
  const OrtApi& api = ort();
  return device_type_of(info_) == device_type_of(other) &&
         api.MemoryInfoGetDeviceMemType(info_) == api.MemoryInfoGetDeviceMemType(other) &&
         api.MemoryInfoGetVendorId(info_) == api.MemoryInfoGetVendorId(other) &&
         ask<int>(api.MemoryInfoGetId, info_) == ask<int>(api.MemoryInfoGetId, other);
}

int64_t Memory::live_bytes() const {
  return kind_ == MemoryKind::kHost ? process_count(Counter::kLiveBytes) : live_bytes_.load();
}

void Memory::reserve(int64_t bytes) {
  const int64_t limit = limit_.load(std::memory_order_relaxed);
  if (limit == 0) {
    count_live(bytes);
    return;
  }
  static Mutex<LockRank::kLeaf> limiting;
  const std::scoped_lock lock(limiting);
  if (const int64_t before = live_bytes(); before + bytes > limit) {
    fail(Code::kOutOfMemory, "out of memory: ", bytes, " more bytes would take ", name_,
         " past its limit of ", limit, "; ", before, " are in use");
  }
  count_live(bytes);
}

void* Memory::allocate(int64_t bytes, Fill fill) {
  if (bytes == 0) {
    return nullptr;
  }
  reserve(bytes);
  try {
    void* data = acquire(bytes, fill);
    add_to_process(Counter::kAllocations, 1);
    return data;
  } catch (...) {
    count_live(-bytes);
    throw;
  }
}

Pairs Memory::statistics() const {
  Pairs pairs = {{"live_bytes", text(live_bytes())}, {"limit", text(limit_.load())}};
  for (auto& pair : allocator_statistics()) {
    pairs.push_back(std::move(pair));
  }
  return pairs;
}

void Memory::zero(void* data, int64_t bytes) { std::memset(data, 0, static_cast<size_t>(bytes)); }

void Memory::copy(Address target, Address source, int64_t bytes, const CopyContext& /*context*/) {
  std::memmove(target.data, source.data, static_cast<size_t>(bytes));
}

bool Memory::select(void* target, void* source, const Selection& selection,
                    const CopyContext& /*context*/) {
  const int64_t target_pitch = selection.width() * selection.item_bytes;
  const int64_t source_pitch = selection.extent * selection.item_bytes;
  selection.for_each_span([&](int64_t to, int64_t from, int64_t bytes) {
    for (int64_t row = 0; row < selection.outer; ++row) {
      std::memcpy(static_cast<char*>(target) + (row * target_pitch) + to,
                  static_cast<char*>(source) + (row * source_pitch) + from,
                  static_cast<size_t>(bytes));
    }
  });
  return true;
}

bool Memory::write_block(void* target, void* source, const Block& block,
                         const CopyContext& /*context*/) {
  const auto size = static_cast<size_t>(block.row_bytes);
  for (int64_t row = 0; row < block.rows; ++row) {
    char* to = static_cast<char*>(target) + block.target_offset + (row * block.target_pitch);
    if (source == nullptr) {
      std::memset(to, 0, size);
    } else {
      std::memcpy(to, static_cast<char*>(source) + block.source_offset + (row * block.source_pitch),
                  size);
    }
  }
  return true;
}

bool is_host_accessible(const OrtMemoryInfo* info) {
  return device_type_of(info) == OrtMemoryInfoDeviceType_CPU ||
         ort().MemoryInfoGetDeviceMemType(info) == OrtDeviceMemoryType_HOST_ACCESSIBLE;
}

Pairs statistics_of(const OrtAllocator* allocator) {
  Pairs pairs = to_pairs(create<OrtKeyValuePairs>(ort().AllocatorGetStats, allocator).get());
  for (auto& pair : pairs) {
    pair.first = pair.first == "Limit" ? "arena_limit" : snake_case(pair.first);
  }
  return pairs;
}

int64_t statistic_of(const OrtAllocator* allocator, const char* name) {
  const auto all = create<OrtKeyValuePairs>(ort().AllocatorGetStats, allocator);
  const char* value = ort().GetKeyValue(all.get(), name);
  return value != nullptr ? parse_integer(value).value_or(0) : 0;
}

}  // namespace ortbind::core
