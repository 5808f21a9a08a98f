package dev.ortbind;

import dev.ortbind.internal.Texts;
import java.util.Map;

/**
 * The queue of a batcher or a generator, and what has become of its requests. Each accepted request
 * is counted once more when it ends.
 *
 * @param queued the requests that are waiting now
 * @param queuedBytes the size of their inputs
 * @param accepted those that were let into the queue
 * @param refused those that found it full
 * @param succeeded accepted, and ended with a result
 * @param failed accepted, and ended with an error of their run
 * @param cancelled accepted, and ended by their caller or by closing
 * @param timedOut accepted, and ended by their time-out
 */
public record OrtRequestCounts(
    long queued,
    long queuedBytes,
    long accepted,
    long refused,
    long succeeded,
    long failed,
    long cancelled,
    long timedOut) {

  static OrtRequestCounts of(Map<String, String> pairs) {
    return new OrtRequestCounts(
        Texts.number(pairs, "queued_requests"),
        Texts.number(pairs, "queued_bytes"),
        Texts.number(pairs, "accepted"),
        Texts.number(pairs, "refused"),
        Texts.number(pairs, "succeeded"),
        Texts.number(pairs, "failed"),
        Texts.number(pairs, "cancelled"),
        Texts.number(pairs, "timed_out"));
  }
}
