// The limit of a batcher: the requests of Traffic.java on the bare C API, in batches that were put
// together and bound before the clock starts. No answer is copied out while it runs.
#include <atomic>
#include <thread>

#include "bare_api.hpp"

namespace bench {
namespace {

constexpr std::int64_t kSpeechSamples = 576;
constexpr std::int64_t kSpeechState = 128;

/// Value `i` of a request's input, as a number below `range`.
std::int64_t drawn(std::int64_t request, std::int64_t i, std::int64_t range) {
  return (7919 * request + 1543 * i) % range;
}

std::vector<float> noise(const std::vector<int>& requests, std::int64_t width) {
  std::vector<float> values;
  for (const int request : requests) {
    for (std::int64_t i = 0; i < width; ++i) {
      values.push_back(static_cast<float>(drawn(request, i, 1000)) / 1000 - 0.5F);
    }
  }
  return values;
}

Ort::Value zeros(const Shape& shape) {
  return tensor_of(std::vector<float>(element_count(shape)), shape);
}

/// One run, with a row for each of its requests.
struct Batch {
  Batch(Ort::Session& session, std::vector<int> members, const char* output, const Shape& shape)
      : requests(std::move(members)), binding(session), answers(zeros(shape)) {
    binding.BindOutput(output, answers);
  }

  std::vector<int> requests;
  /// It keeps the inputs alive.
  Ort::IoBinding binding;
  Ort::Value answers;
};

/// Batches that one thread runs in order, because they pass state on.
struct Chain {
  std::vector<Batch> batches;
  /// The state that the first batch reads, if there is any.
  Ort::Value state{nullptr};
};

class Batches : public Side {
 public:
  explicit Batches(const Settings& settings)
      : session_(shared_session(settings)),
        lanes_(settings.number("lanes")),
        repeats_(settings.number("repeats")),
        most_rows_(settings.number("callers") / lanes_),
        answer_sizes_(settings.number("requests")) {
    if (settings.text("traffic") == "text") {
      add_texts(settings.shape("lengths"), settings.number("batch_tokens"),
                settings.number("width"));
    } else if (settings.text("traffic") == "rows") {
      add_rows(settings.number("width"));
    } else {
      add_streams(settings.number("callers"));
    }
  }

  void step() override {
    std::atomic<std::size_t> next = 0;
    const auto run_chains = [&] {
      for (std::size_t index = next++; index < chains_.size(); index = next++) {
        run(chains_[index]);
      }
    };
    std::vector<std::jthread> others;
    for (int lane = 1; lane < lanes_; ++lane) {
      others.emplace_back(run_chains);
    }
    run_chains();
  }

  std::vector<float> result() override {
    std::vector<std::vector<float>> answers(answer_sizes_.size());
    for (const Chain& chain : chains_) {
      for (const Batch& batch : chain.batches) {
        const std::vector<float> rows = floats_in(batch.answers);
        auto row = rows.begin();
        for (const int request : batch.requests) {
          answers[request].assign(row, row + answer_sizes_[request]);
          row += std::ssize(rows) / std::ssize(batch.requests);
        }
      }
    }
    std::vector<float> all;
    for (const std::vector<float>& answer : answers) {
      all.insert(all.end(), answer.begin(), answer.end());
    }
    return all;
  }

 private:
  void run(Chain& chain) {
    if (chain.state != nullptr) {
      std::fill_n(chain.state.GetTensorMutableData<float>(), 2 * kSpeechState * most_rows_, 0.F);
    }
    const Ort::RunOptions options;
    for (int repeat = 0; repeat < repeats_; ++repeat) {
      for (const Batch& batch : chain.batches) {
        session_.Run(options, batch.binding);
      }
    }
  }

  /// From the longest text down, so that there is little padding and the lanes end together.
  void add_texts(const Shape& lengths, std::int64_t batch_tokens, std::int64_t width) {
    std::vector<int> order(lengths.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater(), [&](int request) { return lengths[request]; });
    for (auto first = order.begin(); first != order.end();) {
      const std::int64_t length = lengths[*first];
      const auto rows = std::min(std::clamp<std::int64_t>(batch_tokens / length, 1, most_rows_),
                                 std::distance(first, order.end()));
      Batch& batch = chains_.emplace_back().batches.emplace_back(
          session_, std::vector(first, first + rows), "last_hidden_state",
          Shape{rows, length, width});
      const std::vector<std::int64_t> empty(rows * length);
      std::vector<std::int64_t> ids = empty;
      std::vector<std::int64_t> mask = empty;
      for (std::int64_t row = 0; row < rows; ++row, ++first) {
        answer_sizes_[*first] = lengths[*first] * width;
        for (std::int64_t i = 0; i < lengths[*first]; ++i) {
          ids[row * length + i] = 1000 + drawn(*first, i, 5000);
          mask[row * length + i] = 1;
        }
      }
      batch.binding.BindInput("input_ids", tensor_of(ids, {rows, length}));
      batch.binding.BindInput("attention_mask", tensor_of(mask, {rows, length}));
      batch.binding.BindInput("token_type_ids", tensor_of(empty, {rows, length}));
    }
  }

  void add_rows(std::int64_t width) {
    std::ranges::fill(answer_sizes_, width);
    const Shape shape = {most_rows_, width};
    for (int first = 0; first < std::ssize(answer_sizes_); first += most_rows_) {
      Batch& batch =
          chains_.emplace_back().batches.emplace_back(session_, every(first, 1), "y", shape);
      batch.binding.BindInput("x", tensor_of(noise(batch.requests, width), shape));
    }
  }

  /// Each lane has its own streams, whose chunks swap two buffers of state between them.
  void add_streams(int streams) {
    std::ranges::fill(answer_sizes_, 1);
    const int chunks = static_cast<int>(answer_sizes_.size()) / streams;
    for (int stream = 0; stream < streams; stream += most_rows_) {
      Chain& chain = chains_.emplace_back();
      chain.state = zeros({2, most_rows_, kSpeechState});
      const Ort::Value other = zeros({2, most_rows_, kSpeechState});
      for (int chunk = 0; chunk < chunks; ++chunk) {
        Batch& batch = chain.batches.emplace_back(session_, every(stream * chunks + chunk, chunks),
                                                  "output", Shape{most_rows_, 1});
        const std::vector<float> samples = noise(batch.requests, kSpeechSamples);
        batch.binding.BindInput("input", tensor_of(samples, {most_rows_, kSpeechSamples}));
        batch.binding.BindInput("sr", tensor_of(std::vector<std::int64_t>{16'000}, {}));
        batch.binding.BindInput("state", chunk % 2 == 0 ? chain.state : other);
        batch.binding.BindOutput("stateN", chunk % 2 == 0 ? other : chain.state);
      }
    }
  }

  /// A full batch of requests that are `stride` apart.
  [[nodiscard]] std::vector<int> every(int first, int stride) const {
    std::vector<int> requests(most_rows_);
    for (int row = 0; row < most_rows_; ++row) {
      requests[row] = first + row * stride;
    }
    return requests;
  }

  Ort::Session& session_;
  int lanes_;
  int repeats_;
  /// The lanes together never hold more requests than there are callers.
  int most_rows_;
  /// In floats, by request.
  std::vector<std::int64_t> answer_sizes_;
  std::vector<Chain> chains_;
};

}  // namespace

std::unique_ptr<Side> make_batch_limit(const Settings& settings) { return make<Batches>(settings); }

}  // namespace bench
