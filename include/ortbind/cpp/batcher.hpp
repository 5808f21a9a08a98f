#ifndef ORTBIND_CPP_BATCHER_HPP
#define ORTBIND_CPP_BATCHER_HPP

#include <cstddef>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <span>
#include <string>
#include <vector>

#include "ortbind/cpp/completion.hpp"
#include "ortbind/cpp/handle.hpp"
#include "ortbind/cpp/options.hpp"
#include "ortbind/cpp/session.hpp"
#include "ortbind/cpp/statistics.hpp"
#include "ortbind/cpp/text.hpp"
#include "ortbind/cpp/value.hpp"
#include "ortbind/ortbind.h"

namespace ortbind {

/// The inputs of one request, as in `{{"ids", ids}, {"mask", mask}}`. It only refers to the names
/// and values, so it must not outlive them.
class RequestInputs {
 public:
  RequestInputs() = default;
  RequestInputs(std::initializer_list<Session::Input> inputs) {
    for (const Session::Input& input : inputs) {
      add(input);
    }
  }

  /// For inputs that are known only at run time.
  RequestInputs& add(const Session::Input& input) {
    names_.push_back(input.name.c_str());
    values_.push_back(input.value.get().handle());
    return *this;
  }

 private:
  friend class Batcher;
  friend class Generator;
  friend class Stream;

  /// As the C ABI takes them.
  [[nodiscard]] const char* const* names() const noexcept { return names_.data(); }
  [[nodiscard]] const ortbind_value* values() const noexcept { return values_.data(); }
  [[nodiscard]] std::int64_t count() const noexcept { return std::ssize(values_); }

  std::vector<const char*> names_;
  std::vector<ortbind_value> values_;
};

namespace detail {

/// Calls a C function whose last parameters are the array for `count` outputs, and their kinds.
template <class Function, class... Arguments>
std::vector<Value> get_outputs(std::size_t count, Function function, Arguments... arguments) {
  std::vector<ortbind_value> handles(count);
  std::vector<Value> outputs;
  outputs.reserve(count);
  check(function(arguments..., handles.data(), std::ssize(handles), nullptr));
  for (const ortbind_value handle : handles) {
    outputs.emplace_back(kAdopt, handle);
  }
  return outputs;
}

}  // namespace detail

/// A request that a batcher has accepted. Closing it neither waits for it nor cancels it.
class PendingRequest : public Completion {
 public:
  PendingRequest() = default;
  PendingRequest(Adopt adopt, ortbind_completion handle, std::size_t output_count) noexcept
      : Completion(adopt, handle), output_count_(output_count) {}

  /// Waits, and throws the request's error or gives its outputs, once.
  [[nodiscard]] std::vector<Value> take_outputs() const {
    return detail::get_outputs(output_count_, ortbind_completion_take_outputs, handle());
  }

 private:
  std::size_t output_count_ = 0;
};

/// One caller's recurrent state in a Batcher. Its requests, or chunks, run in the order in which
/// they were accepted, and each that succeeds advances the state. They outlive its closing.
class Stream : public Handle<ortbind_stream_close> {
 public:
  Stream() = default;
  Stream(Adopt adopt, ortbind_stream handle, std::size_t output_count) noexcept
      : Handle(adopt, handle), output_count_(output_count) {}

  /// Like Batcher::run.
  [[nodiscard]] std::vector<Value> run(const RequestInputs& inputs,
                                       const Options& options = {}) const {
    const detail::FlatOptions flat(options);
    return detail::get_outputs(output_count_, ortbind_stream_run, handle(), inputs.names(),
                               inputs.values(), inputs.count(), flat.data(), flat.count());
  }

  /// Like Batcher::submit.
  [[nodiscard]] PendingRequest submit(const RequestInputs& inputs,
                                      const Options& options = {}) const {
    const detail::FlatOptions flat(options);
    return {
        kAdopt,
        detail::get<ortbind_completion>(ortbind_stream_submit, handle(), inputs.names(),
                                        inputs.values(), inputs.count(), flat.data(), flat.count()),
        output_count_};
  }

 private:
  std::size_t output_count_ = 0;
};

/// What a Batcher has done since it was made.
struct BatcherStatistics {
  RequestCounts requests;
  Distribution batch_rows;
  Distribution waiting_us;           ///< From entering the queue until the request's run began.
  Distribution running_us;           ///< Of each batch.
  std::int64_t tokens = 0;           ///< Those that the requests had.
  std::int64_t padded_tokens = 0;    ///< Those that the model ran on.
  std::int64_t retried_batches = 0;  ///< Their requests were run again, each alone.
  std::int64_t best_batch_tokens = 0;
  std::string unbatched_because;  ///< Empty unless each request must run alone.
  std::string unpadded_because;   ///< Empty unless padding was asked for and is not used.

  [[nodiscard]] double padding_share() const {
    return padded_tokens == 0
               ? 0
               : static_cast<double>(padded_tokens - tokens) / static_cast<double>(padded_tokens);
  }
};

/// Serves any number of threads with one model, by running the requests that are waiting together.
/// Each gets what it would get alone. The options are those of ortbind_batcher_create.
///
/// Closing it cancels the requests that are waiting, and waits for those that are running.
class Batcher : public Handle<ortbind_batcher_close> {
 public:
  Batcher() = default;

  explicit Batcher(const Session& session, const Options& options = {})
      : Batcher(std::vector{std::cref(session)}, options) {}

  /// For several sessions of one model, such as one for each GPU.
  explicit Batcher(const std::vector<std::reference_wrapper<const Session>>& sessions,
                   const Options& options = {})
      : Handle(kAdopt, create(sessions, options)),
        output_names_(detail::get_strings(ortbind_batcher_get_output_names, handle())) {}

  /// The outputs that each request gets, in order.
  [[nodiscard]] const std::vector<std::string>& output_names() const { return output_names_; }

  /// Runs a request, and returns its outputs on the host. The options are those of
  /// ortbind_batcher_submit.
  [[nodiscard]] std::vector<Value> run(const RequestInputs& inputs,
                                       const Options& options = {}) const {
    const detail::FlatOptions flat(options);
    return detail::get_outputs(output_names_.size(), ortbind_batcher_run, handle(), inputs.names(),
                               inputs.values(), inputs.count(), flat.data(), flat.count());
  }

  /// Returns once the request is queued. Its inputs have been copied by then.
  [[nodiscard]] PendingRequest submit(const RequestInputs& inputs,
                                      const Options& options = {}) const {
    const detail::FlatOptions flat(options);
    return {
        kAdopt,
        detail::get<ortbind_completion>(ortbind_batcher_submit, handle(), inputs.names(),
                                        inputs.values(), inputs.count(), flat.data(), flat.count()),
        output_names_.size()};
  }

  /// Learns which size of batch pays from copies of a typical request, before traffic comes.
  void warm_up(const RequestInputs& inputs) const {
    check(ortbind_batcher_warm_up(handle(), inputs.names(), inputs.values(), inputs.count()));
  }

  /// Until resume(), it accepts requests but starts no batch. It then plans them together.
  void pause() const { check(ortbind_batcher_pause(handle())); }
  void resume() const { check(ortbind_batcher_resume(handle())); }

  /// For a batcher that has state.
  [[nodiscard]] Stream open_stream() const {
    return {kAdopt, detail::get<ortbind_stream>(ortbind_stream_open, handle()),
            output_names_.size()};
  }

  [[nodiscard]] BatcherStatistics statistics() const {
    const detail::StatisticsReader reader(
        detail::get_pairs(ortbind_batcher_get_statistics, handle()));
    return {.requests = reader.requests(),
            .batch_rows = reader.distribution("batch_rows"),
            .waiting_us = reader.distribution("waiting_us"),
            .running_us = reader.distribution("running_us"),
            .tokens = reader.number("tokens"),
            .padded_tokens = reader.number("padded_tokens"),
            .retried_batches = reader.number("retried_batches"),
            .best_batch_tokens = reader.number("best_batch_tokens"),
            .unbatched_because = reader.text("unbatched_because"),
            .unpadded_because = reader.text("unpadded_because")};
  }

 private:
  static ortbind_batcher create(std::span<const std::reference_wrapper<const Session>> sessions,
                                const Options& options) {
    std::vector<ortbind_session> handles;
    handles.reserve(sessions.size());
    for (const Session& session : sessions) {
      handles.push_back(session.handle());
    }
    const detail::FlatOptions flat(options);
    return detail::get<ortbind_batcher>(ortbind_batcher_create, handles.data(), std::ssize(handles),
                                        flat.data(), flat.count());
  }

  std::vector<std::string> output_names_;
};

}  // namespace ortbind

#endif  // ORTBIND_CPP_BATCHER_HPP
