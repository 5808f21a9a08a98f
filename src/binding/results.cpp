#include "binding/results.hpp"

#include "tensor/composite.hpp"
#include "tensor/sparse.hpp"

namespace ortbind::core {

void take_result(const SessionPtr& session, Fetch& fetch, Owned<OrtValue> value,
                 const CopyContext& context) {
  const Port& port = *fetch.port;
  const ValueType type = port.type.content();
  if (port.type.optional && ask<int>(ort().HasValue, value.get()) == 0) {
    fetch.result = wrap_optional(nullptr);
    return;
  }
  if (type.kind() != ValueKind::kTensor) {
    fetch.result = adopt_composite(std::move(value), type);
  } else if (port.place->on_host() && ask<int>(ort().IsTensor, value.get()) == 0) {
    // Not by port.sparse, which is known only where the graph could be read.
    deliver(fetch, to_dense(value.get(), context), false, context);
  } else {
    Memory* memory = &Memory::host();
    Lender lender;
    if (port.place->kind() != MemoryKind::kHost) {
      // ORT does not always leave a value where it was asked to, and then says nothing.
      const auto* actual = ask<const OrtMemoryInfo*>(ort().GetTensorMemoryInfo, value.get());
      const bool as_host = port.place->on_host() && fetch.memory == memory;
      if (!as_host && !memory->matches(actual)) {
        memory = port.place;
      }
      // The memory is from the session's allocator.
      lender.owner = session;
    }
    lender.value = std::move(value);
    // With graphs, what ORT allocated may be memory that a later replay writes.
    const bool must_copy =
        port.passes_through || port.must_be_copied || session->graphs() != nullptr;
    deliver(fetch, Tensor::adopt(*memory, std::move(lender)), must_copy, context);
  }
  if (port.type.optional) {
    fetch.result = wrap_optional(std::move(fetch.result));
  }
}

}  // namespace ortbind::core
