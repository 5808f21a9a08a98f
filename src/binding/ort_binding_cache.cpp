#include "binding/ort_binding_cache.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "binding/results.hpp"
#include "tensor/copying.hpp"

namespace ortbind::core {
namespace {

/// As an output's stamp: it is bound to its memory, and ORT holds no result for it.
constexpr uint64_t kAwaitsResult = std::numeric_limits<uint64_t>::max();

/// Calls `bind` with a value that ORT takes to be in `place`, and so does not copy. It owns no
/// memory, so that what ORT still has bound keeps nothing alive.
template <typename Bind>
void bind_tensor(const Tensor& tensor, const Memory& place, const Bind& bind) {
  if (tensor.holds_strings() || (&tensor.memory() == &place && !tensor.is_adopted())) {
    check(bind(tensor.native()));
  } else {
    check(bind(tensor.alias(place).get()));
  }
}

/// Sets `bound` to the ports of `items`, and says whether they were others before.
template <typename Item>
bool update_ports(std::vector<const Port*>& bound, const std::vector<Item>& items) {
  if (std::ranges::equal(bound, items, {}, {}, &Item::port)) [[likely]] {
    return false;
  }
  bound.clear();
  for (const Item& item : items) {
    bound.push_back(item.port);
  }
  return true;
}

}  // namespace

OrtBindingCache::~OrtBindingCache() {
  if (binding_ != nullptr) {
    session_->memory().when_idle(
        [binding = binding_, session = session_] { ort().ReleaseIoBinding(binding); });
  }
}

void OrtBindingCache::create_binding() {
  inputs_.resize(session_->inputs().size());
  output_stamps_.resize(session_->outputs().size());
  binding_ = ask<OrtIoBinding*>(ort().CreateIoBinding, session_->native());
}

void OrtBindingCache::clear() noexcept {
  if (binding_ == nullptr) {
    return;
  }
  // What is put off here is done before anyone else gets the device, and so before the next run.
  session_->memory().when_idle([binding = binding_] {
    ort().ClearBoundInputs(binding);
    ort().ClearBoundOutputs(binding);
  });
  bound_inputs_.clear();
  bound_outputs_.clear();
}

const Tensor& OrtBindingCache::stage(const Feed& feed, CopyBatch* uploads,
                                     const CopyContext& context) {
  const Tensor& tensor = *feed.tensor();
  Input& input = inputs_[feed.port->index];
  if (!input.staging || input.staging->shape() != tensor.shape()) {
    input.stamp = kUnstamped;
    // With some room, so that an input that grows a little with each run is seldom moved.
    const int64_t room = input.staging ? tensor.bytes() + (tensor.bytes() / 4) : 0;
    input.staging =
        Tensor::reuse(input.staging, *feed.port->place, tensor.type(), tensor.shape(), room);
  }
  if (uploads != nullptr && feed.port->place->kind() == MemoryKind::kCuda) {
    uploads->copy(input.staging, tensor);
  } else {
    copy_tensor(tensor, *input.staging, context);
  }
  return *input.staging;
}

bool OrtBindingCache::bind_inputs(const Request& request, const CopyContext& context) {
  // One name cannot be unbound.
  const bool all = update_ports(bound_inputs_, request.feeds);
  if (all) {
    ort().ClearBoundInputs(binding_);
  }
  bool all_stay = true;
  for (const Feed& feed : request.feeds) {
    const Port& port = *feed.port;
    Input& input = inputs_[port.index];
    // ORT would copy such an input once, when it is bound, and ignore all later writes.
    const bool staged = feed.needs_staging();
    const Tensor* tensor = staged ? &stage(feed, request.uploads, context) : feed.tensor();
    if (port.rebinds && request.uploads != nullptr) {
      request.uploads->finish();
    }
    const bool same = input.stamp != kUnstamped && input.stamp == feed.stamp;
    if (all || !same || port.rebinds) {
      const auto bind = [&](const OrtValue* value) {
        return ort().BindInput(binding_, port.name.c_str(), value);
      };
      if (tensor != nullptr) {
        bind_tensor(*tensor, *port.place, bind);
      } else {
        check(bind(feed.value->native()));
      }
      input.stamp = feed.stamp;
    }
    all_stay = all_stay && !staged && !port.rebinds;
  }
  if (request.uploads != nullptr) {
    request.uploads->finish();
  }
  return all_stay;
}

bool OrtBindingCache::bind_outputs(const Request& request) {
  const bool all = update_ports(bound_outputs_, request.fetches);
  if (all) {
    ort().ClearBoundOutputs(binding_);
  }
  bool all_direct = true;
  for (const Fetch& fetch : request.fetches) {
    const Port& port = *fetch.port;
    uint64_t& stamp = output_stamps_[port.index];
    if (!fetch.is_direct()) {
      if (all || stamp != kAwaitsResult) {
        bind_to_memory(port);
      }
      stamp = kUnstamped;
      all_direct = false;
    } else if (all || stamp == kUnstamped || stamp != fetch.stamp) {
      bind_tensor(*fetch.target, *port.place, [&](const OrtValue* value) {
        return ort().BindOutput(binding_, port.name.c_str(), value);
      });
      stamp = fetch.stamp;
    }
  }
  return all_direct;
}

void OrtBindingCache::bind_to_memory(const Port& port) {
  const Memory& place = port.type.is_numeric_tensor() ? *port.place : Memory::host();
  check(ort().BindOutputToDevice(binding_, port.name.c_str(), place.info()));
}

void OrtBindingCache::take_results(Request& request, const CopyContext& context) {
  try {
    take_outputs(*binding_, produced_);
    for (size_t i = 0; i < produced_.size(); ++i) {
      Fetch& fetch = request.fetches[i];
      if (fetch.is_direct()) {
        continue;
      }
      // So that the result's last user returns it to ORT's arena, and not a later run. Only then
      // can ThreadSanitizer see that it is read before it is reused. A device may still be at work.
      if (session_->memory().kind() == MemoryKind::kHost) {
        bind_to_memory(*fetch.port);
        output_stamps_[fetch.port->index] = kAwaitsResult;
      }
      take_result(session_, fetch, std::move(produced_[i]), context);
    }
  } catch (...) {
    // Now, while the device is still ours.
    produced_.clear();
    throw;
  }
  produced_.clear();
}

bool OrtBindingCache::run(Request& request, const OrtRunOptions* options,
                          const CopyContext& context) {
  OrtIoBinding* const binding = native();
  const bool inputs_stay = bind_inputs(request, context);
  const bool all_direct = bind_outputs(request);
  if (OrtStatus* status = session_->run_bound(options, binding)) {
    fail_run(status, request);
  }
  if (!all_direct) {
    take_results(request, context);
  }
  return inputs_stay && all_direct;
}

}  // namespace ortbind::core
