// Reads from an ONNX file the little that ORT's API does not tell, such as how its attention treats
// the cache.
#pragma once

#include <cstdint>
#include <cstdio>
#include <map>
#include <set>
#include <string>
#include <string_view>

namespace ortbind::core {

struct GraphFacts {
  /// False if the model was not there to be read, or is not in ONNX's format.
  bool known = false;
  /// GroupQueryAttention, which takes all padding to be on the right, is somewhere in the model.
  bool has_grouped_attention = false;
  /// Every operator type in the model, its subgraphs and its functions.
  std::set<std::string> operators;
  /// The present output of each past input that may share its buffer: one such node joins them,
  /// and nothing else reads either.
  std::map<std::string, std::string> in_place;
  /// What those nodes take as seqlens_k and total_sequence_length.
  std::string last_positions;
  std::string total_length;
  /// Of the inputs' dimensions, before any is fixed. Denotations are in lower case.
  std::set<std::string> dimension_names;
  std::set<std::string> denotations;
};

/// Neither fails on malformed input, and both skip the weights.
GraphFacts scan_model(std::string_view model);
GraphFacts scan_model(std::FILE* model);

}  // namespace ortbind::core
