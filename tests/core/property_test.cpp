// Plays random calls, stale handles included, against a simple model of the guarantees. The model
// knows no devices, staging or buffers: only which numbers each tensor must hold.
#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <random>
#include <ranges>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "support/support.hpp"

namespace ortbind::test {
namespace {

/// The numbers of one tensor of two columns, which several handles may share.
using Cell = std::shared_ptr<Floats>;

struct Total {
  Floats numbers = Floats(4);
  std::int64_t runs = 0;
};

/// What a binding of "running_total" must know. Its input "step" is always counting(4).
struct Expected {
  Cell x;
  /// The caller's tensor that "y" is bound to, if any.
  Cell target;
  Cell result;
  /// Runs without state take shorter ways through the core.
  bool has_state = false;
  Total total;
  bool started = false;
  /// What waiting for the started run must report.
  std::optional<Code> outcome;
};

/// An object with what is expected of it, which is null once the object is closed.
template <class Object, class Model>
struct Subject {
  Object object;
  std::shared_ptr<Model> model;
};

/// The errors of which a call must give one; with none, it must succeed.
class Refusals {
 public:
  Refusals& when(bool applies, Code code) {
    if (applies) {
      codes_.insert(code);
    }
    return *this;
  }

  [[nodiscard]] bool any() const { return !codes_.empty(); }

  /// Whether the call went through.
  bool attempt(const std::function<void()>& call) const {
    const auto error = error_of(call);
    if (error) {
      EXPECT_TRUE(codes_.contains(error->code())) << error->what();
    } else {
      EXPECT_TRUE(codes_.empty()) << "no error, instead of " << testing::PrintToString(codes_);
    }
    return !error && codes_.empty();
  }

 private:
  std::set<Code> codes_;
};

class Game {
 public:
  explicit Game(unsigned seed) : random_(seed) {
    std::ranges::generate(tensors_, [this] { return new_tensor(); });
    std::ranges::generate(bindings_, [this] { return new_binding(); });
  }

  /// Makes one move, and counts it in `successes` if it went through.
  void play(std::map<std::string, int>& successes) {
    static const std::vector<std::pair<const char*, bool (Game::*)()>> kMoves = {
        {"create", &Game::create},   {"create", &Game::create},   {"close", &Game::close},
        {"reshape", &Game::reshape}, {"write", &Game::write},     {"read", &Game::read},
        {"copy", &Game::copy},       {"input", &Game::bind_x},    {"input", &Game::bind_x},
        {"target", &Game::bind_y},   {"memory", &Game::unbind_y}, {"run", &Game::run},
        {"run", &Game::run},         {"start", &Game::start},     {"wait", &Game::wait},
        {"wait", &Game::wait},       {"result", &Game::result},   {"state", &Game::state},
        {"reset", &Game::reset},     {"fork", &Game::fork}};
    const auto& [name, move] = pick(kMoves);
    SCOPED_TRACE(name);
    tensor_ = &pick(tensors_);
    binding_ = &pick(bindings_);
    successes[name] += (this->*move)() ? 1 : 0;
  }

  /// Every open tensor holds what the model says.
  void finish() {
    for (auto& binding : bindings_) {
      binding = {};
    }
    for (auto& tensor : tensors_) {
      tensor_ = &tensor;
      read();
    }
  }

 private:
  using TensorSubject = Subject<Tensor, Floats>;
  using BindingSubject = Subject<Binding, Expected>;

  template <class Range>
  std::ranges::range_reference_t<Range> pick(Range& range) {
    return range[random_() % range.size()];
  }

  bool one_in(unsigned count) { return random_() % count == 0; }

  Floats some_numbers(std::size_t count) {
    return counting(static_cast<std::int64_t>(count), static_cast<float>(random_() % 9));
  }

  TensorSubject new_tensor() {
    constexpr std::array<std::size_t, 6> kSizes = {0, 2, 4, 4, 4, 6};
    const auto cell = std::make_shared<Floats>(some_numbers(pick(kSizes)));
    return {rows(*cell, pick(memories_)), cell};
  }

  BindingSubject new_binding() {
    Binding binding(session_);
    binding.bind_input("step", rows(counting(4), pick(memories_)));
    const auto model = std::make_shared<Expected>();
    model->has_state = one_in(2);
    if (model->has_state) {
      binding.bind_state("next_total", "total");
    } else {
      binding.bind_input("total", rows(counting(4), pick(memories_)));
    }
    binding.bind_output("y", pick(memories_));
    return {std::move(binding), model};
  }

  /// Whether a run that has not been waited for keeps a copy from reading or writing a tensor.
  [[nodiscard]] bool is_in_use(const Cell& cell, bool for_writing) const {
    return cell && std::ranges::any_of(bindings_, [&](const BindingSubject& binding) {
             const auto& model = binding.model;
             return model && model->started &&
                    (model->target == cell || (for_writing && model->x == cell));
           });
  }

  [[nodiscard]] Refusals for_tensor(const TensorSubject& tensor, bool for_writing) const {
    return Refusals()
        .when(!tensor.model, Code::kClosed)
        .when(is_in_use(tensor.model, for_writing), Code::kBusy);
  }

  [[nodiscard]] Refusals for_binding() const {
    const auto& model = binding_->model;
    return Refusals().when(!model, Code::kClosed).when(model && model->started, Code::kBusy);
  }

  bool create() {
    if (!binding_->model || one_in(10)) {
      *binding_ = new_binding();
    } else {
      *tensor_ = new_tensor();
    }
    return true;
  }

  bool close() {
    if (one_in(8)) {
      session_.close();
      EXPECT_ERROR(Binding(session_), Code::kClosed);
      session_ = open("running_total");
    } else if (one_in(3)) {
      binding_->object.close();
      binding_->model = nullptr;
    } else {
      tensor_->object.close();
      tensor_->model = nullptr;
    }
    return true;
  }

  bool reshape() {
    return Refusals().when(!tensor_->model, Code::kClosed).attempt([this] {
      TensorSubject alias = {tensor_->object.reshape(tensor_->object.shape()), tensor_->model};
      pick(tensors_) = std::move(alias);
    });
  }

  bool write() {
    const Cell& cell = tensor_->model;
    const Floats numbers = some_numbers(cell && !one_in(8) ? cell->size() : 4);
    return for_tensor(*tensor_, true)
        .when(cell && cell->size() != numbers.size(), Code::kShapeMismatch)
        .attempt([&] {
          tensor_->object.write(numbers);
          *cell = numbers;
        });
  }

  bool read() {
    return for_tensor(*tensor_, false).attempt([this] {
      const Floats numbers = floats(tensor_->object);
      EXPECT_EQ(numbers, *tensor_->model);
    });
  }

  bool copy() {
    const TensorSubject& source = pick(tensors_);
    const Cell& target = tensor_->model;
    return for_tensor(*tensor_, true)
        .when(!source.model, Code::kClosed)
        .when(is_in_use(source.model, false), Code::kBusy)
        .when(source.model && target && source.model->size() != target->size(),
              Code::kShapeMismatch)
        .attempt([&] {
          if (one_in(2)) {
            source.object.copy_to(tensor_->object);
          } else {
            Transfer::start(source.object, tensor_->object);
          }
          *target = *source.model;
        });
  }

  bool bind_x() {
    return for_binding().when(!tensor_->model, Code::kClosed).attempt([this] {
      binding_->object.bind_input("x", tensor_->object);
      binding_->model->x = tensor_->model;
    });
  }

  bool bind_y() {
    if (binding_->model && tensor_->model && binding_->model->target == tensor_->model) {
      return false;  // Whether the result stays depends on which handle it is.
    }
    return for_binding().when(!tensor_->model, Code::kClosed).attempt([this] {
      binding_->object.bind_output("y", tensor_->object);
      binding_->model->target = tensor_->model;
      binding_->model->result = nullptr;
    });
  }

  bool unbind_y() {
    return for_binding().attempt([this] {
      // Binding it to the memory that it is already in would keep the result.
      if (!binding_->model || !binding_->model->target || one_in(3)) {
        binding_->object.clear_outputs();
      }
      if (binding_->object.output_names().size() == 1 || one_in(2)) {
        binding_->object.bind_output("y", pick(memories_));
      }
      binding_->model->target = nullptr;
      binding_->model->result = nullptr;
    });
  }

  [[nodiscard]] Refusals for_run() const {
    const auto& model = binding_->model;
    const bool overlap = model && model->x && model->x == model->target && !model->x->empty();
    return for_binding()
        .when(model && !model->x, Code::kInvalidState)
        .when(overlap, Code::kInvalidArgument);
  }

  /// Whether a run would give numbers too large to be exact.
  [[nodiscard]] bool is_too_large() const {
    const auto& model = binding_->model;
    return model && model->x && std::ranges::any_of(*model->x, [](float x) { return x > 1e6; });
  }

  /// Runs take effect in the order in which they start.
  std::optional<Code> advance(Expected& model) const {
    model.result = nullptr;
    const auto failed_to_write_x = [&model](const BindingSubject& other) {
      return other.model && other.model->outcome && other.model->target == model.x;
    };
    if (std::ranges::any_of(bindings_, failed_to_write_x)) {
      return Code::kFailed;
    }
    if (model.target && model.target->size() != model.x->size()) {
      return Code::kShapeMismatch;
    }
    model.result = model.target ? model.target : std::make_shared<Floats>();
    *model.result = linear(*model.x);
    std::ranges::transform(model.total.numbers, counting(4), model.total.numbers.begin(),
                           std::plus<>());
    ++model.total.runs;
    return std::nullopt;
  }

  static bool expect_outcome(std::optional<Code> outcome, const std::function<void()>& call) {
    return Refusals().when(outcome.has_value(), outcome.value_or(Code::kFailed)).attempt(call);
  }

  bool run() {
    if (is_too_large()) {
      return false;
    }
    const auto call = [this] { binding_->object.run(); };
    const Refusals refusals = for_run();
    return refusals.any() ? refusals.attempt(call)
                          : expect_outcome(advance(*binding_->model), call);
  }

  bool start() {
    return !is_too_large() && for_run().attempt([this] {
      binding_->object.start();
      binding_->model->started = true;
      binding_->model->outcome = advance(*binding_->model);
    });
  }

  bool wait() {
    const auto call = [this] { binding_->object.wait(); };
    if (!binding_->model) {
      return expect_outcome(Code::kClosed, call);
    }
    const bool was_started = std::exchange(binding_->model->started, false);
    return expect_outcome(std::exchange(binding_->model->outcome, {}), call) && was_started;
  }

  bool result() {
    const auto& model = binding_->model;
    return for_binding().when(model && !model->result, Code::kInvalidState).attempt([&] {
      *tensor_ = {binding_->object.output("y"), model->result};
    });
  }

  static bool lacks_state(const BindingSubject& binding) {
    return binding.model && !binding.model->has_state;
  }

  bool state() {
    if (lacks_state(*binding_)) {
      return false;
    }
    return for_binding().attempt([this] {
      Tensor copy = binding_->object.input("total");
      const Total& total = binding_->model->total;
      EXPECT_EQ(floats(copy), total.numbers);
      EXPECT_EQ(binding_->object.state_length(), total.runs);
      *tensor_ = {std::move(copy), std::make_shared<Floats>(total.numbers)};
    });
  }

  bool reset() {
    return for_binding().when(lacks_state(*binding_), Code::kInvalidState).attempt([this] {
      binding_->object.reset_state();
      binding_->model->total = {};
    });
  }

  bool fork() {
    BindingSubject& target = pick(bindings_);
    if (&target == binding_) {
      return false;
    }
    return for_binding()
        .when(!target.model, Code::kClosed)
        .when(lacks_state(*binding_) || lacks_state(target), Code::kInvalidState)
        .when(target.model && target.model->started, Code::kBusy)
        .attempt([&] {
          binding_->object.fork_state_into(target.object);
          target.model->total = binding_->model->total;
        });
  }

  std::mt19937 random_;
  std::vector<Memory> memories_ = all_memories();
  Session session_ = open("running_total");
  std::array<TensorSubject, 5> tensors_;
  std::array<BindingSubject, 3> bindings_;
  TensorSubject* tensor_ = nullptr;
  BindingSubject* binding_ = nullptr;
};

TEST(RandomCalls, TheyDoWhatASimpleModelOfTheGuaranteesSays) {
  constexpr unsigned kGames = 10;
  const std::int64_t objects = runtime::live_objects();
  std::map<std::string, int> successes;
  for (unsigned number = 0; number < kGames; ++number) {
    SCOPED_TRACE(testing::Message() << "game " << number << " of ORTBIND_TEST_SEED=" << seed());
    {
      Game game((seed() * kGames) + number);
      for (int move = 0; move < 800; ++move) {
        game.play(successes);
        ASSERT_FALSE(HasFailure()) << "at move " << move;
      }
      game.finish();
    }
    ASSERT_EQ(runtime::live_objects(), objects);
  }
  for (const auto& [move, count] : successes) {
    EXPECT_GE(count, 5) << move << " hardly ever went through";
  }
}

}  // namespace
}  // namespace ortbind::test
