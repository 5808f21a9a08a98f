#include "state/slot_cache.hpp"

#include <algorithm>

namespace ortbind::core {
namespace {

State cache_of(const Session& session, int64_t rows, int64_t max_tokens, const Options& options,
               const CopyContext& context) {
  if (rows < 1 || max_tokens < 1) {
    fail(Code::kInvalidArgument, "a slot cache needs room for a sequence and a token, but got ",
         rows, " and ", max_tokens);
  }
  Pairs pairs = options.with_prefix("");
  pairs.emplace_back("batch", text(rows));
  State state(session);
  state.declare(
      {.max_tokens = max_tokens, .options = Options(std::move(pairs))}, [](const Port& /*port*/) {},
      context);
  return state;
}

}  // namespace

SlotCache::SlotCache(const Session& session, int64_t slots, int64_t max_tokens,
                     const Options& options, const CopyContext& context)
    : slots_(slots),
      prompt_(cache_of(session, 1, max_tokens, options, context)),
      batch_(cache_of(session, slots, max_tokens, options, context)) {
  const Cache& cache = *batch_.cache();
  const ModelLayout& layout = cache.layout();
  if (layout.find(PortRole::kCrossAttention) != nullptr) {
    fail(Code::kUnsupported, "the rows of a model with cross-attention cannot enter and leave a ",
         "batch, since their encoder outputs have different lengths");
  }
  if (slots > 1) {
    cache.require_padding();
  }
  // The rows of a cache that grows by Concat shift whenever the longest changes.
  if (slots > 1 && !lengths().compact && layout.find(PortRole::kPositions) == nullptr) {
    fail(
        Code::kUnsupported, "the model counts positions from the length of its cache, which rows ",
        "of different lengths share; if it takes them as an input, set the option positions_input");
  }
  keep({}, context);
}

int64_t SlotCache::tokens_in(int64_t row) const {
  if (row < 0 || row >= rows()) {
    fail(Code::kInvalidArgument, "there is no row ", row, " in a batch of ", rows());
  }
  return lengths().tokens_in(row);
}

std::vector<State::RowSource> SlotCache::present_rows() const {
  std::vector<State::RowSource> sources;
  sources.reserve(static_cast<size_t>(rows()));
  for (int64_t row = 0; row < rows(); ++row) {
    sources.push_back({&batch_, row});
  }
  return sources;
}

void SlotCache::keep(std::span<const State::RowSource> rows, const CopyContext& context) {
  std::vector<int64_t> tokens;
  for (const auto& [state, row] : rows) {
    tokens.push_back(state->cache()->lengths().tokens_in(row));
  }
  batch_.replace_rows(rows, lengths().with_rows(tokens), context);
}

int64_t SlotCache::place(const CopyContext& context) {
  const SequenceLengths& prompt = prompt_.cache()->lengths();
  if (rows() == slots_) {
    fail(Code::kInvalidState, "all ", slots_, " slots of the cache are in use");
  }
  if (prompt.batch() != 1 || prompt.tokens_in(0) == 0) {
    fail(Code::kInvalidState, "the prompt must be one row, with a token in it");
  }
  std::vector<State::RowSource> sources = present_rows();
  sources.push_back({&prompt_, 0});
  keep(sources, context);
  return rows() - 1;
}

void SlotCache::remove(int64_t row, const CopyContext& context) {
  static_cast<void>(tokens_in(row));
  std::vector<State::RowSource> sources = present_rows();
  sources[static_cast<size_t>(row)] = sources.back();
  sources.pop_back();
  keep(sources, context);
}

}  // namespace ortbind::core
