#pragma once

#include <array>

#include "binding/executor.hpp"

namespace ortbind::core {

/// Finds the likeliest next tokens on the device that holds the logits, so that only they reach the
/// host. It runs a built-in graph beside the model's session, and serves one thread at a time.
class TopTokens {
 public:
  struct Row {
    /// Largest value first. Of equal values, the lower id comes first.
    std::vector<int64_t> ids;
    std::vector<float> values;
    /// The row has a NaN, or both infinities. Its ids and values then mean nothing.
    bool has_nan = false;
  };

  /// `type` is that of the logits. It opens nothing until it is used.
  TopTokens(const Session& model, ElementType type);
  ~TopTokens();
  TopTokens(const TopTokens&) = delete;
  TopTokens& operator=(const TopTokens&) = delete;

  /// The top `k` of each row's last token, in logits of [rows, tokens, vocabulary]. On CUDA it goes
  /// behind the work on the model's stream, if that has one, and waits once. Otherwise the run that
  /// wrote the logits must have been waited for.
  std::vector<Row> find(const Tensor& logits, int64_t k, const CopyContext& context);

 private:
  struct Graph;

  Options options_;
  ElementType type_;
  /// For a k of 1, and for any other.
  std::array<std::unique_ptr<Graph>, 2> graphs_;
};

}  // namespace ortbind::core
