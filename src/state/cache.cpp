#include "state/cache.hpp"

#include <algorithm>

#include "runtime/warning.hpp"
#include "session/known_faults.hpp"

namespace ortbind::core {
namespace {

const Port& require_tokens(const Session& session, const ModelLayout& layout) {
  if (const Port* tokens = layout.find(PortRole::kTokens)) {
    return *tokens;
  }
  std::vector<std::string_view> names;
  for (const Port& port : session.ports(Role::kInput)) {
    if (layout.of(port).role == PortRole::kOther && (!port.shape || port.shape->size() >= 2)) {
      names.push_back(port.name);
    }
  }
  fail(Code::kInvalidArgument, "cannot tell which input holds the new tokens; set the option ",
       "tokens_input", names.empty() ? "" : " to one of ", join(names));
}

}  // namespace

Cache::Cache(const Session& session, Settings settings, std::span<const CellSpec> specs,
             CopyBatch& copies)
    : session_(&session),
      settings_(std::move(settings)),
      tokens_(&require_tokens(session, layout())),
      mask_(layout().find(PortRole::kMask)),
      positions_(layout().find(PortRole::kPositions)),
      supplied_(session, layout(), settings_.batch, settings_.max_tokens, copies),
      contents_(start()) {
  const bool scatters = layout().uses(StateOperator::kTensorScatter);
  if (layout().find(PortRole::kCrossAttention) != nullptr) {
    encoder_output_ = layout().find(PortRole::kEncoderOutput);
  }
  keeps_shapes_ = session.graphs() != nullptr;
  for (const CellSpec& spec : specs) {
    keeps_shapes_ = keeps_shapes_ && spec.kind != CellKind::kGrowing && !spec.slides;
    has_fixed_size_ = has_fixed_size_ || scatters || spec.least_capacity > 0;
    // Attention then sees the whole buffer, and so does its mask.
    fixed_width_ = std::max(fixed_width_, scatters ? spec.capacity : 0);
  }
  if (lengths().compact && mask_ != nullptr && mask_->shape && (*mask_->shape)[1] > 0) {
    fixed_width_ = (*mask_->shape)[1];
    has_fixed_size_ = true;
  }
}

Cache::Contents Cache::start() const {
  const bool compact =
      session_->facts().has_grouped_attention || layout().uses(StateOperator::kTensorScatter);
  return {
      {.padding = std::vector<int64_t>(static_cast<size_t>(settings_.batch)), .compact = compact}};
}

void Cache::require_padding() const {
  const GraphFacts& facts = session_->facts();
  if (!facts.known) {
    fail(Code::kUnsupported, "padding needs to know whether the model uses GroupQueryAttention, ",
         "and ortbind could not read its graph; open the session from an .onnx file or its bytes");
  }
  if (const Provider& provider = *session_->device().provider;
      facts.has_grouped_attention && !attends_by_row(provider)) {
    fail(Code::kUnsupported, "padding would give wrong results: GroupQueryAttention on this ",
         "version of ", provider.name,
         " is not known to keep rows of different lengths apart. Run prompts of one ",
         "length together, or use an export whose cache grows by Concat");
  }
  const auto appends = [this](const CachePair& pair) {
    const PortLayout& port = layout().of(*pair.input);
    return pair.use != nullptr ? pair.use->op == StateOperator::kAttention
                               : port.tokens.axis && port.tokens.source == FactSource::kGraph;
  };
  if (lengths().compact && std::ranges::any_of(layout().pairs(), appends)) {
    fail(Code::kUnsupported, "the model's layers keep padding on different sides; run prompts of ",
         "one length together");
  }
  if (layout().uses(StateOperator::kTensorScatter)) {
    const bool hides_the_rest = mask_ != nullptr || positions_ != nullptr ||
                                layout().find(PortRole::kRowLengths) != nullptr;
    if (layout().find(PortRole::kWriteIndices) == nullptr ||
        (!hides_the_rest && layout().find(PortRole::kCachePositions) != nullptr)) {
      fail(Code::kUnsupported, "the model's TensorScatter takes no length for each row, which ",
           "padding needs; run prompts of one length together");
    }
  } else if (mask_ == nullptr && layout().find(PortRole::kLastPositions) == nullptr) {
    fail(Code::kUnsupported, "the model has no attention mask that could hide padding; if it has ",
         "one under another name, set the option mask_input");
  }
}

void Cache::set_padding(std::span<const int64_t> counts) {
  if (lengths().length > 0) {
    fail(Code::kInvalidState, "padding can only be set while the cache is empty, but it has ",
         lengths().length, " tokens");
  }
  if (std::ssize(counts) != lengths().batch()) {
    fail(Code::kShapeMismatch, "the cache has a batch of ", lengths().batch(),
         ", but the padding is for ", counts.size());
  }
  for (const int64_t count : counts) {
    if (count < 0 || count >= settings_.max_tokens) {
      fail(Code::kInvalidArgument, "a padding of ", count, " does not fit a cache of ",
           settings_.max_tokens, " tokens");
    }
  }
  SequenceLengths padded = {.padding = {counts.begin(), counts.end()},
                            .padding_is_set = true,
                            .compact = lengths().compact};
  if (padded.is_padded()) {
    require_padding();
  }
  accept(std::move(padded));
}

void Cache::check_can_follow(const Cache& source) const {
  if (source.lengths().length > settings_.max_tokens) {
    fail(Code::kInvalidState, "the source's cache has ", source.lengths().length,
         " tokens, but the target's has room for ", settings_.max_tokens);
  }
  if (!source.lengths().is_padded()) {
    return;
  }
  require_padding();
  if (lengths().compact != source.lengths().compact) {
    fail(Code::kUnsupported, "a padded cache cannot move between a model whose cache grows by ",
         "Concat and one whose does not: they keep the padding on different sides");
  }
}

int64_t Cache::count_tokens(Request& request) const {
  const Feed* feed = request.feed_of(*tokens_);
  if (feed == nullptr) {
    fail(Code::kInvalidState, tokens_->title(), " is not bound");
  }
  const Shape& shape = feed->tensor()->shape();
  const size_t batch_axis = *layout().of(*tokens_).batch.axis;
  const size_t token_axis = *layout().of(*tokens_).tokens.axis;
  if (shape.size() <= std::max(batch_axis, token_axis) || shape[batch_axis] != lengths().batch() ||
      shape[token_axis] == 0) {
    fail(Code::kShapeMismatch, tokens_->title(), " is ", describe(shape),
         ", but the cache has a batch of ", lengths().batch(), " and takes at least one token");
  }
  const int64_t tokens = shape[token_axis];
  if (tokens > settings_.max_tokens - lengths().length) {
    fail(Code::kInvalidState, "the cache is full: it has ", lengths().length, " tokens, and ",
         tokens, " more would pass its max_tokens of ", settings_.max_tokens);
  }
  if (fixed_width_ > 0 && tokens > fixed_width_ - lengths().length) {
    fail(Code::kInvalidState, "the cache is full: the model's mask has room for ", fixed_width_,
         " tokens");
  }
  return tokens;
}

void Cache::check_encoder_output(Request& request) {
  const Feed* feed = encoder_output_ != nullptr ? request.feed_of(*encoder_output_) : nullptr;
  // Only the first run reads it, so later ones may bind an empty stand-in.
  if (feed != nullptr && lengths().length == 0 && feed->tensor() != nullptr &&
      feed->tensor()->count() == 0) {
    fail(Code::kUnsupported, encoder_output_->title(),
         " is empty, so the decoder has nothing to attend to");
  }
  if (feed == nullptr || feed->bound == nullptr ||
      contents_.encoder_output.lock() == *feed->bound) {
    return;
  }
  if (lengths().length > 0) {
    const std::string problem = text(
        "a new tensor is bound to ", encoder_output_->title(), ", but the cache still has ",
        "the cross-attention of the old one; call resetState (reset_state) before a new input");
    if (settings_.refuses_new_encoder_output) {
      throw_error(Code::kInvalidState, problem);
    }
    warn_once(problem + ", or it is ignored");
  }
  contents_.encoder_output = *feed->bound;
}

void Cache::check_planes(Request& request) {
  const bool has_planes = positions_ != nullptr && layout().of(*positions_).tokens.axis > 1;
  const bool is_bound = has_planes && request.feed_of(*positions_) != nullptr;
  if (has_planes && !is_bound && contents_.has_own_planes) {
    fail(Code::kInvalidState, positions_->title(), " is not bound, and the cache cannot know how ",
         "the positions of earlier runs go on; bind it for every run, or for none");
  }
  step_has_own_planes_ = is_bound;
}

void Cache::begin_step(Request& request, bool strict, const CopyContext& context) {
  step_tokens_ = count_tokens(request);
  step_ = lengths();
  if (const Feed* mask = mask_ != nullptr ? request.feed_of(*mask_) : nullptr) {
    step_.follow_mask(*mask_, read_numbers(*mask, strict, context), step_tokens_, has_fixed_size_);
  }
  supplied_.check(request, {step_, step_tokens_, step_.length + step_tokens_}, strict, context);
  if (step_.is_padded() && !lengths().is_padded()) {
    require_padding();
  }
  check_planes(request);
  check_encoder_output(request);
  if (step_.length == 0) {
    contents_.row_inputs = {};
  }
  contents_.row_inputs.follow(request, layout(), step_.batch(), strict, context);
}

bool Cache::step_is_for_one_row() const {
  // GroupQueryAttention takes several tokens for several rows only if they are all there is.
  return session_->facts().has_grouped_attention && step_.batch() > 1 && step_tokens_ > 1 &&
         std::max(fixed_width_, step_.length + step_tokens_) > step_tokens_;
}

bool Cache::step_miscounts_positions() const {
  if (!step_.compact || !step_.is_padded()) {
    return false;
  }
  const bool has_one_length = layout().find(PortRole::kCachePositions) != nullptr ||
                              layout().find(PortRole::kPastLength) != nullptr;
  // Several new tokens may also be placed by the end of the mask, or be hidden from each other by
  // that one length.
  return step_tokens_ > 1 ? has_one_length || (positions_ == nullptr && mask_ != nullptr)
                          : has_one_length && positions_ == nullptr;
}

void Cache::supply(Request& request, bool strict, CopyBatch& copies) {
  const bool full_width = keeps_shapes_ && step_tokens_ == 1;
  const int64_t width = full_width ? settings_.max_tokens : step_.length + step_tokens_;
  request.worth_a_graph = request.worth_a_graph && full_width;
  supplied_.supply(
      request,
      {step_, step_tokens_, fixed_width_ > 0 ? fixed_width_ : width, settings_.builds_mask_on_gpu},
      strict, copies);
}

void Cache::end_step(SequenceLengths lengths) noexcept {
  contents_.lengths = std::move(lengths);
  contents_.has_own_planes = step_has_own_planes_;
}

}  // namespace ortbind::core
