// Finds the file, the array of an archive or the literal that is meant for each port of a model.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "ortbind/ortbind.hpp"
#include "stored_value.hpp"

namespace ortbind::cli {

/// The inputs of a model, or its outputs.
struct Side {
  static Side inputs_of(const Session& session);
  static Side outputs_of(const Session& session);

  bool is_input = true;
  std::vector<Port> ports;
  /// The ports of the other side, whose arrays may stand in the same archive or folder.
  std::vector<Port> others;
  /// Whether an archive's only array, if it has no name, is meant for the side's only port.
  bool takes_unnamed_array = true;

  [[nodiscard]] std::string noun() const { return is_input ? "input" : "output"; }
};

struct Source {
  Port port;
  std::string origin;  ///< For messages, such as "data.npz".
  bool is_literal = false;
  std::function<StoredValue()> read;
};

/// The sources that `pairs` of NAME=FILE give, and then those for the other ports in `collection`:
/// an .npz archive, a test_data_set folder, a folder of NAME.npy, or empty for none.
[[nodiscard]] std::vector<Source> find_sources(const Side& side,
                                               const std::vector<std::string>& pairs,
                                               const std::string& collection,
                                               std::uint64_t most_unpacked);

}  // namespace ortbind::cli
