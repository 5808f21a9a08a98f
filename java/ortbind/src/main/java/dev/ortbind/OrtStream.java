package dev.ortbind;

import dev.ortbind.internal.Handle;
import dev.ortbind.internal.RawStream;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/**
 * One caller's recurrent state in an {@link OrtBatcher}, such as that of one phone call.
 *
 * <p>Its requests, or chunks, run in the order in which they were accepted, in batches with those
 * of other streams. The state starts as zeros, stays on the device, and advances once for each
 * chunk that succeeds. A chunk that fails, times out or is cancelled leaves it as it was, and the
 * later chunks still run.
 *
 * {@snippet :
 * try (OrtStream call = batcher.openStream();
 *     OrtRunResult result = call.run(Map.of("input", chunk, "sr", rate))) {
 *   float speech = result.get("output").toFloatArray()[0];
 * }
 * }
 */
public final class OrtStream implements AutoCloseable {
  private final Handle handle = new Handle(OrtStream.class, RawStream::close);
  private final RequestTarget target;

  OrtStream(OrtBatcher batcher) {
    target = new RequestTarget(batcher, handle, /* isStream= */ true);
    handle.open(
        scratch -> batcher.handle.after(RawStream.open(batcher.handle.get(), scratch.out(0))));
  }

  /** Like {@link OrtBatcher#run(Map)}. All chunks of a stream have the same number of rows. */
  public OrtRunResult run(Map<String, ? extends OrtBindValue> inputs) {
    return run(inputs, OrtRequestOptions.DEFAULTS);
  }

  /** Like {@link OrtBatcher#run(Map, OrtRequestOptions)}. */
  public OrtRunResult run(Map<String, ? extends OrtBindValue> inputs, OrtRequestOptions options) {
    return target.run(inputs, options);
  }

  /**
   * Like {@link OrtBatcher#submit(Map)}. The future fails only if the state has not advanced. So
   * cancelling or failing it waits for a chunk that is running, and has no effect if that succeeds.
   */
  public CompletableFuture<OrtRunResult> submit(Map<String, ? extends OrtBindValue> inputs) {
    return submit(inputs, OrtRequestOptions.DEFAULTS);
  }

  /** Like {@link #submit(Map)}, with a priority, a time-out or a wait for room. */
  public CompletableFuture<OrtRunResult> submit(
      Map<String, ? extends OrtBindValue> inputs, OrtRequestOptions options) {
    return target.submit(inputs, options);
  }

  /** Frees the state, once the chunks that have been accepted have run. */
  @Override
  public void close() {
    handle.close();
  }
}
