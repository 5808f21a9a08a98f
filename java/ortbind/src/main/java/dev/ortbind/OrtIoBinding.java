package dev.ortbind;

import dev.ortbind.internal.Abi;
import dev.ortbind.internal.Downcalls;
import dev.ortbind.internal.Errors;
import dev.ortbind.internal.Handle;
import dev.ortbind.internal.MemoryPressure;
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
import java.util.concurrent.locks.ReentrantLock;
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

  private volatile @Nullable StartedRun lastStarted;

  // The core's wait is for the last started run, so none may start while one is acknowledged.
  private final ReentrantLock starting = new ReentrantLock();

  /** Makes a binding with nothing bound. It keeps the session alive. */
  public OrtIoBinding(IoBindingSession session) {
    this(session, new OrtBindingOptions());
  }

  /** Makes a binding with settings, which are read now. */
  public OrtIoBinding(IoBindingSession session, OrtBindingOptions options) {
    this(session, () -> {});
    open(
        scratch -> {
          session.checkOwner();
          MemorySegment pairs = options.options.toNative(scratch);
          return RawBinding.create(
              session.handle.get(), pairs, options.options.count(), scratch.out(0));
        });
  }

  /** Makes a blank one, for {@link #open}. {@code afterClose} is run only if that succeeded. */
  OrtIoBinding(IoBindingSession session, Runnable afterClose) {
    this.session = session;
    this.handle = new Handle(OrtIoBinding.class, closer(anchors, afterClose));
  }

  /**
   * Binds an input or an overridable initializer. A tensor that lives elsewhere than the model
   * wants it is copied at each run, which {@link #transfers} counts.
   */
  public void bindInput(String name, OrtBindValue value) {
    long number = enter();
    try {
      if (!value.anchor.isNone() && session.names.has(name)) {
        anchors.reserveInput(name);
      }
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
      if (!tensor.anchor.isNone() && session.names.has(name)) {
        anchors.reserveOutput(name);
      }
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
      RunEvent event = FlightEvents.run(session, handle);
      long error = anchors.run(number);
      if (event != null) {
        event.finish(error == 0);
      }
      Errors.check(error);
    } finally {
      leave();
    }
  }

  /**
   * Starts a run on another thread. However the future ends, the binding is usable by then.
   *
   * <p>Cancelling the future stops the run at its next operator, and waits for that; if it returns
   * false, the run had ended by itself. Completing it in any other way, as {@code orTimeout} does,
   * stops the run too, and shows once the run has stopped. A run that had no operator left has then
   * still advanced its state, which {@link #runs} tells. Dependent stages may block.
   */
  public CompletableFuture<Void> runAsync() {
    var future = new AsyncRun(this);
    start(future.run);
    try {
      future.run.listen();
    } catch (RuntimeException | Error failure) {
      // Nobody else would collect the run, and the binding would stay busy.
      future.run.abandon();
      throw failure;
    }
    return future;
  }

  /**
   * Starts a run and returns without waiting; {@link #await} must follow. On a session with {@link
   * IoBindingSession.Builder#stream your own stream}, the work is on that stream by then.
   */
  public void start() {
    start(new StartedRun(this, null));
  }

  /**
   * Waits for a started run and throws its error, unless that goes to the future of {@link
   * #runAsync}. With none started it does nothing. A virtual thread frees its carrier meanwhile.
   *
   * @throws OrtBindException also {@code CANCELLED} if the thread was interrupted, which it then
   *     still is. The run goes on, and the binding stays busy until it is awaited again.
   */
  public void await() {
    StartedRun run = lastStarted;
    if (run == null || run.isCollected()) {
      handle.get();
      return;
    }
    try {
      run.awaitEnd();
    } catch (InterruptedException interrupted) {
      Thread.currentThread().interrupt();
      throw new OrtBindException(
          OrtBindException.Code.CANCELLED, "interrupted while waiting for a run, which goes on");
    }
    Throwable failure = run.collect();
    if (failure != null && !run.hasCallback()) {
      run.acknowledge();
      throw Downcalls.unchecked(failure);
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

  /**
   * With false, later runs on a session with {@link IoBindingSession.Builder#graphCapture} neither
   * capture nor replay a graph. None is ever freed, so this keeps warm-up shapes from using up
   * {@link IoBindingSession.Builder#maxGraphs}.
   */
  public void setGraphCapture(boolean on) {
    handle.check(RawBinding.setGraphCapture(number(), on ? 1 : 0));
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
    MemoryPressure.check();
    long number = enter();
    try {
      int[] kind = new int[1];
      Handle value = OrtBindValue.blankHandle();
      value.open(
          scratch -> {
            long error = RawBinding.getOutput(number, name(name), scratch.out(0), scratch.out(1));
            kind[0] = scratch.getInt(1);
            return error;
          });
      return OrtBindValue.of(value, kind[0], anchors.output(name));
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
      return OrtBindValue.open(
          anchors.input(name), scratch -> RawBinding.getInput(number, name(name), scratch.out(0)));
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
    allocateState(
        scratch ->
            RawBinding.bindKvCache(
                number(), maxTokens, options.options.toNative(scratch), options.options.count()));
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

  /**
   * Keeps the first positions of the state, and the padding unless the length is 0. Recurrent
   * state, and a window that has slid, can only go back to 0.
   */
  public void truncateState(long length) {
    handle.check(RawBinding.truncateState(number(), length));
  }

  /**
   * Makes row {@code i} of the batch the old row {@code rows[i]}, which may change its size. With a
   * cache, an encoder's mask follows; any other input that belongs to the rows must be reordered
   * too.
   */
  public void reorderState(long... rows) {
    allocateState(scratch -> RawBinding.reorderState(number(), scratch.shape(rows), rows.length));
  }

  /**
   * Copies the state into another binding, which may belong to another session. One without state
   * gets it declared as here; otherwise their state inputs must match.
   */
  public void forkStateInto(OrtIoBinding target) {
    allocateState(unused -> target.handle.after(RawBinding.forkState(number(), target.number())));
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
   * Lets go of all that is bound, or gives the binding back to its pool. It waits for a started
   * run, interrupted or not. A {@link #run} on another thread is not waited for, and finishes
   * first.
   */
  @Override
  public void close() {
    StartedRun run = lastStarted;
    try {
      if (run != null && !run.isCollected()) {
        run.awaitEndUninterruptibly();
        run.collect();
        if (!run.hasCallback()) {
          run.acknowledge();
        }
      }
    } finally {
      handle.close();
    }
  }

  /** Takes over the binding that a raw call makes. */
  void open(Scratch.Call opener) {
    handle.open(opener);
    session.handle.keepAlive();
  }

  /** Lets later runs read what a collected run failed to write, unless another has started. */
  @SuppressWarnings("ReferenceEquality") // A run has no other equality.
  void acknowledge(StartedRun run) {
    if (starting.tryLock()) {
      try {
        if (lastStarted == run) {
          long error = RawBinding.await(handle.getEvenIfClosed());
          if (!Errors.discardIf(error, Abi.CODE_CLOSED)) {
            handle.check(error);
          }
        }
      } finally {
        starting.unlock();
      }
    }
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

  private static LongUnaryOperator closer(BoundAnchors anchors, Runnable afterClose) {
    return number -> {
      long error = RawBinding.close(number);
      Reference.reachabilityFence(anchors); // A forgotten binding may still have had a run going.
      afterClose.run();
      return error;
    };
  }

  private void start(StartedRun run) {
    long number = enter();
    try {
      starting.lock();
      try {
        run.submit(number, FlightEvents.run(session, handle));
        lastStarted = run;
      } finally {
        starting.unlock();
      }
    } finally {
      leave();
    }
  }

  private void declareState(
      String output, String input, @Nullable OrtDeviceTensor initial, Options options) {
    allocateState(
        scratch ->
            RawBinding.bindState(
                number(),
                name(output),
                name(input),
                initial == null ? 0 : initial.handle.get(),
                options.toNative(scratch),
                options.count(),
                initial == null ? MemorySegment.NULL : initial.anchor.hold()));
    Reference.reachabilityFence(initial);
  }

  /** Makes a raw call that changes nothing when it fails, and so can be retried. */
  private void allocateState(Scratch.Call call) {
    MemoryPressure.check();
    try (Scratch scratch = Scratch.take()) {
      MemoryPressure.callWithRetry(call, scratch);
      handle.keepAlive();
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
