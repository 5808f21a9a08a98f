package dev.ortbind;

import dev.ortbind.internal.Handle;
import dev.ortbind.internal.Options;
import dev.ortbind.internal.RawBatcher;
import dev.ortbind.internal.Scratch;
import dev.ortbind.internal.Texts;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/**
 * Serves any number of threads with one model, by running the requests that are waiting together.
 *
 * <p>Each caller gets what it would get alone, up to the rounding of floats: its own rows, cut to
 * its own length, on the host. An idle batcher runs a request at once, and a busy one learns which
 * size of batch pays. If the model's rows affect each other, each request runs alone, and {@link
 * #statistics} says why.
 *
 * {@snippet :
 * try (var batcher =
 *         OrtBatcher.builder(session).padding("ids", 0).padding("mask", 0).build();
 *     OrtRunResult mine = batcher.run(Map.of("ids", ids, "mask", mask))) {
 *   float[] hidden = mine.get("hidden").toFloatArray();
 * }
 * }
 */
public final class OrtBatcher implements AutoCloseable {
  final Handle handle = new Handle(OrtBatcher.class, RawBatcher::close);
  final List<IoBindingSession> sessions;
  final Admission admission = new Admission();
  final Set<RequestFuture> inFlight = ConcurrentHashMap.newKeySet();
  final BatchLog log;
  private final List<String> outputNames;
  private final RequestTarget target;

  private OrtBatcher(List<IoBindingSession> sessions, Options options) {
    this.sessions = sessions;
    log = new BatchLog(handle, sessions);
    handle.open(scratch -> create(sessions, options, scratch));
    try {
      outputNames = handle.fetchTexts(RawBatcher::getOutputNames);
      target = new RequestTarget(this, handle, /* isStream= */ false);
    } catch (RuntimeException | Error failure) {
      handle.close();
      throw failure;
    }
  }

  /**
   * Starts to describe a batcher. The sessions stay the caller's, who may close them at any time.
   *
   * @param more further sessions of the same model, such as one for each GPU
   */
  public static Builder builder(IoBindingSession session, IoBindingSession... more) {
    return new Builder(List.copyOf(Stream.concat(Stream.of(session), Stream.of(more)).toList()));
  }

  /** Returns the outputs that each request gets. */
  public List<String> outputNames() {
    return outputNames;
  }

  /**
   * Runs a request of any number of rows, and waits for its outputs.
   *
   * <p>A virtual thread frees its carrier meanwhile, and interrupting it cancels the request. A
   * platform thread waits in native code, where an interrupt does not reach it.
   *
   * @param inputs by name; they stay the caller's to close
   * @throws OrtBindException {@code QUEUE_FULL} if there is no room, or the request's own error
   */
  public OrtRunResult run(Map<String, ? extends OrtBindValue> inputs) {
    return run(inputs, OrtRequestOptions.DEFAULTS);
  }

  /** Like {@link #run(Map)}, with a priority, a time-out or a wait for room. */
  public OrtRunResult run(Map<String, ? extends OrtBindValue> inputs, OrtRequestOptions options) {
    return target.run(inputs, options);
  }

  /**
   * Queues a request. Its inputs have been copied when this returns, so they may be closed or
   * reused. Cancelling the future, or completing it in any other way, cancels the request.
   *
   * @throws OrtBindException if the request is refused, because it does not fit the model or the
   *     queue is full. All later errors go to the future.
   */
  public CompletableFuture<OrtRunResult> submit(Map<String, ? extends OrtBindValue> inputs) {
    return submit(inputs, OrtRequestOptions.DEFAULTS);
  }

  /** Like {@link #submit(Map)}, with a priority, a time-out or a wait for room. */
  public CompletableFuture<OrtRunResult> submit(
      Map<String, ? extends OrtBindValue> inputs, OrtRequestOptions options) {
    return target.submit(inputs, options);
  }

  /**
   * Runs batches of copies of a typical request, in growing sizes, so that memory is allocated and
   * the best size is known before traffic comes.
   */
  public void warmUp(Map<String, ? extends OrtBindValue> inputs) {
    target.warmUp(inputs);
  }

  /**
   * Starts no batch until {@link #resume}, but goes on accepting requests. Those that are submitted
   * meanwhile are planned together, so that their batches do not depend on timing.
   */
  public void pause() {
    handle.check(RawBatcher.pause(handle.get()));
  }

  /** Ends a {@link #pause}, if there is one. */
  public void resume() {
    handle.check(RawBatcher.resume(handle.get()));
  }

  /** Opens one caller's state, in a batcher that was built with {@link Builder#state}. */
  public OrtStream openStream() {
    return new OrtStream(this);
  }

  /** Returns what it has done so far. */
  public OrtBatcherStatistics statistics() {
    return new OrtBatcherStatistics(Texts.pairs(handle.fetchTexts(RawBatcher::getStatistics)));
  }

  /**
   * Ends the waiting requests with {@code CANCELLED}, and waits for those that are running. Their
   * futures are complete when this returns.
   */
  @Override
  public void close() {
    handle.close();
    inFlight.forEach(RequestFuture::publish);
  }

  private static long create(List<IoBindingSession> sessions, Options options, Scratch scratch) {
    sessions.forEach(IoBindingSession::checkOwner);
    long[] numbers = sessions.stream().mapToLong(session -> session.handle.get()).toArray();
    long error =
        RawBatcher.create(
            scratch.shape(numbers),
            numbers.length,
            options.toNative(scratch),
            options.count(),
            scratch.out(0));
    sessions.forEach(session -> session.handle.keepAlive());
    return error;
  }

  /** The settings of a batcher, all optional. {@link #build} checks them. */
  public static final class Builder {
    private final List<IoBindingSession> sessions;
    private final Options options = new Options();

    private Builder(List<IoBindingSession> sessions) {
      this.sessions = sessions;
    }

    /**
     * Lets requests of different lengths share a batch, by filling this input up with a value, on
     * the right. Every input that has the token axis needs one.
     */
    public Builder padding(String input, long value) {
      options.set("padding", input, value);
      return this;
    }

    /** Like {@link #padding(String, long)}, for an input of floats. */
    public Builder padding(String input, double value) {
      options.set("padding", input, value);
      return this;
    }

    /** Adds to the outputs that callers get. By default they get all that are not state. */
    public Builder outputs(String... names) {
      for (String name : names) {
        options.add("output", name);
      }
      return this;
    }

    /** Names the axis of an input or output that counts rows, where the model does not say. */
    public Builder batchAxis(String port, int axis) {
      options.set("batch_axis", port, axis);
      return this;
    }

    /** Names the axis along which an input is padded or an output is cut. */
    public Builder tokenAxis(String port, int axis) {
      options.set("token_axis", port, axis);
      return this;
    }

    /** Says that an output's shape does not depend on a request's length. */
    public Builder noTokenAxis(String output) {
      options.set("token_axis", output, "none");
      return this;
    }

    /**
     * Says that a port has no batch axis. Only requests whose values of such an input are equal
     * share a batch, and each request gets all of such an output.
     */
    public Builder noBatchAxis(String port) {
      options.set("batch_axis", port, "none");
      return this;
    }

    /** Has each {@link OrtStream} feed this output to that input of its next chunk. */
    public Builder state(String output, String input) {
      options.set("state", output, input);
      return this;
    }

    /** Limits a batch's rows; 256 by default. A request that has more runs alone. */
    public Builder maxBatchRows(int rows) {
      return set("max_batch_rows", rows);
    }

    /** Limits a batch's rows times its padded length. A request that has more runs alone. */
    public Builder maxBatchTokens(long tokens) {
      return set("max_batch_tokens", tokens);
    }

    /** With false, batches are filled to their limits, whether or not timings say that it pays. */
    public Builder adaptive(boolean adaptive) {
      return set("adaptive", adaptive);
    }

    /** Lets a request wait this long for its batch to fill. By default it does not wait. */
    public Builder maxDelay(Duration delay) {
      return set("max_delay_us", Math.ceilDiv(OrtRequestOptions.nanos(delay, "a delay"), 1000));
    }

    /** Sets how many batches each session runs at once. By default, enough to use all cores. */
    public Builder concurrentRuns(int runs) {
      return set("concurrent_runs", runs);
    }

    /** Limits the requests that wait; 4,096 by default. */
    public Builder maxQueuedRequests(int requests) {
      return set("max_queued_requests", requests);
    }

    /** Limits the size of the inputs that wait; 256 MiB by default. */
    public Builder maxQueuedBytes(long bytes) {
      return set("max_queued_bytes", bytes);
    }

    /**
     * With true, batches and pads even if a request's results then depend on the others, as those
     * of a dynamically quantized model do.
     */
    public Builder allowDependentRows(boolean allowed) {
      return set("allow_dependent_rows", allowed);
    }

    /** Makes a batcher. This builder may be used again. */
    public OrtBatcher build() {
      return new OrtBatcher(sessions, options);
    }

    private Builder set(String key, Object value) {
      options.set(key, value);
      return this;
    }
  }
}
