#include "generation/generator.hpp"

#include "tensor/access.hpp"
#include "tensor/copying.hpp"

namespace ortbind::core {
namespace {

DecoderModel checked_model(const Session& session, const Options& options) {
  options.allow_only("generator", {"max_sequences", "max_tokens", "prefill_chunk",
                                   "prefix_cache_bytes", "logits_output", "vocabulary_size",
                                   QueueLimits::kRequestsKey, QueueLimits::kBytesKey, "cache."});
  return {session, options};
}

}  // namespace

Generator::Generator(const SessionPtr& session, const Options& options)
    : session_(*session),
      model_(checked_model(*session, options)),
      shared_(std::make_shared<GeneratorSharedState>(QueueLimits().with(options))),
      engine_(std::make_unique<Engine>(session, model_, *shared_, options)) {
  const SlotCache& cache = engine_->cache();
  description_ = {{"max_sequences", text(cache.slots())},
                  {"max_tokens", text(model_.max_tokens)},
                  {"vocabulary_size", text(model_.vocabulary)},
                  {"cache_bytes", text(cache.bytes())},
                  {"unbatched_because", model_.obstacle_to_batching + cache.obstacle()}};
  session_.run_queue().start_threads();
}

Pairs Generator::statistics() const {
  const std::scoped_lock lock(shared_->mutex);
  return shared_->describe();
}

void Generator::check_prompt(std::span<const int64_t> prompt) const {
  if (prompt.empty()) {
    fail(Code::kInvalidArgument, "the prompt is empty; it needs at least one token, such as the ",
         "model's start token");
  }
  if (std::ssize(prompt) >= model_.max_tokens) {
    fail(Code::kInvalidArgument, "the prompt has ", prompt.size(), " tokens, which leaves no room ",
         "for an answer: ", model_.limits_tokens ? "the model has " : "max_tokens is ",
         model_.max_tokens, model_.limits_tokens ? " positions" : "");
  }
  check_token_ids(prompt, model_.vocabulary, "the prompt");
}

std::vector<TensorPtr> Generator::copy_inputs(const Inputs& inputs) const {
  const std::vector<const Port*>& ports = model_.request_inputs;
  std::vector<TensorPtr> copies(ports.size());
  for (const auto& [name, value] : inputs) {
    const Port& port = session_.input(name);
    const auto index = static_cast<size_t>(std::ranges::find(ports, &port) - ports.begin());
    if (index == ports.size()) {
      fail(Code::kInvalidArgument, "a request cannot set ", port.title(),
           ", which the generator looks after");
    }
    port.check_value(*value);
    const TensorPtr tensor = as_tensor(value);
    const auto axis = model_.layout->of(port).batch.axis;
    if (axis && *axis < tensor->shape().size() && tensor->shape()[*axis] != 1) {
      fail(Code::kShapeMismatch, port.title(), " is ", tensor->description(),
           ", but a request is a batch of 1");
    }
    const Access access(tensor.get(), nullptr);
    copies[index] = clone(*tensor, *port.place);
  }
  for (size_t index = 0; index < ports.size(); ++index) {
    if (!copies[index]) {
      fail(Code::kInvalidArgument, "the request needs ", ports[index]->title(), ", ",
           ports[index]->description());
    }
  }
  return copies;
}

GenerationPtr Generator::submit(std::span<const int64_t> prompt, const Inputs& inputs,
                                const Options& options) {
  options.allow_only(
      "request", {"max_new_tokens", "temperature", "top_k", "top_p", "min_p", "repetition_penalty",
                  "presence_penalty", "frequency_penalty", "seed", "logit_bias.", "allowed_tokens",
                  "stop_tokens", "stop_sequence", "log_probabilities", "prefix_key",
                  RequestOptions::kPriorityKey, RequestOptions::kTimeoutKey,
                  RequestOptions::kWaitKey, RequestOptions::kRetryKey});
  check_prompt(prompt);
  const auto settings = RequestOptions::from(options);
  auto generation =
      std::make_shared<Generation>(shared_,
                                   GenerationRequest{{prompt.begin(), prompt.end()},
                                                     read_sampling(options, model_.vocabulary),
                                                     options.string("prefix_key").value_or(""),
                                                     copy_inputs(inputs)},
                                   settings);
  {
    const std::scoped_lock lock(shared_->mutex);
    shared_->queue.await_room(generation->bytes, settings);
    shared_->queue.push(*generation);
    ++shared_->requests.accepted;
    if (!std::exchange(is_scheduled_, true)) {
      session_.run_queue().push(shared_from_this());
    }
  }
  generation->start_deadline();
  return generation;
}

void Generator::run_on_worker() noexcept {
  const ExitGuard guard;
  std::unique_lock lock(shared_->mutex);
  if (shared_->queue.is_closed()) {
    return;
  }
  is_stepping_ = true;
  Engine& engine = *engine_;
  // A step on another core would find its caches cold, so it keeps its thread while that is free.
  for (bool goes_on = true; goes_on;) {
    if (ExitGuard::exiting()) {
      shared_->queue.close();
      lock.unlock();
      end_all(engine, "the process is exiting");
    } else {
      lock.unlock();
      engine.step();
    }
    lock.lock();
    is_scheduled_ = !shared_->queue.is_closed() && (!engine.is_idle() || !shared_->queue.empty());
    goes_on = is_scheduled_ && !session_.run_queue().has_waiting();
  }
  is_stepping_ = false;
  if (is_scheduled_) {
    session_.run_queue().push(shared_from_this());
  }
  stepped_.notify_all();
}

void Generator::end_all(Engine& engine, const char* why) noexcept {
  engine.abandon(make_failure(Code::kCancelled, why));
  while (true) {
    GenerationPtr generation;
    {
      const std::scoped_lock lock(shared_->mutex);
      auto* next = static_cast<Generation*>(shared_->queue.next());
      if (next == nullptr) {
        return;
      }
      shared_->queue.withdraw(*next);
      generation = {next->shared_from_this(), next};
    }
    generation->abort(make_failure(Code::kCancelled, why));
  }
}

void Generator::close() noexcept {
  std::unique_ptr<Engine> engine;
  {
    const std::scoped_lock lock(shared_->mutex);
    shared_->queue.close();
    if (!engine_) {
      return;
    }
    engine_->stop();
    engine = std::move(engine_);
    stepped_.wait(shared_->mutex, [this] { return !is_stepping_; });
  }
  session_.run_queue().withdraw(*this);
  end_all(*engine, "the generator was closed");
}

}  // namespace ortbind::core
