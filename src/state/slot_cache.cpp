#include "state/slot_cache.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "runtime/platform.hpp"

namespace ortbind::core {
namespace {

Options with_batch(const Options& options, int64_t rows) {
  Pairs pairs = options.with_prefix("");
  pairs.emplace_back("batch", text(rows));
  return Options(std::move(pairs));
}

void declare_slots(State& state, int64_t rows, int64_t max_tokens, const Options& options,
                   const CopyContext& context) {
  state.declare(
      {.max_tokens = max_tokens, .options = with_batch(options, rows), .for_slots = true},
      [](const Port& /*port*/) {}, context);
}

/// What one slot takes in all, and on the host. Cross-attention comes with its request.
std::pair<int64_t, int64_t> bytes_of_slot(const Session& session, int64_t max_tokens,
                                          const Options& options) {
  std::pair<int64_t, int64_t> total;
  const ModelLayout layout(session, options);
  for (CellSpec& spec : cache_specs(session, layout, max_tokens, with_batch(options, 1))) {
    if (spec.is_attention()) {
      spec.start[spec.token_axis] = spec.capacity;
    }
    const int64_t buffers = spec.kind == CellKind::kInPlace ? 1 : 2;
    const int64_t bytes = buffers * checked_bytes(spec.input->type.element, spec.start);
    total.first += bytes;
    total.second += spec.input->place->on_host() ? bytes : 0;
  }
  return total;
}

/// "" if rows of different lengths can share the cache.
std::string obstacle_to_slots(const Session& session, const Cache& cache) {
  const ModelLayout& layout = cache.layout();
  if (layout.find(PortRole::kCrossAttention) != nullptr) {
    return "each request has cross-attention of its own";
  }
  for (const Port& port : session.ports(Role::kInput)) {
    const PortLayout& axes = layout.of(port);
    const auto axis = axes.batch.axis;
    if (axis ? port.shape && *axis < port.shape->size() && (*port.shape)[*axis] != kFreeDimension
             : axes.role >= PortRole::kAttentionCache) {
      return text(port.title(), " is ", port.description(), ", which has a fixed batch size");
    }
  }
  try {
    cache.require_padding();
  } catch (const Error& error) {
    return error.what();
  }
  // GroupQueryAttention counts them for each row. A Range, a Slice of a table or one length cannot.
  const GraphFacts& facts = session.facts();
  const bool counts_by_row =
      cache.lengths().compact && !facts.operators.contains("Range") &&
      (facts.tables.attention_rotates || !facts.operators.contains("Slice")) &&
      layout.find(PortRole::kCachePositions) == nullptr &&
      layout.find(PortRole::kPastLength) == nullptr;
  if (layout.find(PortRole::kPositions) == nullptr && !counts_by_row) {
    return "the model counts positions from the length of its cache, which rows of different "
           "lengths share; if it takes them as an input, set the option positions_input";
  }
  return "";
}

}  // namespace

SlotCache::SlotCache(const Session& session, int64_t slots, int64_t max_tokens,
                     const Options& options, const CopyContext& context)
    : slots_(slots), prompt_(session), batch_(session) {
  const auto [slot_bytes, on_host] = bytes_of_slot(session, max_tokens, options);
  const auto copies = [this] { return slots_ > 1 ? slots_ + 1 : 1; };
  const auto times_copies = [&](int64_t bytes) {
    return std::min(bytes, std::numeric_limits<int64_t>::max() / copies()) * copies();
  };
  try {
    declare_slots(prompt_, 1, max_tokens, options, context);
    if (slots > 1) {
      obstacle_ = obstacle_to_slots(session, *prompt_.cache());
      slots_ = obstacle_.empty() ? slots : 1;
    }
    // The system would grant it, and end the process once the cache had filled.
    if (const int64_t most = physical_memory(); most > 0 && times_copies(on_host) > most) {
      fail(Code::kOutOfMemory, "this machine has ", most, " bytes of memory");
    }
    if (slots_ > 1) {
      declare_slots(batch_, slots_, max_tokens, options, context);
    }
  } catch (...) {
    const Failure failure = current_failure();
    if (failure.code != Code::kOutOfMemory) {
      throw;
    }
    fail(failure.code, "a cache for ", slots_, " sequences of ", max_tokens, " tokens needs ",
         times_copies(slot_bytes), " bytes, which do not fit; lower max_sequences or max_tokens (",
         failure.message, ")");
  }
  bytes_ = times_copies(slot_bytes);
  rows_.reserve(static_cast<size_t>(slots_));
}

void SlotCache::start_prompt(State::RowSource source, int64_t tokens, const CopyContext& context) {
  if (tokens > 0) {
    prompt_.replace_rows(std::array{source},
                         prompt_.cache()->lengths().with_rows(std::array{tokens}), context);
    return;
  }
  prompt_.reset(context);
  // A mask hides what the last prompt left, but would not hide a NaN.
  prompt_.scrub();
}

void SlotCache::arrange(std::vector<State::RowSource> sources, const CopyContext& context) {
  const size_t count = sources.size();
  std::vector<int64_t> tokens;
  tokens.reserve(count);
  for (const auto& [state, row] : sources) {
    tokens.push_back(state->cache()->lengths().tokens_in(row));
  }
  if (batch_.cache()->keeps_shapes()) {
    tokens.resize(std::min(std::bit_ceil(count), static_cast<size_t>(slots_)));
    sources.resize(tokens.size(), State::RowSource(sources.front()));
  }
  // A row only moves down from past the new end, so it is read before anything overwrites it.
  batch_.replace_rows(sources, batch_.cache()->lengths().with_rows(tokens), context);
  rows_.clear();
  for (size_t row = 0; row < count; ++row) {
    rows_.push_back({&batch_, static_cast<int64_t>(row)});
  }
  is_arranged_ = true;
}

void SlotCache::place(const CopyContext& context) {
  if (std::ssize(rows_) == slots_) {
    fail(Code::kInvalidState, "all ", slots_, " slots of the cache are in use");
  }
  if (slots_ == 1) {
    rows_.push_back({&prompt_, 0});
    return;
  }
  std::vector<State::RowSource> sources = rows_;
  sources.push_back({&prompt_, 0});
  arrange(std::move(sources), context);
}

void SlotCache::remove(size_t index) noexcept {
  rows_[index] = rows_.back();
  rows_.pop_back();
  is_arranged_ = false;
}

State& SlotCache::batch(const CopyContext& context) {
  if (slots_ == 1) {
    return prompt_;
  }
  if (!is_arranged_) {
    arrange(rows_, context);
  }
  return batch_;
}

}  // namespace ortbind::core
