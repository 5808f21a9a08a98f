package dev.ortbind.spark;

import dev.ortbind.OrtBindValue;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;

/**
 * Rows of one shape, which fill one tensor for each input.
 *
 * @param size the rows that the model is given, which is more than there are if it fixes the number
 */
record Batch(List<PendingRow> rows, int size) {

  /** Puts each row that can run into a batch, and returns the batches. */
  static List<Batch> assign(Collection<PendingRow> rows, Plan plan) {
    var byShape = new LinkedHashMap<List<Long>, List<PendingRow>>();
    for (PendingRow row : rows) {
      if (row.isRunnable()) {
        byShape.computeIfAbsent(row.sizes(), sizes -> new ArrayList<>()).add(row);
      }
    }
    var batches = new ArrayList<Batch>();
    for (List<PendingRow> equals : byShape.values()) {
      for (int start = 0; start < equals.size(); start += plan.batchSize()) {
        int count = Math.min(plan.batchSize(), equals.size() - start);
        var members = List.copyOf(equals.subList(start, start + count));
        var batch = new Batch(members, plan.fixedBatch() ? plan.batchSize() : count);
        members.forEach(row -> row.batch = batch);
        batches.add(batch);
      }
    }
    return batches;
  }

  /** Gives each row its part of the output of that index. */
  void deliver(int index, OutputColumn output, OrtBindValue result) {
    Object[] values = output.split(result, this);
    for (int row = 0; row < values.length; row++) {
      rows.get(row).setOutput(index, values[row]);
    }
  }

  /** Call once all outputs have been delivered. */
  void finish() {
    rows.forEach(row -> row.batch = null);
  }
}
