#include "generation/prefix_index.hpp"

#include <algorithm>

namespace ortbind::core {
namespace {

int64_t common_tokens(const CachedTokens& cached, const std::string& scope,
                      std::span<const int64_t> tokens) {
  const int64_t count = std::ranges::mismatch(cached.tokens, tokens).in2 - tokens.begin();
  return count > 0 && cached.scope == scope ? count : 0;
}

/// Whether `whole` is of use to every prompt that `part` is.
bool supersedes(const CachedTokens& whole, const CachedTokens& part) {
  return common_tokens(whole, part.scope, part.tokens) == std::ssize(part.tokens) &&
         (whole.has_history || whole.tokens.size() == part.tokens.size());
}

}  // namespace

PrefixMatch match_prefix(const CachedTokens& cached, const std::string& scope,
                         std::span<const int64_t> prompt) {
  const int64_t shared = common_tokens(cached, scope, prompt.first(prompt.size() - 1));
  return {shared, cached.has_history || shared == std::ssize(cached.tokens) ? shared : 0};
}

void PrefixIndex::touch(const Entry& entry) {
  const auto found =
      std::ranges::find_if(entries_, [&entry](const Entry& other) { return &other == &entry; });
  entries_.splice(entries_.begin(), entries_, found);
}

bool PrefixIndex::make_room(const CachedTokens& wanted, int64_t bytes) {
  for (const Entry& entry : entries_) {
    if (supersedes(entry.cached(), wanted)) {
      touch(entry);
      return false;
    }
  }
  if (bytes > most_bytes_) {
    return false;
  }
  entries_.remove_if([&](const Entry& entry) {
    const bool goes = supersedes(wanted, entry.cached());
    bytes_ -= goes ? entry.bytes : 0;
    return goes;
  });
  while (bytes > most_bytes_ - bytes_ || entries_.size() >= kMostEntries) {
    bytes_ -= entries_.back().bytes;
    entries_.pop_back();
  }
  return true;
}

void PrefixIndex::add(Entry entry) { bytes_ += entries_.emplace_front(std::move(entry)).bytes; }

void PrefixIndex::clear() {
  entries_.clear();
  bytes_ = 0;
}

}  // namespace ortbind::core
