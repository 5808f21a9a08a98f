#include "results.hpp"

#include <algorithm>
#include <cstdint>
#include <ostream>
#include <span>
#include <vector>

#include "console.hpp"
#include "json.hpp"
#include "npy/array.hpp"
#include "text.hpp"

namespace ortbind::cli {
namespace {

Tensor widened(const Tensor& tensor) {
  switch (tensor.type()) {
    case ElementType::kInt2:
    case ElementType::kInt4:
      return Tensor::wrap(tensor.to_vector<std::int8_t>(), tensor.shape());
    case ElementType::kUint2:
    case ElementType::kUint4:
      return Tensor::wrap(tensor.to_vector<std::uint8_t>(), tensor.shape());
    default:
      return Tensor::wrap(tensor.to_vector<float>(), tensor.shape());
  }
}

Json elements_of(const Tensor& tensor) {
  switch (tensor.type()) {
    case ElementType::kString:
      return tensor.to_strings();
    case ElementType::kBool:
      return tensor.to_vector<bool>();
    case ElementType::kUint64:
      return tensor.to_vector<std::uint64_t>();
    case ElementType::kInt8:
    case ElementType::kInt16:
    case ElementType::kInt32:
    case ElementType::kInt64:
    case ElementType::kUint8:
    case ElementType::kUint16:
    case ElementType::kUint32:
      return tensor.to_vector<std::int64_t>();
    default:
      Json reals = Json::array();
      std::ranges::transform(tensor.to_vector<double>(), std::back_inserter(reals), real_to_json);
      return reals;
  }
}

Json nested(std::span<const std::int64_t> shape, Json::const_iterator& next) {
  if (shape.empty()) {
    return *next++;
  }
  Json rows = Json::array();
  for (std::int64_t row = 0; row < shape.front(); ++row) {
    rows.push_back(nested(shape.subspan(1), next));
  }
  return rows;
}

Json tensor_to_json(const Tensor& tensor) {
  const Json elements = elements_of(tensor);
  auto next = elements.begin();
  return nested(tensor.shape(), next);
}

Json map_to_json(const Map& map) {
  const Json keys = elements_of(map.keys());
  const Json values = elements_of(map.values());
  Json object = Json::object();
  for (std::size_t i = 0; i < keys.size(); ++i) {
    object[keys[i].is_string() ? keys[i].get<std::string>() : keys[i].dump()] = values[i];
  }
  return object;
}

Json value_to_json(const Value& value) {
  switch (value.kind()) {
    case Kind::kSequence: {
      const auto sequence = value.as<Sequence>();
      Json items = Json::array();
      for (std::int64_t i = 0; i < sequence.size(); ++i) {
        items.push_back(value_to_json(sequence.at<Value>(i)));
      }
      return items;
    }
    case Kind::kMap:
      return map_to_json(value.as<Map>());
    case Kind::kOptional: {
      const auto optional = value.as<Optional>();
      return optional.has_value() ? value_to_json(optional.value<Value>()) : Json();
    }
    default:
      return tensor_to_json(value.as<Tensor>());
  }
}

}  // namespace

void write_npy(std::ostream& stream, const Tensor& tensor, const std::string& name) {
  const std::string subject = "output " + in_quotes(name);
  npy::Array array = {.type = tensor.type(), .shape = tensor.shape()};
  if (array.type == ElementType::kString) {
    array.strings = tensor.to_strings();
    if (std::ranges::any_of(array.strings, [](const auto& text) { return text.ends_with('\0'); })) {
      print_note(subject + " has strings that end in NUL, which numpy drops");
    }
  } else if (npy::can_hold(array.type)) {
    array.bytes = tensor.to_bytes();
  } else {
    const Tensor wide = widened(tensor);
    array.type = wide.type();
    array.bytes = wide.to_bytes();
    print_note(subject + " is written as " + std::string(name_of(array.type)) +
               ", because numpy has no " + std::string(name_of(tensor.type())));
  }
  npy::write(stream, array);
}

void write_json(std::ostream& stream, const Value& value) {
  stream << value_to_json(value) << '\n';
}

}  // namespace ortbind::cli
