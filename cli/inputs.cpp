#include "inputs.hpp"

#include <algorithm>
#include <cstdint>
#include <new>
#include <span>
#include <stdexcept>
#include <utility>

#include "commands.hpp"
#include "console.hpp"
#include "npy/array.hpp"
#include "text.hpp"

namespace ortbind::cli {
namespace {

Tensor as_stored(const npy::Array& array) {
  if (array.type == ElementType::kString) {
    return Tensor::of_strings(array.strings, array.shape);
  }
  Tensor tensor = Tensor::allocate(Memory::cpu(), array.type, array.shape);
  tensor.write_bytes(array.bytes);
  return tensor;
}

/// Converts from whichever of the C++ types the array holds.
template <class T, class... Others>
Tensor convert(const npy::Array& array, ElementType type) {
  if (array.type == kElementTypeOf<T>) {
    const std::span elements(reinterpret_cast<const T*>(array.bytes.data()),
                             array.bytes.size() / sizeof(T));
    return Tensor::create(Memory::cpu(), type, array.shape, elements);
  }
  if constexpr (sizeof...(Others) > 0) {
    return convert<Others...>(array, type);
  } else {
    if (array.type == ElementType::kString || array.type == ElementType::kComplex64 ||
        array.type == ElementType::kComplex128) {
      throw std::runtime_error("it holds " + std::string(name_of(array.type)) +
                               ", and the model expects " + std::string(name_of(type)));
    }
    // What is left are narrow types such as bfloat16 and int4, whose values a float holds exactly.
    const std::vector<float> values = as_stored(array).to_vector<float>();
    return Tensor::create(Memory::cpu(), type, array.shape, std::span(values));
  }
}

Tensor to_tensor(const npy::Array& array, ElementType type) {
  if (array.type != type) {
    return convert<bool, std::int8_t, std::int16_t, std::int32_t, std::int64_t, std::uint8_t,
                   std::uint16_t, std::uint32_t, std::uint64_t, Float16, float, double>(array,
                                                                                        type);
  }
  return as_stored(array);
}

/// An optional that has content becomes that content.
Value to_value(const StoredValue& stored, const Port& port, bool converts) {
  std::vector<Value> parts;
  switch (stored.kind) {
    case Kind::kMap: {
      const npy::Array& keys = stored.parts.front().array;
      const npy::Array& values = stored.parts.back().array;
      // The values of an empty map have no type.
      const Tensor all = values.type == ElementType::kUndefined
                             ? Tensor::allocate(Memory::cpu(), port.type, values.shape)
                             : to_tensor(values, port.type);
      return Map::of(to_tensor(keys, keys.type), all);
    }
    case Kind::kSequence:
      parts.reserve(stored.parts.size());
      for (const StoredValue& part : stored.parts) {
        parts.push_back(to_value(part, port, converts));
      }
      return parts.empty() ? Sequence::empty_of(port.type) : Sequence::of(std::span(parts));
    case Kind::kOptional:
      if (stored.parts.empty()) {
        return Optional::none();
      }
      return to_value(stored.parts.front(), port, converts);
    default:
      return to_tensor(stored.array, converts ? port.type : stored.array.type);
  }
}

/// The type of the last tensor in a value; undefined if it has none.
ElementType type_in(const StoredValue& stored) {
  return stored.parts.empty() ? stored.array.type : type_in(stored.parts.back());
}

}  // namespace

Value read_value(const Source& source, const Side& side) {
  const Port& port = source.port;
  const std::string subject = side.noun() + " " + in_quotes(port.name);
  const std::string failure =
      "cannot use " + source.origin + " as " + (side.is_input ? "" : "the expected ") + subject;
  try {
    if (port.kind == Kind::kUnsupported) {
      throw std::runtime_error("ortbind does not support its type");
    }
    const StoredValue stored = source.read();
    if (stored.kind != port.kind && port.kind != Kind::kOptional) {
      throw std::runtime_error("that is " + port.description + ", which no " +
                               (source.is_literal ? "literal" : ".npy file") +
                               " can hold; give a .pb file");
    }
    Value value = to_value(stored, port, side.is_input || source.is_literal);
    const ElementType type = type_in(stored);
    if (side.is_input && !source.is_literal && type != port.type &&
        type != ElementType::kUndefined) {
      print_note(subject + " was converted from " + std::string(name_of(type)) + " to " +
                 std::string(name_of(port.type)));
    }
    return value;
  } catch (const std::bad_alloc&) {
    throw std::runtime_error(failure + ": there is not enough memory for it");
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(failure + ": " + error.what());
  }
}

std::vector<Input> read_inputs(const Session& session, const std::vector<std::string>& pairs) {
  const Side side = Side::inputs_of(session);
  std::vector<Input> inputs;
  for (const Source& source : find_sources(side, pairs, "", kMostUnpackedMib << 20U)) {
    Value value = read_value(source, side);
    if (value.kind() != Kind::kTensor) {
      throw std::runtime_error(source.origin + " holds no tensor, and only `run` takes that");
    }
    inputs.push_back({source.port, std::move(value).as<Tensor>()});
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
