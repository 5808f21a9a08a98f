#pragma once

#include "session/session.hpp"

namespace ortbind::core {

/// What a generator knows of its model. It never changes.
struct DecoderModel {
  /// The options are those of ortbind_generator_create. Refuses a model that does not take token
  /// ids and give logits.
  DecoderModel(const Session& session, const Options& options);

  /// Those of ortbind_binding_bind_kv_cache.
  Options cache_options;
  std::shared_ptr<const ModelLayout> layout;

  const Port* tokens = nullptr;
  const Port* logits = nullptr;
  /// Tells the model for how many of the last tokens to compute logits. Null if it has none.
  const Port* logits_to_keep = nullptr;
  /// What each request brings besides its tokens, such as an encoder's output.
  std::vector<const Port*> request_inputs;

  /// Token ids are below this.
  int64_t vocabulary = 0;
  /// Of a prompt and its answer together.
  int64_t max_tokens = 0;
  /// It is the model, and not the option, that allows no more.
  bool limits_tokens = false;
  /// A run with a past can take only one token; and so can the first run.
  bool extends_by_one = false;
  bool starts_with_one = false;

  /// Why requests cannot share a run, whatever the cache can do; "" if they can.
  std::string obstacle_to_batching;
  /// A token's state depends on what else was in its run, so it is of no use to another request,
  /// and a prompt cannot be cut into chunks.
  bool state_depends_on_run = false;
};

}  // namespace ortbind::core
