// Every copy of the core goes through here, and is counted.
#pragma once

#include <memory>

#include "device/memory.hpp"

namespace ortbind::core {

/// Between any two memories.
void copy_bytes(Address target, Address source, int64_t bytes, const CopyContext& context);

/// Brings `bytes` from `offset` to the host, without the rest.
void read_bytes(void* target, Address source, int64_t offset, int64_t bytes,
                const CopyContext& context);

/// Between any two memories; done on return.
void select_items(Address target, Address source, const Selection& selection,
                  const CopyContext& context);

/// Within one memory, or from host to host. On an opaque device `target` is ortbind's own buffer.
void copy_block(Address target, Address source, const Block& block, const CopyContext& context);
void zero_block(Address target, const Block& block, const CopyContext& context);

/// For a copy that is made some other way, such as a conversion.
void count_copy(const Memory& target, const Memory& source, int64_t bytes,
                const CopyContext& context);

inline Address host_address(const void* data) { return {&Memory::host(), const_cast<void*>(data)}; }

/// Memory for the length of one operation.
class Scratch {
 public:
  Scratch(Memory& memory, int64_t bytes, Fill fill = Fill::kAnything)
      : address_{&memory, memory.allocate(bytes, fill)}, bytes_(bytes) {}
  ~Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;

  [[nodiscard]] Address address() const { return address_; }
  [[nodiscard]] void* data() const { return address_.data; }

 private:
  Address address_;
  int64_t bytes_;
};

/// The same context, for copies that must be done on return.
inline CopyContext unqueued(CopyContext context) {
  context.queued = false;
  return context;
}

}  // namespace ortbind::core
