package dev.ortbind.spark;

import dev.ortbind.OrtBindException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.expressions.GenericRowWithSchema;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** A row on its way through the model. */
final class PendingRow {
  final Row source;

  /** The batch that it waits for: null once that has run, or if a null input means none will. */
  @Nullable Batch batch;

  private final List<long[]> shapes = new ArrayList<>();
  private final List<Long> sizes = new ArrayList<>();
  private final Map<String, Long> paddedLengths = new HashMap<>();
  private final @Nullable Object[] values;
  private final StructType schema;
  private final int firstOutput;
  private final boolean runnable;

  PendingRow(Row source, Plan plan) {
    this.source = source;
    schema = plan.schema();
    values = new Object[schema.length()];
    firstOutput = values.length - plan.outputs().size();
    for (int i = 0; i < firstOutput; i++) {
      values[i] = source.get(i);
    }
    for (InputColumn input : plan.inputs()) {
      Optional<long[]> shape = input.shapeOf(source);
      if (shape.isEmpty()) {
        break;
      }
      note(input, shape.get());
    }
    runnable = shapes.size() == plan.inputs().size();
  }

  /** False if an input has a null in it. */
  boolean isRunnable() {
    return runnable;
  }

  /** The sizes of all axes of all inputs. The rows of a {@link Batch} agree on them. */
  List<Long> sizes() {
    return sizes;
  }

  long[] shape(int input) {
    return shapes.get(input).clone();
  }

  long elementCount() {
    long count = 0;
    for (long[] shape : shapes) {
      count += Shapes.count(shape);
    }
    return count;
  }

  /**
   * The shape of this row's value of an output that came with {@code shape}, or none if an axis is
   * named like a padded one but has another length. An empty row has run with a length of 1.
   */
  Optional<long[]> ownShape(Port output, long[] shape) {
    long[] own = shape.clone();
    for (int axis = 0; axis < own.length; axis++) {
      Long length = paddedLengths.get(output.axisNames().get(axis));
      if (length != null) {
        if (shape[axis] != Math.max(length, 1)) {
          return Optional.empty();
        }
        own[axis] = length;
      }
    }
    return Optional.of(own);
  }

  void setOutput(int output, Object value) {
    values[firstOutput + output] = value;
  }

  Row result() {
    return new GenericRowWithSchema(values, schema);
  }

  private void note(InputColumn input, long[] shape) {
    shapes.add(shape);
    for (long size : shape) {
      sizes.add(size);
    }
    if (input.padding() != null) {
      String axis = input.port().axisNames().getFirst();
      Long other = paddedLengths.put(axis, shape[0]);
      if (other != null && other != shape[0]) {
        throw new OrtBindException(
            OrtBindException.Code.SHAPE_MISMATCH,
            "a row has %d \"%s\" in column \"%s\", but %d in another input"
                .formatted(shape[0], axis, input.name(), other));
      }
    }
  }
}
