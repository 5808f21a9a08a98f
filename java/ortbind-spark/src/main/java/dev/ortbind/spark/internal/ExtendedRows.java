package dev.ortbind.spark.internal;

import java.util.ArrayDeque;
import java.util.Iterator;
import java.util.Queue;
import org.apache.spark.rdd.InputFileBlockHolder;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.JoinedRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.unsafe.types.UTF8String;

/** The rows of a partition with their new columns. The other columns are copied as bytes. */
final class ExtendedRows implements Iterator<InternalRow> {
  private final NewColumns columns;
  private final UnsafeProjection toOutput;
  private final RowFunction.Results results;
  private final Queue<Waiting> waiting = new ArrayDeque<>();
  private final JoinedRow joined = new JoinedRow();
  private InputFile beingRead = InputFile.current();

  /** A row that the function has read and not yet answered. */
  private record Waiting(InternalRow kept, InputFile file) {}

  /**
   * What {@code input_file_name()} and its like return. Spark keeps that for each thread, so after
   * reading ahead it would name the file of a later row.
   */
  private record InputFile(UTF8String path, long start, long length) {
    static InputFile current() {
      return new InputFile(
          InputFileBlockHolder.getInputFilePath(),
          InputFileBlockHolder.getStartOffset(),
          InputFileBlockHolder.getLength());
    }

    void makeCurrent() {
      if (equals(current())) {
        return;
      }
      if (start < 0) {
        InputFileBlockHolder.unset();
      } else {
        InputFileBlockHolder.set(path.toString(), start, length);
      }
    }
  }

  ExtendedRows(
      Iterator<InternalRow> source,
      NewColumns columns,
      UnsafeProjection toArguments,
      UnsafeProjection toKept,
      UnsafeProjection toOutput) {
    this.columns = columns;
    this.toOutput = toOutput;
    var inputs =
        new Iterator<Row>() {
          @Override
          public boolean hasNext() {
            beingRead.makeCurrent();
            boolean more = source.hasNext();
            beingRead = InputFile.current();
            return more;
          }

          @Override
          public Row next() {
            beingRead.makeCurrent();
            InternalRow row = source.next();
            beingRead = InputFile.current();
            waiting.add(new Waiting(toKept.apply(row).copy(), beingRead));
            return columns.read(toArguments.apply(row));
          }
        };
    this.results = columns.function().apply(inputs);
  }

  @Override
  public boolean hasNext() {
    return results.hasNext();
  }

  @Override
  public InternalRow next() {
    InternalRow added = columns.write(results.next());
    Waiting row = waiting.remove();
    row.file().makeCurrent();
    return toOutput.apply(joined.apply(row.kept(), added));
  }

  void close() {
    results.close();
  }
}
