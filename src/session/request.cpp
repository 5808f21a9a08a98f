#include "session/request.hpp"

#include <algorithm>

#include "runtime/ort_messages.hpp"
#include "tensor/copying.hpp"

namespace ortbind::core {

Feed* Request::feed_of(const Port& input) {
  const auto found = std::ranges::find(feeds, &input, &Feed::port);
  return found != feeds.end() ? &*found : nullptr;
}

Fetch* Request::fetch_of(const Port& output) {
  const auto found = std::ranges::find(fetches, &output, &Fetch::port);
  return found != fetches.end() ? &*found : nullptr;
}

void fail_strict(const Port& port, std::string_view reason) {
  fail(Code::kCopyRefused, "the binding is strict, but ", port.title(),
       " would need a copy: ", reason);
}

void refuse_copy(const Feed& feed) {
  const Memory& memory = feed.tensor() != nullptr ? feed.tensor()->memory() : Memory::host();
  if (!memory.serves(*feed.port->place)) {
    fail_strict(*feed.port, text("it is in ", memory.name(), ", and the model wants it in ",
                                 feed.port->place->name()));
  }
}

void refuse_copy(const Fetch& fetch, bool captures) {
  const Port& port = *fetch.port;
  if (fetch.is_direct()) {
    return;
  }
  if (port.passes_through) {
    fail_strict(port, "it is also an input of the model");
  }
  if (fetch.target != nullptr && fetch.target->holds_strings()) {
    fail_strict(port, "strings cannot be written in place");
  }
  const Memory& wanted = fetch.target != nullptr ? fetch.target->memory() : *fetch.memory;
  if (fetch.target != nullptr || !port.place->serves(wanted)) {
    fail_strict(port, text("it is bound to ", wanted.name(), ", and the model leaves it in ",
                           port.place->name()));
  }
  if (port.must_be_copied) {
    fail_strict(port, "a borrowed session's result could not outlive it, so bind it to a tensor");
  }
  if (captures) {
    fail_strict(port, "a captured graph writes to one address, so bind it to a tensor");
  }
}

void deliver(Fetch& fetch, TensorPtr produced, bool must_copy, const CopyContext& context) {
  if (fetch.target != nullptr) {
    if (produced->shape() != fetch.target->shape()) {
      fail(Code::kShapeMismatch, fetch.port->title(), " is bound to ", fetch.target->description(),
           ", but the run gave ", produced->description());
    }
    copy_tensor(*produced, *fetch.target, context);
  } else if (must_copy || &produced->memory() != fetch.memory) {
    fetch.result = clone(*produced, *fetch.memory, context);
  } else {
    fetch.result = std::move(produced);
  }
}

void fail_run(OrtStatus* status, const Request& request) {
  const auto conflict = find_shape_conflict(ort().GetErrorMessage(status));
  if (!conflict) {
    fail_with(status, Code::kFailed, "the run failed");
  }
  std::vector<std::string> suspects;
  for (const Fetch& fetch : request.fetches) {
    if (fetch.target != nullptr && join(fetch.target->shape(), ",") == conflict->bound) {
      suspects.push_back(text(fetch.port->title(), " is bound to ", fetch.target->description()));
    }
  }
  if (suspects.empty()) {
    fail_with(status, Code::kShapeMismatch, "the run failed");
  }
  succeeded(status);
  std::string given;
  for (const char letter : conflict->computed) {
    given += letter == ',' ? ", " : std::string(1, letter);
  }
  fail(Code::kShapeMismatch, join(suspects, " and "), ", but the run gave ",
       suspects.size() > 1 ? "one of them " : "it ", "the shape [", given, "]");
}

void take_outputs(const OrtIoBinding& binding, std::vector<Owned<OrtValue>>& values) {
  OrtAllocator* allocator = Runtime::get().allocator();
  OrtValue** list = nullptr;
  size_t count = 0;
  check(ort().GetBoundOutputValues(&binding, allocator, &list, &count));
  values.clear();
  for (size_t i = 0; i < count; ++i) {
    values.emplace_back(list[i]);
  }
  allocator->Free(allocator, static_cast<void*>(list));
}

}  // namespace ortbind::core
