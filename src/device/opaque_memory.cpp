#include "device/opaque_memory.hpp"

#include <array>
#include <limits>
#include <numeric>
#include <utility>

#include "device/copy.hpp"

namespace ortbind::core {
namespace {

/// How often this thread has entered any opaque device. They share one rank, and may nest.
thread_local int device_scopes = 0;

void note_entering_device() {
  if (device_scopes++ > 0) {
    lock_order::released(LockRank::kOpaqueDevice);
  }
  lock_order::taking(LockRank::kOpaqueDevice);
}

void note_leaving_device() {
  if (--device_scopes == 0) {
    lock_order::released(LockRank::kOpaqueDevice);
  }
}

template <class Integer>
Owned<OrtValue> host_number(const Integer& number) {
  const ElementType type = sizeof number == kWord ? ElementType::kInt32 : ElementType::kInt64;
  return view_value(Memory::host().info(), &number, sizeof number, type, std::array<int64_t, 1>{1});
}

Owned<OrtValue> byte_view(Address address, int64_t bytes) {
  // Providers do not know each other's pinned memory.
  const Memory& memory = address.memory->on_host() ? Memory::host() : *address.memory;
  return view_value(memory.info(), address.data, bytes, ElementType::kUint8, std::array{bytes});
}

}  // namespace

OpaqueMemory::OpaqueMemory(std::string name, BuiltinSession allocator_session, Attach attach,
                           bool has_one_queue)
    : Memory(std::move(name), MemoryKind::kOpaque, allocator_session.output_memory()),
      allocator_session_(std::move(allocator_session)),
      allocator_(allocator_session_, info()),
      attach_(std::move(attach)),
      has_one_queue_(has_one_queue) {}

Memory::Saved OpaqueMemory::enter() {
  note_entering_device();
  device_.lock();
  ++depth_;
  return {};
}

void OpaqueMemory::leave(const Saved& /*saved*/) noexcept {
  std::unique_lock lock(postponed_mutex_);
  while (depth_ == 1 && !postponed_.empty()) {
    auto actions = std::exchange(postponed_, {});
    lock.unlock();
    for (const auto& action : actions) {
      action();
    }
    actions.clear();
    lock.lock();
  }
  --depth_;
  device_.unlock();
  note_leaving_device();
}

void OpaqueMemory::when_idle(const std::function<void()>& action) {
  {
    const std::scoped_lock lock(postponed_mutex_);
    if (!device_.try_lock()) {
      postponed_.push_back(action);
      return;
    }
  }
  note_entering_device();
  ++depth_;
  action();
  leave({});
}

void* OpaqueMemory::acquire(int64_t bytes, Fill fill) {
  const DeviceScope scope(*this);
  void* data = allocator_.allocate((bytes + kGranule - 1) / kGranule * kGranule, *this);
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

void OpaqueMemory::release(void* data) {
  when_idle([this, data] { allocator_.release(data); });
}

const BuiltinSession* OpaqueMemory::graph(std::string (*model)()) {
  auto found = graphs_.find(model);
  if (found == graphs_.end()) {
    std::optional<BuiltinSession> session = open_builtin(model(), attach_);
    if (!matches(session->output_memory())) {
      session.reset();
    }
    found = graphs_.emplace(model, std::move(session)).first;
  }
  return found->second ? &*found->second : nullptr;
}

void OpaqueMemory::run(const BuiltinSession& graph, const Inputs& inputs, OrtValue* output) const {
  graph.run(inputs, output);
  if (!has_one_queue_) {
    check(wait_for_session(graph.native()), Code::kFailed, "waiting for the device failed");
  }
}

bool OpaqueMemory::try_run(const BuiltinSession& graph, const Inputs& inputs,
                           OrtValue* output) const {
  try {
    run(graph, inputs, output);
    return true;
  } catch (const Error&) {
    return false;
  }
}

Owned<OrtValue> OpaqueMemory::words(void* data, std::initializer_list<int64_t> shape) const {
  int64_t bytes = kWord;
  for (const int64_t extent : shape) {
    bytes *= extent;
  }
  return view_value(info(), data, bytes, ElementType::kInt32, {shape.begin(), shape.size()});
}

void OpaqueMemory::zero(void* data, int64_t bytes) {
  const DeviceScope scope(*this);
  const int64_t count = (bytes + kWord - 1) / kWord;
  const BuiltinSession* zeros = graph(graphs::zeros);
  if (zeros == nullptr ||
      !try_run(*zeros, {host_number(count).get()}, words(data, {count}).get())) {
    const Scratch source(host(), bytes, Fill::kZeros);
    copy_bytes({this, data}, source.address(), bytes, {});
  }
}

void OpaqueMemory::copy(Address target, Address source, int64_t bytes,
                        const CopyContext& /*context*/) {
  const DeviceScope scope(*this);
  const auto target_view = byte_view(target, bytes);
  const auto source_view = byte_view(source, bytes);
  OrtValue* const to = target_view.get();
  const OrtValue* const from = source_view.get();
  if (!copier_) {
    OrtStatus* status = ort().CopyTensors(Runtime::get().env(), &from, &to, nullptr, 1);
    if (status == nullptr || ort().GetErrorCode(status) != ORT_NOT_IMPLEMENTED) {
      check(status, Code::kFailed, "a copy failed");
      return;
    }
    // This provider tells only its sessions how to copy, not the environment.
    succeeded(status);
    copier_ = open_builtin(graphs::identity(ElementType::kUint8), attach_);
  }
  run(*copier_, {from}, to);
}

bool OpaqueMemory::select(void* target, void* source, const Selection& selection,
                          const CopyContext& context) {
  const DeviceScope scope(*this);
  return selection.spans.size() == 1 ? slice(target, source, selection)
                                     : gather(target, source, selection, context);
}

bool OpaqueMemory::write_block(void* target, void* source, const Block& block,
                               const CopyContext& /*context*/) {
  // As the graphs take them: the size of a row, then the start, end and pitch on each side.
  const std::array bytes = {block.row_bytes,    block.target_offset, block.target_end(),
                            block.target_pitch, block.source_offset, block.source_end(),
                            block.source_pitch};
  const size_t used = source != nullptr ? bytes.size() : 4;
  std::array<int32_t, bytes.size()> counts{};
  std::vector<Owned<OrtValue>> values;
  values.push_back(words(target, {block.target_end() / kWord}));
  for (size_t i = 0; i < used; ++i) {
    if (bytes[i] % kWord != 0 || bytes[i] / kWord > std::numeric_limits<int32_t>::max()) {
      return false;
    }
    counts[i] = static_cast<int32_t>(bytes[i] / kWord);
    values.push_back(host_number(counts[i]));
  }
  if (source != nullptr) {
    values.push_back(words(source, {block.source_end() / kWord}));
  }
  std::vector<const OrtValue*> inputs;
  inputs.reserve(values.size());
  for (const auto& value : values) {
    inputs.push_back(value.get());
  }
  const DeviceScope scope(*this);
  const BuiltinSession* writer = graph(source != nullptr ? graphs::copy_block : graphs::zero_block);
  return writer != nullptr &&
         try_run(*writer, inputs, words(target, {block.target_end() / kWord}).get());
}

bool OpaqueMemory::slice(void* target, void* source, const Selection& selection) {
  const int64_t row_bytes = selection.extent * selection.item_bytes;
  const int64_t offset = selection.spans[0].start * selection.item_bytes;
  const int64_t bytes = selection.spans[0].count * selection.item_bytes;
  // With one row, the last word may hold bytes past the end, for which every buffer has room.
  const bool whole_words = selection.outer == 1 || (row_bytes % kWord == 0 && bytes % kWord == 0);
  const BuiltinSession* slicer = graph(graphs::slice);
  if (slicer == nullptr || offset % kWord != 0 || !whole_words) {
    return false;
  }
  const int64_t row_words = (row_bytes + kWord - 1) / kWord;
  const int64_t end_word = (offset + bytes + kWord - 1) / kWord;
  // The graph makes an index for each item, so items are as large as they can be.
  const int64_t item = std::gcd(row_words, std::gcd(offset / kWord, end_word));
  if (row_words / item > std::numeric_limits<int32_t>::max()) {
    return false;
  }
  const auto start = static_cast<int32_t>(offset / kWord / item);
  const auto end = static_cast<int32_t>(end_word / item);
  const auto rows = words(source, {selection.outer, row_words / item, item});
  return try_run(*slicer, {rows.get(), host_number(start).get(), host_number(end).get()},
                 words(target, {selection.outer, end - start, item}).get());
}

bool OpaqueMemory::gather(void* target, void* source, const Selection& selection,
                          const CopyContext& context) {
  const BuiltinSession* gatherer = graph(graphs::gather);
  if (gatherer == nullptr || selection.item_bytes % kWord != 0 ||
      selection.extent > std::numeric_limits<int32_t>::max()) {
    return false;
  }
  std::vector<int32_t> indices;
  for (const Selection::Span& span : selection.spans) {
    for (int64_t i = 0; i < span.count; ++i) {
      indices.push_back(span.start == Selection::kGap ? 0 : static_cast<int32_t>(span.start + i));
    }
  }
  const int64_t width = selection.width();
  const int64_t item = selection.item_bytes / kWord;
  const auto picks = view_value(host().info(), indices.data(), width * kWord, ElementType::kInt32,
                                std::array{width});
  count_copy(*this, host(), width * kWord, context);
  return try_run(*gatherer,
                 {words(source, {selection.outer, selection.extent, item}).get(), picks.get()},
                 words(target, {selection.outer, width, item}).get());
}

}  // namespace ortbind::core
