#pragma once

#include <functional>

#include "state/cache.hpp"
#include "state/cell.hpp"
#include "state/realignment.hpp"
#include "state/row_split.hpp"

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
  /// The cache's rows differ in length as a rule, so a GPU builds their mask itself.
  bool for_slots = false;
};

/// All that a binding carries from run to run. A call that fails leaves it as it was.
class State {
 public:
  /// Refuses a port that the binding uses for something else.
  using CheckFree = std::function<void(const Port&)>;
  /// Runs the model on one request.
  using Execute = std::function<void(Request&)>;

  /// A row of some state.
  struct RowSource {
    const State* state = nullptr;
    int64_t row = 0;
  };

  explicit State(const Session& session) : session_(&session) {}

  [[nodiscard]] bool empty() const { return cells_.empty(); }
  [[nodiscard]] const std::vector<Declaration>& declarations() const { return declarations_; }
  /// Null if there is none.
  [[nodiscard]] const Cache* cache() const { return cache_.get(); }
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
  /// In these two, `last_stamp` is that of the binding's newest input.
  void reorder(std::span<const int64_t> rows, uint64_t last_stamp, const CopyContext& context);
  void fork_from(const State& source, uint64_t last_stamp, const CheckFree& check_free,
                 const CopyContext& context);
  /// Makes a cache out of rows of states that are declared like it, each cut to its length in
  /// `lengths`. A row that it already has in its place costs nothing in a cache in place; but if
  /// this fails, any other of its rows may have been overwritten.
  void replace_rows(std::span<const RowSource> rows, SequenceLengths lengths,
                    const CopyContext& context);

  // For a cache. These are in state_rows.cpp.
  /// Whether a row of this many tokens still has the state of each of its first parts.
  [[nodiscard]] bool has_history(int64_t tokens) const;
  /// A state of that one row, with room for `room` tokens, and what it then takes.
  [[nodiscard]] State copy_of_row(int64_t row, int64_t room, const CopyContext& context) const;
  [[nodiscard]] int64_t bytes_of_row(int64_t tokens) const;

  // A step is plan, run and advance. These are in state_step.cpp.
  /// Checks a request that has the caller's ports, and adds the state to it. With a context that is
  /// queued, nothing waits for its uploads: the caller waits for the stream before advance.
  void plan(Request& request, bool strict, const CopyContext& context);
  /// Has `execute` run that request, or one for each of its rows.
  void run(Request& request, const Execute& execute, const CopyContext& context);
  /// Takes over what the run left.
  void advance(Request& request, const CopyContext& context);
  /// Follows every plan, whether or not it came to a run.
  void end_step() noexcept;

 private:
  using Cells = std::vector<std::unique_ptr<Cell>>;
  using Prepare = std::function<void(Cell&, CopyBatch&)>;

  [[nodiscard]] const Cell* find(const Port& port) const;
  /// The cell at the input of the same name, which may be another session's.
  [[nodiscard]] const Cell& counterpart(const Cell& cell) const;
  void require_state() const;
  void check_free_of_state(std::span<const CellSpec> specs, const CheckFree& check_free) const;
  [[nodiscard]] static Cells make_cells(std::span<const CellSpec> specs, CopyBatch& copies);
  void copy_from(const State& source, uint64_t last_stamp, const CopyContext& context);
  /// Prepares every cell, and only then changes any.
  void change(const Prepare& prepare, const CopyContext& context);
  /// `lengths` are null if there is no cache.
  static void gather(Cell& cell, std::span<const RowSource> rows, const SequenceLengths* lengths,
                     bool overwrites, CopyBatch& copies);

  /// Chooses how the cache's step gets round padding, and round what ORT cannot do for a batch.
  void choose_route(Request& request, bool strict, const CopyContext& context);
  [[nodiscard]] bool takes_in_padding() const;
  /// Why the rows of the step cannot run alone; "" if they can.
  [[nodiscard]] std::string obstacle_to_splitting(const Request& request) const;
  [[nodiscard]] bool can_realign() const;
  /// Like this one, but with one empty row that has room for `tokens`.
  [[nodiscard]] State one_row(int64_t tokens, const CopyContext& context) const;
  void run_rows(const Execute& execute, const CopyContext& context);

  const Session* session_;
  std::vector<Declaration> declarations_;
  Cells cells_;
  std::unique_ptr<Cache> cache_;
  int64_t runs_ = 0;

  // The step in progress.
  std::optional<CopyBatch> uploads_;
  std::optional<RowSplit> row_split_;
  std::optional<Realignment> realignment_;
  bool has_advanced_ = false;
};

}  // namespace ortbind::core
