package dev.ortbind;

import dev.ortbind.internal.Abi;
import dev.ortbind.internal.Core;
import dev.ortbind.internal.RawType;

/**
 * The type of a tensor's elements, each with the arrays that it is copied to and from.
 *
 * <p>Types narrower than a byte are packed, with the first element in the low bits.
 */
public enum ElementType {
  /** 32-bit floating point: {@code float[]}. */
  FLOAT32(Abi.TYPE_FLOAT32),
  /** 64-bit floating point: {@code double[]}. */
  FLOAT64(Abi.TYPE_FLOAT64),
  /** IEEE half precision: {@code float[]}, converted, or its bits as {@code short[]}. */
  FLOAT16(Abi.TYPE_FLOAT16),
  /** The upper half of a float32: {@code float[]}, converted, or its bits as {@code short[]}. */
  BFLOAT16(Abi.TYPE_BFLOAT16),
  /** Signed 8-bit integers: {@code byte[]}. */
  INT8(Abi.TYPE_INT8),
  /** Signed 16-bit integers: {@code short[]}. */
  INT16(Abi.TYPE_INT16),
  /** Signed 32-bit integers: {@code int[]}. */
  INT32(Abi.TYPE_INT32),
  /** Signed 64-bit integers: {@code long[]}. */
  INT64(Abi.TYPE_INT64),
  /** Unsigned 8-bit integers: their bits as {@code byte[]}. */
  UINT8(Abi.TYPE_UINT8),
  /** Unsigned 16-bit integers: their bits as {@code short[]}. */
  UINT16(Abi.TYPE_UINT16),
  /** Unsigned 32-bit integers: their bits as {@code int[]}. */
  UINT32(Abi.TYPE_UINT32),
  /** Unsigned 64-bit integers: their bits as {@code long[]}. */
  UINT64(Abi.TYPE_UINT64),
  /** One byte each: {@code boolean[]}, or {@code byte[]}. */
  BOOL(Abi.TYPE_BOOL),
  /** Unicode text, on the host only: {@code String[]}. */
  STRING(Abi.TYPE_STRING),
  /** Pairs of float32, as raw bytes. */
  COMPLEX64(Abi.TYPE_COMPLEX64),
  /** Pairs of float64, as raw bytes. */
  COMPLEX128(Abi.TYPE_COMPLEX128),
  /** 8-bit floats with 4 exponent bits and no infinity: {@code byte[]}. */
  FLOAT8E4M3FN(Abi.TYPE_FLOAT8E4M3FN),
  /** The same with no negative zero: {@code byte[]}. */
  FLOAT8E4M3FNUZ(Abi.TYPE_FLOAT8E4M3FNUZ),
  /** 8-bit floats with 5 exponent bits: {@code byte[]}. */
  FLOAT8E5M2(Abi.TYPE_FLOAT8E5M2),
  /** The same with no infinity and no negative zero: {@code byte[]}. */
  FLOAT8E5M2FNUZ(Abi.TYPE_FLOAT8E5M2FNUZ),
  /** 8-bit powers of two: {@code byte[]}. */
  FLOAT8E8M0(Abi.TYPE_FLOAT8E8M0),
  /** 4-bit floats, two to a byte: {@code byte[]}. */
  FLOAT4E2M1(Abi.TYPE_FLOAT4E2M1),
  /** Signed 4-bit integers, two to a byte: {@code byte[]}. */
  INT4(Abi.TYPE_INT4),
  /** Unsigned 4-bit integers, two to a byte: {@code byte[]}. */
  UINT4(Abi.TYPE_UINT4),
  /** Signed 2-bit integers, four to a byte: {@code byte[]}. */
  INT2(Abi.TYPE_INT2),
  /** Unsigned 2-bit integers, four to a byte: {@code byte[]}. */
  UINT2(Abi.TYPE_UINT2),
  /** What a model reports where it has no element type. No tensor has it. */
  UNDEFINED(Abi.TYPE_UNDEFINED);

  private static final ElementType[] BY_NUMBER = new ElementType[values().length];

  static {
    for (ElementType type : values()) {
      BY_NUMBER[type.number] = type;
    }
  }

  private final int number;

  ElementType(int number) {
    this.number = number;
  }

  /** Returns the type with a number of ONNX's {@code TensorProto.DataType}, or else UNDEFINED. */
  public static ElementType ofOnnxNumber(int number) {
    return number >= 0 && number < BY_NUMBER.length ? BY_NUMBER[number] : UNDEFINED;
  }

  /** Returns this type's number in ONNX's {@code TensorProto.DataType}. */
  public int onnxNumber() {
    return number;
  }

  /** Returns the bits of one element, or 0 for {@link #STRING} and {@link #UNDEFINED}. */
  public int bits() {
    Core.load();
    return RawType.getBits(number);
  }
}
