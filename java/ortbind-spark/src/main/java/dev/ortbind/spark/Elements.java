package dev.ortbind.spark;

import dev.ortbind.ElementType;
import dev.ortbind.OrtDeviceTensor;
import java.util.Arrays;
import java.util.Optional;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.BooleanType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.IntegralType;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.StringType;

/**
 * The Java array in which a column's elements are gathered for a tensor. Numbers go as the widest
 * of their kind, and the core converts them, refusing any that does not fit.
 */
enum Elements {
  DOUBLES,
  LONGS,
  BOOLEANS,
  STRINGS,
  /** Those of a binary value. */
  BYTES;

  /** The way from a column's innermost type to a tensor's, if there is one. */
  static Optional<Elements> between(DataType column, ElementType tensor) {
    return Optional.ofNullable(
        switch (column) {
          case IntegralType unused when isInteger(tensor) -> LONGS;
          case NumericType number when !(number instanceof DecimalType) && isFloating(tensor) ->
              DOUBLES;
          case BooleanType unused when tensor == ElementType.BOOL -> BOOLEANS;
          case StringType unused when tensor == ElementType.STRING -> STRINGS;
          case BinaryType unused when tensor == ElementType.UINT8 || tensor == ElementType.INT8 ->
              BYTES;
          default -> null;
        });
  }

  private static boolean isFloating(ElementType type) {
    return switch (type) {
      case FLOAT16, BFLOAT16, FLOAT32, FLOAT64 -> true;
      default -> false;
    };
  }

  static boolean isInteger(ElementType type) {
    return switch (type) {
      case INT8, INT16, INT32, INT64, UINT8, UINT16, UINT32, UINT64 -> true;
      default -> false;
    };
  }

  Object newArray(int length) {
    return switch (this) {
      case DOUBLES -> new double[length];
      case LONGS -> new long[length];
      case BOOLEANS -> new boolean[length];
      case STRINGS -> new String[length];
      case BYTES -> new byte[length];
    };
  }

  /** Stores an innermost value of a column, and returns the index after it. */
  int put(Object array, int index, Object value) {
    switch (this) {
      case DOUBLES -> ((double[]) array)[index] = ((Number) value).doubleValue();
      case LONGS -> ((long[]) array)[index] = ((Number) value).longValue();
      case BOOLEANS -> ((boolean[]) array)[index] = (Boolean) value;
      case STRINGS -> ((String[]) array)[index] = (String) value;
      case BYTES -> {
        var bytes = (byte[]) value;
        System.arraycopy(bytes, 0, array, index, bytes.length);
        return index + bytes.length;
      }
    }
    return index + 1;
  }

  void fill(Object array, double value) {
    switch (this) {
      case DOUBLES -> Arrays.fill((double[]) array, value);
      case LONGS -> Arrays.fill((long[]) array, (long) value);
      case BOOLEANS -> Arrays.fill((boolean[]) array, value != 0);
      case BYTES -> Arrays.fill((byte[]) array, (byte) (int) value);
      case STRINGS -> throw new IllegalStateException("strings are never padded");
    }
  }

  void write(Object array, OrtDeviceTensor tensor) {
    switch (this) {
      case DOUBLES -> tensor.convertFrom((double[]) array);
      case LONGS -> tensor.convertFrom((long[]) array);
      case BOOLEANS -> tensor.copyFrom((boolean[]) array);
      case STRINGS -> tensor.copyFrom((String[]) array);
      case BYTES -> tensor.copyFrom((byte[]) array);
    }
  }
}
