#include "state/supplied_input.hpp"

#include <algorithm>

#include "tensor/convert.hpp"
#include "tensor/host_array.hpp"

namespace ortbind::core {
namespace {

HostArray array_of(std::vector<int64_t>& values) {
  return {Conversion::kValue, ElementType::kInt64, values.data(), std::ssize(values)};
}

/// Writing and checking numbers on the host copies none of the caller's data.
CopyContext lane_for(const Memory& memory, const CopyContext& context) {
  return memory.on_host() ? CopyContext{} : context;
}

}  // namespace

SuppliedInput::SuppliedInput(const Port& port, int64_t most)
    : port_(&port),
      tensor_(Tensor::allocate(*port.place, port.type.element, {most}, Fill::kAnything)) {}

void SuppliedInput::fill_with_ones(int64_t count, const CopyContext& context) {
  store({{count}, std::vector<int64_t>(static_cast<size_t>(count), 1)}, count, false, context);
}

void SuppliedInput::store(Numbers numbers, int64_t most, bool strict, const CopyContext& context) {
  Memory& place = *port_->place;
  const ElementType type = port_->type.element;
  TensorPtr tensor = Tensor::reuse(tensor_, place, type, numbers.shape, byte_count(type, most));
  const bool is_there = &tensor->storage() == &tensor_->storage() &&
                        numbers.values.size() <= held_.size() &&
                        std::equal(numbers.values.begin(), numbers.values.end(), held_.begin());
  if (!is_there && strict && !place.on_host()) {
    fail_strict(*port_, text("the cache computes it on the host, and the model wants it in ",
                             place.name()));
  }
  tensor_ = std::move(tensor);
  if (!is_there) {
    held_.clear();
    // No other work uses this buffer, so the copy need not wait on the caller's stream.
    converted_.resize(static_cast<size_t>(tensor_->bytes()));
    convert_values(converted_.data(), type, numbers.values.data(), ElementType::kInt64, 0,
                   tensor_->count());
    write_array(*tensor_, {Conversion::kValue, type, converted_.data(), tensor_->count()},
                {.tally = lane_for(place, context).tally});
    held_ = std::move(numbers.values);
  }
}

void SuppliedInput::supply(Request& request, Numbers numbers, int64_t most, bool strict,
                           const CopyContext& context) {
  store(std::move(numbers), most, strict, context);
  const Feed feed = {.port = port_, .value = tensor_.get()};
  if (Feed* bound = request.feed_of(*port_)) {
    *bound = feed;
  } else {
    request.feeds.push_back(feed);
  }
}

Numbers read_numbers(const Feed& feed, bool strict, const CopyContext& context) {
  const Tensor& tensor = *feed.tensor();
  if (strict && !tensor.memory().on_host()) {
    fail_strict(*feed.port, "it has to be checked against the cache on the host; leave it unbound");
  }
  Numbers numbers = {tensor.shape(), std::vector<int64_t>(static_cast<size_t>(tensor.count()))};
  try {
    read_array(tensor, kWhole, array_of(numbers.values), lane_for(tensor.memory(), context));
  } catch (const Error& error) {
    fail(error.code(), feed.port->title(), ": ", error.what());
  }
  return numbers;
}

}  // namespace ortbind::core
