#pragma once

#include <algorithm>

#include "session/axis_tracing.hpp"

namespace ortbind::core {

/// A union-find over the axes of a graph's values. The axes of one set are known to be equal.
class AxisSets {
 public:
  /// One of a set of equal axes. The root of the set has what is known of them.
  struct Member {
    AxisId parent = 0;
    int64_t size = -1;
    std::vector<AxisPart> parts;
  };

  Member& member(AxisId id) { return members_[static_cast<size_t>(id)]; }
  int64_t size_of(AxisId id) { return member(root(id)).size; }

  AxisId root(AxisId id) {
    while (member(id).parent != id) {
      member(id).parent = member(member(id).parent).parent;
      id = member(id).parent;
    }
    return id;
  }

  AxisId new_axis(int64_t size = -1) {
    const auto id = static_cast<AxisId>(members_.size());
    members_.push_back({id, std::max<int64_t>(size, -1), {}});
    return id;
  }

  void unite(AxisId one, AxisId other) {
    Member& kept = member(root(one));
    Member& joined = member(root(other));
    if (&kept == &joined || (kept.size >= 0 && joined.size >= 0 && kept.size != joined.size)) {
      return;
    }
    kept.size = std::max(kept.size, joined.size);
    if (kept.parts.size() < joined.parts.size()) {
      kept.parts.swap(joined.parts);
    }
    kept.parts.insert(kept.parts.end(), joined.parts.begin(), joined.parts.end());
    joined.parent = kept.parent;
  }

  void set_size(AxisId id, int64_t size) { unite(id, new_axis(size)); }

 private:
  std::vector<Member> members_;
};

}  // namespace ortbind::core
