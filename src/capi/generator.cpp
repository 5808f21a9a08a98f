// The C ABI of generators and their generations.
#include "generation/generator.hpp"

#include "capi/objects.hpp"

using namespace ortbind::core;

namespace {

/// The session's threads may hold a generator for a moment longer than its handle does. So it is
/// this that counts as live, holds the session and closes the generator.
struct GeneratorReference {
  GeneratorReference(SessionPtr model, const Options& options)
      : session(std::move(model)), generator(std::make_shared<Generator>(session, options)) {}
  ~GeneratorReference() { generator->close(); }
  GeneratorReference(const GeneratorReference&) = delete;
  GeneratorReference& operator=(const GeneratorReference&) = delete;

  Live live;
  SessionPtr session;
  std::shared_ptr<Generator> generator;
};

/// Cancels a generation that nobody can read any more.
struct GenerationReference {
  GenerationReference() = default;
  ~GenerationReference() {
    if (generation) {
      generation->cancel({});
    }
  }
  GenerationReference(const GenerationReference&) = delete;
  GenerationReference& operator=(const GenerationReference&) = delete;

  Live live;
  GenerationPtr generation;
};

using HeldGenerator = Held<GeneratorReference, HandleKind::kGenerator>;
using HeldGeneration = Held<GenerationReference, HandleKind::kGeneration>;

}  // namespace

ortbind_error* ortbind_generator_create(ortbind_session session, const char* const* options,
                                        int64_t option_count, ortbind_generator* generator) {
  return giving(generator, [&] {
    return HeldGenerator::open(std::make_shared<GeneratorReference>(
        HeldSession(session).share(), Options(options, option_count)));
  });
}

ortbind_error* ortbind_generator_close(ortbind_generator generator) {
  return HeldGenerator::close(generator, [](void* object) {
    static_cast<GeneratorReference*>(object)->generator->close();
  });
}

ortbind_error* ortbind_generator_describe(ortbind_generator generator, ortbind_strings** pairs) {
  return giving(pairs, [&] { return to_strings(HeldGenerator(generator)->generator->describe()); });
}

ortbind_error* ortbind_generator_get_statistics(ortbind_generator generator,
                                                ortbind_strings** pairs) {
  return giving(pairs,
                [&] { return to_strings(HeldGenerator(generator)->generator->statistics()); });
}

ortbind_error* ortbind_generator_submit(ortbind_generator generator, const int64_t* prompt,
                                        int64_t prompt_count, const char* const* input_names,
                                        const ortbind_value* inputs, int64_t input_count,
                                        const char* const* options, int64_t option_count,
                                        ortbind_generation* generation) {
  return giving(generation, [&] {
    const auto tokens = array_of(prompt, prompt_count, "the prompt");
    const auto names = array_of(input_names, input_count, "the list of the inputs' names");
    Generator::Inputs named;
    for (const ortbind_value input : array_of(inputs, input_count, "the list of inputs")) {
      named.emplace_back(name_from(names[named.size()]), HeldValue(input).share());
    }
    auto reference = std::make_shared<GenerationReference>();
    reference->generation =
        HeldGenerator(generator)->generator->submit(tokens, named, Options(options, option_count));
    return HeldGeneration::open(std::move(reference));
  });
}

ortbind_error* ortbind_generation_close(ortbind_generation generation) {
  return HeldGeneration::close(generation, [](void* object) {
    static_cast<GenerationReference*>(object)->generation->cancel({});
  });
}

ortbind_error* ortbind_generation_cancel(ortbind_generation generation) {
  return guarded([&] { HeldGeneration(generation)->generation->cancel({}); });
}

ortbind_error* ortbind_generation_wait(ortbind_generation generation) {
  return guarded([&] { HeldGeneration(generation)->generation->wait(); });
}

ortbind_error* ortbind_generation_read(ortbind_generation generation, int64_t first,
                                       int64_t microseconds, int64_t* tokens,
                                       float* log_probabilities, int64_t capacity, int64_t* count,
                                       int32_t* finish) {
  return giving(count, [&] {
    check_array(tokens, capacity, "the array for the tokens");
    const auto progress =
        HeldGeneration(generation)
            ->generation->read(first, std::chrono::microseconds(microseconds),
                               {tokens, static_cast<size_t>(capacity)}, log_probabilities);
    tell(finish, progress.reason);
    return progress.count;
  });
}

ortbind_error* ortbind_generation_get_alternatives(ortbind_generation generation, int64_t index,
                                                   int64_t* tokens, float* log_probabilities,
                                                   int64_t* count) {
  return giving(count, [&] {
    required(tokens, "the array for the tokens");
    required(log_probabilities, "the array for the log-probabilities");
    const auto alternatives = HeldGeneration(generation)->generation->alternatives(index);
    for (size_t i = 0; i < alternatives.size(); ++i) {
      tokens[i] = alternatives[i].id;
      log_probabilities[i] = static_cast<float>(alternatives[i].score);
    }
    return std::ssize(alternatives);
  });
}

ortbind_error* ortbind_generation_get_cached_tokens(ortbind_generation generation, int64_t* count) {
  return giving(count, [&] { return HeldGeneration(generation)->generation->cached_tokens(); });
}

ortbind_error* ortbind_generation_notify(ortbind_generation generation, int64_t count,
                                         ortbind_completion_queue queue, int64_t tag) {
  return guarded([&] {
    HeldGeneration(generation)->generation->notify_past(count, HeldQueue(queue).share(), tag);
  });
}
