#include "bench/sample_inputs.hpp"

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <map>
#include <optional>
#include <random>
#include <stdexcept>
#include <string>

#include "bench/decoder_inputs.hpp"
#include "console.hpp"
#include "text.hpp"

namespace ortbind::cli {
namespace {

using Sizes = std::map<std::string, std::int64_t>;

/// The free dimensions by axis. One that the model leaves unnamed is called INPUT:AXIS.
std::map<std::size_t, std::string> free_dimensions(const Port& port) {
  std::map<std::size_t, std::string> names;
  for (std::size_t axis = 0; port.shape && axis < port.shape->size(); ++axis) {
    if ((*port.shape)[axis] < 0) {
      const std::string& name = port.dimension_names.at(axis);
      names[axis] = name.empty() ? port.name + ":" + std::to_string(axis) : name;
    }
  }
  return names;
}

std::optional<std::int64_t> parse_size(std::string_view text) {
  const char* const last = std::to_address(text.end());
  std::int64_t size = 0;
  const auto [end, error] = std::from_chars(std::to_address(text.begin()), last, size);
  return error == std::errc() && end == last && size >= 0 ? std::optional(size) : std::nullopt;
}

Sizes parse_sizes(const std::vector<std::string>& pairs) {
  Sizes sizes;
  for (const std::string& pair : pairs) {
    const std::size_t sign = pair.rfind('=');
    const std::optional<std::int64_t> size = parse_size(pair.substr(sign + 1));
    if (!size) {
      throw UsageError("--dim " + pair + ": the size must be a whole number, 0 or more");
    }
    if (!sizes.emplace(pair.substr(0, sign), *size).second) {
      throw UsageError("--dim " + pair.substr(0, sign) + " is given twice");
    }
  }
  return sizes;
}

void refuse_unknown_names(const Sizes& sizes, const std::vector<Port>& ports) {
  std::vector<std::string> known;
  for (const Port& port : ports) {
    for (const auto& [axis, name] : free_dimensions(port)) {
      if (std::ranges::count(known, name) == 0) {
        known.push_back(name);
      }
    }
  }
  for (const auto& [name, size] : sizes) {
    if (std::ranges::count(known, name) == 0) {
      throw std::runtime_error("the inputs have no free dimension " + in_quotes(name) +
                               "; they have: " + (known.empty() ? "none" : joined(known)));
    }
  }
}

void add_sizes_of(const Input& input, const Sizes& asked, Sizes& sizes) {
  const Shape shape = input.tensor.shape();
  for (const auto& [axis, name] : free_dimensions(input.port)) {
    if (axis >= shape.size()) {
      return;  // Binding it reports the wrong rank.
    }
    if (asked.contains(name) && asked.at(name) != shape[axis]) {
      throw std::runtime_error("--dim makes " + name + " " + std::to_string(asked.at(name)) +
                               ", but the file for input " + in_quotes(input.port.name) +
                               " makes it " + std::to_string(shape[axis]));
    }
    sizes.emplace(name, shape[axis]);
  }
}

/// Common floats are spread over [0, 1). The rest are 1, which also makes sense as a mask or count.
void fill(const Tensor& tensor) {
  const auto count = static_cast<std::size_t>(tensor.size());
  switch (tensor.type()) {
    case ElementType::kString:
      tensor.write_strings(std::vector<std::string>(count, "text"));
      break;
    case ElementType::kComplex64:
    case ElementType::kComplex128:
      break;
    case ElementType::kFloat16:
    case ElementType::kBFloat16:
    case ElementType::kFloat32:
    case ElementType::kFloat64: {
      // NOLINTNEXTLINE(bugprone-random-generator-seed): every benchmark gets the same inputs
      std::minstd_rand random;
      std::uniform_real_distribution<float> unit;
      std::vector<float> values(count);
      std::ranges::generate(values, [&] { return unit(random); });
      tensor.write(values);
      break;
    }
    default:
      tensor.write(std::vector<std::uint8_t>(count, 1));
  }
}

/// Exporters name a decoder's mask by a sum, such as "past_sequence_length + 1".
std::int64_t size_of(const std::string& name, Sizes& sizes) {
  constexpr std::string_view kPlus = " + ";
  if (sizes.contains(name)) {
    return sizes.at(name);
  }
  if (const std::size_t plus = name.find(kPlus); plus != std::string::npos) {
    const std::int64_t first = size_of(name.substr(0, plus), sizes);
    const std::int64_t rest = size_of(name.substr(plus + kPlus.size()), sizes);
    return first + std::min(rest, INT64_MAX - first);
  }
  if (const std::optional<std::int64_t> number = parse_size(name)) {
    return *number;
  }
  print_note("dimension " + in_quotes(name) + " is 1; change it with --dim " + name + "=N");
  sizes[name] = 1;
  return 1;
}

Tensor make_up(const Port& port, const DecoderInputs& step, Sizes& sizes) {
  const std::string subject = "input " + in_quotes(port.name);
  if (port.kind != Kind::kTensor) {
    throw std::runtime_error(subject + " is " + port.description + "; bench takes only tensors");
  }
  if (!port.shape) {
    throw std::runtime_error("the model does not give the rank of " + subject + "; add --input " +
                             port.name + "=FILE.npy");
  }
  Shape shape = *port.shape;
  for (const auto& [axis, name] : free_dimensions(port)) {
    if (const std::optional<std::int64_t> size = step.size(port, axis)) {
      sizes.emplace(name, *size);
    }
    shape[axis] = size_of(name, sizes);
  }
  Tensor tensor = Tensor::allocate(Memory::cpu(), port.type, shape);
  if (const auto values = step.values(port, shape)) {
    tensor.write(*values);
  } else {
    fill(tensor);
  }
  return tensor;
}

}  // namespace

std::vector<Input> sample_inputs(const Session& session, const Arguments& arguments) {
  const std::vector<Port> ports = session.inputs();
  const Sizes asked = parse_sizes(arguments.dimensions);
  refuse_unknown_names(asked, ports);
  Sizes sizes = asked;
  std::vector<Input> inputs = read_inputs(session, arguments.inputs);
  for (const Input& input : inputs) {
    add_sizes_of(input, asked, sizes);
  }
  const DecoderInputs step(session, [&sizes](const Port& port, std::size_t axis) {
    const auto names = free_dimensions(port);
    return names.contains(axis) ? size_of(names.at(axis), sizes) : port.shape.value().at(axis);
  });
  for (const Port& port : ports) {
    if (port.kind != Kind::kOptional && !is_given(inputs, port)) {
      inputs.push_back({port, make_up(port, step, sizes)});
    }
  }
  return inputs;
}

}  // namespace ortbind::cli
