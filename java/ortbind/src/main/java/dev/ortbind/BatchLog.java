package dev.ortbind;

import dev.ortbind.internal.Abi;
import dev.ortbind.internal.Errors;
import dev.ortbind.internal.Handle;
import dev.ortbind.internal.RawBatcher;
import dev.ortbind.internal.Scratch;
import dev.ortbind.internal.Texts;
import java.util.List;

/**
 * Turns a batcher's batches into events. They run on the core's threads, which never call Java, so
 * the core logs them while a recording wants them, and callers collect that log.
 */
final class BatchLog {
  private final Handle batcher;
  private final List<IoBindingSession> sessions;
  private volatile boolean logging;

  BatchLog(Handle batcher, List<IoBindingSession> sessions) {
    this.batcher = batcher;
    this.sessions = sessions;
  }

  /** Call before a request is submitted. */
  void followRecorder() {
    if (FlightEvents.wantsBatches() != logging) {
      collect();
    }
  }

  /** Call when a request has ended. */
  void collect() {
    boolean wanted = FlightEvents.wantsBatches();
    if (!wanted && !logging) {
      return;
    }
    logging = wanted;
    try (Scratch scratch = Scratch.take()) {
      long error = RawBatcher.takeLog(batcher.getEvenIfClosed(), wanted ? 1 : 0, scratch.out(0));
      if (Errors.discardIf(error, Abi.CODE_CLOSED)) {
        return;
      }
      batcher.check(error);
      BatchEvent.commitAll(Texts.consume(scratch.getLong(0)), sessions);
    }
  }
}
