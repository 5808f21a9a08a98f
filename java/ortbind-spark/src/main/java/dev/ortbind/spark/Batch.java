package dev.ortbind.spark;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Rows that run together.
 *
 * @param size the rows that the model is given, which is more than there are if it fixes the number
 * @param paddedLengths the longest of the rows along each padded axis, by its name
 */
record Batch(List<PendingRow> rows, int size, Map<String, Long> paddedLengths) {

  /** Puts each row that can run into a batch, with as little padding as may be. */
  static void assign(Collection<PendingRow> rows, Plan plan) {
    var groups = new HashMap<List<Long>, List<PendingRow>>();
    for (PendingRow row : rows) {
      if (row.isRunnable()) {
        groups.computeIfAbsent(row.fixedSizes(), _ -> new ArrayList<>()).add(row);
      }
    }
    for (List<PendingRow> group : groups.values()) {
      group.sort(Comparator.comparingLong(PendingRow::elementCount));
      for (int start = 0; start < group.size(); start += plan.batchSize()) {
        int count = Math.min(plan.batchSize(), group.size() - start);
        join(List.copyOf(group.subList(start, start + count)), plan);
      }
    }
  }

  private static void join(List<PendingRow> rows, Plan plan) {
    var longest = new HashMap<String, Long>();
    var batch = new Batch(rows, plan.fixedBatch() ? plan.batchSize() : rows.size(), longest);
    for (PendingRow row : rows) {
      row.paddedLengths().forEach((axis, length) -> longest.merge(axis, length, Math::max));
      row.batch = batch;
    }
  }

  /** The shape of each row of an input, padding included. */
  long[] rowShape(InputColumn column, int input) {
    long[] shape = rows.getFirst().shape(input);
    if (column.padding() != null) {
      shape[0] = paddedLengths.getOrDefault(column.port().axisNames().getFirst(), shape[0]);
    }
    return shape;
  }

  /** Whether the axes of an output that are named like padded ones really have their lengths. */
  boolean hasPaddedLengths(Port output, long[] rowShape) {
    for (int axis = 0; axis < rowShape.length; axis++) {
      Long length = paddedLengths.get(output.axisNames().get(axis));
      if (length != null && length != rowShape[axis]) {
        return false;
      }
    }
    return true;
  }
}
