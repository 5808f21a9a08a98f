#include "state/realignment.hpp"

#include "device/copy.hpp"

namespace ortbind::core {
namespace {

/// Whether axis 1 of `port` may be the one that counts the tokens.
bool shares_token_axis(const Port& port, const Port& tokens) {
  if (!port.shape || !tokens.shape) {
    return true;
  }
  const std::string& name = port.dimension_names[1];
  const std::string& wanted = tokens.dimension_names[1];
  return (*port.shape)[1] == (*tokens.shape)[1] &&
         (name == wanted || name.empty() || wanted.empty());
}

}  // namespace

Realignment::Realignment(Request& request, const Port& tokens, const Port* positions,
                         std::vector<int64_t> padding, const CopyContext& context)
    : padding_(std::move(padding)), tokens_(request.feed_of(tokens)->tensor()->shape()[1]) {
  for (Feed& feed : request.feeds) {
    const Tensor* tensor = feed.tensor();
    if (tensor != nullptr && is_per_token(*tensor) &&
        (feed.port == positions || shares_token_axis(*feed.port, tokens))) {
      const TensorPtr& moved = inputs_.emplace_back(
          Tensor::allocate(tensor->memory(), tensor->type(), tensor->shape(), Fill::kAnything));
      rotate(*tensor, *moved, false, context);
      feed = {.port = feed.port, .value = moved.get()};
    } else if (feed.port == positions) {
      fail(Code::kShapeMismatch, positions->title(), " is ", feed.value->description(),
           ", but a padded prompt needs a position for each token; unbind it, and the cache "
           "supplies it");
    }
  }
  outputs_ = request.fetches;
  for (Fetch& fetch : request.fetches) {
    const bool numeric = fetch.port->type.is_numeric_tensor();
    fetch = {.port = fetch.port, .memory = numeric ? fetch.port->place : &Memory::host()};
  }
  request.may_queue = false;
}

bool Realignment::is_per_token(const Tensor& tensor) const {
  const Shape& shape = tensor.shape();
  return bits_of(tensor.type()) >= 8 && shape.size() >= 2 && shape[0] == std::ssize(padding_) &&
         shape[1] == tokens_;
}

void Realignment::rotate(const Tensor& source, const Tensor& target, bool back,
                         const CopyContext& context) const {
  Selection selection = {.extent = std::ssize(padding_) * tokens_};
  selection.item_bytes = source.bytes() / selection.extent;
  int64_t row = 0;
  for (const int64_t count : padding_) {
    const int64_t shift = back ? tokens_ - count : count;
    selection.spans.push_back({row + shift, tokens_ - shift});
    selection.spans.push_back({row, shift});
    row += tokens_;
  }
  select_items(target.address(), source.address(), selection, context);
}

void Realignment::restore_outputs(Request& request, const CopyContext& context) {
  for (Fetch& wanted : outputs_) {
    Fetch& fetch = *request.fetch_of(*wanted.port);
    const TensorPtr produced =
        fetch.result->kind() == ValueKind::kTensor ? as_tensor(fetch.result) : nullptr;
    if (!produced || !is_per_token(*produced)) {
      fail(Code::kUnsupported, fetch.port->title(), " is ", fetch.result->description(),
           ", with no entry for each token, so it is not right for a padded prompt: the model's ",
           "GroupQueryAttention needs the padding moved. Run prompts of one length together");
    }
    TensorPtr moved =
        Tensor::allocate(produced->memory(), produced->type(), produced->shape(), Fill::kAnything);
    rotate(*produced, *moved, true, context);
    deliver(wanted, std::move(moved), false, context);
    fetch = std::move(wanted);
  }
}

}  // namespace ortbind::core
