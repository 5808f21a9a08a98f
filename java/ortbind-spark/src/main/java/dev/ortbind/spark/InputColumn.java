package dev.ortbind.spark;

import dev.ortbind.OrtBindException;
import dev.ortbind.OrtBindException.Code;
import java.io.Serializable;
import java.util.Arrays;
import java.util.Optional;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructField;
import org.jspecify.annotations.Nullable;
import scala.collection.Iterator;
import scala.collection.Seq;

/**
 * A column that feeds an input.
 *
 * @param depth how deeply its arrays nest, with a binary value as one more level
 */
record InputColumn(
    Port port, String name, int index, Elements elements, int depth, @Nullable Double padding)
    implements Serializable {
  private static final long UNSEEN = -1;

  /** Refuses a column of which no value could fit the input. */
  static InputColumn of(Port port, StructField field, int index, @Nullable Double padding) {
    int depth = 0;
    DataType innermost = field.dataType();
    while (innermost instanceof ArrayType array) {
      innermost = array.elementType();
      depth++;
    }
    String problem =
        "column \"%s\" is %s, which cannot feed input %s: "
            .formatted(field.name(), field.dataType().simpleString(), port);
    Elements elements =
        Elements.between(innermost, port.type())
            .orElseThrow(
                () -> new OrtBindException(Code.TYPE_MISMATCH, problem + "cast its elements"));
    depth += elements == Elements.BYTES ? 1 : 0;
    boolean single = depth == 0 && port.sizes().stream().allMatch(size -> size == 1);
    long freeAxes = port.sizes().stream().filter(size -> size < 0).count();
    boolean flat = depth == 1 && port.rank() > 1 && freeAxes <= 1;
    if (depth != port.rank() && !single && !flat) {
      throw new OrtBindException(
          Code.SHAPE_MISMATCH,
          problem + "a row needs %d levels of arrays, not %d".formatted(port.rank(), depth));
    }
    return new InputColumn(port, field.name(), index, elements, depth, padding);
  }

  /** The shape of a row's value as the input takes it, or none if there is a null in it. */
  Optional<long[]> shapeOf(Row row) {
    long[] lengths = new long[depth];
    Arrays.fill(lengths, UNSEEN);
    if (!measure(row.get(index), 0, lengths)) {
      return Optional.empty();
    }
    return Optional.of(depth == port.rank() ? nested(lengths) : flat(lengths));
  }

  /** Copies a row's elements into an array of {@link #elements}. */
  void gather(Row row, Object array, int start) {
    gatherValue(row.get(index), array, start);
  }

  private int gatherValue(Object value, Object array, int start) {
    if (!(value instanceof Seq<?> items)) {
      return elements.put(array, start, value);
    }
    int next = start;
    for (Iterator<?> each = items.iterator(); each.hasNext(); ) {
      next = gatherValue(each.next(), array, next);
    }
    return next;
  }

  /** Notes the length of the arrays at each level, and returns false at a null. */
  private boolean measure(@Nullable Object value, int level, long[] lengths) {
    if (value == null || level == depth) {
      return value != null;
    }
    long length = value instanceof byte[] bytes ? bytes.length : ((Seq<?>) value).size();
    if (lengths[level] != UNSEEN && lengths[level] != length) {
      throw misfit("inner arrays of both %d and %d elements".formatted(lengths[level], length));
    }
    lengths[level] = length;
    if (value instanceof Seq<?> items) {
      for (Iterator<?> each = items.iterator(); each.hasNext(); ) {
        if (!measure(each.next(), level + 1, lengths)) {
          return false;
        }
      }
    }
    return true;
  }

  private long[] nested(long[] lengths) {
    for (int axis = 0; axis < depth; axis++) {
      if (lengths[axis] == UNSEEN) {
        // An empty array says nothing about what it would hold.
        lengths[axis] = Math.max(port.sizes().get(axis), 0);
      }
    }
    for (int axis = 0; axis < depth; axis++) {
      if (!port.isFree(axis) && lengths[axis] != port.sizes().get(axis)) {
        throw misfit("the shape " + Arrays.toString(lengths));
      }
    }
    return lengths;
  }

  /** Folds a scalar or a flat array. At most one axis is free, and it takes what is left. */
  private long[] flat(long[] lengths) {
    long count = depth == 0 ? 1 : lengths[0];
    long fixed = port.sizes().stream().filter(size -> size >= 0).reduce(1L, Math::multiplyExact);
    long rest = fixed == 0 ? 0 : count / fixed;
    long[] shape = port.sizes().stream().mapToLong(size -> size < 0 ? rest : size).toArray();
    if (Shapes.count(shape) != count) {
      throw misfit(count + " elements");
    }
    return shape;
  }

  private OrtBindException misfit(String found) {
    return new OrtBindException(
        Code.SHAPE_MISMATCH,
        "a row of column \"%s\" has %s, which does not fit input %s".formatted(name, found, port));
  }
}
