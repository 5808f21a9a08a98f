package dev.ortbind.spark;

import dev.ortbind.spark.internal.RowFunction;
import java.util.ArrayDeque;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Queue;
import java.util.Set;
import java.util.UUID;
import java.util.function.Supplier;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.Row;
import org.jspecify.annotations.Nullable;

/**
 * A partition's rows with their outputs, in order. It reads a few batches ahead to find rows of
 * like shape, and runs nothing until a row is due.
 */
final class RowStream implements RowFunction.Results {
  private static final int WINDOW_BATCHES = 8;

  /** Large rows, such as images, are read ahead by as few batches as hold this many elements. */
  private static final long WINDOW_ELEMENTS = 1 << 20;

  private final Iterator<Row> source;
  private final Plan plan;
  private final Supplier<BatchRunner> newRunner;
  private final Queue<PendingRow> window = new ArrayDeque<>();
  private List<Batch> batches = List.of();
  private @Nullable BatchRunner runner;

  /** What Spark sends to its executors. */
  record Factory(Plan plan, ShippedModel model, Set<UUID> closedModels) implements RowFunction {
    @Override
    public Results apply(Iterator<Row> rows) {
      ExecutorSessions.unload(closedModels);
      Placement placement = Placement.of(model.device(), TaskContext.get());
      return new RowStream(
          rows, plan, () -> BatchRunner.of(plan, ExecutorSessions.get(model, placement)));
    }
  }

  private RowStream(Iterator<Row> source, Plan plan, Supplier<BatchRunner> newRunner) {
    this.source = source;
    this.plan = plan;
    this.newRunner = newRunner;
  }

  @Override
  public boolean hasNext() {
    if (window.isEmpty() && !source.hasNext()) {
      // After a coalesce, one task goes on to many more partitions.
      close();
      return false;
    }
    return true;
  }

  @Override
  public Row next() {
    if (!hasNext()) {
      throw new NoSuchElementException();
    }
    if (window.isEmpty()) {
      readAhead();
    }
    PendingRow row = window.remove();
    Batch batch = row.batch;
    if (batch != null) {
      if (runner == null) {
        runner = newRunner.get();
      }
      runner.run(batch, batches);
    }
    return row.result();
  }

  private void readAhead() {
    batches = List.of(); // They hold the rows of the last window.
    long elements = 0;
    for (int i = 0; i < WINDOW_BATCHES && elements < WINDOW_ELEMENTS; i++) {
      for (int count = 0; count < plan.batchSize() && source.hasNext(); count++) {
        var row = new PendingRow(source.next(), plan);
        elements += row.elementCount();
        window.add(row);
      }
    }
    batches = Batch.assign(window, plan);
  }

  @Override
  public void close() {
    if (runner != null) {
      runner.close();
      runner = null;
    }
  }
}
