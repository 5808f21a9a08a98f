#include "state/supplied_inputs.hpp"

#include <algorithm>
#include <numeric>

#include "session/session.hpp"
#include "tensor/convert.hpp"
#include "tensor/host_array.hpp"

namespace ortbind::core {
namespace {

/// One number, as a scalar or in a tensor of one element, whichever the model takes.
Numbers single(const Port& port, int64_t value) {
  return {Shape(port.shape ? port.shape->size() : 1, 1), {value}};
}

Numbers one_for_each_row(const Port& port, std::vector<int64_t> values) {
  Shape shape = single(port, 0).shape;
  shape[0] = std::ssize(values);
  return {std::move(shape), std::move(values)};
}

/// 0 for positions of shape [batch, tokens].
int64_t position_planes(const Port& port) {
  return port.shape && port.shape->size() == 3 ? (*port.shape)[0] : 0;
}

/// A token of text has the same position in every plane.
Numbers in_planes(Numbers positions, int64_t planes) {
  if (planes == 0) {
    return positions;
  }
  Numbers repeated = {{planes, positions.shape[0], positions.shape[1]}};
  for (int64_t plane = 0; plane < planes; ++plane) {
    repeated.values.insert(repeated.values.end(), positions.values.begin(), positions.values.end());
  }
  return repeated;
}

Numbers numbers_for(const Port& port, PortRole role, const SuppliedInputs::Step& step) {
  const SequenceLengths& lengths = step.lengths;
  switch (role) {
    case PortRole::kMask:
      return lengths.mask(step.tokens, step.width);
    case PortRole::kPositions:
      return in_planes(lengths.positions(step.tokens), position_planes(port));
    case PortRole::kCachePositions: {
      Numbers numbers = {{step.tokens}, std::vector<int64_t>(static_cast<size_t>(step.tokens))};
      std::iota(numbers.values.begin(), numbers.values.end(), lengths.length);
      return numbers;
    }
    case PortRole::kLastPositions:
      return one_for_each_row(port, lengths.row_lengths(step.tokens, -1));
    case PortRole::kWriteIndices:
      return one_for_each_row(port, lengths.row_lengths(0, 0));
    case PortRole::kRowLengths:
      return one_for_each_row(port, lengths.row_lengths(step.tokens, 0));
    case PortRole::kTotalLength:
      return single(port, step.width);
    case PortRole::kPastLength:
      return single(port, lengths.length);
    default:
      return single(port, lengths.length > 0 ? 1 : 0);
  }
}

}  // namespace

SuppliedInputs::SuppliedInputs(const Session& session, const ModelLayout& layout, int64_t batch,
                               int64_t capacity, CopyBatch& copies)
    : capacity_(capacity) {
  for (const Port& port : session.inputs()) {
    if (const PortRole role = layout.of(port).role; is_supplied(role)) {
      Input& input = inputs_.emplace_back(Input{&port, role});
      const int64_t most = most_numbers(input, batch);
      input.tensor = Tensor::allocate(*port.place, port.type.element, {most}, Fill::kAnything);
      if (role == PortRole::kMask) {
        // A mask without padding then needs no copy at any width.
        store(input, {{most}, std::vector<int64_t>(static_cast<size_t>(most), 1)}, batch, false,
              copies);
        copies.finish();
      }
    }
  }
}

int64_t SuppliedInputs::most_numbers(const Input& input, int64_t batch) const {
  switch (input.role) {
    case PortRole::kMask:
      return batch * capacity_;
    case PortRole::kPositions:
      return std::max<int64_t>(position_planes(*input.port), 1) * batch * capacity_;
    case PortRole::kCachePositions:
      return capacity_;
    default:
      return batch;
  }
}

void SuppliedInputs::store(Input& input, Numbers numbers, int64_t batch, bool strict,
                           CopyBatch& copies) const {
  Memory& place = *input.port->place;
  const ElementType type = input.port->type.element;
  TensorPtr tensor = Tensor::reuse(input.tensor, place, type, numbers.shape,
                                   byte_count(type, most_numbers(input, batch)));
  const bool is_there =
      &tensor->storage() == &input.tensor->storage() &&
      numbers.values.size() <= input.held.size() &&
      std::equal(numbers.values.begin(), numbers.values.end(), input.held.begin());
  if (!is_there && strict && !place.on_host()) {
    fail_strict(*input.port, text("the cache computes it on the host, and the model wants it in ",
                                  place.name()));
  }
  input.tensor = std::move(tensor);
  if (!is_there) {
    input.held.clear();
    input.converted.resize(static_cast<size_t>(input.tensor->bytes()));
    convert_values(input.converted.data(), type, numbers.values.data(), ElementType::kInt64, 0,
                   input.tensor->count());
    copies.upload(input.tensor, input.converted.data());
    input.held = std::move(numbers.values);
  }
}

void SuppliedInputs::build_mask(Input& input, const Step& step, CopyBatch& copies) {
  Memory& place = *input.port->place;
  const ElementType type = input.port->type.element;
  if (!ones_) {
    std::vector<int64_t> values(static_cast<size_t>(capacity_), 1);
    TensorPtr ones = Tensor::allocate(place, type, {1, capacity_}, Fill::kAnything);
    write_array(*ones, {Conversion::kValue, ElementType::kInt64, values.data(), capacity_});
    ones_ = std::move(ones);
  }
  const SequenceLengths& lengths = step.lengths;
  input.held.clear();
  input.tensor = Tensor::reuse(input.tensor, place, type, {lengths.batch(), step.width},
                               byte_count(type, most_numbers(input, lengths.batch())));
  copies.zero(input.tensor);
  for (int64_t row = 0; row < lengths.batch(); ++row) {
    copies.copy(input.tensor, *ones_,
                {{0, row, 0, 1}, {1, lengths.start_of(row), 0, lengths.tokens_in(row) + 1}});
  }
}

void SuppliedInputs::check(Request& request, const Step& step, bool strict,
                           const CopyContext& context) const {
  for (const Input& input : inputs_) {
    const Feed* bound = request.feed_of(*input.port);
    if (bound == nullptr || input.role == PortRole::kMask || input.role == PortRole::kPositions) {
      continue;
    }
    const Numbers given = read_numbers(*bound, strict, context);
    if (const Numbers right = numbers_for(*input.port, input.role, step);
        given.values != right.values) {
      fail(Code::kInvalidArgument, input.port->title(), " is ", describe(given.values),
           ", but the cache has ", step.lengths.length, " tokens and the run brings ", step.tokens,
           ", so it must be ", describe(right.values), "; unbind it, and the cache supplies it");
    }
  }
}

void SuppliedInputs::supply(Request& request, const Step& step, bool strict, CopyBatch& copies) {
  for (Input& input : inputs_) {
    Feed* bound = request.feed_of(*input.port);
    if (bound != nullptr && input.role == PortRole::kPositions) {
      continue;
    }
    if (input.role == PortRole::kMask && step.builds_mask && step.tokens == 1 &&
        input.port->place->kind() == MemoryKind::kCuda) {
      build_mask(input, step, copies);
    } else {
      store(input, numbers_for(*input.port, input.role, step), step.lengths.batch(), strict,
            copies);
    }
    const Feed feed = {.port = input.port, .value = input.tensor.get(), .stays = true};
    if (bound != nullptr) {
      *bound = feed;
    } else {
      request.feeds.push_back(feed);
    }
  }
}

void SuppliedInputs::forget_contents() noexcept {
  for (Input& input : inputs_) {
    input.held.clear();
  }
}

Numbers read_numbers(const Feed& feed, bool strict, const CopyContext& context) {
  const Tensor& tensor = *feed.tensor();
  const bool on_host = tensor.memory().on_host();
  if (strict && !on_host) {
    fail_strict(*feed.port, "it has to be checked against the cache on the host; leave it unbound");
  }
  Numbers numbers = {tensor.shape(), std::vector<int64_t>(static_cast<size_t>(tensor.count()))};
  try {
    // Checking numbers on the host copies none of the caller's data.
    read_array(tensor, kWhole,
               {Conversion::kValue, ElementType::kInt64, numbers.values.data(), tensor.count()},
               on_host ? CopyContext{} : context);
  } catch (const Error& error) {
    fail(error.code(), feed.port->title(), ": ", error.what());
  }
  return numbers;
}

}  // namespace ortbind::core
