#include "serving/isolation_check.hpp"

#include <bit>
#include <cmath>
#include <cstring>

#include "tensor/convert.hpp"
#include "tensor/copying.hpp"

namespace ortbind::core {
namespace {

/// A batch takes other kernels than one row does, which add in another order. These are shares of
/// the largest magnitude in the output. The coarse one is for 16-bit floats, and for CUDA's TF32.
constexpr double kFineTolerance = 1e-4;
constexpr double kCoarseTolerance = 1e-2;
constexpr double kBfloatTolerance = 5e-2;
constexpr int64_t kFailuresThatConvince = 3;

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
double tolerance_for(ElementType type, const Session& session) {
  switch (type) {
    case ElementType::kFloat32:
    case ElementType::kFloat64:
    case ElementType::kComplex64:
    case ElementType::kComplex128:
      return session.device().provider->on_cuda ? kCoarseTolerance : kFineTolerance;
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

double largest_magnitude(const Tensor& tensor) {
  double largest = 0;
  for (const double number : numbers_in(tensor)) {
    largest = std::isfinite(number) ? std::max(largest, std::abs(number)) : largest;
  }
  return largest;
}

bool are_within(double allowed, const Tensor& one, const Tensor& other) {
  if (have_equal_bytes(one, other)) {
    return true;
  }
  return allowed > 0 && one.shape() == other.shape() &&
         std::ranges::equal(numbers_in(one), numbers_in(other), [&](double left, double right) {
           return left == right || std::abs(left - right) <= allowed ||
                  (std::isnan(left) && std::isnan(right));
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

BatchKind BatchKind::of(BatchMembers members, BatchShape shape) {
  BatchKind kind;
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

CheckSchedule::Extent CheckSchedule::next(BatchKind kind) {
  Counts& counts = counts_of(kind);
  const uint64_t number = ++counts.batches;
  if (counts.passes == 0) {
    return Extent::kWhole;
  }
  const bool is_power_of_four = std::has_single_bit(number) && std::countr_zero(number) % 2 == 0;
  return is_power_of_four ? Extent::kSample : Extent::kNone;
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
  // One request's output may be near zero by cancellation, so all of them set the scale.
  std::vector<double> allowed(ports.size());
  for (size_t i = 0; i < ports.size(); ++i) {
    const double tolerance = tolerance_for(ports[i]->type.element, runner.session());
    for (size_t member = 0; tolerance > 0 && member < results.size(); ++member) {
      const double largest = largest_magnitude(*part_of_result(results[member], i));
      allowed[i] = std::max(allowed[i], tolerance * largest);
    }
  }
  for (const size_t member : members_to_check(members, extent)) {
    const BatchResult alone = runner.run_alone(*members[member], /*worth_a_graph=*/false);
    for (size_t i = 0; i < ports.size(); ++i) {
      if (!are_within(allowed[i], *part_of_result(alone, i), *part_of_result(results[member], i))) {
        return ports[i];
      }
    }
  }
  return nullptr;
}

}  // namespace ortbind::core
