#include "binding/ort_binding_cache.hpp"

#include <algorithm>
#include <utility>

#include "tensor/composite.hpp"
#include "tensor/copying.hpp"

namespace ortbind::core {
namespace {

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

/// Sets `wired` to the ports of `items`, and says whether they were others before.
template <typename Item>
bool update_ports(std::vector<const Port*>& wired, const std::vector<Item>& items) {
  if (std::ranges::equal(wired, items, {}, {}, &Item::port)) [[likely]] {
    return false;
  }
  wired.clear();
  for (const Item& item : items) {
    wired.push_back(item.port);
  }
  return true;
}

}  // namespace

OrtBindingCache::OrtBindingCache(SessionPtr session, bool plain)
    : session_(std::move(session)),
      result_owner_(std::make_shared<SessionPtr>(session_)),
      plain_(plain),
      inputs_(session_->inputs().size()),
      output_stamps_(session_->outputs().size()) {
  renew();
}

OrtBindingCache::~OrtBindingCache() { release(binding_); }

void OrtBindingCache::release(OrtIoBinding* binding) const {
  session_->memory().when_idle([binding, session = session_] { ort().ReleaseIoBinding(binding); });
}

void OrtBindingCache::renew() {
  auto* const fresh = ask<OrtIoBinding*>(ort().CreateIoBinding, session_->native());
  if (OrtIoBinding* old = std::exchange(binding_, fresh)) {
    release(old);
  }
  wired_inputs_.clear();
  wired_outputs_.clear();
}

void OrtBindingCache::forget() noexcept {
  ort().ClearBoundInputs(binding_);
  ort().ClearBoundOutputs(binding_);
  wired_inputs_.clear();
  wired_outputs_.clear();
  produced_.clear();
}

const Tensor& OrtBindingCache::stage(const Feed& feed, const CopyContext& context) {
  const Tensor& tensor = *feed.tensor();
  Input& input = inputs_[feed.port->index];
  if (!input.staging || input.staging->shape() != tensor.shape()) {
    input.stamp = kUnstamped;
    // With some room, so that an input that grows a little with each run is seldom moved.
    const int64_t room = input.staging ? tensor.bytes() + (tensor.bytes() / 4) : 0;
    input.staging =
        Tensor::reuse(input.staging, *feed.port->place, tensor.type(), tensor.shape(), room);
  }
  copy_tensor(tensor, *input.staging, context);
  return *input.staging;
}

bool OrtBindingCache::wire_inputs(const Request& request, const CopyContext& context) {
  // One name cannot be unbound.
  const bool all = update_ports(wired_inputs_, request.feeds);
  if (all) {
    ort().ClearBoundInputs(binding_);
  }
  bool settled = true;
  for (const Feed& feed : request.feeds) {
    const Port& port = *feed.port;
    Input& input = inputs_[port.index];
    // ORT would copy such an input once, when it is bound, and ignore all later writes.
    const bool staged = feed.needs_staging();
    const Tensor* tensor = staged ? &stage(feed, context) : feed.tensor();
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
    settled = settled && !staged && !port.rebinds;
  }
  return settled;
}

bool OrtBindingCache::wire_outputs(const Request& request) {
  const bool all = update_ports(wired_outputs_, request.fetches);
  if (all) {
    ort().ClearBoundOutputs(binding_);
  }
  bool all_direct = true;
  for (const Fetch& fetch : request.fetches) {
    const Port& port = *fetch.port;
    uint64_t& stamp = output_stamps_[port.index];
    if (!fetch.is_direct()) {
      // Before each run, or ORT would write over the last result and refuse a new shape.
      const Memory& place = port.type.is_numeric_tensor() ? *port.place : Memory::host();
      check(ort().BindOutputToDevice(binding_, port.name.c_str(), place.info()));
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

bool OrtBindingCache::run(Request& request, const OrtRunOptions* options,
                          const CopyContext& context) {
  if (plain_) {
    run_plain(request, options, context);
    return false;
  }
  const bool inputs_settled = wire_inputs(request, context);
  const bool all_direct = wire_outputs(request);
  if (OrtStatus* status = ort().RunWithBinding(session_->native(), options, binding_)) {
    fail_run(status, request);
  }
  if (!all_direct) {
    take_outputs(*binding_, produced_);
    for (size_t i = 0; i < produced_.size(); ++i) {
      if (!request.fetches[i].is_direct()) {
        collect(request.fetches[i], std::move(produced_[i]), context);
      }
    }
    produced_.clear();
  }
  return inputs_settled && all_direct;
}

void OrtBindingCache::run_plain(Request& request, const OrtRunOptions* options,
                                const CopyContext& context) {
  std::vector<const char*> input_names;
  std::vector<const OrtValue*> inputs;
  for (const Feed& feed : request.feeds) {
    input_names.push_back(feed.port->name.c_str());
    const bool elsewhere = feed.tensor() != nullptr && &feed.tensor()->memory() != feed.port->place;
    inputs.push_back(elsewhere ? stage(feed, context).native() : feed.value->native());
  }
  const auto in_place = [](const Fetch& fetch) {
    return fetch.is_direct() && &fetch.target->memory() == fetch.port->place;
  };
  std::vector<const char*> output_names;
  std::vector<OrtValue*> outputs;
  for (const Fetch& fetch : request.fetches) {
    output_names.push_back(fetch.port->name.c_str());
    outputs.push_back(in_place(fetch) ? fetch.target->native() : nullptr);
  }
  if (OrtStatus* status =
          ort().Run(session_->native(), options, input_names.data(), inputs.data(), inputs.size(),
                    output_names.data(), outputs.size(), outputs.data())) {
    fail_run(status, request);
  }
  for (size_t i = 0; i < outputs.size(); ++i) {
    produced_.emplace_back(in_place(request.fetches[i]) ? nullptr : outputs[i]);
  }
  for (size_t i = 0; i < outputs.size(); ++i) {
    if (produced_[i]) {
      collect(request.fetches[i], std::move(produced_[i]), context);
    }
  }
  produced_.clear();
}

void OrtBindingCache::collect(Fetch& fetch, Owned<OrtValue> value,
                              const CopyContext& context) const {
  const Port& port = *fetch.port;
  const ValueType type = port.type.content();
  if (port.type.optional && ask<int>(ort().HasValue, value.get()) == 0) {
    fetch.result = wrap_optional(nullptr);
    return;
  }
  if (type.kind() != ValueKind::kTensor) {
    fetch.result = adopt_composite(std::move(value), type);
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
      lender.owner = result_owner_;
    }
    lender.value = std::move(value);
    // With graphs, what ORT allocated may be memory that a later replay writes.
    const bool must_copy = port.passes_through || session_->graphs() != nullptr;
    deliver(fetch, Tensor::adopt(*memory, std::move(lender)), must_copy, context);
  }
  if (port.type.optional) {
    fetch.result = wrap_optional(std::move(fetch.result));
  }
}

}  // namespace ortbind::core
