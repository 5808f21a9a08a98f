#include "session/reduction_syntax.hpp"

#include <algorithm>
#include <array>
#include <functional>

#include "runtime/error.hpp"
#include "runtime/options.hpp"

namespace ortbind::core {
namespace {

constexpr std::array<std::string_view, 6> kReducerNames = {"mean",      "first",  "last",
                                                           "normalize", "argmax", "top_k"};
constexpr size_t kMostSteps = 8;

std::string_view without_leading_spaces(std::string_view rest) {
  return rest.substr(std::min(rest.find_first_not_of(' '), rest.size()));
}

class ReductionParser {
 public:
  ReductionParser(std::string_view expression, std::span<const std::string> port_names)
      : rest_(expression), port_names_(port_names) {}

  Reduction parse() {
    Reduction reduction;
    std::vector<ReductionStep>& steps = reduction.steps;
    while (steps.size() <= kMostSteps && port_name().empty() && starts_with_call()) {
      steps.insert(steps.begin(), {.reducer = read_reducer()});
    }
    if (steps.empty() || steps.size() > kMostSteps) {
      expected(text("one to ", kMostSteps, " of ", join(kReducerNames), " around an output"));
    }
    reduction.source = read_name();
    for (ReductionStep& step : steps) {
      read_arguments(step);
    }
    if (!without_leading_spaces(rest_).empty()) {
      expected("the end");
    }
    if (std::ranges::count_if(steps, &ReductionStep::pools) > 1) {
      fail(Code::kInvalidArgument, "only one of mean, first and last can be used, since it leaves ",
           "no tokens");
    }
    if (std::any_of(steps.begin(), steps.end() - 1, std::mem_fn(&ReductionStep::ranks))) {
      fail(Code::kInvalidArgument, "nothing can be applied to the result of argmax or top_k");
    }
    return reduction;
  }

 private:
  [[noreturn]] void expected(std::string_view what) const {
    fail(Code::kInvalidArgument, "expected ", what,
         rest_.empty() ? ", but the expression ends" : text(" at '", rest_, "'"));
  }

  bool take(char symbol) {
    rest_ = without_leading_spaces(rest_);
    const bool found = rest_.starts_with(symbol);
    rest_.remove_prefix(found ? 1 : 0);
    return found;
  }

  /// The longest name of a port that stands here as a whole argument.
  [[nodiscard]] std::string_view port_name() const {
    const std::string_view rest = without_leading_spaces(rest_);
    std::string_view longest;
    for (const std::string& name : port_names_) {
      if (name.size() > longest.size() && rest.starts_with(name) &&
          without_leading_spaces(rest.substr(name.size())).find_first_of(",)") == 0) {
        longest = name;
      }
    }
    return longest;
  }

  [[nodiscard]] bool starts_with_call() const {
    return rest_.find('(') < rest_.find_first_of(",)");
  }

  std::string read_until(const char* delimiters) {
    rest_ = without_leading_spaces(rest_);
    const std::string_view word = rest_.substr(0, rest_.find_first_of(delimiters));
    rest_.remove_prefix(word.size());
    return std::string(word.substr(0, word.find_last_not_of(' ') + 1));
  }

  std::string read_name() {
    const std::string_view known = port_name();
    if (known.empty()) {
      return read_until(",)");
    }
    rest_ = without_leading_spaces(rest_).substr(known.size());
    return std::string(known);
  }

  Reducer read_reducer() {
    const std::string word = read_until("(");
    const auto found = std::ranges::find(kReducerNames, word);
    if (found == kReducerNames.end()) {
      fail(Code::kInvalidArgument, "there is no reduction '", word, "'; there are ",
           join(kReducerNames));
    }
    take('(');
    return static_cast<Reducer>(found - kReducerNames.begin());
  }

  void read_arguments(ReductionStep& step) {
    const bool is_top_k = step.reducer == Reducer::kTopK;
    while ((step.pools() || is_top_k) && !step.number && take(',')) {
      // Old exports number their ports, so a number that names one is first taken as the mask.
      const bool may_be_mask = step.pools() && step.mask.empty();
      const bool is_port = !port_name().empty();
      const std::string word = read_name();
      step.number = may_be_mask && is_port ? std::nullopt : parse_integer(word);
      if (!step.number && (!may_be_mask || word.empty())) {
        fail(Code::kInvalidArgument, step.name(), " expects a number, got '", word, "'");
      }
      step.mask = step.number ? step.mask : word;
    }
    if (is_top_k && step.number.value_or(0) < 1) {
      fail(Code::kInvalidArgument, "top_k needs a count of 1 or more, as in top_k(logits, 5)");
    }
    if (!take(')')) {
      expected(text("the closing bracket of ", step.name()));
    }
  }

  std::string_view rest_;
  std::span<const std::string> port_names_;
};

}  // namespace

std::string_view ReductionStep::name() const {
  return kReducerNames.at(static_cast<size_t>(reducer));
}

Reduction parse_reduction(std::string_view expression, std::span<const std::string> port_names) {
  return ReductionParser(expression, port_names).parse();
}

}  // namespace ortbind::core
