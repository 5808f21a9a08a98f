#include "binding/executor.hpp"

#include <forward_list>
#include <set>
#include <utility>

#include "binding/plain_run.hpp"
#include "runtime/ort_messages.hpp"

namespace ortbind::core {
namespace {

/// A run on one opaque device that copies to or from another needs the locks of both. It takes them
/// first, in one order for all, so that two such runs cannot wait for each other.
std::forward_list<DeviceScope> enter_opaque_devices(Memory& own, const Request& request) {
  std::forward_list<DeviceScope> scopes;
  if (own.kind() != MemoryKind::kOpaque) [[likely]] {
    return scopes;
  }
  std::set<Memory*> devices;
  const auto note = [&](Memory* memory) {
    if (memory != nullptr && memory != &own && memory->kind() == MemoryKind::kOpaque) {
      devices.insert({&own, memory});
    }
  };
  for (const Feed& feed : request.feeds) {
    note(feed.tensor() != nullptr ? &feed.tensor()->memory() : nullptr);
  }
  for (const Fetch& fetch : request.fetches) {
    note(fetch.target != nullptr ? &fetch.target->memory() : fetch.memory);
  }
  for (Memory* device : devices) {
    scopes.emplace_front(*device);
  }
  return scopes;
}

}  // namespace

Executor::Executor(const SessionPtr& session, RunOptions& options, Settings settings)
    : session_(session),
      options_(options),
      strict_(settings.strict),
      // ORT ignores LoRA adapters in a run with an I/O binding.
      plain_(options.has_adapters() ||
             (settings.one_shot && session->memory().kind() == MemoryKind::kHost)),
      ort_binding_(session) {}

OrtIoBinding* Executor::native_binding() {
  const DeviceScope scope(session_->memory());
  return ort_binding_.native();
}

bool Executor::run_without_graph(Request& request, const OrtRunOptions* options,
                                 const CopyContext& context) {
  if (plain_) {
    run_plain(session_, request, options, context);
    return false;
  }
  if (!session_->frees_within_run()) [[likely]] {
    return ort_binding_.run(request, options, context);
  }
  // The I/O binding holds what ORT allocated, unless it only had to use tensors in place.
  try {
    if (ort_binding_.run(request, options, context)) {
      return true;
    }
  } catch (...) {
    ort_binding_.clear();
    throw;
  }
  ort_binding_.clear();
  return false;
}

bool Executor::run(Request& request, const CopyContext& context) {
  const auto other_devices = enter_opaque_devices(session_->memory(), request);
  const DeviceScope scope(session_->memory());
  if (options_.is_stopped()) [[unlikely]] {
    const Failure failure = options_.stop_reason().describe();
    throw_error(failure.code, failure.message);
  }
  session_->make_room_for(request);
  CapturedGraphs* const graphs = session_->graphs();
  // Only an I/O binding's own staging joins them, and only off the caller's stream.
  if (request.uploads != nullptr && (graphs != nullptr || plain_ || context.stream != nullptr)) {
    std::exchange(request.uploads, nullptr)->finish();
  }
  if (graphs == nullptr) [[likely]] {
    const bool shrinks = session_->take_shrink();
    return run_without_graph(request, options_.get({.queued = context.queued, .shrinks = shrinks}),
                             context);
  }
  const auto options = [this](int graph) { return options_.get({.graph = graph}); };
  if (!graphs->run(request, strict_, options, context)) {
    graphs->run_without_graph(
        [&] { run_without_graph(request, options_.get({.queued = context.queued}), context); });
    context.tally->add(Counter::kRunsWithoutGraph);
  }
  return false;
}

void Executor::repeat(const Request& request) {
  const DeviceScope scope(session_->memory());
  if (OrtStatus* status = session_->run_bound(options_.ordinary(), ort_binding_.native()))
      [[unlikely]] {
    fail_run(status, request);
  }
}

Failure Executor::recover() noexcept {
  Failure failure = current_failure();
  session_->await_failed_run();
  ort_binding_.clear();
  if (failure.code == Code::kFailed && options_.is_stopped()) {
    return options_.stop_reason().describe();
  }
  if (failure.code == Code::kOutOfMemory) {
    const bool at_limit = reports_arena_limit(failure.message);
    return make_failure(failure.code, "out of memory on ", session_->device().name,
                        at_limit ? ", at the session's memory_limit; " : "; ", failure.message);
  }
  return failure;
}

}  // namespace ortbind::core
