#include "generation/decoder_model.hpp"

#include <algorithm>

#include "state/cell_spec.hpp"
#include "tensor/half.hpp"

namespace ortbind::core {
namespace {

constexpr int64_t kDefaultMaxTokens = 2048;

bool holds_indices(const Port& port) {
  const ElementType type = port.type.element;
  return port.type.is_numeric_tensor() &&
         (type == ElementType::kInt64 || type == ElementType::kInt32);
}

/// 0 if the model leaves it free, or there is no such axis.
int64_t fixed_size(const Port& port, std::optional<size_t> axis) {
  const bool is_there = port.shape && axis && *axis < port.shape->size();
  return is_there ? std::max<int64_t>((*port.shape)[*axis], 0) : 0;
}

const Port& find_token_ids(const ModelLayout& layout) {
  const Port* port = layout.find(PortRole::kTokens);
  if (port == nullptr) {
    fail(Code::kInvalidArgument, "cannot tell which input holds the token ids; set the option ",
         "cache.tokens_input");
  }
  if (!holds_indices(*port) || (port->shape && port->shape->size() != 2)) {
    fail(Code::kUnsupported, "a generator feeds its model token ids, but ", port->title(), " is ",
         port->description(), "; drive this model with a binding and bind_kv_cache");
  }
  if (fixed_size(*port, layout.of(*port).tokens.axis) > 1) {
    fail(Code::kUnsupported, port->title(), " is ", port->description(),
         ", but a generator feeds one token at a time");
  }
  return *port;
}

const Port& find_logits(const Session& session, const ModelLayout& layout, const Options& options) {
  const auto named = options.string("logits_output");
  const Port* port = named ? &session.output(*named) : session.find_output("logits");
  if (port == nullptr) {
    std::vector<std::string_view> names;
    for (const Port& output : session.outputs()) {
      if (layout.of(output).role == PortRole::kOther) {
        names.push_back(output.name);
      }
    }
    if (names.size() != 1) {
      fail(Code::kInvalidArgument, "cannot tell which output holds the logits; set the option ",
           "logits_output", names.empty() ? "" : " to one of ", join(names));
    }
    port = &session.output(names.front());
  }
  const ElementType type = port->type.element;
  const PortLayout& axes = layout.of(*port);
  const size_t last = port->shape ? port->shape->size() - 1 : 2;
  if (!port->type.is_numeric_tensor() || (type != ElementType::kFloat32 && !is_half(type)) ||
      axes.role != PortRole::kOther || (last != 1 && last != 2) || axes.batch.axis == last ||
      axes.tokens.axis == last) {
    fail(Code::kUnsupported, port->title(), " is ", port->description(), ", but logits are floats ",
         "of shape [batch, tokens, vocabulary] or [batch, vocabulary]; set the option ",
         "logits_output if another output holds them");
  }
  return *port;
}

void find_other_inputs(const Session& session, DecoderModel& model) {
  for (const Port& port : session.ports(Role::kInput)) {
    const PortLayout& layout = model.layout->of(port);
    const bool is_encoders =
        layout.role == PortRole::kEncoderOutput || layout.role == PortRole::kEncoderMask;
    if (layout.role != PortRole::kOther && !is_encoders) {
      continue;
    }
    const bool is_scalar =
        port.shape ? port.shape->empty() : session.facts().axes.scalars.contains(port.name);
    if ((port.name == "logits_to_keep" || port.name == "num_logits_to_keep") &&
        holds_indices(port) && is_scalar) {
      model.logits_to_keep = &port;
    } else if (layout.tokens.axis || !port.type.is_numeric_tensor()) {
      fail(Code::kUnsupported, port.title(), ", ", port.description(),
           layout.tokens.axis ? ", has an entry for each token" : ", is not a tensor of numbers",
           ", and a generator has only token ids to give; drive this model with a binding and ",
           "bind_kv_cache");
    } else {
      model.request_inputs.push_back(&port);
    }
  }
}

int64_t find_vocabulary(const Session& session, const DecoderModel& model, const Options& options) {
  const int64_t rows = session.facts().tables.rows_for(model.tokens->name);
  const auto& shape = model.logits->shape;
  const int64_t known = rows > 0 ? rows : fixed_size(*model.logits, shape ? shape->size() - 1 : 0);
  const int64_t most = rows > 0 ? rows : std::numeric_limits<int32_t>::max();
  const int64_t size = options.integer("vocabulary_size", 1, most).value_or(known);
  if (size == 0) {
    fail(Code::kInvalidArgument, "the model does not show how many token ids it has; set the ",
         "option vocabulary_size");
  }
  return size;
}

/// The most tokens that the model's tables and fixed shapes have room for.
int64_t find_token_limit(const Session& session, const ModelLayout& layout) {
  const TableSizes& tables = session.facts().tables;
  int64_t limit = std::numeric_limits<int64_t>::max();
  const auto lower_to = [&limit](int64_t size) { limit = size > 0 && size < limit ? size : limit; };
  lower_to(tables.positions);
  for (const Port& port : session.inputs()) {
    const PortLayout& axes = layout.of(port);
    if (axes.role == PortRole::kPositions || axes.role == PortRole::kCachePositions) {
      lower_to(tables.rows_for(port.name));
    } else if (axes.role == PortRole::kMask) {
      lower_to(fixed_size(port, axes.tokens.axis));
    }
  }
  for (const CachePair& pair : layout.pairs()) {
    const PortLayout& axes = layout.of(*pair.input);
    if (axes.role == PortRole::kAttentionCache && (pair.use == nullptr || pair.use->window == 0)) {
      lower_to(fixed_size(*pair.input, axes.tokens.axis));
    }
  }
  return limit;
}

/// "" if a token's results depend only on the tokens before it in its row.
std::string find_dependence_on_run(const GraphFacts& facts) {
  if (const std::string op = facts.dynamic_quantizer(); !op.empty()) {
    return text("the model's ", op, " takes one scale from all the tokens of a run");
  }
  return facts.tables.rotary_varies ? "the model encodes positions by the longest row of each run"
                                    : "";
}

}  // namespace

DecoderModel::DecoderModel(const Session& session, const Options& options)
    : cache_options(options.with_prefix("cache.")),
      layout(ModelLayout::depends_on(cache_options)
                 ? std::make_shared<const ModelLayout>(session, cache_options)
                 : session.layout()) {
  if (cache_options.string("batch")) {
    fail(Code::kInvalidArgument, "a generator's cache takes no batch; set max_sequences instead");
  }
  const int64_t asked = options.integer("max_tokens", 2).value_or(kDefaultMaxTokens);
  max_tokens = std::min(asked, find_token_limit(session, *layout));
  limits_tokens = max_tokens < asked;
  // A model with no usable cache is told so first.
  static_cast<void>(cache_specs(session, *layout, max_tokens, cache_options));

  tokens = &find_token_ids(*layout);
  logits = &find_logits(session, *layout, options);
  find_other_inputs(session, *this);
  vocabulary = find_vocabulary(session, *this, options);
  starts_with_one = fixed_size(*tokens, layout->of(*tokens).tokens.axis) == 1;
  // The cached branch of a merged export was traced with one token, and may have no causal mask.
  extends_by_one = starts_with_one || layout->find(PortRole::kUseCache) != nullptr;

  obstacle_to_batching = find_dependence_on_run(session.facts());
  state_depends_on_run = !obstacle_to_batching.empty();
  if (!state_depends_on_run && !request_inputs.empty()) {
    obstacle_to_batching = text("each request has its own ", request_inputs.front()->title());
  }
}

}  // namespace ortbind::core
