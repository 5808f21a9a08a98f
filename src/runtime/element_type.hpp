#pragma once

#include <onnxruntime_c_api.h>

#include <cstdint>

#include "ortbind/ortbind.h"

namespace ortbind::core {

/// One of ortbind_element_type. Only the types that the core treats apart are named here.
enum class ElementType : uint8_t {
  kUndefined = ORTBIND_TYPE_UNDEFINED,
  kFloat32 = ORTBIND_TYPE_FLOAT32,
  kUint8 = ORTBIND_TYPE_UINT8,
  kInt8 = ORTBIND_TYPE_INT8,
  kUint16 = ORTBIND_TYPE_UINT16,
  kInt16 = ORTBIND_TYPE_INT16,
  kInt32 = ORTBIND_TYPE_INT32,
  kInt64 = ORTBIND_TYPE_INT64,
  kString = ORTBIND_TYPE_STRING,
  kBool = ORTBIND_TYPE_BOOL,
  kFloat16 = ORTBIND_TYPE_FLOAT16,
  kFloat64 = ORTBIND_TYPE_FLOAT64,
  kUint32 = ORTBIND_TYPE_UINT32,
  kUint64 = ORTBIND_TYPE_UINT64,
  kComplex64 = ORTBIND_TYPE_COMPLEX64,
  kComplex128 = ORTBIND_TYPE_COMPLEX128,
  kBfloat16 = ORTBIND_TYPE_BFLOAT16,
};

bool is_element_type(int32_t number);
/// Refuses a number that is no type.
ElementType element_type(int32_t number);
const char* name_of(ElementType type);
/// 0 for strings.
int bits_of(ElementType type);
/// The bytes of one element, or 1 for a packed type.
int64_t width_of(ElementType type);

/// The number with which ORT makes a tensor of this type. Refuses a type that the loaded ORT lacks.
ONNXTensorElementDataType to_ort(ElementType type);
/// kUndefined for a type that is newer than ortbind.
ElementType from_ort(ONNXTensorElementDataType type);

}  // namespace ortbind::core
