#include "binding/plain_run.hpp"

#include <utility>

#include "binding/results.hpp"
#include "runtime/small_vector.hpp"
#include "tensor/copying.hpp"

namespace ortbind::core {
namespace {

/// Most models have no more ports than this.
constexpr size_t kFewPorts = 8;

bool is_written_in_place(const Fetch& fetch) {
  return fetch.is_direct() && &fetch.target->memory() == fetch.port->place;
}

/// The outputs of a Run, which owns those that ORT allocated.
struct RunOutputs {
  explicit RunOutputs(const Request& request) : fetches(request.fetches) {
    for (const Fetch& fetch : fetches) {
      names.push_back(fetch.port->name.c_str());
      values.push_back(is_written_in_place(fetch) ? fetch.target->native() : nullptr);
    }
  }
  ~RunOutputs() {
    for (size_t i = 0; i < values.size(); ++i) {
      take(i).reset();
    }
  }
  RunOutputs(const RunOutputs&) = delete;
  RunOutputs& operator=(const RunOutputs&) = delete;

  /// Null for a tensor of the caller's, and the second time.
  Owned<OrtValue> take(size_t index) {
    return Owned<OrtValue>(
        is_written_in_place(fetches[index]) ? nullptr : std::exchange(values[index], nullptr));
  }

  const std::vector<Fetch>& fetches;
  SmallVector<const char*, kFewPorts> names;
  SmallVector<OrtValue*, kFewPorts> values;
};

}  // namespace

void run_plain(const SessionPtr& session, Request& request, const OrtRunOptions* options,
               const CopyContext& context) {
  SmallVector<const char*, kFewPorts> names;
  SmallVector<const OrtValue*, kFewPorts> inputs;
  std::vector<TensorPtr> staged;
  std::vector<Owned<OrtValue>> aliases;
  for (const Feed& feed : request.feeds) {
    const Tensor* tensor = feed.tensor();
    Memory& place = *feed.port->place;
    names.push_back(feed.port->name.c_str());
    if (tensor == nullptr || &tensor->memory() == &place) [[likely]] {
      inputs.push_back(feed.value->native());
    } else if (feed.needs_staging()) {
      inputs.push_back(staged.emplace_back(clone(*tensor, place, context))->native());
    } else {
      inputs.push_back(aliases.emplace_back(tensor->alias(place)).get());
    }
  }
  RunOutputs outputs(request);
  if (OrtStatus* status =
          ort().Run(session->native(), options, names.data(), inputs.data(), inputs.size(),
                    outputs.names.data(), outputs.values.size(), outputs.values.data())) {
    fail_run(status, request);
  }
  for (size_t i = 0; i < request.fetches.size(); ++i) {
    if (Owned<OrtValue> value = outputs.take(i)) {
      take_result(session, request.fetches[i], std::move(value), context);
    }
  }
}

}  // namespace ortbind::core
