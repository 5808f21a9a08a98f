package dev.ortbind;

import java.util.List;
import jdk.jfr.Category;
import jdk.jfr.Description;
import jdk.jfr.Event;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.StackTrace;
import jdk.jfr.Timespan;
import org.jspecify.annotations.Nullable;

/** See {@link FlightEvents}. */
@Name("dev.ortbind.Batch")
@Label("Batch")
@Description(
    "A batch that has run. Its time and thread are those of the first caller to be served.")
@Category("ortbind")
@StackTrace(false)
final class BatchEvent extends Event {
  private static final BatchEvent PROBE = new BatchEvent();

  @Label("Model")
  @Nullable String model;

  @Label("Device")
  @Nullable String device;

  @Label("Requests")
  long requests;

  @Label("Rows")
  long rows;

  @Label("Tokens")
  long tokens;

  @Label("Padded Tokens")
  long paddedTokens;

  @Label("Longest Wait")
  @Timespan
  long waiting;

  @Label("Running Time")
  @Timespan
  long running;

  static boolean isWanted() {
    return PROBE.isEnabled();
  }

  /** Commits an event for each batch in the core's log, whose keys and values alternate. */
  static void commitAll(String[] log, List<IoBindingSession> sessions) {
    var event = new BatchEvent();
    for (int i = 0; i < log.length; i += 2) {
      long number = Long.parseLong(log[i + 1]);
      switch (log[i]) {
        case "session" -> {
          event.model = sessions.get((int) number).modelName();
          event.device = sessions.get((int) number).deviceName();
        }
        case "requests" -> event.requests = number;
        case "rows" -> event.rows = number;
        case "tokens" -> event.tokens = number;
        case "padded_tokens" -> event.paddedTokens = number;
        case "waiting_ns" -> event.waiting = number;
        case "running_ns" -> event.running = number;
        default -> {}
      }
      if (i + 2 == log.length || log[i + 2].equals("session")) {
        event.commit();
        event = new BatchEvent();
      }
    }
  }
}
