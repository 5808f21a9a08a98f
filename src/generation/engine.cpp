#include "generation/engine.hpp"

#include <array>
#include <utility>

namespace ortbind::core {
namespace {

constexpr int64_t kDefaultSequences = 16;
constexpr int64_t kMostSequences = 65536;
constexpr int64_t kDefaultChunk = 256;
constexpr int64_t kDefaultPrefixBytes = int64_t{256} << 20U;

int64_t slots_for(const DecoderModel& model, const Options& options) {
  const auto asked = options.integer("max_sequences", 1, kMostSequences);
  return model.obstacle_to_batching.empty() ? asked.value_or(kDefaultSequences) : 1;
}

}  // namespace

Engine::Sequence::Sequence(GenerationPtr owner, GenerationRequest asked)
    : generation(std::move(owner)),
      request(std::move(asked)),
      sampler(request.sampling, request.prompt),
      tokens(request.prompt),
      last_token_at(generation->submitted_at()) {}

Engine::Engine(const SessionPtr& session, const DecoderModel& model, GeneratorSharedState& shared,
               const Options& options)
    : model_(model),
      shared_(shared),
      decoder_(session, model),
      cache_(*session, slots_for(model, options), model.max_tokens, model.cache_options,
             decoder_.context()),
      scheduler_(cache_.slots(), options.integer("prefill_chunk", 1).value_or(kDefaultChunk)) {
  const int64_t bytes =
      options.integer("prefix_cache_bytes", 0, std::numeric_limits<int64_t>::max())
          .value_or(kDefaultPrefixBytes);
  if (bytes > 0 && !model.state_depends_on_run) {
    prefixes_.emplace(bytes);
  }
  rows_.reserve(static_cast<size_t>(cache_.slots()));
}

void Engine::step() noexcept {
  accounted_until_ = Generation::Clock::now();
  try {
    end_interrupted();
    StepScheduler::Load load = {.rows = std::ssize(rows_)};
    if (prefilling_) {
      load.prompt_tokens = std::ssize(prefilling_->tokens) - prefilling_->fed;
    }
    {
      const std::scoped_lock lock(shared_.mutex);
      load.has_waiting = !shared_.queue.empty();
    }
    const auto [action, tokens] = scheduler_.next(load);
    if (action == StepScheduler::Action::kAdmit) {
      admit();
    } else if (action == StepScheduler::Action::kPrefill) {
      prefill(tokens);
    } else if (action == StepScheduler::Action::kDecode) {
      decode();
    }
  } catch (...) {
    // No request is to blame: the rows could not be moved, or the host has no memory left.
    if (!decoder_.is_stopped()) {
      abandon(current_failure());
    }
  }
  drop_ended();
  decoder_.logits().clear();
  const std::scoped_lock lock(shared_.mutex);
  account();
}

void Engine::end_interrupted() {
  if (auto failure = prefilling_ ? prefilling_->generation->interruption() : std::nullopt) {
    end(*prefilling_, std::move(failure));
  }
  for (size_t row = 0; row < rows_.size(); ++row) {
    if (auto failure = rows_[row]->generation->interruption()) {
      end(*rows_[row], std::move(failure));
      save_prefix(*rows_[row], cache_.row(row));
    }
  }
  drop_ended();
}

void Engine::admit() {
  GenerationPtr generation;
  {
    const std::scoped_lock lock(shared_.mutex);
    auto* next = static_cast<Generation*>(shared_.queue.next());
    if (next == nullptr) {
      return;
    }
    shared_.queue.take(*next);
    if (!next->begin()) {
      return;
    }
    generation = {next->shared_from_this(), next};
  }
  try {
    prefilling_ = std::make_unique<Sequence>(generation, generation->take_request());
  } catch (...) {
    generation->fail_with(current_failure());
    return;
  }
  ++slots_in_use_;
  try {
    start_from_prefix(*prefilling_);
  } catch (...) {
    end(*prefilling_, current_failure());
    return;
  }
  generation->set_cached_tokens(prefilling_->fed);
  const std::scoped_lock lock(shared_.mutex);
  shared_.prompt_tokens += std::ssize(prefilling_->tokens);
  shared_.cached_tokens += prefilling_->fed;
  shared_.prefix_hits += prefilling_->fed > 0 ? 1 : 0;
}

void Engine::prefill(int64_t most) {
  Sequence& sequence = *prefilling_;
  const auto length = std::ssize(sequence.tokens);
  int64_t end_of_chunk = sequence.fed + most;
  if (model_.extends_by_one) {
    end_of_chunk = sequence.fed > 0 || model_.starts_with_one ? sequence.fed + 1 : length;
  } else if (model_.state_depends_on_run) {
    end_of_chunk = length;
  } else if (sequence.branch > sequence.fed) {
    end_of_chunk = std::min(end_of_chunk, sequence.branch);
  }
  const bool is_last = end_of_chunk == length;
  const std::array samplers = {&sequence.sampler};
  try {
    decoder_.run({.state = cache_.prompt(),
                  .tokens = std::span(sequence.tokens)
                                .first(static_cast<size_t>(end_of_chunk))
                                .subspan(static_cast<size_t>(sequence.fed)),
                  .samplers = std::span(samplers).first(is_last ? 1 : 0),
                  .inputs = sequence.request.inputs});
  } catch (...) {
    if (!decoder_.is_stopped()) {
      end(sequence, current_failure());
    }
    return;
  }
  sequence.fed = end_of_chunk;
  const State::RowSource state = {&cache_.prompt(), 0};
  if (is_last) {
    extend(sequence, 0, state);
  }
  if (!sequence.generation) {
    return;
  }
  if ((is_last || sequence.fed == sequence.branch) && !cache_.prompt().has_history(sequence.fed)) {
    save_prefix(sequence, state);
  }
  if (is_last) {
    cache_.place(decoder_.context());
    rows_.push_back(std::move(prefilling_));
  }
}

void Engine::decode() {
  State& batch = cache_.batch(decoder_.context());
  // Rows that only pad the batch get token 0.
  TokenIds tokens(static_cast<size_t>(batch.cache()->lengths().batch()));
  std::vector<Sampler*> samplers;
  samplers.reserve(rows_.size());
  for (const SequencePtr& sequence : rows_) {
    tokens[samplers.size()] = sequence->tokens.back();
    samplers.push_back(&sequence->sampler);
  }
  const auto& inputs = rows_.front()->request.inputs;
  try {
    // A request's own tensors have new addresses, and so would each take a CUDA graph.
    decoder_.run({batch, tokens, samplers, inputs, /*repeats=*/inputs.empty()});
  } catch (...) {
    if (!decoder_.is_stopped()) {
      recover_from(current_failure());
    }
    return;
  }
  failed_as_a_batch_ = false;
  {
    const std::scoped_lock lock(shared_.mutex);
    shared_.batch_rows.add(std::ssize(rows_));
  }
  for (size_t row = 0; row < rows_.size(); ++row) {
    ++rows_[row]->fed;
    extend(*rows_[row], row, cache_.row(row));
  }
}

void Engine::recover_from(const Failure& failure) {
  // Each row tries the step on a copy, to show whose fault it was.
  bool has_found = false;
  for (size_t row = 0; rows_.size() > 1 && row < rows_.size(); ++row) {
    Sequence& sequence = *rows_[row];
    try {
      const auto [state, index] = cache_.row(row);
      State alone = state->copy_of_row(index, sequence.fed + 1, decoder_.context());
      decoder_.run({.state = alone, .tokens = std::span(sequence.tokens).last(1)});
    } catch (...) {
      if (decoder_.is_stopped()) {
        return;
      }
      end(sequence, current_failure());
      has_found = true;
    }
  }
  // If it was nobody's, the batch gets another try. After that it must be too large.
  if (!has_found && (rows_.size() == 1 || failed_as_a_batch_)) {
    const auto is_older = [](const SequencePtr& one, const SequencePtr& other) {
      return one->generation->submitted_at() < other->generation->submitted_at();
    };
    end(**std::ranges::max_element(rows_, is_older), failure);
  }
  failed_as_a_batch_ = !has_found && !failed_as_a_batch_;
}

void Engine::extend(Sequence& sequence, size_t row, State::RowSource state) {
  const size_t prompt_tokens = sequence.request.prompt.size();
  StopVerdict verdict;
  try {
    TokenChoice choice = decoder_.logits().choose(row, sequence.sampler);
    if (choice.token.id < 0 || choice.token.id >= model_.vocabulary) {
      fail(Code::kFailed, "the model chose the token id ", choice.token.id,
           ", but its vocabulary is 0 to ", model_.vocabulary - 1);
    }
    sequence.tokens.push_back(choice.token.id);
    const auto answer = std::span(sequence.tokens).subspan(prompt_tokens);
    verdict = apply_stop_rules(sequence.request.sampling, answer,
                               model_.max_tokens - static_cast<int64_t>(prompt_tokens));
    {
      const std::scoped_lock lock(shared_.mutex);
      account();
      ++shared_.generated_tokens;
      (answer.size() == 1 ? shared_.first_token : shared_.between_tokens)
          .add(accounted_until_ - std::exchange(sequence.last_token_at, accounted_until_));
    }
    sequence.generation->add(std::move(choice), verdict.settled);
  } catch (...) {
    end(sequence, current_failure());
    return;
  }
  if (verdict.reason != FinishReason::kNone) {
    end(sequence, std::nullopt, verdict.reason);
    save_prefix(sequence, state);
  }
}

void Engine::end(Sequence& sequence, std::optional<Failure> failure, FinishReason reason) noexcept {
  const GenerationPtr generation = std::move(sequence.generation);
  if (!generation) {
    return;
  }
  --slots_in_use_;
  {
    const std::scoped_lock lock(shared_.mutex);
    shared_.slots_in_use = slots_in_use_;
  }
  if (failure) {
    generation->fail_with(std::move(*failure));
  } else {
    generation->succeed(reason);
  }
}

void Engine::abandon(const Failure& failure) noexcept {
  if (prefilling_) {
    end(*prefilling_, make_failure(failure.code, failure.message));
  }
  for (const SequencePtr& sequence : rows_) {
    end(*sequence, make_failure(failure.code, failure.message));
  }
}

void Engine::drop_ended() noexcept {
  if (prefilling_ && !prefilling_->generation) {
    prefilling_.reset();
  }
  for (size_t row = rows_.size(); row-- > 0;) {
    if (!rows_[row]->generation) {
      cache_.remove(row);
      std::swap(rows_[row], rows_.back());
      rows_.pop_back();
    }
  }
}

void Engine::account() noexcept {
  const auto now = Generation::Clock::now();
  shared_.busy += now - std::exchange(accounted_until_, now);
  shared_.slots_in_use = slots_in_use_;
  shared_.prefix_cache_bytes = prefixes_ ? prefixes_->bytes() : 0;
  shared_.graph_replays = decoder_.tally().get(Counter::kGraphReplays);
}

}  // namespace ortbind::core
