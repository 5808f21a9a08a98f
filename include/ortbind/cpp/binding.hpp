#ifndef ORTBIND_CPP_BINDING_HPP
#define ORTBIND_CPP_BINDING_HPP

#include <chrono>
#include <concepts>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "ortbind/cpp/completion.hpp"
#include "ortbind/cpp/error.hpp"
#include "ortbind/cpp/handle.hpp"
#include "ortbind/cpp/memory.hpp"
#include "ortbind/cpp/options.hpp"
#include "ortbind/cpp/runtime.hpp"
#include "ortbind/cpp/session.hpp"
#include "ortbind/cpp/shape.hpp"
#include "ortbind/cpp/tensor.hpp"
#include "ortbind/cpp/text.hpp"
#include "ortbind/cpp/value.hpp"
#include "ortbind/ortbind.h"

struct OrtIoBinding;

namespace ortbind {

/// The inputs, outputs and state of a session's runs.
///
/// It holds its own reference to its session and to all that is bound, so temporaries may be
/// bound. It serves one run at a time: until that has been waited for, every call but wait, cancel
/// and close throws Code::kBusy. Closing waits for a started run.
class Binding : public Handle<ortbind_binding_close> {
 public:
  using Handle::Handle;

  /// For the options, see `ortbind_binding_create`.
  explicit Binding(const Session& session, const Options& options = {})
      : Handle(kAdopt, create(session, detail::FlatOptions(options))) {}

  /// Each run reads the value as it is when the run starts.
  void bind_input(const Text& name, const Value& value) {
    check(ortbind_binding_bind_input(handle(), name.c_str(), value.handle()));
  }

  /// Each run writes into this tensor.
  void bind_output(const Text& name, const Tensor& tensor) {
    check(ortbind_binding_bind_output(handle(), name.c_str(), tensor.handle()));
  }

  /// Each run leaves a new result in `memory`, whatever its shape. Only bound outputs are fetched;
  /// with none bound, all go to the session's device.
  void bind_output(const Text& name, const Memory& memory) {
    check(ortbind_binding_bind_output_memory(handle(), name.c_str(), memory.handle()));
  }

  void unbind_input(const Text& name) {
    check(ortbind_binding_unbind_input(handle(), name.c_str()));
  }

  void clear_inputs() { check(ortbind_binding_clear_inputs(handle())); }

  /// Also drops the last run's results.
  void clear_outputs() { check(ortbind_binding_clear_outputs(handle())); }

  /// The bound outputs, in the order in which they were first bound.
  [[nodiscard]] std::vector<std::string> output_names() const {
    return detail::get_strings(ortbind_binding_get_output_names, handle());
  }

  /// What is bound to an input. For state, a copy of it as the next run will read it.
  template <std::derived_from<Value> Result = Tensor>
  [[nodiscard]] Result input(const Text& name) const {
    auto value = detail::make<Value>(ortbind_binding_get_input, handle(), name.c_str());
    const Kind kind = value.kind();
    return narrow<Result>(std::move(value), kind, name);
  }

  /// A result of the last run, which no later run changes, or the tensor that the output is bound
  /// to. `output<Sequence>(name)` reads another kind, and `output<Value>(name)` any.
  template <std::derived_from<Value> Result = Tensor>
  [[nodiscard]] Result output(const Text& name) const {
    ortbind_value value = 0;
    std::int32_t kind = 0;
    check(ortbind_binding_get_output(handle(), name.c_str(), &value, &kind));
    return narrow<Result>(Value(kAdopt, value), static_cast<Kind>(kind), name);
  }

  /// Runs the model and returns when its results are ready.
  void run() { check(ortbind_binding_run(handle())); }

  /// Starts a run and returns without waiting.
  void start() { check(ortbind_binding_start(handle())); }

  /// Like start, and returns a handle to that one run, for a CompletionQueue or another thread.
  [[nodiscard]] Completion submit() {
    return detail::make<Completion>(ortbind_binding_submit, handle());
  }

  /// Waits for a started run and throws its error, if any. With none started it does nothing.
  void wait() { check(ortbind_binding_wait(handle())); }

  /// From any thread: asks the run in progress, if any, to stop with Code::kCancelled.
  void cancel() { check(ortbind_binding_cancel(handle())); }

  /// Later runs stop with Code::kTimedOut after this long; zero turns that off.
  void set_timeout(std::chrono::microseconds timeout) {
    check(ortbind_binding_set_timeout(handle(), timeout.count()));
  }

  /// With false, later runs on a session with `graph_capture` neither capture nor replay a graph.
  void set_graph_capture(bool enabled) {
    check(ortbind_binding_set_graph_capture(handle(), enabled ? 1 : 0));
  }

  /// `output` becomes `input` at the next run, starting as zeros. For the options, see
  /// `ortbind_binding_bind_state`.
  void bind_state(const Text& output, const Text& input, const Options& options = {}) {
    bind_state(output, input, Tensor(kAdopt, 0), options);
  }

  /// The same, starting as a copy of `initial`.
  void bind_state(const Text& output, const Text& input, const Tensor& initial,
                  const Options& options = {}) {
    const detail::FlatOptions flat(options);
    check(ortbind_binding_bind_state(handle(), output.c_str(), input.c_str(), initial.handle(),
                                     flat.data(), flat.count()));
  }

  /// Finds the model's past/present pairs and starts them empty. Masks and positions that stay
  /// unbound are kept right. For the options, see `ortbind_binding_bind_kv_cache`.
  void bind_kv_cache(std::int64_t max_tokens, const Options& options = {}) {
    const detail::FlatOptions flat(options);
    check(ortbind_binding_bind_kv_cache(handle(), max_tokens, flat.data(), flat.count()));
  }

  /// For an empty cache: row i of the prompt starts with `counts[i]` padding tokens.
  void set_padding(Integers counts) {
    check(ortbind_binding_set_padding(handle(), counts.data(), counts.size()));
  }

  /// Tokens in the cache, or the extent of the state that grows, or the runs since the last reset.
  [[nodiscard]] std::int64_t state_length() const {
    return detail::get<std::int64_t>(ortbind_binding_get_state_length, handle());
  }

  void reset_state() { check(ortbind_binding_reset_state(handle())); }

  /// Keeps the first `length` positions.
  void truncate_state(std::int64_t length) {
    check(ortbind_binding_truncate_state(handle(), length));
  }

  /// Row i of the batch becomes the old row `rows[i]`; their number is the new batch size.
  void reorder_state(Integers rows) {
    check(ortbind_binding_reorder_state(handle(), rows.data(), rows.size()));
  }

  /// Copies this binding's state into `target`, which may belong to another session.
  void fork_state_into(Binding& target) const {
    check(ortbind_binding_fork_state(handle(), target.handle()));
  }

  /// What this binding's runs and state have copied.
  [[nodiscard]] Transfers transfers() const {
    return detail::read_transfers([this](std::int32_t which) { return counter(which); });
  }

  /// Successful ones.
  [[nodiscard]] std::int64_t runs() const { return counter(ORTBIND_COUNTER_RUNS); }

  [[nodiscard]] std::int64_t graph_captures() const {
    return counter(ORTBIND_COUNTER_GRAPH_CAPTURES);
  }

  [[nodiscard]] std::int64_t graph_replays() const {
    return counter(ORTBIND_COUNTER_GRAPH_REPLAYS);
  }

  /// On a session with the option `graph_capture`.
  [[nodiscard]] std::int64_t runs_without_graph() const {
    return counter(ORTBIND_COUNTER_RUNS_WITHOUT_GRAPH);
  }

  /// Valid while the binding lives, and only for reading: ortbind rebinds it at will.
  [[nodiscard]] const OrtIoBinding* native() const& {
    return static_cast<OrtIoBinding*>(detail::get<void*>(ortbind_binding_get_native, handle()));
  }
  const OrtIoBinding* native() const&& = delete;

 private:
  static ortbind_binding create(const Session& session, const detail::FlatOptions& options) {
    return detail::get<ortbind_binding>(ortbind_binding_create, session.handle(), options.data(),
                                        options.count());
  }

  template <class Result>
  static Result narrow(Value value, [[maybe_unused]] Kind kind, [[maybe_unused]] const Text& name) {
    if constexpr (!std::same_as<Result, Value>) {
      detail::require_kind(name.c_str(), kind, Result::kKind);
    }
    return Result(kAdopt, value.release());
  }

  [[nodiscard]] std::int64_t counter(std::int32_t which) const {
    return detail::get<std::int64_t>(ortbind_binding_get_counter, handle(), which);
  }
};

}  // namespace ortbind

#endif  // ORTBIND_CPP_BINDING_HPP
