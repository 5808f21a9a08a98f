// What a file or a literal holds, before it is converted for a model.
#pragma once

#include <vector>

#include "npy/array.hpp"

namespace ortbind::cli {

struct StoredValue {
  Kind kind = Kind::kTensor;
  /// A tensor. Its type may be one that numpy lacks, and is then packed as ONNX packs it.
  npy::Array array;
  /// The items of a sequence, the content of an optional, or the keys and the values of a map.
  std::vector<StoredValue> parts;
};

}  // namespace ortbind::cli
