// The C ABI of bindings, their state, pools, and one-shot runs.
#include <limits>

#include "binding/pool.hpp"
#include "capi/objects.hpp"

using namespace ortbind::core;

namespace {

void close_pool(void* pool) { static_cast<Pool*>(pool)->close(); }

/// At exit, stops all runs and sends away whoever waits for a pool.
bool interrupt_all() {
  visit_handles(HandleKind::kPool, [](void* pool) { static_cast<Pool*>(pool)->stop_lending(); });
  return visit_handles(HandleKind::kBinding,
                       [](void* binding) { static_cast<Binding*>(binding)->cancel(); });
}

/// Fills `handles` with one for each named output, or leaves none open.
void hand_out_results(Binding& binding, std::span<const char* const> names, ortbind_value* handles,
                      int32_t* kinds) {
  size_t opened = 0;
  try {
    for (; opened < names.size(); ++opened) {
      ValuePtr result = binding.output(names[opened]);
      tell(kinds != nullptr ? &kinds[opened] : nullptr, result->kind());
      handles[opened] = HeldValue::open(std::move(result));
    }
  } catch (...) {
    for (const ortbind_value handle : std::span(handles, opened)) {
      ortbind_error_free(HeldValue::close(handle));
    }
    throw;
  }
}

}  // namespace

ortbind_error* ortbind_session_run(ortbind_session session, const char* const* input_names,
                                   const ortbind_value* inputs, int64_t input_count,
                                   const char* const* output_names, int64_t output_count,
                                   ortbind_memory memory, ortbind_value* outputs, int32_t* kinds) {
  return guarded([&] {
    const auto values = array_of(inputs, input_count, "the list of inputs");
    check_array(static_cast<const void*>(input_names), input_count,
                "the list of the inputs' names");
    const auto wanted = array_of(output_names, output_count, "the list of the outputs' names");
    if (wanted.empty()) {
      fail(Code::kInvalidArgument, "a run needs the name of at least one output");
    }
    required(outputs, "the array for the results");
    Memory& result_memory = memory_from(memory);

    ExitGuard::on_exit(interrupt_all);
    const auto binding =
        std::make_shared<Binding>(HeldSession(session).share(), Options(), /*one_shot=*/true);
    // The exit handler finds the runs that it must stop by their handles.
    const NewHandle<HeldBinding> handle(binding);
    for (size_t i = 0; i < values.size(); ++i) {
      binding->bind_input(name_from(input_names[i]), HeldValue(values[i]).share());
    }
    for (const char* name : wanted) {
      binding->bind_output(name_from(name), result_memory);
    }
    binding->run();
    hand_out_results(*binding, wanted, outputs, kinds);
  });
}

ortbind_error* ortbind_binding_create(ortbind_session session, const char* const* options,
                                      int64_t option_count, ortbind_binding* binding) {
  return giving(binding, [&] {
    ExitGuard::on_exit(interrupt_all);
    return HeldBinding::open(
        std::make_shared<Binding>(HeldSession(session).share(), Options(options, option_count)));
  });
}

ortbind_error* ortbind_binding_close(ortbind_binding binding) {
  return HeldBinding::close(binding);
}

ortbind_error* ortbind_binding_get_native(ortbind_binding binding, void** io_binding) {
  return giving(io_binding, [&] { return HeldBinding(binding)->native(); });
}

ortbind_error* ortbind_binding_get_counter(ortbind_binding binding, int32_t counter,
                                           int64_t* value) {
  return giving(value, [&] {
    const bool of_copies = counter >= 0 && counter <= ORTBIND_COUNTER_HOST_TO_HOST_BYTES;
    const bool of_runs =
        counter >= ORTBIND_COUNTER_RUNS && counter <= ORTBIND_COUNTER_RUNS_WITHOUT_GRAPH;
    if (!of_copies && !of_runs) {
      fail(Code::kInvalidArgument, counter, " is not a counter of a binding");
    }
    return HeldBinding(binding)->count(static_cast<Counter>(counter));
  });
}

ortbind_error* ortbind_binding_bind_input(ortbind_binding binding, const char* name,
                                          ortbind_value value) {
  return guarded(
      [&] { HeldBinding(binding)->bind_input(name_from(name), HeldValue(value).share()); });
}

ortbind_error* ortbind_binding_bind_output(ortbind_binding binding, const char* name,
                                           ortbind_value tensor) {
  return guarded(
      [&] { HeldBinding(binding)->bind_output(name_from(name), HeldTensor(tensor).share()); });
}

ortbind_error* ortbind_binding_bind_output_memory(ortbind_binding binding, const char* name,
                                                  ortbind_memory memory) {
  return guarded([&] { HeldBinding(binding)->bind_output(name_from(name), memory_from(memory)); });
}

ortbind_error* ortbind_binding_unbind_input(ortbind_binding binding, const char* name) {
  return guarded([&] { HeldBinding(binding)->unbind_input(name_from(name)); });
}

ortbind_error* ortbind_binding_clear_inputs(ortbind_binding binding) {
  return guarded([&] { HeldBinding(binding)->clear_inputs(); });
}

ortbind_error* ortbind_binding_clear_outputs(ortbind_binding binding) {
  return guarded([&] { HeldBinding(binding)->clear_outputs(); });
}

ortbind_error* ortbind_binding_get_output_names(ortbind_binding binding, ortbind_strings** names) {
  return giving(names, [&] { return to_strings(HeldBinding(binding)->output_names()); });
}

ortbind_error* ortbind_binding_get_input(ortbind_binding binding, const char* name,
                                         ortbind_value* value) {
  return giving(value,
                [&] { return HeldValue::open(HeldBinding(binding)->input(name_from(name))); });
}

ortbind_error* ortbind_binding_get_output(ortbind_binding binding, const char* name,
                                          ortbind_value* value, int32_t* kind) {
  return giving(value, [&] {
    ValuePtr result = HeldBinding(binding)->output(name_from(name));
    tell(kind, result->kind());
    return HeldValue::open(std::move(result));
  });
}

// The hot path. It needs no ExitGuard, because the exit handler also waits for pinned bindings.
ortbind_error* ortbind_binding_run(ortbind_binding binding) {
  try {
    const HeldBinding pinned(binding);
    if (ExitGuard::exiting()) [[unlikely]] {
      ExitGuard::refuse();
    }
    pinned->run();
    return nullptr;
  } catch (...) {
    return current_error();
  }
}

ortbind_error* ortbind_binding_start(ortbind_binding binding) {
  return guarded([&] { HeldBinding(binding)->start(); });
}

ortbind_error* ortbind_binding_submit(ortbind_binding binding, ortbind_completion* completion) {
  return giving(completion, [&] {
    // The handle is made first, so that a run which has started always has one.
    const auto reference = std::make_shared<CompletionReference>();
    NewHandle<HeldCompletion> handle(reference);
    reference->completion = HeldBinding(binding)->start();
    return handle.hand_out();
  });
}

ortbind_error* ortbind_binding_wait(ortbind_binding binding) {
  return guarded([&] { HeldBinding(binding)->wait(); });
}

ortbind_error* ortbind_binding_cancel(ortbind_binding binding) {
  return guarded([&] { HeldBinding(binding)->cancel(); });
}

ortbind_error* ortbind_binding_set_timeout(ortbind_binding binding, int64_t microseconds) {
  return guarded(
      [&] { HeldBinding(binding)->set_timeout(std::chrono::microseconds(microseconds)); });
}

ortbind_error* ortbind_binding_set_graph_capture(ortbind_binding binding, int32_t enabled) {
  return guarded([&] { HeldBinding(binding)->set_graph_capture(enabled != 0); });
}

ortbind_error* ortbind_binding_bind_state(ortbind_binding binding, const char* output,
                                          const char* input, ortbind_value initial,
                                          const char* const* options, int64_t option_count) {
  return guarded([&] {
    HeldBinding(binding)->declare_state({
        .output = std::string(name_from(output, "the output's name")),
        .input = std::string(name_from(input, "the input's name")),
        .initial = initial != 0 ? HeldTensor(initial).share() : nullptr,
        .options = Options(options, option_count),
    });
  });
}

ortbind_error* ortbind_binding_bind_kv_cache(ortbind_binding binding, int64_t max_tokens,
                                             const char* const* options, int64_t option_count) {
  return guarded([&] {
    constexpr int64_t kMostTokens = std::numeric_limits<int32_t>::max();
    if (max_tokens < 1 || max_tokens > kMostTokens) {
      fail(Code::kInvalidArgument, "max_tokens must be from 1 to ", kMostTokens, ", got ",
           max_tokens);
    }
    HeldBinding(binding)->declare_state(
        {.max_tokens = max_tokens, .options = Options(options, option_count)});
  });
}

ortbind_error* ortbind_binding_set_padding(ortbind_binding binding, const int64_t* counts,
                                           int64_t batch) {
  return guarded([&] {
    HeldBinding(binding)->edit_state([&](State& state, const CopyContext& /*context*/) {
      state.set_padding(array_of(counts, batch, "the padding"));
    });
  });
}

ortbind_error* ortbind_binding_get_state_length(ortbind_binding binding, int64_t* length) {
  return giving(length, [&] { return HeldBinding(binding)->state_length(); });
}

ortbind_error* ortbind_binding_reset_state(ortbind_binding binding) {
  return guarded([&] { HeldBinding(binding)->edit_state(&State::reset); });
}

ortbind_error* ortbind_binding_truncate_state(ortbind_binding binding, int64_t length) {
  return guarded([&] {
    HeldBinding(binding)->edit_state(
        [&](State& state, const CopyContext& context) { state.truncate(length, context); });
  });
}

ortbind_error* ortbind_binding_reorder_state(ortbind_binding binding, const int64_t* rows,
                                             int64_t count) {
  return guarded(
      [&] { HeldBinding(binding)->reorder_state(array_of(rows, count, "the list of rows")); });
}

ortbind_error* ortbind_binding_fork_state(ortbind_binding source, ortbind_binding target) {
  return guarded([&] { HeldBinding(target)->fork_state_from(*HeldBinding(source)); });
}

ortbind_error* ortbind_pool_create(ortbind_binding prototype, int64_t size, ortbind_pool* pool) {
  return giving(
      pool, [&] { return HeldPool::open(std::make_shared<Pool>(*HeldBinding(prototype), size)); });
}

ortbind_error* ortbind_pool_close(ortbind_pool pool) { return HeldPool::close(pool, close_pool); }

ortbind_error* ortbind_pool_take(ortbind_pool pool, int64_t microseconds,
                                 ortbind_binding* binding) {
  return giving(binding, [&] {
    return HeldBinding::open(HeldPool(pool)->take(std::chrono::microseconds(microseconds)));
  });
}
