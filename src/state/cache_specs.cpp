// The part of cell_spec.hpp that is about the tensors of a KV cache.
#include <algorithm>
#include <array>

#include "state/cell_spec.hpp"

namespace ortbind::core {
namespace {

[[noreturn]] void fail_unpaired(const Session& session, std::string_view problem) {
  const auto names = [](std::span<const Port> ports) {
    std::vector<std::string_view> list;
    for (const Port& port : ports) {
      list.push_back(port.name);
    }
    return join(list);
  };
  fail(Code::kInvalidArgument, problem,
       ". Name each pair with the option pair.OUTPUT = INPUT, as in ",
       "pair.present.0.key = past_key_values.0.key. The inputs are ",
       names(session.ports(Role::kInput)), "; the outputs are ", names(session.outputs()));
}

void check_pairs(const Session& session, const ModelLayout& layout, const Options& options) {
  const std::vector<CachePair>& pairs = layout.pairs();
  if (pairs.empty()) {
    fail_unpaired(session, "the model has no past and present tensors that ortbind recognises");
  }
  for (const CachePair& pair : pairs) {
    check_pair(*pair.output, *pair.input);
    if (std::ranges::count(pairs, pair.input, &CachePair::input) > 1) {
      fail(Code::kInvalidArgument, "two outputs feed ", pair.input->title());
    }
    if (!pair.input->shape && pair.axes.empty()) {
      fail(Code::kInvalidArgument, "the model does not give the dimensions of ",
           pair.input->title(),
           "; bind each pair with bind_state, an initial value and, if it grows, the option axis");
    }
  }
  if (!options.with_prefix("pair.").empty()) {
    return;
  }
  for (const Port& input : session.ports(Role::kInput)) {
    const bool is_past = input.name.starts_with("past") && input.shape && input.shape->size() > 2;
    // A decoder that is exported for the later steps alone only reads its cross-attention.
    if (is_past && !is_named_cross_attention(input) && layout.of(input).role == PortRole::kOther) {
      fail_unpaired(session, text("no output of the model goes with ", input.title()));
    }
  }
}

[[noreturn]] void fail_without_token_axis(const CachePair& pair, const Options& options) {
  const Port& input = *pair.input;
  if (const auto axis = options.integer("sequence_axis", -ORTBIND_MAX_RANK, ORTBIND_MAX_RANK)) {
    fail(Code::kShapeMismatch, input.title(), " is ", input.description(), ", whose axis ",
         checked_axis(*axis, pair.axes.size()), " cannot grow");
  }
  if (std::ranges::any_of(pair.axes, &PortAxis::is_free)) {
    fail(Code::kInvalidArgument, "cannot tell which axis of ", input.title(), ", ",
         input.description(), ", counts the tokens; set the option sequence_axis, or, if no free ",
         "axis does, bind each pair with bind_state");
  }
  fail(Code::kInvalidArgument, input.title(), " is ", input.description(),
       ", which cannot grow, and ortbind sees no operator that writes tokens into it; bind each ",
       "pair with bind_state, and the mask and positions yourself");
}

/// One buffer or two is the same for the whole cache, since the mask's width depends on it.
bool works_in_place(const Session& session, const ModelLayout& layout) {
  return session.device().provider->binds_in_place &&
         std::ranges::all_of(layout.pairs(), [&layout](const CachePair& pair) {
           const PortLayout& port = layout.of(*pair.input);
           return port.role != PortRole::kAttentionCache ||
                  (pair.use != nullptr && pair.use->may_share_buffer && port.batch.axis == 0 &&
                   port.tokens.axis == checked_axis(pair.use->token_axis, pair.axes.size()) &&
                   pair.input->place == pair.output->place);
         });
}

void choose_capacity(CellSpec& spec, const CachePair& pair, int64_t max_tokens,
                     const Options& options) {
  const PortAxis& axis = pair.axes[spec.token_axis];
  const int64_t window = pair.use != nullptr ? pair.use->window : 0;
  const MemoryKind memory = pair.input->place->kind();
  // CUDA's kernel takes no other size. The CPU's takes any, and others may ignore the window.
  const bool only_window = options.boolean("window_only").value_or(false)
                               ? memory != MemoryKind::kOpaque
                               : memory == MemoryKind::kCuda;
  if (!axis.is_free) {
    spec.least_capacity = axis.size;
    spec.capacity = axis.size;
  } else {
    spec.least_capacity = window;
    spec.capacity = window > 0 && only_window ? window : std::max(window, max_tokens);
  }
  spec.slides = window > 0 && spec.capacity < max_tokens;
  if (spec.capacity < max_tokens && !spec.slides) {
    fail(Code::kInvalidArgument, pair.input->title(), " is ", pair.input->description(),
         ", which has no room for ", max_tokens, " tokens; set max_tokens to at most ",
         spec.capacity);
  }
}

void choose_storage(CellSpec& spec, const CachePair& pair, bool in_place) {
  const bool scatters = pair.use != nullptr && pair.use->op == StateOperator::kTensorScatter;
  spec.is_read_whole = scatters;
  if (in_place && !spec.slides) {
    spec.kind = CellKind::kInPlace;
  } else if (scatters || spec.least_capacity > 0) {
    spec.kind = CellKind::kFixedSize;
    // CUDA's kernel for a window needs one buffer even while it drops nothing.
    spec.slides = spec.slides || (pair.use != nullptr && pair.use->window > 0 &&
                                  pair.input->place->kind() == MemoryKind::kCuda);
    if (spec.slides && !pair.use->may_share_buffer) {
      fail(Code::kUnsupported, pair.input->title(), " is a sliding window that another operator ",
           "reads too; bind each pair with bind_state");
    }
  }
}

/// Without these, nothing ties the place where the model writes to the cache's length.
void check_scatter(const Session& session, const ModelLayout& layout) {
  constexpr std::array kLengths = {PortRole::kWriteIndices, PortRole::kRowLengths, PortRole::kMask,
                                   PortRole::kCachePositions, PortRole::kPastLength};
  const auto has = [&layout](PortRole role) { return layout.find(role) != nullptr; };
  if (layout.uses(StateOperator::kTensorScatter) &&
      (session.facts().write_indices.empty() || std::ranges::none_of(kLengths, has))) {
    fail(Code::kUnsupported, "no input tells the model's TensorScatter how long the cache is; ",
         "bind each pair with bind_state");
  }
}

}  // namespace

std::vector<CellSpec> cache_specs(const Session& session, const ModelLayout& layout,
                                  int64_t max_tokens, const Options& options) {
  check_dimension_names(session, options);
  check_pairs(session, layout, options);
  const auto is_attention = [&layout](const CachePair& pair) {
    return layout.of(*pair.input).role == PortRole::kAttentionCache;
  };
  if (std::ranges::none_of(layout.pairs(), is_attention)) {
    fail_without_token_axis(layout.pairs().front(), options);
  }
  check_scatter(session, layout);
  const bool in_place =
      options.boolean("in_place").value_or(true) && works_in_place(session, layout);
  std::vector<CellSpec> specs;
  for (const CachePair& pair : layout.pairs()) {
    const PortLayout& port = layout.of(*pair.input);
    CellSpec spec = {.output = pair.output,
                     .input = pair.input,
                     .token_axis = port.tokens.axis.value_or(0),
                     .batch_axis = port.batch.axis,
                     .in_cache = true,
                     .leaves_gaps = session.facts().has_grouped_attention};
    if (port.role != PortRole::kRecurrent) {
      if (!port.tokens.axis) {
        fail_without_token_axis(pair, options);
      }
      if (port.tokens.axis == port.batch.axis) {
        fail(Code::kInvalidArgument, "axis ", spec.token_axis, " of ", pair.input->title(),
             " cannot both grow and be the batch");
      }
      spec.kind = is_attention(pair) ? CellKind::kGrowing : CellKind::kCrossAttention;
    }
    if (is_attention(pair)) {
      choose_capacity(spec, pair, max_tokens, options);
      choose_storage(spec, pair, in_place);
    }
    choose_start(spec, pair.axes, options);
    if (spec.batch() == 0 || (!specs.empty() && spec.batch() != specs.front().batch())) {
      fail(Code::kShapeMismatch, "the cache's tensors need one batch size, but ",
           pair.input->title(), " has ", spec.batch(), "; check the option batch_axis");
    }
    specs.push_back(std::move(spec));
  }
  return specs;
}

}  // namespace ortbind::core
