#include "serving/isolation_check.hpp"

#include <bit>
#include <cmath>
#include <cstring>

#include "tensor/convert.hpp"
#include "tensor/copying.hpp"

namespace ortbind::core {
namespace {

/// A batch takes other kernels than one row does, which add in another order. These are shares of
/// a value, or of its output's scale if larger. The coarse one is for 16-bit floats, and for CUDA's
/// TF32.
constexpr double kFineTolerance = 1e-4;
constexpr double kCoarseTolerance = 1e-2;
constexpr double kBfloatTolerance = 5e-2;
constexpr int64_t kFailuresThatConvince = 3;
/// Labels mostly agree even where the numbers behind them do not.
constexpr int64_t kPassesWithoutFloats = 64;
/// How far the scale of an output may exceed its lower quartile, and that of its usual request.
constexpr double kOverQuartile = 30;
constexpr double kOverUsualRequest = 10;

bool have_equal_bytes(const Tensor& one, const Tensor& other) {
  return one.shape() == other.shape() &&
         (one.bytes() == 0 || std::memcmp(one.address().data, other.address().data,
                                          static_cast<size_t>(one.bytes())) == 0);
}

bool have_equal_inputs(const BatchRequest& one, const BatchRequest& other) {
  for (size_t i = 0; i < one.inputs().size(); ++i) {
    if (one.inputs()[i] && !have_equal_bytes(one.tensor(i), other.tensor(i))) {
      return false;
    }
  }
  return true;
}

/// 0 for a type whose values must be equal.
double tolerance_for(ElementType type, bool on_cuda) {
  switch (type) {
    case ElementType::kFloat32:
    case ElementType::kFloat64:
    case ElementType::kComplex64:
    case ElementType::kComplex128:
      return on_cuda ? kCoarseTolerance : kFineTolerance;
    case ElementType::kFloat16:
      return kCoarseTolerance;
    case ElementType::kBfloat16:
      return kBfloatTolerance;
    default:
      return 0;
  }
}

/// Of a tensor of floats on the host. A complex number gives two.
std::vector<double> numbers_in(const Tensor& tensor) {
  ElementType type = tensor.type();
  type = type == ElementType::kComplex64 ? ElementType::kFloat32 : type;
  type = type == ElementType::kComplex128 ? ElementType::kFloat64 : type;
  std::vector<double> numbers(static_cast<size_t>(tensor.bytes() / width_of(type)));
  convert_values(numbers.data(), ElementType::kFloat64, tensor.address().data, type, 0,
                 std::ssize(numbers));
  return numbers;
}

/// The largest of some magnitudes, unless that is an outlier: over `factor` times the one that
/// ranks at one part in `parts`. 0 if all are 0.
double largest_usual(std::vector<double> values, size_t parts, double factor) {
  std::erase_if(values, [](double value) { return value == 0 || !std::isfinite(value); });
  if (values.empty()) {
    return 0;
  }
  std::ranges::transform(values, values.begin(), [](double value) { return std::abs(value); });
  const auto usual = values.begin() + static_cast<ptrdiff_t>((values.size() - 1) / parts);
  std::ranges::nth_element(values, usual);
  return std::min(std::ranges::max(values), factor * *usual);
}

bool are_close(double tolerance, double scale, const Tensor& one, const Tensor& other) {
  if (have_equal_bytes(one, other)) {
    return true;
  }
  return tolerance > 0 && one.shape() == other.shape() &&
         std::ranges::equal(numbers_in(one), numbers_in(other), [&](double left, double right) {
           const double size = std::max(scale, std::min(std::abs(left), std::abs(right)));
           return left == right || (std::isnan(left) && std::isnan(right)) ||
                  (std::isfinite(left - right) && std::abs(left - right) <= tolerance * size);
         });
}

/// An output, or past those a tensor of state, on the host.
TensorPtr part_of_result(const BatchResult& result, size_t index) {
  if (index < result.outputs.size()) {
    return as_tensor(result.outputs[index]);
  }
  const TensorPtr& state = result.state[index - result.outputs.size()];
  return state->memory().on_host() ? state : clone(*state, Memory::host());
}

size_t index_of_shortest(BatchMembers members) {
  const auto length = [](const auto& one) { return one->length; };
  return static_cast<size_t>(std::ranges::min_element(members, {}, length) - members.begin());
}

std::vector<size_t> members_to_check(BatchMembers members, CheckSchedule::Extent extent) {
  // It has the most padding.
  const size_t shortest = index_of_shortest(members);
  std::vector<size_t> chosen = {shortest};
  for (size_t i = members.size(); i-- > 0;) {
    const bool has_enough = extent == CheckSchedule::Extent::kSample && chosen.size() == 2;
    if (i != shortest && !has_enough) {
      chosen.push_back(i);
    }
  }
  return chosen;
}

}  // namespace

BatchKind BatchKind::of(const BatchLayout& layout, BatchMembers members, BatchShape shape) {
  BatchKind kind;
  for (const BatchLayout::Input& input : layout.inputs) {
    if (!input.batch_axis && members.front()->inputs()[input.port->index]) {
      const Tensor& shared = members.front()->tensor(input.port->index);
      const std::string_view bytes(static_cast<const char*>(shared.address().data),
                                   static_cast<size_t>(shared.bytes()));
      kind.shared_inputs = (31 * kind.shared_inputs) + std::hash<std::string_view>()(bytes);
    }
  }
  const auto differs = [&](const auto& one) { return !have_equal_inputs(*members.front(), *one); };
  const auto is_fresh = [](const auto& one) {
    return one->stream() != nullptr && one->stream()->state.empty();
  };
  kind.has_distinct_requests =
      std::ranges::any_of(members.subspan(1), differs) && !std::ranges::all_of(members, is_fresh);
  const int64_t added = shape.length - members[index_of_shortest(members)]->length;
  if (2 * added >= shape.length) {
    kind.padding = Padding::kMore;
  } else if (added > 0) {
    kind.padding = 8 * added < shape.length ? Padding::kUnderAnEighth : Padding::kUnderHalf;
  }
  return kind;
}

CheckSchedule::CheckSchedule(const BatchLayout& layout) {
  const auto has_floats = [](const BatchLayout::Output& output) {
    return tolerance_for(output.port->type.element, /*on_cuda=*/false) > 0;
  };
  if (std::ranges::none_of(layout.outputs, has_floats) &&
      std::ranges::none_of(layout.state, has_floats)) {
    passes_needed_ = kPassesWithoutFloats;
  }
}

bool CheckSchedule::Counts::has_passed_with(size_t hash) const {
  const auto known = std::span(shared_inputs).first(std::min(shared_count, shared_inputs.size()));
  return std::ranges::find(known, hash) != known.end();
}

void CheckSchedule::note_pass(BatchKind kind) {
  Counts& counts = counts_of(kind);
  ++counts.passes;
  if (!counts.has_passed_with(kind.shared_inputs)) {
    counts.shared_inputs[counts.shared_count++ % counts.shared_inputs.size()] = kind.shared_inputs;
  }
}

CheckSchedule::Extent CheckSchedule::next(BatchKind kind) {
  Counts& counts = counts_of(kind);
  const uint64_t number = ++counts.batches;
  if (counts.passes < passes_needed_) {
    return Extent::kWhole;
  }
  const bool is_power_of_four = std::has_single_bit(number) && std::countr_zero(number) % 2 == 0;
  const bool is_new = !counts.has_passed_with(kind.shared_inputs);
  return is_power_of_four || is_new ? Extent::kSample : Extent::kNone;
}

bool CheckSchedule::note_failure(BatchKind kind) {
  Counts& counts = counts_of(kind);
  return counts.passes == 0 && ++counts.failures >= kFailuresThatConvince;
}

const Port* find_dependent_output(BatchRunner& runner, const BatchLayout& layout,
                                  BatchMembers members, std::span<const BatchResult> results,
                                  CheckSchedule::Extent extent) {
  std::vector<const Port*> ports;
  for (const auto* list : {&layout.outputs, &layout.state}) {
    std::ranges::transform(*list, std::back_inserter(ports), &BatchLayout::Output::port);
  }
  // One request's output may be near zero by cancellation, so all of them set the scale. But
  // neither a masked logit of -1e9 nor one caller's huge values may blind the check.
  std::vector<double> tolerances;
  std::vector<double> scales;
  for (size_t i = 0; i < ports.size(); ++i) {
    tolerances.push_back(
        tolerance_for(ports[i]->type.element, runner.session().device().provider->on_cuda));
    std::vector<double> own_scales;
    for (size_t member = 0; tolerances[i] > 0 && member < results.size(); ++member) {
      own_scales.push_back(
          largest_usual(numbers_in(*part_of_result(results[member], i)), 4, kOverQuartile));
    }
    scales.push_back(largest_usual(std::move(own_scales), 2, kOverUsualRequest));
  }
  for (const size_t member : members_to_check(members, extent)) {
    const BatchResult alone = runner.run_alone(*members[member], /*worth_a_graph=*/false);
    for (size_t i = 0; i < ports.size(); ++i) {
      if (!are_close(tolerances[i], scales[i], *part_of_result(alone, i),
                     *part_of_result(results[member], i))) {
        return ports[i];
      }
    }
  }
  return nullptr;
}

}  // namespace ortbind::core
