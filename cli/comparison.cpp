#include "comparison.hpp"

#include <algorithm>
#include <cmath>
#include <complex>
#include <limits>
#include <sstream>
#include <type_traits>
#include <vector>

#include "element_kinds.hpp"
#include "model.hpp"
#include "text.hpp"

namespace ortbind::cli {
namespace {

template <class T>
std::string element_text(const T& element, int digits = 9) {
  std::ostringstream text;
  text.precision(digits);
  text << element;
  return std::is_same_v<T, std::string> ? in_quotes(text.str()) : text.str();
}

/// Such as "[1, 2]".
std::string position_text(std::int64_t flat, const Shape& shape) {
  std::vector<std::string> indices(shape.size());
  for (std::size_t axis = shape.size(); axis-- > 0; flat /= shape[axis]) {
    indices[axis] = std::to_string(flat % shape[axis]);
  }
  return "[" + joined(indices) + "]";
}

std::vector<std::complex<double>> complex_elements(const Tensor& tensor) {
  if (tensor.type() == ElementType::kComplex128) {
    const auto view = tensor.view<const std::complex<double>>();
    return {view.begin(), view.end()};
  }
  const auto view = tensor.view<const std::complex<float>>();
  return {view.begin(), view.end()};
}

class Comparer {
 public:
  explicit Comparer(Tolerance tolerance) : tolerance_(tolerance) {}

  [[nodiscard]] const Difference& difference() const { return difference_; }

  /// `place` says where in the output the values are, such as "item 2: ".
  void add(const Value& got, const Value& expected, const std::string& place) {
    if (got.kind() != expected.kind()) {
      mismatch(place, kind_text(got), kind_text(expected));
    } else if (got.kind() == Kind::kTensor) {
      add_tensors(got.as<Tensor>(), expected.as<Tensor>(), place);
    } else if (got.kind() == Kind::kSequence) {
      add_sequences(got.as<Sequence>(), expected.as<Sequence>(), place);
    } else if (got.kind() == Kind::kMap) {
      add_tensors(got.as<Map>().keys(), expected.as<Map>().keys(), place + "keys: ");
      add_tensors(got.as<Map>().values(), expected.as<Map>().values(), place + "values: ");
    }
  }

 private:
  /// An optional that has content has been replaced by it.
  static std::string kind_text(const Value& value) {
    return value.kind() == Kind::kOptional ? "nothing" : "a " + std::string(name_of(value.kind()));
  }

  void mismatch(const std::string& place, const std::string& got, const std::string& expected) {
    if (difference_.matches()) {
      difference_.reason = place + "got " + got + ", expected " + expected;
    }
  }

  void add_sequences(const Sequence& got, const Sequence& expected, const std::string& place) {
    if (got.size() != expected.size()) {
      mismatch(place, std::to_string(got.size()) + " items", std::to_string(expected.size()));
      return;
    }
    for (std::int64_t i = 0; i < got.size(); ++i) {
      add(got.at<Value>(i), expected.at<Value>(i), place + "item " + std::to_string(i) + ": ");
    }
  }

  void add_tensors(const Tensor& got, const Tensor& expected, const std::string& place) {
    const bool strings = got.type() == ElementType::kString;
    const bool complex = holds_complex_numbers(got.type());
    const Shape shape = got.shape();
    if (shape != expected.shape() || strings != (expected.type() == ElementType::kString) ||
        complex != holds_complex_numbers(expected.type())) {
      mismatch(place, describe(got.type(), shape), describe(expected.type(), expected.shape()));
    } else if (strings) {
      add_elements(got.to_strings(), expected.to_strings(), 0, shape, place);
    } else if (complex) {
      add_elements(complex_elements(got), complex_elements(expected), 0, shape, place);
    } else if (!holds_integers(got.type())) {
      add_numbers<double>(got, expected, place);
    } else if (got.type() == ElementType::kUint64) {
      add_numbers<std::uint64_t>(got, expected, place);
    } else {
      add_numbers<std::int64_t>(got, expected, place);
    }
  }

  /// In pieces, since `T` may be many times as wide as the elements.
  template <class T>
  void add_numbers(const Tensor& got, const Tensor& expected, const std::string& place) {
    constexpr std::int64_t kPiece = 65536;
    const Shape shape = got.shape();
    const std::int64_t size = got.size();
    for (std::int64_t first = 0; first < size; first += kPiece) {
      const std::int64_t count = std::min(kPiece, size - first);
      std::vector<T> wanted;
      try {
        wanted = expected.to_vector<T>(first, count);
      } catch (const Error& error) {
        if (error.code() != Code::kTypeMismatch) {
          throw;
        }
        mismatch(place, std::string(name_of(got.type())), "numbers that it cannot hold");
        return;
      }
      add_elements(got.to_vector<T>(first, count), wanted, first, shape, place);
    }
  }

  template <class T>
  void add_elements(const std::vector<T>& got, const std::vector<T>& expected, std::int64_t first,
                    const Shape& shape, const std::string& place) {
    difference_.elements += std::ssize(got);
    for (std::size_t i = 0; i < got.size(); ++i) {
      if (got[i] == expected[i] || is_close(got[i], expected[i])) {
        continue;
      }
      ++difference_.differing;
      if (difference_.matches()) {
        const std::string position = position_text(first + static_cast<std::int64_t>(i), shape);
        // As many digits as it takes to tell the two apart.
        const int digits = element_text(got[i]) == element_text(expected[i]) ? 17 : 9;
        mismatch(place + "at " + position + " ", element_text(got[i], digits),
                 element_text(expected[i], digits));
      }
    }
  }

  /// For two elements that are not equal. Records their distance.
  template <class T>
  bool is_close(const T& got, const T& expected) {
    if constexpr (std::is_same_v<T, std::string>) {
      return false;
    } else if constexpr (std::is_integral_v<T>) {
      const std::uint64_t distance = static_cast<std::uint64_t>(std::max(got, expected)) -
                                     static_cast<std::uint64_t>(std::min(got, expected));
      difference_.largest = std::max(difference_.largest, static_cast<double>(distance));
      return false;
    } else {
      if (std::isnan(std::abs(got)) && std::isnan(std::abs(expected))) {
        return true;
      }
      const double distance = std::abs(got - expected);
      if (!std::isfinite(distance)) {
        difference_.largest = std::numeric_limits<double>::infinity();
        return false;
      }
      difference_.largest = std::max(difference_.largest, distance);
      return distance <= tolerance_.absolute + (tolerance_.relative * std::abs(expected));
    }
  }

  Tolerance tolerance_;
  Difference difference_;
};

}  // namespace

std::string Difference::summary() const {
  const std::string error = largest == 0 ? "" : ", by at most " + element_text(largest, 3);
  if (matches()) {
    return largest == 0 ? "matches exactly" : "matches, within " + element_text(largest, 3);
  }
  if (differing == 0) {
    return "differs: " + reason;
  }
  return "differs in " + std::to_string(differing) + " of " + std::to_string(elements) + error +
         ": " + reason;
}

Difference compare_values(const Value& got, const Value& expected, Tolerance tolerance) {
  Comparer comparer(tolerance);
  comparer.add(got, expected, "");
  return comparer.difference();
}

}  // namespace ortbind::cli
