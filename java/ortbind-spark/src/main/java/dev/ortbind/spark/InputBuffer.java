package dev.ortbind.spark;

import dev.ortbind.ElementType;
import dev.ortbind.OrtBindException;
import dev.ortbind.OrtDeviceMemorySpec;
import dev.ortbind.OrtDeviceTensor;
import dev.ortbind.ReusableGpuBuffer;
import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The memory of one input, which serves every batch of a task. */
final class InputBuffer implements AutoCloseable {
  private static final long MAX_ELEMENTS = Integer.MAX_VALUE - 8;

  private final InputColumn column;
  private final int position;
  private final OrtDeviceMemorySpec memory;
  private Object elements;
  private @Nullable ReusableGpuBuffer buffer;
  private @Nullable OrtDeviceTensor tensor;

  InputBuffer(InputColumn column, int position, String memoryName) {
    this.column = column;
    this.position = position;
    this.elements = column.elements().newArray(0);
    boolean strings = column.port().type() == ElementType.STRING;
    this.memory = OrtDeviceMemorySpec.of(strings ? "cpu" : memoryName);
  }

  String name() {
    return column.port().name();
  }

  /** Writes a batch into a tensor, which it lends until the next call. */
  OrtDeviceTensor fill(Batch batch) {
    long[] rowShape = batch.rows().getFirst().shape(position);
    // Many models cannot run on no tokens at all, so such rows get one, of padding.
    Double padding = column.padding() != null && rowShape[0] == 0 ? column.padding() : null;
    if (padding != null) {
      rowShape[0] = 1;
    }
    long[] shape = new long[rowShape.length + 1];
    shape[0] = batch.size();
    System.arraycopy(rowShape, 0, shape, 1, rowShape.length);
    gather(batch, Shapes.count(rowShape));
    if (padding != null) {
      column.elements().fill(elements, padding);
    }
    OrtDeviceTensor filled = tensor;
    if (filled == null || !Arrays.equals(filled.shape(), shape)) {
      filled = reshape(shape);
    }
    try {
      column.elements().write(elements, filled);
      return filled;
    } catch (OrtBindException failure) {
      String context =
          "column \"%s\" cannot feed input %s: ".formatted(column.name(), column.port());
      var named = new OrtBindException(failure.code(), context + failure.getMessage());
      named.initCause(failure);
      throw named;
    }
  }

  @Override
  public void close() {
    if (tensor != null) {
      tensor.close();
    }
    if (buffer != null) {
      buffer.close();
    }
    memory.close();
  }

  private void gather(Batch batch, long rowLength) {
    long length = rowLength * batch.size();
    if (length > MAX_ELEMENTS) {
      throw new OrtBindException(
          OrtBindException.Code.OUT_OF_MEMORY,
          "a batch of column \"%s\" has %d elements, too many for an array: lower the batch size"
              .formatted(column.name(), length));
    }
    if (Array.getLength(elements) != length) {
      elements = column.elements().newArray((int) length);
    }
    List<PendingRow> rows = batch.rows();
    for (int i = 0; i < batch.size(); i++) {
      // A batch of fixed size is filled up with a real row, since the model may refuse zeros.
      PendingRow row = rows.get(Math.min(i, rows.size() - 1));
      column.gather(row.source, elements, (int) (i * rowLength));
    }
  }

  private OrtDeviceTensor reshape(long[] shape) {
    if (tensor != null) {
      tensor.close();
    }
    ElementType type = column.port().type();
    tensor =
        type == ElementType.STRING
            ? OrtDeviceTensor.allocate(memory, type, shape)
            : reserve(Shapes.count(shape) * type.bits() / Byte.SIZE).tensor(type, shape);
    return tensor;
  }

  /** Grows by doubling, so that rows which get longer cause few allocations. */
  private ReusableGpuBuffer reserve(long bytes) {
    if (buffer == null || buffer.capacity() < bytes) {
      long doubled = 0;
      if (buffer != null) {
        doubled = 2 * buffer.capacity();
        buffer.close();
      }
      buffer = ReusableGpuBuffer.allocate(memory, Math.max(bytes, doubled));
    }
    return buffer;
  }
}
