package dev.ortbind;

import dev.ortbind.internal.Abi;
import dev.ortbind.internal.Errors;
import dev.ortbind.internal.Handle;
import dev.ortbind.internal.Options;
import dev.ortbind.internal.RawBinding;
import dev.ortbind.internal.Scratch;
import java.lang.foreign.MemorySegment;
import java.lang.ref.Reference;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiFunction;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The inputs, outputs and state of a session's runs.
 *
 * <p>A binding holds its own reference to all that is bound, so a tensor may be closed once it is.
 * Each run reads its inputs as they are when it starts, and changes no result that you hold. Shapes
 * may differ from run to run.
 *
 * <p>It serves one call at a time. Until a run has been waited for, every call but {@link #await},
 * {@link #cancel} and {@link #close} fails with {@link OrtBindException.Code#BUSY}. For many
 * threads there is {@link OrtBindingPool}.
 */
public final class OrtIoBinding implements AutoCloseable {
  private final IoBindingSession session;
  private final BoundAnchors anchors = new BoundAnchors();
  private final Handle handle;

  // The core turns a second caller away too, but only once inside. This makes its change and the
  // change to the anchors one step, so that no run can miss the hold of a segment just bound.
  private final AtomicBoolean entered = new AtomicBoolean();

  private volatile @Nullable AsyncRun asyncRun;

  /** Makes a binding with nothing bound. It keeps the session alive. */
  public OrtIoBinding(IoBindingSession session) {
    this(session, new OrtBindingOptions());
  }

  /** Makes a binding with settings, which are read now. */
  public OrtIoBinding(IoBindingSession session, OrtBindingOptions options) {
    this(session, create(session, options.options), () -> {});
  }

  OrtIoBinding(IoBindingSession session, long number, Runnable afterClose) {
    this.session = session;
    this.handle = new Handle(number, OrtIoBinding.class, closer(anchors, afterClose));
  }

  /**
   * Binds an input or an overridable initializer. A tensor that lives elsewhere than the model
   * wants it is copied at each run, which {@link #transfers} counts.
   */
  public void bindInput(String name, OrtBindValue value) {
    long number = enter();
    try {
      value.handle.check(
          RawBinding.bindInput(number, name(name), value.handle.get(), value.anchor.hold()));
      anchors.setInput(name, value.anchor);
    } finally {
      leave();
    }
  }

  /** Has each run write an output into a tensor, in place. The shapes must match. */
  public void bindOutput(String name, OrtDeviceTensor tensor) {
    long number = enter();
    try {
      tensor.anchor.hold();
      tensor.handle.check(RawBinding.bindOutput(number, name(name), tensor.handle.get()));
      anchors.setOutput(name, tensor.anchor);
    } finally {
      leave();
    }
  }

  /**
   * Has each run leave an output in a memory, whatever its shape. Only bound outputs are fetched;
   * with none bound, all go to the session's device. What is no numeric tensor goes to the host.
   */
  public void bindOutput(String name, OrtDeviceMemorySpec spec) {
    long number = enter();
    try {
      spec.handle.check(RawBinding.bindOutputMemory(number, name(name), spec.handle.get()));
      anchors.setOutput(name, Anchor.NONE);
    } finally {
      leave();
    }
  }

  /** Lets go of one input. An overridable initializer gets the model's value back. */
  public void unbindInput(String name) {
    long number = enter();
    try {
      Errors.check(RawBinding.unbindInput(number, name(name)));
      anchors.setInput(name, Anchor.NONE);
    } finally {
      leave();
    }
  }

  /** Lets go of all inputs but state. */
  public void clearInputs() {
    long number = enter();
    try {
      Errors.check(RawBinding.clearInputs(number));
      anchors.clearInputs();
    } finally {
      leave();
    }
  }

  /** Lets go of all outputs but state, and of the last run's results. */
  public void clearOutputs() {
    long number = enter();
    try {
      Errors.check(RawBinding.clearOutputs(number));
      anchors.clearOutputs();
    } finally {
      leave();
    }
  }

  /** Returns the bound outputs, in the order in which they were first bound. */
  public List<String> boundOutputNames() {
    session.checkOwner();
    return handle.fetchTexts(RawBinding::getOutputNames);
  }

  /**
   * Runs the model and returns when the results are ready. Like any native call it occupies a
   * virtual thread's carrier, which {@link #runAsync} does not. After a failure there are no
   * results, state is as it was, and the binding can run again.
   */
  public void run() {
    long number = enter();
    try {
      Errors.check(anchors.run(number));
    } finally {
      leave();
    }
  }

  /**
   * Starts a run on another thread. The future completes once the binding is free again.
   *
   * <p>Cancelling the future stops the run at its next operator, and waits for that; if it returns
   * false, the run had ended by itself. Completing the future in any other way, as {@code
   * orTimeout} does, only asks the run to stop: call {@link #await} before using the binding again.
   */
  public CompletableFuture<Void> runAsync() {
    var run = new AsyncRun(this::awaitNative, this::cancel);
    start(run);
    run.begin();
    return run;
  }

  /**
   * Starts a run and returns without waiting; {@link #await} must follow. On a session with {@link
   * IoBindingSession.Builder#stream your own stream}, the work is on that stream by then.
   */
  public void start() {
    start(null);
  }

  /**
   * Waits for a started run and throws its error, unless that goes to the future of {@link
   * #runAsync}. With none started it does nothing.
   */
  public void await() {
    AsyncRun run = asyncRun;
    if (run != null && !run.hasEnded()) {
      run.parkUntilEnded();
    } else {
      awaitNative();
    }
  }

  /**
   * Asks the run in progress, if any, to fail with {@link OrtBindException.Code#CANCELLED} at its
   * next operator. A run that has no operator left succeeds.
   */
  public void cancel() {
    handle.check(RawBinding.cancel(handle.get()));
  }

  /** Stops later runs with {@link OrtBindException.Code#TIMED_OUT} after a time; zero for never. */
  public void setTimeout(Duration timeout) {
    long microseconds = TimeUnit.MICROSECONDS.convert(timeout);
    // Rounding to 0 would turn it off.
    long rounded = microseconds != 0 ? microseconds : timeout.compareTo(Duration.ZERO);
    handle.check(RawBinding.setTimeout(number(), rounded));
  }

  /** Like {@link #value}, for an output that is a tensor. */
  public OrtDeviceTensor output(String name) {
    return value(name).asTensor(name, "value(name)");
  }

  /**
   * Returns a new handle, for the caller to close, to a result of the last run, or to the tensor
   * that the output is bound to. For state it is a copy on the device.
   */
  public OrtBindValue value(String name) {
    long number = enter();
    try (Scratch scratch = Scratch.take()) {
      long error = RawBinding.getOutput(number, name(name), scratch.out(0), scratch.out(1));
      return OrtBindValue.adopt(scratch.result(error), scratch.getInt(1), anchors.output(name));
    } finally {
      leave();
    }
  }

  /** Like {@link #inputValue}, for an input that is a tensor. */
  public OrtDeviceTensor input(String name) {
    return inputValue(name).asTensor(name, "inputValue(name)");
  }

  /** Returns a new handle to what is bound to an input. For state it is a copy on the device. */
  public OrtBindValue inputValue(String name) {
    long number = enter();
    try {
      long value = Scratch.fetch(out -> RawBinding.getInput(number, name(name), out));
      return OrtBindValue.adopt(value, anchors.input(name));
    } finally {
      leave();
    }
  }

  /**
   * Has an output become an input at the next run, on the device and with no copy. It starts as
   * zeros, or empty along an axis that grows, and advances once in each successful run.
   */
  public void bindState(String output, String input) {
    declareState(output, input, null, new Options());
  }

  /** Like {@link #bindState(String, String)}, for a shape that the model leaves open. */
  public void bindState(String output, String input, OrtStateOptions options) {
    declareState(output, input, null, options.options);
  }

  /** Like {@link #bindState(String, String)}, starting from a copy of a tensor. */
  public void bindState(String output, String input, OrtDeviceTensor initial) {
    bindState(output, input, initial, new OrtStateOptions());
  }

  /** Like {@link #bindState(String, String)}, with a starting value and options. */
  public void bindState(
      String output, String input, OrtDeviceTensor initial, OrtStateOptions options) {
    declareState(output, input, Objects.requireNonNull(initial, "initial"), options.options);
  }

  /**
   * Finds a decoder's past and present pairs and keeps them on the device, starting empty.
   *
   * <p>Where they are left unbound, each run gets the right attention mask, positions and {@code
   * use_cache_branch}, so a loop binds only the new tokens. A mask or length that is bound must
   * agree with the cache.
   */
  public void bindKvCache(long maxTokens) {
    bindKvCache(maxTokens, new OrtKvCacheOptions());
  }

  /** Like {@link #bindKvCache(long)}, for a batch or a model with unusual names. */
  public void bindKvCache(long maxTokens, OrtKvCacheOptions options) {
    try (Scratch scratch = Scratch.take()) {
      MemorySegment pairs = options.options.toNative(scratch);
      handle.check(RawBinding.bindKvCache(number(), maxTokens, pairs, options.options.count()));
    }
  }

  /** Says, while the cache is empty, how many padding tokens each row of the prompt starts with. */
  public void setPadding(long... counts) {
    try (Scratch scratch = Scratch.take()) {
      handle.check(RawBinding.setPadding(number(), scratch.shape(counts), counts.length));
    }
  }

  /**
   * Returns the tokens in the cache, padding included; or the extent of the state that grows; or,
   * where nothing grows, the runs since the last reset.
   */
  public long stateLength() {
    session.checkOwner();
    return handle.fetch(RawBinding::getStateLength);
  }

  /** Takes all state back to its start, the batch's size included. */
  public void resetState() {
    handle.check(RawBinding.resetState(number()));
  }

  /** Keeps the first positions of the state. State of fixed shape can only go back to 0. */
  public void truncateState(long length) {
    handle.check(RawBinding.truncateState(number(), length));
  }

  /** Makes row {@code i} of the batch the old row {@code rows[i]}, which may change its size. */
  public void reorderState(long... rows) {
    try (Scratch scratch = Scratch.take()) {
      handle.check(RawBinding.reorderState(number(), scratch.shape(rows), rows.length));
    }
  }

  /**
   * Copies the state into another binding, which may belong to another session. One without state
   * gets it declared as here; otherwise their state inputs must match.
   */
  public void forkStateInto(OrtIoBinding target) {
    long error = RawBinding.forkState(number(), target.number());
    target.handle.keepAlive();
    handle.check(error);
  }

  /** Returns what has been copied for this binding's runs and state. */
  public OrtTransfers transfers() {
    return OrtTransfers.read(this::counter, 0);
  }

  /** Counts the successful runs. */
  public long runs() {
    return counter(Abi.COUNTER_RUNS);
  }

  /** Counts the runs that captured a CUDA graph. */
  public long graphCaptures() {
    return counter(Abi.COUNTER_GRAPH_CAPTURES);
  }

  /** Counts the runs that replayed a CUDA graph. */
  public long graphReplays() {
    return counter(Abi.COUNTER_GRAPH_REPLAYS);
  }

  /** Counts the runs that went without a graph although the session captures them. */
  public long runsWithoutGraph() {
    return counter(Abi.COUNTER_RUNS_WITHOUT_GRAPH);
  }

  /** Returns the {@code OrtIoBinding*}, valid while this is open. ortbind rebinds it at will. */
  public MemorySegment nativePointer() {
    session.checkOwner();
    return handle.fetchPointer(RawBinding::getNative);
  }

  /**
   * Lets go of all that is bound, or gives the binding back to its pool. It waits for a started run
   * that nobody else is waiting for; a run on another thread finishes first.
   */
  @Override
  public void close() {
    AsyncRun run = asyncRun;
    if (run != null) {
      run.parkUntilEnded(); // Otherwise its waiter might find the handle gone.
    }
    handle.close();
  }

  IoBindingSession session() {
    return session;
  }

  /** Runs an action on the handle and the anchors while no other thread can change either. */
  <T> T exclusively(BiFunction<Long, BoundAnchors, T> action) {
    long number = enter();
    try {
      return action.apply(number, anchors);
    } finally {
      leave();
    }
  }

  private static long create(IoBindingSession session, Options options) {
    session.checkOwner();
    try (Scratch scratch = Scratch.take()) {
      session.handle.check(
          RawBinding.create(
              session.handle.get(), options.toNative(scratch), options.count(), scratch.out(0)));
      return scratch.getLong(0);
    }
  }

  private static LongUnaryOperator closer(BoundAnchors anchors, Runnable afterClose) {
    return number -> {
      long error = RawBinding.close(number);
      Reference.reachabilityFence(anchors); // A forgotten binding may still have had a run going.
      afterClose.run();
      return error;
    };
  }

  private void start(@Nullable AsyncRun run) {
    long number = enter();
    try {
      AsyncRun earlier = asyncRun;
      if (earlier != null && !earlier.hasEnded()) {
        throw busy();
      }
      Errors.check(RawBinding.start(number));
      asyncRun = run;
    } finally {
      leave();
    }
  }

  private void awaitNative() {
    Errors.check(RawBinding.await(handle.get()));
    Reference.reachabilityFence(this);
  }

  private void declareState(
      String output, String input, @Nullable OrtDeviceTensor initial, Options options) {
    try (Scratch scratch = Scratch.take()) {
      handle.check(
          RawBinding.bindState(
              number(),
              name(output),
              name(input),
              initial == null ? 0 : initial.handle.get(),
              options.toNative(scratch),
              options.count(),
              initial == null ? MemorySegment.NULL : initial.anchor.hold()));
    } finally {
      Reference.reachabilityFence(initial);
    }
  }

  private long counter(int counter) {
    return handle.fetch((binding, out) -> RawBinding.getCounter(binding, counter, out));
  }

  private MemorySegment name(String name) {
    return session.names.get(name);
  }

  private long number() {
    session.checkOwner();
    return handle.get();
  }

  private long enter() {
    long number = number();
    if (!entered.compareAndSet(false, true)) {
      throw busy();
    }
    return number;
  }

  private void leave() {
    entered.setRelease(false);
    Reference.reachabilityFence(this);
  }

  private static OrtBindException busy() {
    return new OrtBindException(
        OrtBindException.Code.BUSY,
        "the binding is busy with a run or another call: give each thread its own, or use a pool");
  }
}
