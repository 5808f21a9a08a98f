#include "binding/top_tokens.hpp"

#include <cmath>

#include "device/copy.hpp"
#include "device/cuda_runtime.hpp"
#include "runtime/builtin_graph.hpp"

namespace ortbind::core {
namespace {

/// Ids travel as float32, to share one download with the values.
constexpr int64_t kLargestVocabulary = int64_t{1} << 24;

Options options_beside(const Session& model) {
  const Device& device = model.device();
  Pairs pairs = {{"device", device.provider->on_cuda ? text("cuda:", device.id) : device.name},
                 {"intra_op_threads", "1"},
                 {"optimization", "none"},
                 {"log_level", "error"}};
  if (device.provider->on_cuda) {
    // On a stream that the core knows, the download can follow the run with no wait between.
    void* const stream = model.stream() != nullptr ? model.stream() : own_stream();
    pairs.emplace_back("stream", text(reinterpret_cast<intptr_t>(stream)));
  }
  return Options(std::move(pairs));
}

}  // namespace

struct TopTokens::Graph {
  Graph(const std::string& model, const Options& options)
      : session(Session::open_bytes(model, options)),
        run_options(*session, {}),
        executor(session, run_options, {}) {}

  SessionPtr session;
  RunOptions run_options;
  Executor executor;
  TensorPtr result;
};

TopTokens::TopTokens(const Session& model, ElementType type)
    : options_(options_beside(model)), type_(type) {}

TopTokens::~TopTokens() = default;

std::vector<TopTokens::Row> TopTokens::find(const Tensor& logits, int64_t k,
                                            const CopyContext& context) {
  const Shape& shape = logits.shape();
  if (shape.size() != 3 || logits.count() == 0 || shape[2] > kLargestVocabulary) {
    fail(Code::kShapeMismatch, "logits must be [rows, tokens, vocabulary], with a vocabulary of ",
         kLargestVocabulary, " at most, but they are ", logits.description());
  }
  k = std::clamp<int64_t>(k, 1, shape[2]);
  std::unique_ptr<Graph>& graph = graphs_.at(k == 1 ? 0 : 1);
  if (!graph) {
    graph = std::make_unique<Graph>(graphs::top_tokens(type_, k == 1), options_);
  }
  const Session& session = *graph->session;
  const Port& output = session.outputs().front();
  const int64_t width = (2 * k) + 1;
  graph->result =
      Tensor::reuse(graph->result, *output.place, ElementType::kFloat32, {shape[0], 1, width});
  const TensorPtr count = Tensor::wrap(host_address(&k), sizeof k, ElementType::kInt64, {1}, {});
  Request request = {.feeds = {{.port = &session.inputs().front(), .value = &logits}},
                     .fetches = {{.port = &output, .target = graph->result.get()}}};
  if (k > 1) {
    request.feeds.push_back({.port = &session.inputs().back(), .value = count.get()});
  }
  const CopyContext on_stream = {context.tally, session.stream(), session.stream() != nullptr};
  std::vector<float> packed(static_cast<size_t>(shape[0] * width));
  try {
    graph->executor.run(request, on_stream);
    copy_bytes(host_address(packed.data()), graph->result->address(), graph->result->bytes(),
               unqueued(on_stream));
  } catch (...) {
    const Failure failure = graph->executor.recover();
    throw_error(failure.code, failure.message);
  }
  std::vector<Row> rows;
  for (auto row = packed.begin(); row != packed.end(); row += width) {
    Row& found = rows.emplace_back();
    found.has_nan = std::isnan(row[2 * k]);
    found.values.assign(row, row + k);
    for (const float id : std::span(row + k, row + (2 * k))) {
      // A provider may give any index for a row that it cannot order.
      const bool is_id = id >= 0 && id < static_cast<float>(shape[2]);
      found.ids.push_back(is_id ? static_cast<int64_t>(id) : 0);
    }
  }
  return rows;
}

}  // namespace ortbind::core
