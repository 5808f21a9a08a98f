#include "generation/decoder.hpp"

#include <array>

#include "device/cuda_runtime.hpp"
#include "tensor/convert.hpp"

namespace ortbind::core {
namespace {

void store_indices(const Tensor& tensor, std::span<const int64_t> values) {
  convert_values(tensor.address().data, tensor.type(), values.data(), ElementType::kInt64, 0,
                 std::ssize(values));
}

}  // namespace

Decoder::Decoder(SessionPtr session, const DecoderModel& model)
    : session_(std::move(session)),
      model_(model),
      options_(*session_, {}),
      executor_(session_, options_, {}),
      logits_(*session_, model.logits->type.element) {
  if (const Port* port = model.logits_to_keep) {
    one_ = Tensor::allocate(Memory::host(), port->type.element, {}, Fill::kAnything);
    store_indices(*one_, std::array<int64_t, 1>{1});
  }
}

void Decoder::build_request(const Step& step, int64_t rows) {
  const Port& port = *model_.tokens;
  Shape shape = {rows, std::ssize(step.tokens) / rows};
  if (model_.layout->of(port).tokens.axis == 0) {
    std::swap(shape[0], shape[1]);
  }
  tokens_ = Tensor::reuse(tokens_, Memory::host(), port.type.element, std::move(shape));
  store_indices(*tokens_, step.tokens);

  request_.feeds.assign({{.port = &port, .value = tokens_.get()}});
  if (one_) {
    request_.feeds.push_back({.port = model_.logits_to_keep, .value = one_.get()});
  }
  for (size_t i = 0; i < step.inputs.size(); ++i) {
    request_.feeds.push_back({.port = model_.request_inputs[i], .value = step.inputs[i].get()});
  }
  request_.fetches.clear();
  if (!step.samplers.empty()) {
    request_.fetches.push_back({.port = model_.logits, .memory = model_.logits->place});
  }
  request_.worth_a_graph = step.repeats;
}

void Decoder::run(const Step& step) {
  State& state = step.state;
  const int64_t rows = state.cache()->lengths().batch();
  logits_.clear();
  build_request(step, rows);
  // On a known stream, the uploads and the run only queue up, and fetching the logits is the one
  // wait. The per-thread stream will not do: a graph is replayed on another thread.
  CopyContext queued = context();
  queued.queued = queued.stream != nullptr && queued.stream != own_stream() &&
                  !step.samplers.empty() && model_.logits->place->kind() == MemoryKind::kCuda;
  try {
    state.plan(request_, false, queued);
    state.run(request_, [&](Request& request) { executor_.run(request, queued); }, queued);
    session_->note_run();
    if (!step.samplers.empty()) {
      logits_.fetch(as_tensor(request_.fetch_of(*model_.logits)->result), rows,
                    std::ssize(step.tokens) / rows, step.samplers, context());
    }
    state.advance(request_, context());
  } catch (...) {
    const Failure failure = executor_.recover();
    request_.fetches.clear();
    state.end_step();
    throw_error(failure.code, failure.message);
  }
  request_.fetches.clear();
  state.end_step();
}

}  // namespace ortbind::core
