#include "inputs.hpp"

#include <algorithm>
#include <cstdint>
#include <fstream>
#include <span>
#include <stdexcept>

#include "commands.hpp"
#include "console.hpp"
#include "npy/array.hpp"
#include "text.hpp"

namespace ortbind::cli {
namespace {

/// Both a name and a path may hold "=", so the longest name that fits wins.
const Port& port_named_in(const std::string& pair, const std::vector<Port>& ports) {
  const Port* best = nullptr;
  std::vector<std::string> names;
  for (const Port& port : ports) {
    names.push_back(port.name);
    const bool longer = best == nullptr || port.name.size() > best->name.size();
    if (longer && pair.starts_with(port.name + '=')) {
      best = &port;
    }
  }
  if (best == nullptr) {
    throw std::runtime_error("the model has no input " + in_quotes(pair.substr(0, pair.find('='))) +
                             "; its inputs are: " + (names.empty() ? "none" : joined(names)));
  }
  return *best;
}

npy::Array read_file(const std::filesystem::path& file) {
  if (std::error_code ignored; std::filesystem::is_directory(file, ignored)) {
    throw std::runtime_error("it is a folder");
  }
  std::ifstream stream(file, std::ios::binary);
  if (!stream) {
    throw std::runtime_error(system_reason());
  }
  return npy::read(stream);
}

/// Converts from whichever of the C++ types the array holds.
template <class T, class... Others>
Tensor convert(const npy::Array& array, ElementType type) {
  if (array.type == kElementTypeOf<T>) {
    const std::span elements(reinterpret_cast<const T*>(array.bytes.data()),
                             array.bytes.size() / sizeof(T));
    return Tensor::create(Memory::cpu(), type, array.shape, elements);
  }
  if constexpr (sizeof...(Others) == 0) {
    throw std::runtime_error("it holds " + std::string(name_of(array.type)) +
                             ", and the model expects " + std::string(name_of(type)));
  } else {
    return convert<Others...>(array, type);
  }
}

Tensor to_tensor(const npy::Array& array, ElementType type) {
  if (array.type != type) {
    return convert<bool, std::int8_t, std::int16_t, std::int32_t, std::int64_t, std::uint8_t,
                   std::uint16_t, std::uint32_t, std::uint64_t, Float16, float, double>(array,
                                                                                        type);
  }
  if (type == ElementType::kString) {
    return Tensor::of_strings(array.strings, array.shape);
  }
  Tensor tensor = Tensor::allocate(Memory::cpu(), type, array.shape);
  tensor.write_bytes(array.bytes);
  return tensor;
}

Tensor read_input(const Port& port, const std::string& file) {
  const std::string subject = "input " + in_quotes(port.name);
  if (port.kind != Kind::kTensor && port.kind != Kind::kOptional) {
    throw std::runtime_error(subject + " is " + port.description + ", which no .npy file can hold");
  }
  try {
    const npy::Array array = read_file(as_path(file));
    Tensor tensor = to_tensor(array, port.type);
    if (array.type != port.type) {
      print_note(subject + " was converted from " + std::string(name_of(array.type)) + " to " +
                 std::string(name_of(port.type)));
    }
    return tensor;
  } catch (const std::runtime_error& error) {
    throw std::runtime_error("cannot use " + file + " as " + subject + ": " + error.what());
  }
}

}  // namespace

std::vector<Input> read_inputs(const Session& session, const std::vector<std::string>& pairs) {
  std::vector<Port> ports = session.inputs();
  std::ranges::move(session.initializers(), std::back_inserter(ports));
  std::vector<Input> inputs;
  for (const std::string& pair : pairs) {
    const Port& port = port_named_in(pair, ports);
    if (is_given(inputs, port)) {
      throw UsageError("input " + in_quotes(port.name) + " is given twice");
    }
    inputs.push_back({port, read_input(port, pair.substr(port.name.size() + 1))});
  }
  return inputs;
}

bool is_given(const std::vector<Input>& inputs, const Port& port) {
  return std::ranges::any_of(inputs,
                             [&](const Input& each) { return each.port.name == port.name; });
}

void bind_absent_optionals(Binding& binding, const Session& session,
                           const std::vector<Input>& inputs) {
  for (const Port& port : session.inputs()) {
    if (port.kind == Kind::kOptional && !is_given(inputs, port)) {
      binding.bind_input(port.name, Optional::none());
    }
  }
}

}  // namespace ortbind::cli
