package dev.ortbind.spark;

import dev.ortbind.IoBindingSession;
import java.util.List;

/** How one task runs its batches. */
interface BatchRunner extends AutoCloseable {
  static BatchRunner of(Plan plan, IoBindingSession session) {
    // A batcher cannot join the requests of a model that fixes the number of rows.
    boolean pads = plan.inputs().stream().anyMatch(input -> input.padding() != null);
    return pads && !plan.fixedBatch()
        ? new PaddingRunner(plan, session)
        : new BindingRunner(plan, session);
  }

  /** Finishes the batch that is due. It may finish the whole window that the batch is part of. */
  void run(Batch due, List<Batch> window);

  @Override
  void close();
}
