#ifndef ORTBIND_TESTS_CORE_STATE_DECODING_HPP
#define ORTBIND_TESTS_CORE_STATE_DECODING_HPP

#include <gtest/gtest.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "ortbind/ortbind.hpp"
#include "support/fixtures.hpp"

namespace ortbind::test {

/// Rows of equal length: tokens, a mask or positions.
using Batch = std::vector<Longs>;

/// The number of logits for each token, in the models of tests/models/decoders.py.
inline constexpr std::int64_t kVocabulary = 32;

/// 29 for ONNX Runtime 1.29.0.
int ort_minor_version();

Tensor tensor_of(const Batch& batch);

/// A binding with a cache, which fetches "logits" alone and leaves them on the device.
Binding with_cache(const Session& session, std::int64_t max_tokens, const Options& options = {});

/// Binds "input_ids", runs, and reads "logits".
Floats feed(Binding& binding, const Batch& tokens);

/// The logits of the last `count` tokens of each row, from ORT's own Run on the CPU. Each row is
/// run alone and whole, with no cache, so nothing of ortbind's state takes part.
class PlainDecoder {
 public:
  explicit PlainDecoder(std::string_view model = "decoder_concat");

  [[nodiscard]] Floats logits(const Batch& rows, std::int64_t count = 1) const;

 private:
  Session session_;
};

/// The first output of ORT's own Run, which must be float32. The inputs are on the host.
Floats plain_run(const Session& session,
                 const std::vector<std::pair<std::string, Tensor*>>& inputs);

/// What ORT itself has bound as the last output, which must be float32: for a cache, its last
/// buffer.
Floats last_native_output(const Binding& binding);

::testing::AssertionResult near(const Floats& actual, const Floats& expected,
                                float tolerance = 1e-4F);

}  // namespace ortbind::test

#endif  // ORTBIND_TESTS_CORE_STATE_DECODING_HPP
