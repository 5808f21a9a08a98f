#include "state/cache.hpp"

#include <algorithm>
#include <numeric>

#include "state/layout.hpp"
#include "tensor/convert.hpp"

namespace ortbind::core {
namespace {

bool has_rank(const Port& port, size_t least, size_t most) {
  return port.type.is_numeric_tensor() && is_real(port.type.element) &&
         (!port.shape || (port.shape->size() >= least && port.shape->size() <= most));
}

/// One number, as a scalar or in a tensor of one element, whichever the model takes.
Numbers single(const Port& port, int64_t value) {
  return {Shape(port.shape ? port.shape->size() : 1, 1), {value}};
}

}  // namespace

Cache::Cache(const Session& session, int64_t capacity, int64_t batch, bool in_place,
             const Options& options, const CopyContext& context)
    : session_(&session),
      capacity_(capacity),
      first_batch_(batch),
      keeps_shapes_(in_place && session.graphs() != nullptr),
      compact_(session.facts().has_grouped_attention),
      lengths_(start()),
      step_(lengths_) {
  find_inputs(options);
  tokens_ = &find_tokens(options);
  if (const auto mask = supplied_.find(Meaning::kMask); mask != supplied_.end()) {
    mask->second.fill_with_ones(most_numbers(Meaning::kMask), context);
  }
}

SequenceLengths Cache::start() const {
  return {.padding = std::vector<int64_t>(static_cast<size_t>(first_batch_))};
}

void Cache::find_inputs(const Options& options) {
  const auto add = [this](Meaning meaning, size_t least_rank, size_t most_rank,
                          std::initializer_list<std::string_view> names) {
    for (const std::string_view name : names) {
      const Port* port = session_->find_input(name);
      if (port != nullptr && port->role == Role::kInput && has_rank(*port, least_rank, most_rank) &&
          !supplied_.contains(meaning) && !supplies(*port)) {
        supplied_.emplace(meaning, SuppliedInput(*port, most_numbers(meaning)));
      }
    }
  };
  for (const auto& [meaning, option] : {std::pair(Meaning::kMask, "mask_input"),
                                        std::pair(Meaning::kPositions, "positions_input")}) {
    if (const auto name = options.string(option)) {
      const Port& port = session_->input(*name);
      add(meaning, 2, 2, {*name});
      if (!supplied_.contains(meaning)) {
        fail(Code::kShapeMismatch, option, " must be numbers of shape [batch, tokens], but ",
             port.title(), " is ", port.description());
      }
    }
  }
  const GraphFacts& facts = session_->facts();
  add(Meaning::kMask, 2, 2, {"decoder_attention_mask", "attention_mask"});
  add(Meaning::kPositions, 2, 2, {"decoder_position_ids", "position_ids"});
  add(Meaning::kCachePositions, 1, 1, {"cache_position"});
  add(Meaning::kLastPositions, 1, 2, {facts.last_positions, "seqlens_k"});
  add(Meaning::kTotalLength, 0, 1, {facts.total_length, "total_sequence_length"});
  add(Meaning::kPastLength, 0, 1, {"past_sequence_length"});
  add(Meaning::kUseCache, 0, 1, {"use_cache_branch"});
}

const Port& Cache::find_tokens(const Options& options) const {
  if (const auto name = options.string("tokens_input")) {
    const Port& port = session_->input(*name);
    if (!has_rank(port, 2, ORTBIND_MAX_RANK) || supplies(port)) {
      fail(Code::kShapeMismatch, "tokens_input must start with [batch, tokens], but ", port.title(),
           " is ", port.description());
    }
    return port;
  }
  for (const char* name : {"decoder_input_ids", "input_ids", "inputs_embeds"}) {
    const Port* port = session_->find_input(name);
    if (port != nullptr && has_rank(*port, 2, ORTBIND_MAX_RANK)) {
      return *port;
    }
  }
  const std::vector<PortPair> found = find_cache_pairs(*session_);
  const Pairs named = options.with_prefix("pair.");
  std::vector<std::string_view> names;
  for (const Port& port : session_->ports(Role::kInput)) {
    const bool is_past =
        std::ranges::find(found, &port, &PortPair::second) != found.end() ||
        std::ranges::find(named, port.name, &Pairs::value_type::second) != named.end();
    if (!is_past && !supplies(port) && has_rank(port, 2, ORTBIND_MAX_RANK)) {
      names.push_back(port.name);
    }
  }
  if (names.size() != 1) {
    fail(Code::kInvalidArgument, "cannot tell which input holds the new tokens; set the option ",
         "tokens_input", names.empty() ? "" : " to one of ", join(names));
  }
  return session_->input(names.front());
}

bool Cache::supplies(const Port& input) const {
  return std::ranges::any_of(
      supplied_, [&input](const auto& entry) { return &entry.second.port() == &input; });
}

void Cache::check_padding(const SequenceLengths& lengths) const {
  if (!lengths.is_padded()) {
    return;
  }
  if (!session_->facts().known) {
    fail(Code::kUnsupported, "padding needs to know whether the model uses GroupQueryAttention, ",
         "and ortbind could not read its graph; open the session from an .onnx file or its bytes");
  }
  if (const Provider& provider = *session_->device().provider;
      compact_ && !provider.attends_by_row) {
    fail(Code::kUnsupported, "padding would give wrong results: GroupQueryAttention on ",
         provider.name,
         " is not known to keep rows of different lengths apart. Run prompts of one ",
         "length together, or use an export whose cache grows by Concat");
  }
  if (!supplied_.contains(Meaning::kMask) && !supplied_.contains(Meaning::kLastPositions)) {
    fail(Code::kUnsupported, "the model has no attention mask that could hide padding; if it has ",
         "one under another name, set the option mask_input");
  }
}

void Cache::set_padding(std::span<const int64_t> counts) {
  if (lengths_.length > 0) {
    fail(Code::kInvalidState, "padding can only be set while the cache is empty, but it has ",
         lengths_.length, " tokens");
  }
  if (std::ssize(counts) != lengths_.batch()) {
    fail(Code::kShapeMismatch, "the cache has a batch of ", lengths_.batch(),
         ", but the padding is for ", counts.size());
  }
  for (const int64_t count : counts) {
    if (count < 0 || count >= capacity_) {
      fail(Code::kInvalidArgument, "a padding of ", count, " does not fit a cache of ", capacity_,
           " tokens");
    }
  }
  SequenceLengths padded = {.padding = {counts.begin(), counts.end()}, .padding_is_set = true};
  check_padding(padded);
  accept(std::move(padded));
}

void Cache::check_can_follow(const Cache& source) const {
  if (source.lengths_.length > capacity_) {
    fail(Code::kInvalidState, "the source's cache has ", source.lengths_.length,
         " tokens, but the target's has room for ", capacity_);
  }
  check_padding(source.lengths_);
  if (source.lengths_.is_padded() && compact_ != source.compact_) {
    fail(Code::kUnsupported, "a padded cache cannot move between a model that uses ",
         "GroupQueryAttention and one that does not: they keep the padding on different sides");
  }
}

int64_t Cache::count_tokens(Request& request) const {
  const Feed* feed = request.feed_of(*tokens_);
  if (feed == nullptr) {
    fail(Code::kInvalidState, tokens_->title(), " is not bound");
  }
  const Shape& shape = feed->tensor()->shape();
  if (shape.size() < 2 || shape[0] != lengths_.batch() || shape[1] == 0) {
    fail(Code::kShapeMismatch, tokens_->title(), " is ", describe(shape),
         ", but the cache has a batch of ", lengths_.batch(), " and takes at least one token");
  }
  if (shape[1] > capacity_ - lengths_.length) {
    fail(Code::kInvalidState, "the cache is full: it has ", lengths_.length, " tokens, and ",
         shape[1], " more would pass its max_tokens of ", capacity_);
  }
  return shape[1];
}

int64_t Cache::most_numbers(Meaning meaning) const {
  switch (meaning) {
    case Meaning::kMask:
    case Meaning::kPositions:
      return step_.batch() * capacity_;
    case Meaning::kCachePositions:
      return capacity_;
    default:
      return step_.batch();
  }
}

Numbers Cache::numbers_for(Meaning meaning, const Port& port, int64_t width) const {
  switch (meaning) {
    case Meaning::kMask:
      return step_.mask(step_tokens_, width, compact_);
    case Meaning::kPositions:
      return step_.positions(step_tokens_, compact_);
    case Meaning::kCachePositions: {
      Numbers numbers = {{step_tokens_}, std::vector<int64_t>(static_cast<size_t>(step_tokens_))};
      std::iota(numbers.values.begin(), numbers.values.end(), step_.length);
      return numbers;
    }
    case Meaning::kLastPositions: {
      Numbers numbers = {single(port, 0).shape, step_.last_positions(step_tokens_)};
      numbers.shape[0] = step_.batch();
      return numbers;
    }
    case Meaning::kTotalLength:
      return single(port, width);
    case Meaning::kPastLength:
      return single(port, step_.length);
    default:
      return single(port, step_.length > 0 ? 1 : 0);
  }
}

int64_t Cache::plan(Request& request, bool strict, const CopyContext& context) {
  step_tokens_ = count_tokens(request);
  step_ = lengths_;
  const int64_t total = step_.length + step_tokens_;
  // The mask comes first, since it sets the padding that the others depend on.
  for (const auto& [meaning, input] : supplied_) {
    const Feed* bound = request.feed_of(input.port());
    if (bound == nullptr || meaning == Meaning::kPositions) {
      continue;
    }
    const Numbers given = read_numbers(*bound, strict, context);
    if (meaning == Meaning::kMask) {
      step_.follow_mask(input.port(), given, step_tokens_);
    } else if (const Numbers right = numbers_for(meaning, input.port(), total);
               given.values != right.values) {
      fail(Code::kInvalidArgument, input.port().title(), " is ", describe(given.values),
           ", but the cache has ", step_.length, " tokens and the run brings ", step_tokens_,
           ", so it must be ", describe(right.values), "; unbind it, and the cache supplies it");
    }
  }
  check_padding(step_);
  if (compact_ && step_.is_padded()) {
    // Only the first run's padding is moved to the right.
    if (std::ranges::max(step_.padding) > (step_.length == 0 ? total - 1 : step_.length)) {
      fail(Code::kUnsupported, "the model's GroupQueryAttention needs all of a row's padding, and ",
           "a token after it, in the first run; feed a padded prompt in one piece");
    }
    if (step_.length == 0 && strict) {
      fail_strict(*tokens_, "GroupQueryAttention needs its padding moved to the right");
    }
    if (step_.length == 0) {
      const auto positions = supplied_.find(Meaning::kPositions);
      realignment_.emplace(request, *tokens_,
                           positions != supplied_.end() ? &positions->second.port() : nullptr,
                           step_.padding, context);
    }
  }
  const bool full_width = keeps_shapes_ && step_tokens_ == 1;
  request.worth_a_graph = request.worth_a_graph && full_width;
  for (auto& [meaning, input] : supplied_) {
    if (meaning != Meaning::kPositions || request.feed_of(input.port()) == nullptr) {
      input.supply(request, numbers_for(meaning, input.port(), full_width ? capacity_ : total),
                   most_numbers(meaning), strict, context);
    }
  }
  return step_tokens_;
}

SequenceLengths Cache::after(Request& request, const CopyContext& context) {
  if (realignment_) {
    realignment_->restore_outputs(request, context);
  }
  SequenceLengths next = step_;
  next.length += step_tokens_;
  return next;
}

}  // namespace ortbind::core
