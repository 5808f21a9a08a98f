// The parts of Engine that reuse the state of one request for another.
#include "device/copy.hpp"
#include "generation/engine.hpp"

namespace ortbind::core {
namespace {

/// For a model that takes one token a run once it has a past: about so many tokens of one long run
/// cost as much as a run of one.
constexpr int64_t kTokensForOneRun = 8;

PrefixScope scope_of(const GenerationRequest& request, const CopyContext& context) {
  std::string scope = text(request.prefix_key.size(), ":", request.prefix_key);
  for (const TensorPtr& input : request.inputs) {
    scope += input->description();
    const size_t start = scope.size();
    scope.resize(start + static_cast<size_t>(input->bytes()));
    read_bytes(&scope[start], input->address(), 0, input->bytes(), context);
  }
  return std::make_shared<const std::string>(std::move(scope));
}

}  // namespace

CachedTokens Engine::cached_tokens_of(const Sequence& sequence) const {
  return {*sequence.scope, std::span(sequence.tokens).first(static_cast<size_t>(sequence.fed)),
          cache_.prompt().has_history(sequence.fed)};
}

void Engine::start_from_prefix(Sequence& sequence) {
  PrefixMatch best;
  State::RowSource source;
  const PrefixIndex::Entry* saved = nullptr;
  if (prefixes_) {
    sequence.scope = scope_of(sequence.request, decoder_.context());
    const auto improves = [&](const CachedTokens& cached) {
      const PrefixMatch match = match_prefix(cached, *sequence.scope, sequence.tokens);
      const bool is_better = match.usable > best.usable;
      best = {std::max(best.shared, match.shared), std::max(best.usable, match.usable)};
      return is_better;
    };
    for (const PrefixIndex::Entry& entry : prefixes_->entries()) {
      if (improves(entry.cached())) {
        saved = &entry;
        source = {entry.state.get(), 0};
      }
    }
    if (saved != nullptr) {
      prefixes_->touch(*saved);
    }
    for (size_t row = 0; row < rows_.size(); ++row) {
      source = improves(cached_tokens_of(*rows_[row])) ? cache_.row(row) : source;
    }
  }
  const int64_t left = std::ssize(sequence.tokens) - best.usable;
  if (model_.extends_by_one && !model_.starts_with_one &&
      (left - 1) * kTokensForOneRun > best.usable) {
    best.usable = 0;
  }
  cache_.start_prompt(source, best.usable, decoder_.context());
  sequence.fed = best.usable;
  if (!cache_.prompt().has_history(std::ssize(sequence.tokens))) {
    sequence.branch = best.shared;
  }
}

void Engine::save_prefix(const Sequence& sequence, State::RowSource state) noexcept {
  if (!prefixes_) {
    return;
  }
  try {
    const CachedTokens cached = cached_tokens_of(sequence);
    const int64_t bytes = state.state->bytes_of_row(sequence.fed) + std::ssize(cached.scope) +
                          static_cast<int64_t>(cached.tokens.size_bytes());
    if (prefixes_->make_room(cached, bytes)) {
      prefixes_->add({sequence.scope, TokenIds(cached.tokens.begin(), cached.tokens.end()),
                      cached.has_history, bytes,
                      std::make_shared<const State>(
                          state.state->copy_of_row(state.row, sequence.fed, decoder_.context()))});
    }
  } catch (...) {
    // Memory is short, and the requests need it more.
    prefixes_->clear();
  }
}

}  // namespace ortbind::core
