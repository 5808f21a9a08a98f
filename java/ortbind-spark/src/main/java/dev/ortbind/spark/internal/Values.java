package dev.ortbind.spark.internal;

import dev.ortbind.OrtBindException;
import java.math.BigDecimal;
import java.util.Set;
import org.apache.spark.sql.catalyst.CatalystTypeConverters;
import org.apache.spark.sql.catalyst.expressions.UnsafeArrayData;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.GenericArrayData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.UserDefinedType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;
import scala.collection.mutable.ArraySeq;

/** Converts between the values of Spark's internal rows and those of a {@link RowFunction}. */
public final class Values {
  // By name, since a program that uses no vectors need not have MLlib.
  private static final Set<String> VECTOR_TYPES =
      Set.of("org.apache.spark.ml.linalg.VectorUDT", "org.apache.spark.mllib.linalg.VectorUDT");

  private Values() {}

  /**
   * The type in which a function gets a column. A vector is an array of doubles, and a decimal is a
   * double, or a long if it has no fraction and integers are wanted.
   */
  public static DataType readableType(DataType stored, boolean wantsIntegers) {
    return switch (stored) {
      case ArrayType array ->
          new ArrayType(readableType(array.elementType(), wantsIntegers), array.containsNull());
      case DecimalType decimal ->
          wantsIntegers && decimal.scale() == 0 ? DataTypes.LongType : DataTypes.DoubleType;
      default -> isVector(stored) ? new ArrayType(DataTypes.DoubleType, false) : stored;
    };
  }

  /** A copy, as the {@link #readableType} of its column. */
  static @Nullable Object read(
      @Nullable Object value, DataType stored, DataType readable, String column) {
    return switch (value) {
      case null -> null;
      case ArrayData array -> readArray(array, (ArrayType) stored, (ArrayType) readable, column);
      case UTF8String text -> text.toString();
      case Decimal decimal when readable.equals(DataTypes.LongType) ->
          exactLong(decimal.toJavaBigDecimal(), column);
      case Decimal decimal -> decimal.toJavaBigDecimal().doubleValue();
      default ->
          stored instanceof UserDefinedType<?> vector
              ? ArraySeq.make(MlVectors.elements(vector, value))
              : value;
    };
  }

  /** The reverse. An array of floats or doubles may become a vector. */
  static @Nullable Object write(@Nullable Object value, DataType stored) {
    if (value == null) {
      return null;
    }
    if (!(value instanceof ArraySeq<?> items)) {
      return CatalystTypeConverters.createToCatalystConverter(stored).apply(value);
    }
    if (!(stored instanceof ArrayType array)) {
      return MlVectors.dense(items.array());
    }
    if (items.array() instanceof Object[] objects) {
      var written = new Object[objects.length];
      for (int i = 0; i < written.length; i++) {
        written[i] = write(objects[i], array.elementType());
      }
      return new GenericArrayData(written);
    }
    return switch (items.array()) {
      case float[] floats -> UnsafeArrayData.fromPrimitiveArray(floats);
      case double[] doubles -> UnsafeArrayData.fromPrimitiveArray(doubles);
      case long[] longs -> UnsafeArrayData.fromPrimitiveArray(longs);
      default -> ArrayData.toArrayData(items.array());
    };
  }

  private static boolean isVector(DataType type) {
    return VECTOR_TYPES.contains(type.getClass().getName());
  }

  private static Object readArray(
      ArrayData array, ArrayType stored, ArrayType readable, String column) {
    DataType type = stored.elementType();
    Object unboxed = hasNull(array) ? null : unboxed(array, type);
    if (unboxed != null) {
      return ArraySeq.make(unboxed);
    }
    var items = new Object[array.numElements()];
    for (int i = 0; i < items.length; i++) {
      Object item = array.isNullAt(i) ? null : array.get(i, type);
      items[i] = read(item, type, readable.elementType(), column);
    }
    return ArraySeq.make(items);
  }

  private static boolean hasNull(ArrayData array) {
    for (int i = 0; i < array.numElements(); i++) {
      if (array.isNullAt(i)) {
        return true;
      }
    }
    return false;
  }

  /** The elements of the common types, in one copy. */
  private static @Nullable Object unboxed(ArrayData array, DataType type) {
    if (type.equals(DataTypes.FloatType)) {
      return array.toFloatArray();
    } else if (type.equals(DataTypes.DoubleType)) {
      return array.toDoubleArray();
    } else if (type.equals(DataTypes.LongType)) {
      return array.toLongArray();
    } else if (type.equals(DataTypes.IntegerType)) {
      return array.toIntArray();
    }
    return null;
  }

  private static long exactLong(BigDecimal number, String column) {
    try {
      return number.longValueExact();
    } catch (ArithmeticException tooLarge) {
      throw new OrtBindException(
          OrtBindException.Code.INVALID_ARGUMENT,
          "column \"%s\" has %s, which does not fit a 64-bit integer".formatted(column, number));
    }
  }
}
