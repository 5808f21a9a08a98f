#include "device/copy.hpp"

#include <cstring>

#include "device/cuda_memory.hpp"

namespace ortbind::core {
namespace {

Counter direction(const Memory& target, const Memory& source) {
  if (source.on_host()) {
    return target.on_host() ? Counter::kHostToHost : Counter::kHostToDevice;
  }
  return target.on_host() ? Counter::kDeviceToHost : Counter::kDeviceToDevice;
}

bool are_connected(const Memory& target, const Memory& source) {
  return &target == &source || target.on_host() || source.on_host() ||
         (target.kind() == MemoryKind::kCuda && source.kind() == MemoryKind::kCuda);
}

int64_t selected_bytes(const Selection& selection) {
  int64_t total = 0;
  selection.for_each_span([&total](int64_t, int64_t, int64_t bytes) { total += bytes; });
  return total * selection.outer;
}

/// For an opaque device that cannot write the block itself. `source.data` is null for zeros.
void write_block_on_host(Address target, Address source, const Block& block,
                         const CopyContext& context) {
  const int64_t bytes = (block.target_end() + kGranule - 1) / kGranule * kGranule;
  const int64_t source_bytes = source.data != nullptr ? block.source_end() : 0;
  const Scratch to(Memory::host(), bytes);
  const Scratch from(Memory::host(), source_bytes);
  copy_bytes(to.address(), target, bytes, context);
  copy_bytes(from.address(), source, source_bytes, context);
  Memory::host().write_block(to.data(), from.data(), block, context);
  copy_bytes(target, to.address(), bytes, context);
}

}  // namespace

Scratch::~Scratch() {
  if (address_.data != nullptr) {
    address_.memory->count_live(-bytes_);
    address_.memory->release(address_.data);
  }
}

void count_copy(const Memory& target, const Memory& source, int64_t bytes,
                const CopyContext& context) {
  const Counter counter = direction(target, source);
  add_to_process(counter, bytes);
  if (context.tally != nullptr) {
    context.tally->add(counter, bytes);
  }
}

void copy_bytes(Address target, Address source, int64_t bytes, const CopyContext& context) {
  Memory& to = *target.memory;
  Memory& from = *source.memory;
  if (bytes == 0 || (&to == &from && target.data == source.data)) {
    return;
  }
  if (!are_connected(to, from)) {
    const Scratch between(Memory::host(), bytes);
    copy_bytes(between.address(), source, bytes, unqueued(context));
    copy_bytes(target, between.address(), bytes, unqueued(context));
    return;
  }
  const bool opaque = to.kind() == MemoryKind::kOpaque || from.kind() == MemoryKind::kOpaque;
  if (context.stream != nullptr && (opaque || (to.on_host() && from.on_host()))) {
    // This copy cannot go on the stream, which may still be writing its source.
    const AnyGpuScope scope;
    cuda().wait_for(context.stream);
  }
  (to.on_host() ? from : to).copy(target, source, bytes, context);
  count_copy(to, from, bytes, context);
}

void copy_block(Address target, Address source, const Block& block, const CopyContext& context) {
  if (target.memory->write_block(target.data, source.data, block, context)) {
    count_copy(*target.memory, *source.memory, block.rows * block.row_bytes, context);
  } else {
    write_block_on_host(target, source, block, context);
  }
}

void zero_block(Address target, const Block& block, const CopyContext& context) {
  if (!target.memory->write_block(target.data, nullptr, block, context)) {
    write_block_on_host(target, {target.memory, nullptr}, block, context);
  }
}

void read_bytes(void* target, Address source, int64_t offset, int64_t bytes,
                const CopyContext& context) {
  if (bytes == 0) {
    return;
  }
  if (offset == 0 || source.memory->kind() != MemoryKind::kOpaque) {
    copy_bytes(host_address(target), source + offset, bytes, context);
    return;
  }
  const int64_t first = offset / kWord;
  const int64_t end = (offset + bytes + kWord - 1) / kWord;
  const Scratch words(Memory::host(), (end - first) * kWord);
  select_items(words.address(), source,
               {.extent = end, .item_bytes = kWord, .spans = {{first, end - first}}}, context);
  std::memcpy(target, (words.address() + (offset % kWord)).data, static_cast<size_t>(bytes));
}

void select_items(Address target, Address source, const Selection& selection,
                  const CopyContext& context) {
  const int64_t moved = selected_bytes(selection);
  if (moved == 0) {
    return;
  }
  const CopyContext now = unqueued(context);
  Memory& memory = *source.memory;
  const int64_t target_bytes = selection.outer * selection.width() * selection.item_bytes;
  if (selection.spans.size() == 1 && selection.width() == selection.extent) {
    copy_bytes(target, source, target_bytes, now);
  } else if (target.memory != &memory && !(target.memory->on_host() && memory.on_host())) {
    const Scratch selected(memory, target_bytes,
                           moved < target_bytes ? Fill::kZeros : Fill::kAnything);
    select_items(selected.address(), source, selection, now);
    copy_bytes(target, selected.address(), target_bytes, now);
  } else if (memory.select(target.data, source.data, selection, now)) {
    count_copy(memory, memory, moved, now);
  } else {
    const int64_t source_bytes = selection.outer * selection.extent * selection.item_bytes;
    const Scratch whole(Memory::host(), source_bytes);
    copy_bytes(whole.address(), source, source_bytes, now);
    select_items(target, whole.address(), selection, now);
  }
}

}  // namespace ortbind::core
