#include "tensor/sparse.hpp"

#include <cstring>
#include <span>

#include "tensor/strings.hpp"

namespace ortbind::core {
namespace {

/// Where each value lies in the dense tensor. ORT gives that, or else the value's coordinates.
std::vector<size_t> offsets_of(const OrtValue* sparse, const Tensor& dense, size_t count) {
  size_t index_count = 0;
  const void* data = nullptr;
  check(ort().GetSparseTensorIndices(sparse, ORT_SPARSE_COO_INDICES, &index_count, &data));
  const std::span indices(static_cast<const int64_t*>(data), index_count);
  const Shape extents = index_count == count ? Shape{dense.count()} : dense.shape();
  if (index_count != count * extents.size()) {
    fail(Code::kFailed, "a sparse tensor has ", count, " values but ", index_count, " indices");
  }
  std::vector<size_t> offsets(count);
  for (size_t i = 0; i < index_count; ++i) {
    const int64_t extent = extents[i % extents.size()];
    if (indices[i] < 0 || indices[i] >= extent) {
      fail(Code::kFailed, "the sparse tensor ", dense.description(), " has the index ", indices[i]);
    }
    size_t& offset = offsets[i / extents.size()];
    offset = (offset * static_cast<size_t>(extent)) + static_cast<size_t>(indices[i]);
  }
  return offsets;
}

}  // namespace

TensorPtr to_dense(const OrtValue* sparse, const CopyContext& context) {
  const OrtApi& api = ort();
  auto [type, shape] = layout_of(sparse);
  TensorPtr dense = Tensor::allocate(Memory::host(), type, std::move(shape), Fill::kZeros);
  const auto values =
      create<OrtTensorTypeAndShapeInfo>(api.GetSparseTensorValuesTypeAndShape, sparse);
  const auto count = ask<size_t>(api.GetTensorShapeElementCount, values.get());
  if (count == 0 || dense->count() == 0) {
    return dense;
  }
  if (ask<OrtSparseFormat>(api.GetSparseTensorFormat, sparse) != ORT_SPARSE_COO) {
    fail(Code::kUnsupported, "the sparse tensor ", dense->description(), " is not in COO format");
  }
  const std::vector<size_t> offsets = offsets_of(sparse, *dense, count);
  if (dense->holds_strings()) {
    const auto strings = read_strings(sparse, static_cast<int64_t>(count), context);
    std::vector<std::string_view> all(static_cast<size_t>(dense->count()));
    for (size_t i = 0; i < count; ++i) {
      all[offsets[i]] = strings[i];
    }
    write_strings(*dense, all, context);
    return dense;
  }
  if (dense->bytes() % dense->count() != 0) {
    fail(Code::kUnsupported, "the sparse tensor ", dense->description(), " has a packed type");
  }
  const auto size = static_cast<size_t>(dense->bytes() / dense->count());
  const auto* from = static_cast<const char*>(ask<const void*>(api.GetSparseTensorValues, sparse));
  for (size_t i = 0; i < count; ++i) {
    std::memcpy(static_cast<char*>(dense->address().data) + (offsets[i] * size), from + (i * size),
                size);
  }
  return dense;
}

}  // namespace ortbind::core
