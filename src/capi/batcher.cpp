// The C ABI of batchers and their streams.
#include "serving/batcher.hpp"

#include "capi/objects.hpp"

using namespace ortbind::core;

namespace {

/// A stream's chunks outlive its handle, so it is the handle that holds the batcher.
struct StreamReference {
  Live live;
  std::shared_ptr<Batcher> batcher;
  std::shared_ptr<BatchStream> stream;
};

using HeldBatcher = Held<Batcher, HandleKind::kBatcher>;
using HeldStream = Held<StreamReference, HandleKind::kStream>;

bool stop_batchers() {
  visit_handles(HandleKind::kBatcher,
                [](void* batcher) { static_cast<Batcher*>(batcher)->stop(); });
  return false;
}

/// The arguments that every request has.
struct RequestArguments {
  const char* const* names = nullptr;
  const ortbind_value* inputs = nullptr;
  int64_t count = 0;
  const char* const* options = nullptr;
  int64_t option_count = 0;

  /// By the ports' indexes.
  [[nodiscard]] std::vector<ValuePtr> values_for(const Batcher& batcher) const {
    const auto handles = array_of(inputs, count, "the list of inputs");
    check_array(static_cast<const void*>(names), count, "the list of the inputs' names");
    std::vector<ValuePtr> values(batcher.session().inputs().size());
    for (size_t i = 0; i < handles.size(); ++i) {
      const Port& port = batcher.session().input(name_from(names[i]));
      if (std::exchange(values[port.index], HeldValue(handles[i]).share())) {
        fail(Code::kInvalidArgument, port.title(), " is given twice");
      }
    }
    return values;
  }

  [[nodiscard]] BatchRequestPtr submit(Batcher& batcher, std::shared_ptr<BatchStream> stream,
                                       bool will_wait) const {
    const Options given(options, option_count);
    given.allow_only("request", {RequestOptions::kPriorityKey, RequestOptions::kTimeoutKey,
                                 RequestOptions::kWaitKey, RequestOptions::kRetryKey});
    return batcher.submit(values_for(batcher), RequestOptions::from(given), std::move(stream),
                          will_wait);
  }
};

/// Where a request's outputs go.
class OutputArrays {
 public:
  OutputArrays(ortbind_value* handles, int64_t count, int32_t* kinds, size_t expected)
      : handles_(handles), kinds_(kinds) {
    check_array(handles, count, "the array for the results");
    if (!std::cmp_equal(count, expected)) {
      fail(Code::kInvalidArgument, "the batcher gives ", expected,
           " outputs, but the array is for ", count);
    }
  }

  /// Opens a handle for each output, or leaves none open.
  void fill_from(BatchRequest& request) const {
    std::vector<ValuePtr> outputs = request.take_outputs();
    size_t opened = 0;
    try {
      for (; opened < outputs.size(); ++opened) {
        tell(kinds_ != nullptr ? &kinds_[opened] : nullptr, outputs[opened]->kind());
        handles_[opened] = HeldValue::open(std::move(outputs[opened]));
      }
    } catch (...) {
      for (const ortbind_value handle : std::span(handles_, opened)) {
        ortbind_error_free(HeldValue::close(handle));
      }
      throw;
    }
  }

 private:
  ortbind_value* handles_;
  int32_t* kinds_;
};

/// The handle comes first, so that no request is accepted whose end the caller cannot learn.
ortbind_completion submit_with_handle(const RequestArguments& arguments, Batcher& batcher,
                                      std::shared_ptr<BatchStream> stream) {
  const auto reference = std::make_shared<CompletionReference>();
  NewHandle<HeldCompletion> handle(reference);
  reference->completion = arguments.submit(batcher, std::move(stream), /*will_wait=*/false);
  return handle.hand_out();
}

}  // namespace

ortbind_error* ortbind_batcher_create(const ortbind_session* sessions, int64_t session_count,
                                      const char* const* options, int64_t option_count,
                                      ortbind_batcher* batcher) {
  return giving(batcher, [&] {
    std::vector<SessionPtr> shared;
    for (const ortbind_session session : array_of(sessions, session_count, "the sessions")) {
      shared.push_back(HeldSession(session).share());
    }
    ExitGuard::on_exit(stop_batchers);
    return HeldBatcher::open(
        std::make_shared<Batcher>(std::move(shared), Options(options, option_count)));
  });
}

ortbind_error* ortbind_batcher_close(ortbind_batcher batcher) {
  return HeldBatcher::close(batcher, [](void* object) { static_cast<Batcher*>(object)->close(); });
}

ortbind_error* ortbind_batcher_get_output_names(ortbind_batcher batcher, ortbind_strings** names) {
  return giving(names, [&] {
    const HeldBatcher pinned(batcher);
    std::vector<std::string> list;
    for (const BatchLayout::Output& output : pinned->layout().outputs) {
      list.push_back(output.port->name);
    }
    return to_strings(std::move(list));
  });
}

ortbind_error* ortbind_batcher_get_statistics(ortbind_batcher batcher, ortbind_strings** pairs) {
  return giving(pairs, [&] { return to_strings(HeldBatcher(batcher)->statistics()); });
}

ortbind_error* ortbind_batcher_take_log(ortbind_batcher batcher, int32_t keep_logging,
                                        ortbind_strings** pairs) {
  return giving(pairs, [&] {
    return to_strings(describe(HeldBatcher(batcher)->take_log(keep_logging != 0)));
  });
}

ortbind_error* ortbind_batcher_pause(ortbind_batcher batcher) {
  return guarded([&] { HeldBatcher(batcher)->set_paused(true); });
}

ortbind_error* ortbind_batcher_resume(ortbind_batcher batcher) {
  return guarded([&] { HeldBatcher(batcher)->set_paused(false); });
}

ortbind_error* ortbind_batcher_warm_up(ortbind_batcher batcher, const char* const* input_names,
                                       const ortbind_value* inputs, int64_t input_count) {
  return guarded([&] {
    const HeldBatcher pinned(batcher);
    pinned->warm_up(RequestArguments{input_names, inputs, input_count}.values_for(*pinned));
  });
}

ortbind_error* ortbind_batcher_submit(ortbind_batcher batcher, const char* const* input_names,
                                      const ortbind_value* inputs, int64_t input_count,
                                      const char* const* options, int64_t option_count,
                                      ortbind_completion* completion) {
  return giving(completion, [&] {
    return submit_with_handle({input_names, inputs, input_count, options, option_count},
                              *HeldBatcher(batcher), nullptr);
  });
}

ortbind_error* ortbind_batcher_run(ortbind_batcher batcher, const char* const* input_names,
                                   const ortbind_value* inputs, int64_t input_count,
                                   const char* const* options, int64_t option_count,
                                   ortbind_value* outputs, int64_t output_count, int32_t* kinds) {
  return guarded([&] {
    const HeldBatcher pinned(batcher);
    const OutputArrays arrays(outputs, output_count, kinds, pinned->layout().outputs.size());
    const RequestArguments arguments = {input_names, inputs, input_count, options, option_count};
    arrays.fill_from(*arguments.submit(*pinned, nullptr, /*will_wait=*/true));
  });
}

ortbind_error* ortbind_completion_take_outputs(ortbind_completion completion,
                                               ortbind_value* outputs, int64_t output_count,
                                               int32_t* kinds) {
  return guarded([&] {
    const HeldCompletion pinned(completion);
    auto* const request = dynamic_cast<BatchRequest*>(pinned->completion.get());
    if (request == nullptr) {
      fail(Code::kInvalidArgument, "only the completion of a batcher's request has outputs");
    }
    OutputArrays(outputs, output_count, kinds, request->output_count()).fill_from(*request);
  });
}

ortbind_error* ortbind_stream_open(ortbind_batcher batcher, ortbind_stream* stream) {
  return giving(stream, [&] {
    auto reference = std::make_shared<StreamReference>();
    reference->batcher = HeldBatcher(batcher).share();
    reference->stream = reference->batcher->open_stream();
    return HeldStream::open(std::move(reference));
  });
}

ortbind_error* ortbind_stream_close(ortbind_stream stream) { return HeldStream::close(stream); }

ortbind_error* ortbind_stream_submit(ortbind_stream stream, const char* const* input_names,
                                     const ortbind_value* inputs, int64_t input_count,
                                     const char* const* options, int64_t option_count,
                                     ortbind_completion* completion) {
  return giving(completion, [&] {
    const HeldStream pinned(stream);
    return submit_with_handle({input_names, inputs, input_count, options, option_count},
                              *pinned->batcher, pinned->stream);
  });
}

ortbind_error* ortbind_stream_run(ortbind_stream stream, const char* const* input_names,
                                  const ortbind_value* inputs, int64_t input_count,
                                  const char* const* options, int64_t option_count,
                                  ortbind_value* outputs, int64_t output_count, int32_t* kinds) {
  return guarded([&] {
    const HeldStream pinned(stream);
    Batcher& batcher = *pinned->batcher;
    const OutputArrays arrays(outputs, output_count, kinds, batcher.layout().outputs.size());
    const RequestArguments arguments = {input_names, inputs, input_count, options, option_count};
    arrays.fill_from(*arguments.submit(batcher, pinned->stream, /*will_wait=*/true));
  });
}
