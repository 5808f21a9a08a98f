package dev.ortbind.spark;

import dev.ortbind.OrtBindException;
import dev.ortbind.OrtBindException.Code;
import dev.ortbind.OrtBindValue;
import dev.ortbind.OrtDeviceTensor;
import dev.ortbind.OrtMap;
import dev.ortbind.OrtPort;
import dev.ortbind.OrtSequence;
import dev.ortbind.OrtValueKind;
import java.io.Serializable;
import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import scala.collection.immutable.Map;
import scala.collection.mutable.ArraySeq;
import scala.jdk.javaapi.CollectionConverters;

/** A column that an output fills: from a tensor, or from a sequence with one map for each row. */
record OutputColumn(Port port, String name, DataType type) implements Serializable {
  private static final Pattern MAP_KEY = Pattern.compile("sequence<map<(string|int64),");

  static OutputColumn of(OrtPort output, String name) {
    Port port = Port.of(output);
    if (output.kind() == OrtValueKind.TENSOR) {
      DataType type = sparkType(port);
      for (int axis = 0; axis < port.rank(); axis++) {
        type = DataTypes.createArrayType(type, /* containsNull= */ false);
      }
      return new OutputColumn(port, name, type);
    }
    Matcher key = MAP_KEY.matcher(port.typeName());
    if (!key.lookingAt()) {
      throw unsupported(port);
    }
    DataType keys = key.group(1).equals("string") ? DataTypes.StringType : DataTypes.LongType;
    DataType type = DataTypes.createMapType(keys, sparkType(port), /* valueContainsNull= */ false);
    return new OutputColumn(port, name, type);
  }

  /**
   * Splits the result for a batch into a value for each of its rows. They are of the classes that
   * Spark's own rows hold, since it may hand them straight to the user's next function.
   */
  Object[] split(OrtBindValue result, Batch batch) {
    var values = new Object[batch.rows().size()];
    if (result instanceof OrtSequence maps) {
      if (maps.size() != batch.size()) {
        throw misfit(maps.size() + " maps", batch);
      }
      Arrays.setAll(values, i -> readMap(maps, i));
      return values;
    }
    var tensor = (OrtDeviceTensor) result;
    long[] shape = tensor.shape();
    long[] rowShape = Arrays.stream(shape).skip(1).toArray();
    String found = "the shape " + Arrays.toString(shape);
    if (shape.length != port.rank() + 1 || shape[0] != batch.size()) {
      throw misfit(found, batch);
    }
    long[] own =
        batch.rows().getFirst().ownShape(port, rowShape).orElseThrow(() -> misfit(found, batch));
    Object elements = read(tensor);
    Arrays.setAll(values, i -> nest(elements, i, own, 0));
    return values;
  }

  private static Object readMap(OrtSequence maps, int index) {
    try (var map = (OrtMap) maps.get(index)) {
      return Map.from(CollectionConverters.asScala(map.toMap(Object.class, Object.class)));
    }
  }

  /** One of the items that the axes before {@code axis} count. */
  private static Object nest(Object elements, int index, long[] shape, int axis) {
    if (axis == shape.length) {
      return Array.get(elements, index);
    }
    int length = (int) shape[axis];
    int first = index * length;
    if (axis == shape.length - 1) {
      Object innermost = Array.newInstance(elements.getClass().componentType(), length);
      System.arraycopy(elements, first, innermost, 0, length);
      return ArraySeq.make(innermost);
    }
    var items = new Object[length];
    Arrays.setAll(items, i -> nest(elements, first + i, shape, axis + 1));
    return ArraySeq.make(items);
  }

  private static DataType sparkType(Port port) {
    return switch (port.type()) {
      case FLOAT16, BFLOAT16, FLOAT32 -> DataTypes.FloatType;
      case FLOAT64 -> DataTypes.DoubleType;
      case INT8 -> DataTypes.ByteType;
      case INT16 -> DataTypes.ShortType;
      case INT32 -> DataTypes.IntegerType;
      case INT64, UINT8, UINT16, UINT32, UINT64 -> DataTypes.LongType;
      case BOOL -> DataTypes.BooleanType;
      case STRING -> DataTypes.StringType;
      default -> throw unsupported(port);
    };
  }

  /** The elements as an array of their {@link #sparkType}. */
  private static Object read(OrtDeviceTensor tensor) {
    return switch (tensor.elementType()) {
      case FLOAT16, BFLOAT16, FLOAT32 -> tensor.toFloatArray();
      case FLOAT64 -> tensor.toDoubleArray();
      case INT8 -> tensor.toByteArray();
      case INT16 -> tensor.toShortArray();
      case INT32 -> tensor.toIntArray();
      case BOOL -> tensor.toBooleanArray();
      case STRING -> tensor.toStringArray();
      default -> tensor.convertToLongs();
    };
  }

  private OrtBindException misfit(String found, Batch batch) {
    return new OrtBindException(
        Code.SHAPE_MISMATCH,
        "output %s has %s, which cannot be split among a batch of %d rows"
            .formatted(port, found, batch.size()));
  }

  private static OrtBindException unsupported(Port port) {
    return new OrtBindException(
        Code.UNSUPPORTED,
        "output %s cannot be a column: name only the others with output(name, column)"
            .formatted(port));
  }
}
