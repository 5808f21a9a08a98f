#pragma once

#include "session/session.hpp"

namespace ortbind::core {

/// How the requests of a model are laid side by side and taken apart again. It never changes.
struct BatchLayout {
  struct Input {
    const Port* port = nullptr;
    /// Without one, only requests whose values are equal share a batch.
    std::optional<size_t> batch_axis;
    /// Only for an input that may be padded.
    std::optional<size_t> token_axis;
    /// The bytes of one element.
    std::string padding;
    /// A stream supplies it.
    bool is_state = false;
  };

  struct Output {
    const Port* port = nullptr;
    /// Without one, each request gets all of it.
    std::optional<size_t> batch_axis;
    /// Where it is cut to a request's length.
    SmallVector<size_t, 2> token_axes;
    /// For state: the index of the input that it feeds.
    size_t feeds = 0;
  };

  /// The options are those of ortbind_batcher_create.
  BatchLayout(const Session& session, const Options& options);

  /// By the ports' indexes.
  std::vector<Input> inputs;
  /// Those that callers get.
  std::vector<Output> outputs;
  std::vector<Output> state;
  /// Why the model shows that requests cannot share a run, or cannot be padded; else empty.
  std::string unbatched_because;
  std::string unpadded_because;
  /// Whether the user has asked for padding.
  bool pads = false;
  /// The user accepts results that depend on the other rows, so nothing is checked.
  bool allows_dependent_rows = false;
};

}  // namespace ortbind::core
