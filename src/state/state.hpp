#pragma once

#include <functional>

#include "state/cache.hpp"
#include "state/cell.hpp"

namespace ortbind::core {

/// One call of bind_state or bind_kv_cache, which a fork or a pool can make again elsewhere.
struct Declaration {
  /// Of a cache; 0 for other state.
  int64_t max_tokens = 0;
  std::string output;
  std::string input;
  /// Null for zeros. No one else has it, so it never changes.
  TensorPtr initial;
  Options options;
  /// Tells apart calls that had the same arguments.
  uint64_t serial = 0;
};

/// All that a binding carries from run to run. A call that fails leaves it as it was.
class State {
 public:
  /// Refuses a port that the binding uses for something else.
  using CheckFree = std::function<void(const Port&)>;

  explicit State(const Session& session) : session_(&session) {}

  [[nodiscard]] bool empty() const { return cells_.empty(); }
  [[nodiscard]] const std::vector<Declaration>& declarations() const { return declarations_; }
  /// Whether this input or output is state, which the caller cannot bind.
  [[nodiscard]] bool owns(const Port& port) const { return !empty() && find(port) != nullptr; }
  /// Whether this input needs no binding by the caller.
  [[nodiscard]] bool feeds(const Port& input) const;
  /// A copy of the state at a port that it owns.
  [[nodiscard]] TensorPtr read(const Port& port, const CopyContext& context) const;
  [[nodiscard]] int64_t length() const;

  /// Replaces an earlier cache, or earlier state at the same input.
  void declare(Declaration declaration, const CheckFree& check_free, const CopyContext& context);
  void set_padding(std::span<const int64_t> counts);

  void reset(const CopyContext& context);
  /// After a reset, wipes all that is left of earlier runs.
  void scrub();
  void truncate(int64_t length, const CopyContext& context);
  void reorder(std::span<const int64_t> rows, const CopyContext& context);
  void fork_from(const State& source, const CheckFree& check_free, const CopyContext& context);

  /// Adds the state to a request that has the caller's ports.
  void plan(Request& request, bool strict, const CopyContext& context);
  /// Takes over what that run left.
  void advance(Request& request, const CopyContext& context);
  /// Follows every plan, whether or not it came to a run.
  void end_step() noexcept;

 private:
  [[nodiscard]] const Cell* find(const Port& port) const;
  void require_state() const;
  [[nodiscard]] std::vector<Layout> layouts_of(const Declaration& declaration) const;
  void copy_from(const State& source, const CopyContext& context);
  /// Prepares every cell, and only then changes any.
  void change(const std::function<Cell::Contents(Cell&)>& prepare);

  const Session* session_;
  std::vector<Declaration> declarations_;
  std::vector<Cell> cells_;
  std::optional<Cache> cache_;
  int64_t runs_ = 0;
  int64_t step_tokens_ = 0;
};

}  // namespace ortbind::core
