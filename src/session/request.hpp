// What one run reads and writes, and the rules for getting it there.
#pragma once

#include "session/port.hpp"
#include "tensor/copy_batch.hpp"

namespace ortbind::core {

/// As a stamp: it may have changed since the last run.
inline constexpr uint64_t kUnstamped = 0;

struct Feed {
  const Port* port = nullptr;
  /// Never an optional.
  const Value* value = nullptr;
  /// Equal stamps mean the same value.
  uint64_t stamp = kUnstamped;
  /// A captured graph must use its address, and no copy of it.
  bool stays = false;
  /// What the caller bound, if it was bound to a binding.
  const ValuePtr* bound = nullptr;

  /// Null if it is not a tensor.
  [[nodiscard]] const Tensor* tensor() const {
    return value->kind() == ValueKind::kTensor ? static_cast<const Tensor*>(value) : nullptr;
  }
  [[nodiscard]] bool needs_staging() const {
    return tensor() != nullptr && !tensor()->memory().serves(*port->place);
  }
};

struct Fetch {
  const Port* port = nullptr;
  /// The tensor to write, or else the memory for a new result.
  const Tensor* target = nullptr;
  Memory* memory = nullptr;
  uint64_t stamp = kUnstamped;
  bool stays = false;
  /// Left by the run if there is no target.
  ValuePtr result;

  /// Whether ORT can write the target itself.
  [[nodiscard]] bool is_direct() const {
    return target != nullptr && !port->passes_through && !port->sparse &&
           !target->holds_strings() && target->memory().serves(*port->place);
  }
};

struct Request {
  std::vector<Feed> feeds;
  std::vector<Fetch> fetches;
  /// False if its shapes will not come again.
  bool worth_a_graph = true;
  /// False if its results need more work on the host.
  bool may_queue = true;
  /// Copies to its feeds that must be finished before the run, and that others can join; or null.
  CopyBatch* uploads = nullptr;

  /// Null if the input is not fed.
  [[nodiscard]] Feed* feed_of(const Port& input);
  [[nodiscard]] Fetch* fetch_of(const Port& output);
};

/// For a strict binding: refuses what would need a copy.
void refuse_copy(const Feed& feed);
void refuse_copy(const Fetch& fetch, bool captures);
[[noreturn]] void fail_strict(const Port& port, std::string_view reason);

/// Hands what ORT produced to whoever asked for it. With `must_copy` it cannot be the result
/// itself.
void deliver(Fetch& fetch, TensorPtr produced, bool must_copy, const CopyContext& context);

/// Throws the failure of a run, naming the output if it was bound to a tensor of the wrong shape.
[[noreturn]] void fail_run(OrtStatus* status, const Request& request);

/// New references to the outputs of an I/O binding, in the order in which they were first bound.
void take_outputs(const OrtIoBinding& binding, std::vector<Owned<OrtValue>>& values);

}  // namespace ortbind::core
