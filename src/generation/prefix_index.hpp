// Finds the cached sequence that a prompt starts like. It knows tokens and sizes, and no tensors.
#pragma once

#include <list>
#include <memory>

#include "generation/sampling.hpp"

namespace ortbind::core {

class State;

/// All but the tokens that must be equal for two requests to share state: their prefix key and the
/// contents of their other inputs, as one string. Never null.
using PrefixScope = std::shared_ptr<const std::string>;

/// Tokens whose state is somewhere in a cache.
struct CachedTokens {
  const std::string& scope;
  std::span<const int64_t> tokens;
  /// Whether the state of any first part can be taken from it.
  bool has_history = true;
};

struct PrefixMatch {
  /// The tokens that the two have in common, and how many of those need not be run again.
  int64_t shared = 0;
  int64_t usable = 0;
};

/// The prompt's last token is never among them, since its logits are needed.
PrefixMatch match_prefix(const CachedTokens& cached, const std::string& scope,
                         std::span<const int64_t> prompt);

/// The sequences that were saved for reuse, of which the least recently used make room.
class PrefixIndex {
 public:
  struct Entry {
    PrefixScope scope;
    TokenIds tokens;
    bool has_history = true;
    int64_t bytes = 0;
    std::shared_ptr<const State> state;

    [[nodiscard]] CachedTokens cached() const { return {*scope, tokens, has_history}; }
  };

  /// Each prompt is compared with every entry.
  static constexpr size_t kMostEntries = 256;

  explicit PrefixIndex(int64_t most_bytes) : most_bytes_(most_bytes) {}

  [[nodiscard]] int64_t bytes() const { return bytes_; }
  /// The most recently used first.
  [[nodiscard]] const std::list<Entry>& entries() const { return entries_; }
  void touch(const Entry& entry);

  /// Drops what a new entry of this size supersedes, and then what it needs the room of. False,
  /// with nothing dropped, if it would add nothing or can never fit.
  [[nodiscard]] bool make_room(const CachedTokens& wanted, int64_t bytes);
  /// After make_room.
  void add(Entry entry);
  void clear();

 private:
  int64_t most_bytes_;
  int64_t bytes_ = 0;
  std::list<Entry> entries_;
};

}  // namespace ortbind::core
