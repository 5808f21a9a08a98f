#pragma once

#include "generation/engine.hpp"

namespace ortbind::core {

/// Takes requests from any thread, and has its session's threads run the engine while there is
/// work. Between two steps it yields to any other run that is waiting for a thread.
class Generator final : public RunQueue::Job, public std::enable_shared_from_this<Generator> {
 public:
  using Inputs = std::vector<std::pair<std::string_view, ValuePtr>>;

  /// The options are those of ortbind_generator_create. The caller keeps the session alive for its
  /// own calls, and closes the generator before it lets go.
  Generator(const SessionPtr& session, const Options& options);

  /// As ortbind_generator_describe and ortbind_generator_get_statistics have them.
  [[nodiscard]] const Pairs& describe() const { return description_; }
  [[nodiscard]] Pairs statistics() const;

  /// The options are those of ortbind_generator_submit.
  [[nodiscard]] GenerationPtr submit(std::span<const int64_t> prompt, const Inputs& inputs,
                                     const Options& options);
  /// Ends every request as cancelled, and frees the cache. It waits for one operator at most.
  void close() noexcept;

 private:
  void check_prompt(std::span<const int64_t> prompt) const;
  [[nodiscard]] std::vector<TensorPtr> copy_inputs(const Inputs& inputs) const;
  void run_on_worker() noexcept override;
  void end_all(Engine& engine, const char* why) noexcept;

  const Session& session_;
  DecoderModel model_;
  std::shared_ptr<GeneratorSharedState> shared_;
  Pairs description_;

  // Under shared_->mutex.
  /// Null once it is closed.
  std::unique_ptr<Engine> engine_;
  /// A step is in the session's queue, or running.
  bool is_scheduled_ = false;
  bool is_stepping_ = false;
  Condition stepped_;
};

}  // namespace ortbind::core
