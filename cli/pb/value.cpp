#include "pb/value.hpp"

#include <span>
#include <utility>

#include "pb/wire.hpp"

namespace ortbind::cli::pb {
namespace {

std::string_view message_for(Kind kind) {
  switch (kind) {
    case Kind::kSequence:
      return "SequenceProto";
    case Kind::kMap:
      return "MapProto";
    case Kind::kOptional:
      return "OptionalProto";
    default:
      return "TensorProto";
  }
}

// The fields that SequenceProto and OptionalProto share, and those of MapProto. These messages
// refuse any other field, or a TensorProto would pass for an empty one of them.
enum ContainerField : std::uint8_t {
  kName = 1,
  kItemType = 2,
  kTensorItem = 3,
  kSequenceItem = 5,
  kMapItem = 6,
};
enum MapField : std::uint8_t { kKeyType = 2, kIntegerKeys = 3, kStringKeys = 4, kValues = 5 };

StoredValue parse_map(std::string_view bytes);

/// A sequence holds tensors or maps, and an optional holds a tensor or a sequence.
StoredValue parse_container(std::string_view bytes, Kind kind, bool may_hold_maps) {
  Message message(message_for(kind), bytes);
  StoredValue value = {.kind = kind};
  while (const std::optional<Field> field = message.next()) {
    if (field->number == kTensorItem) {
      value.parts.push_back({.array = parse_tensor(message.bytes(*field))});
    } else if (field->number == kMapItem && kind == Kind::kSequence && may_hold_maps) {
      value.parts.push_back(parse_map(message.bytes(*field)));
    } else if (field->number == kSequenceItem && kind == Kind::kOptional) {
      value.parts.push_back(parse_container(message.bytes(*field), Kind::kSequence, true));
    } else if ((field->number != kName || field->type != WireType::kBytes) &&
               (field->number != kItemType || field->type != WireType::kVarint)) {
      message.refuse(*field);
    }
  }
  if (kind == Kind::kOptional && value.parts.size() > 1) {
    message.fail("it holds more than one value");
  }
  return value;
}

/// A map stores each of its values as a tensor of one element.
npy::Array join_values(const Message& message, const std::vector<StoredValue>& values) {
  npy::Array all = {.shape = {std::ssize(values)}};
  for (const StoredValue& value : values) {
    const npy::Array& one = value.array;
    if (one.shape != Shape(one.shape.size(), 1) || one.type != values.front().array.type) {
      message.fail("its values are not single elements of one type");
    }
    all.type = one.type;
    all.bytes.insert(all.bytes.end(), one.bytes.begin(), one.bytes.end());
    all.strings.insert(all.strings.end(), one.strings.begin(), one.strings.end());
  }
  return all;
}

StoredValue parse_map(std::string_view bytes) {
  Message message(message_for(Kind::kMap), bytes);
  npy::Array keys = {.type = ElementType::kInt64};
  std::vector<StoredValue> values;
  while (const std::optional<Field> field = message.next()) {
    if (field->number == kKeyType) {
      const bool strings = message.number(*field) == ORTBIND_TYPE_STRING;
      keys.type = strings ? ElementType::kString : ElementType::kInt64;
    } else if (field->number == kIntegerKeys) {
      message.each_number(*field, [&](std::uint64_t key) {
        const auto stored = std::as_bytes(std::span(&key, 1));
        keys.bytes.insert(keys.bytes.end(), stored.begin(), stored.end());
      });
    } else if (field->number == kStringKeys) {
      keys.strings.emplace_back(message.bytes(*field));
    } else if (field->number == kValues) {
      values = parse_container(message.bytes(*field), Kind::kSequence, false).parts;
    } else if (field->number != kName || field->type != WireType::kBytes) {
      message.refuse(*field);
    }
  }
  const std::size_t strings = keys.type == ElementType::kString ? values.size() : 0;
  const std::size_t integers = values.size() - strings;
  if (keys.strings.size() != strings || keys.bytes.size() != integers * sizeof(std::int64_t)) {
    message.fail("it does not have one key for each value");
  }
  keys.shape = {std::ssize(values)};
  StoredValue map = {.kind = Kind::kMap};
  map.parts.push_back({.array = std::move(keys)});
  map.parts.push_back({.array = join_values(message, values)});
  return map;
}

}  // namespace

StoredValue parse(std::string_view bytes, Kind kind) {
  if (kind == Kind::kSequence || kind == Kind::kOptional) {
    return parse_container(bytes, kind, true);
  }
  return kind == Kind::kMap ? parse_map(bytes) : StoredValue{.array = parse_tensor(bytes)};
}

std::string name_in(std::string_view bytes, Kind kind) {
  constexpr std::uint64_t kTensorName = 8;
  const std::uint64_t number = kind == Kind::kTensor ? kTensorName : std::uint64_t{kName};
  Message message(message_for(kind), bytes);
  std::string_view name;
  while (const std::optional<Field> field = message.next()) {
    if (field->number == number) {
      name = message.bytes(*field);
    }
  }
  return std::string(name);
}

}  // namespace ortbind::cli::pb
