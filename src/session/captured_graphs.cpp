#include "session/captured_graphs.hpp"

#include <algorithm>
#include <mutex>
#include <utility>

#include "device/copy.hpp"
#include "device/cuda_memory.hpp"
#include "runtime/warning.hpp"
#include "session/pinned_scratch.hpp"
#include "session/session.hpp"
#include "tensor/copying.hpp"

namespace ortbind::core {
namespace {

/// Inputs that the model reads on the host, such as shapes, are baked into a graph, so their
/// contents pick it. Larger ones than this are data, which would never pick the same one twice.
constexpr int64_t kMostHostBytes = 1024;

bool is_baked(const Feed& feed) { return feed.port->place->on_host(); }

bool uses_own_memory(const Feed& feed, bool strict) {
  return (strict || feed.stays) && !is_baked(feed) && !feed.needs_staging();
}

bool uses_own_memory(const Fetch& fetch, bool strict) {
  return (strict || fetch.stays) && fetch.is_direct();
}

bool can_capture(const Request& request, bool strict) {
  const auto feed_fits = [](const Feed& feed) {
    const Port& port = *feed.port;
    return port.type.is_numeric_tensor() && !port.rebinds &&
           (!is_baked(feed) || feed.tensor()->bytes() <= kMostHostBytes);
  };
  // A replay does not write an output on the host again. That follows from the shapes and the
  // baked inputs alone, so the graph's own copy stays right, but the caller's tensor would not.
  const auto fetch_fits = [strict](const Fetch& fetch) {
    const Port& port = *fetch.port;
    return port.type.is_numeric_tensor() && !port.passes_through && !port.rebinds &&
           !(port.place->on_host() && uses_own_memory(fetch, strict));
  };
  return request.worth_a_graph && std::ranges::all_of(request.feeds, feed_fits) &&
         std::ranges::all_of(request.fetches, fetch_fits);
}

std::string key_part(const Port& port, const Tensor* tensor, bool with_address) {
  return text(port.title(), tensor != nullptr ? describe(tensor->shape()) : "",
              with_address ? reinterpret_cast<uintptr_t>(tensor->address().data) : 0, ";");
}

/// Equal for runs that one graph can serve.
std::string key_of(const Request& request, bool strict, const CopyContext& context) {
  std::vector<std::string> parts;
  for (const Feed& feed : request.feeds) {
    const Tensor& tensor = *feed.tensor();
    std::string contents(is_baked(feed) ? static_cast<size_t>(tensor.bytes()) : 0, '\0');
    CopyContext reading = unqueued(context);
    reading.tally = tensor.memory().on_host() ? nullptr : context.tally;
    read_bytes(contents.data(), tensor.address(), 0, std::ssize(contents), reading);
    parts.push_back(key_part(*feed.port, &tensor, uses_own_memory(feed, strict)) + contents);
  }
  for (const Fetch& fetch : request.fetches) {
    const bool own = uses_own_memory(fetch, strict);
    parts.push_back(key_part(*fetch.port, own ? fetch.target : nullptr, own));
  }
  std::ranges::sort(parts);
  return join(parts, "");
}

}  // namespace

CapturedGraphs::CapturedGraphs(const Session& session, int64_t most_graphs)
    : session_(session), most_graphs_(static_cast<size_t>(most_graphs)) {}

CapturedGraphs::~CapturedGraphs() = default;

void CapturedGraphs::call_on(DedicatedThread& thread, const std::function<void()>& job) const {
  thread.call([&] {
    const DeviceScope scope(session_.memory());
    job();
  });
}

bool CapturedGraphs::run(Request& request, bool strict, const OptionsFor& options,
                         const CopyContext& context) {
  if (!can_capture(request, strict)) {
    return false;
  }
  std::string key = key_of(request, strict, context);
  auto found = graphs_.find(key);
  if (found != graphs_.end()) {
    for (const Feed& feed : request.feeds) {
      const TensorPtr& buffer = found->second.inputs[feed.port->index];
      if (buffer && !is_baked(feed)) {
        copy_tensor(*feed.tensor(), *buffer, context);
      }
    }
    execute(found->second, request, options(found->second.id));
    context.tally->add(Counter::kGraphReplays);
  } else if (graphs_.size() < most_graphs_) {
    found =
        graphs_.emplace(std::move(key), capture(request, strict, options, unqueued(context))).first;
    context.tally->add(Counter::kGraphCaptures);
  } else {
    warn_of_limit();
    return false;
  }
  for (Fetch& fetch : request.fetches) {
    if (const TensorPtr& buffer = found->second.outputs[fetch.port->index]) {
      deliver(fetch, buffer, true, context);
    }
  }
  return true;
}

void CapturedGraphs::warn_of_limit() {
  // ORT has no way to release a CUDA graph, so none can make way for a later shape.
  if (!std::exchange(warned_, true)) {
    warn_once(text("a session has reached its max_graphs of ", most_graphs_,
                   ", so runs of further shapes get no CUDA graph. Raise max_graphs (maxGraphs), ",
                   "or keep warm-up and one-off runs from being captured with the binding's ",
                   "setGraphCapture(false) or set_graph_capture(false)"));
  }
}

CapturedGraphs::Graph CapturedGraphs::capture(const Request& request, bool strict,
                                              const OptionsFor& options,
                                              const CopyContext& context) {
  if (threads_.size() == graphs_.size()) {
    threads_.emplace_back();
  }
  Graph graph = {.thread = &threads_.back(),
                 .binding = create<OrtIoBinding>(ort().CreateIoBinding, session_.native()),
                 .inputs = std::vector<TensorPtr>(session_.inputs().size()),
                 .outputs = std::vector<TensorPtr>(session_.outputs().size())};
  try {
    bind_inputs(graph, request, strict, context);
    bind_outputs(graph, request, strict, options);
    // An id is never used twice: ORT keeps even a failed capture, and would replay it.
    graph.id = next_id_++;
    const PinnedScratch scratch(session_);
    const std::scoped_lock alone(CudaMemory::from(session_.memory()).capture_mutex());
    // ORT executes the model three times here. No run reads what it writes, so that is harmless.
    execute(graph, request, options(graph.id));
    scratch.keep();
  } catch (...) {
    session_.await_failed_run();
    throw;
  }
  return graph;
}

void CapturedGraphs::bind_inputs(Graph& graph, const Request& request, bool strict,
                                 const CopyContext& context) const {
  for (const Feed& feed : request.feeds) {
    const Port& port = *feed.port;
    const Tensor* tensor = feed.tensor();
    if (!uses_own_memory(feed, strict)) {
      graph.inputs[port.index] = clone(*tensor, *port.place, context);
      tensor = graph.inputs[port.index].get();
    }
    check(
        ort().BindInput(graph.binding.get(), port.name.c_str(), tensor->alias(*port.place).get()));
  }
}

void CapturedGraphs::bind_outputs(Graph& graph, const Request& request, bool strict,
                                  const OptionsFor& options) const {
  OrtIoBinding* const binding = graph.binding.get();
  bool all_known = true;
  for (const Fetch& fetch : request.fetches) {
    const Port& port = *fetch.port;
    if (uses_own_memory(fetch, strict)) {
      check(ort().BindOutput(binding, port.name.c_str(), fetch.target->alias(*port.place).get()));
    } else {
      check(ort().BindOutputToDevice(binding, port.name.c_str(), port.place->info()));
      all_known = false;
    }
  }
  if (all_known) {
    return;
  }
  // A graph needs all its outputs allocated beforehand, so one ordinary run finds their shapes.
  execute(graph, request, options(kNoGraph));
  std::vector<Owned<OrtValue>> values;
  take_outputs(*binding, values);
  for (size_t i = 0; i < values.size(); ++i) {
    const Port& port = *request.fetches[i].port;
    if (!uses_own_memory(request.fetches[i], strict)) {
      auto [type, shape] = layout_of(values[i].get());
      TensorPtr& buffer = graph.outputs[port.index];
      buffer = Tensor::allocate(*port.place, type, std::move(shape), Fill::kAnything);
      check(ort().BindOutput(binding, port.name.c_str(), buffer->native()));
    }
  }
}

void CapturedGraphs::execute(const Graph& graph, const Request& request,
                             const OrtRunOptions* options) const {
  call_on(*graph.thread, [&] {
    if (OrtStatus* status = ort().RunWithBinding(session_.native(), options, graph.binding.get())) {
      fail_run(status, request);
    }
  });
}

}  // namespace ortbind::core
