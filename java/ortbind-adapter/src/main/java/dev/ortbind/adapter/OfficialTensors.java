package dev.ortbind.adapter;

import ai.onnxruntime.OnnxTensor;
import ai.onnxruntime.OrtEnvironment;
import ai.onnxruntime.OrtException;
import ai.onnxruntime.TensorInfo.OnnxTensorType;
import dev.ortbind.ElementType;
import dev.ortbind.OrtBindException;
import dev.ortbind.OrtBindException.Code;
import dev.ortbind.OrtDeviceTensor;

/** Makes official tensors of ortbind's. */
final class OfficialTensors {
  private OfficialTensors() {}

  static OnnxTensor over(Internals official, OrtDeviceTensor tensor) {
    if (tensor.elementType() == ElementType.STRING) {
      return copyStrings(tensor);
    }
    OnnxTensorType type = typeOf(tensor);
    if (!tensor.isHostAccessible()) {
      throw refuse(Code.INVALID_ARGUMENT, tensor, "copy it to the host, or bind the output there");
    }
    if (tensor.isReadOnly()) {
      throw refuse(Code.INVALID_ARGUMENT, tensor, "it is read-only, and an OnnxTensor never is");
    }
    long[] shape = tensor.shape();
    return official.tensor(LentValues.lend(tensor), type, shape);
  }

  private static OnnxTensor copyStrings(OrtDeviceTensor tensor) {
    try {
      OrtEnvironment environment = OrtEnvironment.getEnvironment();
      return OnnxTensor.createTensor(environment, tensor.toStringArray(), tensor.shape());
    } catch (OrtException failure) {
      OrtBindException refusal = refuse(Code.FAILED, tensor, failure.toString());
      refusal.initCause(failure);
      throw refusal;
    }
  }

  private static OnnxTensorType typeOf(OrtDeviceTensor tensor) {
    return switch (tensor.elementType()) {
      case FLOAT32 -> OnnxTensorType.ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT;
      case FLOAT64 -> OnnxTensorType.ONNX_TENSOR_ELEMENT_DATA_TYPE_DOUBLE;
      case FLOAT16 -> OnnxTensorType.ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT16;
      case BFLOAT16 -> OnnxTensorType.ONNX_TENSOR_ELEMENT_DATA_TYPE_BFLOAT16;
      case INT8 -> OnnxTensorType.ONNX_TENSOR_ELEMENT_DATA_TYPE_INT8;
      case INT16 -> OnnxTensorType.ONNX_TENSOR_ELEMENT_DATA_TYPE_INT16;
      case INT32 -> OnnxTensorType.ONNX_TENSOR_ELEMENT_DATA_TYPE_INT32;
      case INT64 -> OnnxTensorType.ONNX_TENSOR_ELEMENT_DATA_TYPE_INT64;
      case UINT8 -> OnnxTensorType.ONNX_TENSOR_ELEMENT_DATA_TYPE_UINT8;
      case UINT16 -> OnnxTensorType.ONNX_TENSOR_ELEMENT_DATA_TYPE_UINT16;
      case UINT32 -> OnnxTensorType.ONNX_TENSOR_ELEMENT_DATA_TYPE_UINT32;
      case UINT64 -> OnnxTensorType.ONNX_TENSOR_ELEMENT_DATA_TYPE_UINT64;
      case BOOL -> OnnxTensorType.ONNX_TENSOR_ELEMENT_DATA_TYPE_BOOL;
      default -> throw refuse(Code.TYPE_MISMATCH, tensor, "the official binding lacks that type");
    };
  }

  private static OrtBindException refuse(Code code, OrtDeviceTensor tensor, String reason) {
    return new OrtBindException(code, "cannot make an OnnxTensor of " + tensor + ": " + reason);
  }
}
