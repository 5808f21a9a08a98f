package dev.ortbind;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.joining;

import dev.ortbind.internal.Abi;
import dev.ortbind.internal.FilePaths;
import dev.ortbind.internal.Handle;
import dev.ortbind.internal.OnnxRuntime;
import dev.ortbind.internal.Options;
import dev.ortbind.internal.RawSession;
import dev.ortbind.internal.Texts;
import java.lang.foreign.MemorySegment;
import java.net.URL;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A model loaded on a device. It serves any number of threads, each with its own {@link
 * OrtIoBinding}.
 *
 * {@snippet :
 * try (var session = IoBindingSession.builder(Path.of("model.onnx")).device("auto").open();
 *     var x = OrtDeviceTensor.of(new float[] {1, 2, 3}, 1, 3);
 *     var result = session.runWithBinding(Map.of("x", x), List.of("y"))) {
 *   float[] y = result.get("y").toFloatArray();
 * }
 * }
 */
public final class IoBindingSession implements AutoCloseable {
  final Handle handle;
  final PortNames names;
  private final String origin; // The path or URL of the model, or empty.
  private final @Nullable Runnable checkOpen;
  private final List<OrtPort> inputs;
  private final List<OrtPort> outputs;
  private final List<String> allOutputNames;
  private final List<OrtPort> initializers;
  private final Map<String, String> description;
  private final OrtDeviceMemorySpec memorySpec;

  private IoBindingSession(Consumer<Handle> opener, String origin, @Nullable Runnable checkOpen) {
    FlightEvents.prepare();
    this.origin = origin;
    this.handle = new Handle(IoBindingSession.class, RawSession::close);
    this.checkOpen = checkOpen;
    try {
      opener.accept(handle);
      long number = handle.get();
      inputs = OrtPort.list(number, Abi.ROLE_INPUT);
      outputs = OrtPort.list(number, Abi.ROLE_OUTPUT);
      allOutputNames = distinct(outputs.stream().map(OrtPort::name).toList());
      initializers = OrtPort.list(number, Abi.ROLE_INITIALIZER);
      names = new PortNames(List.of(inputs, outputs, initializers));
      description = Texts.pairs(handle.fetchTexts(RawSession::describe));
      memorySpec = new OrtDeviceMemorySpec(scratch -> RawSession.getMemory(number, scratch.out(0)));
    } catch (RuntimeException | Error failure) {
      handle.close();
      throw failure;
    }
    memorySpec.handle.lend();
    memorySpec.handle.silence();
  }

  /** The settings of a session. It can open any number of them. */
  public static final class Builder {
    private final ModelSource source;
    private final String origin;
    private final Options options = new Options();
    private String device = "cpu";

    private Builder(ModelSource source, String origin) {
      this.source = source;
      this.origin = origin;
    }

    /**
     * Chooses the {@linkplain OrtDevices device}, which is {@code cpu} by default. One that is not
     * there is an error; only {@code auto} falls back.
     */
    public Builder device(String device) {
      options.set("device", device);
      this.device = device;
      return this;
    }

    /** Replays runs as CUDA graphs, one for each set of shapes. Results are the same as without. */
    public Builder graphCapture(boolean on) {
      options.set("graph_capture", on);
      return this;
    }

    /** Bounds the captured graphs, at 16 by default. Further shapes run without one. */
    public Builder maxGraphs(int count) {
      options.set("max_graphs", count);
      return this;
    }

    /** Runs on the caller's {@code cudaStream_t}, which must outlive the session. */
    public Builder stream(MemorySegment cudaStream) {
      options.set("stream", cudaStream.address());
      return this;
    }

    /** Bounds the arena of a CUDA session. */
    public Builder memoryLimit(long bytes) {
      options.set("memory_limit", bytes);
      return this;
    }

    /**
     * Sets whether CUDA may round the float32 operands of products and convolutions to TF32, which
     * is faster and keeps about three digits. By default it may.
     */
    public Builder tf32(boolean on) {
      options.set("tf32", on);
      return this;
    }

    /** Keeps TensorRT's engines in a folder, which must be emptied when the model changes. */
    public Builder engineCache(Path folder) {
      options.set("engine_cache", folder);
      return this;
    }

    /** Keeps TensorRT's timings of kernels in a folder, which shortens later builds of engines. */
    public Builder timingCache(Path folder) {
      options.set("timing_cache", folder);
      return this;
    }

    /** Has TensorRT build one engine for a range of an input's shapes, tuned for the usual one. */
    public Builder shapeProfile(String input, long[] smallest, long[] usual, long[] largest) {
      options.set(
          "shape_profile",
          input,
          Stream.of(smallest, usual, largest)
              .map(shape -> LongStream.of(shape).mapToObj(Long::toString).collect(joining("x")))
              .collect(joining(",")));
      return this;
    }

    /** Sets the threads that work on one operator. By default there is one for each core. */
    public Builder intraOpThreads(int count) {
      options.set("intra_op_threads", count);
      return this;
    }

    /** Sets the threads of {@link #parallelExecution}. */
    public Builder interOpThreads(int count) {
      options.set("inter_op_threads", count);
      return this;
    }

    /** Uses the pools of {@link OrtNativeLibrary.Loader#sharedThreads}, and makes none. */
    public Builder sharedThreads(boolean on) {
      options.set("shared_threads", on);
      return this;
    }

    /** Runs independent operators at the same time. */
    public Builder parallelExecution(boolean on) {
      options.set("parallel_execution", on);
      return this;
    }

    /** Sets how far the graph is rewritten. */
    public Builder optimization(OrtOptimization level) {
      options.set("optimization", level);
      return this;
    }

    /** Saves the rewritten model, which loads faster next time. */
    public Builder optimizedModelPath(Path file) {
      options.set("optimized_model_path", file);
      return this;
    }

    /** Sets whether host memory that runs have used is kept for later ones. */
    public Builder cpuArena(boolean on) {
      options.set("cpu_arena", on);
      return this;
    }

    /** Sets whether a run's memory is planned from earlier runs of the same shapes. */
    public Builder memoryPattern(boolean on) {
      options.set("memory_pattern", on);
      return this;
    }

    /** Prefers kernels that give the same bits each time. */
    public Builder deterministic(boolean on) {
      options.set("deterministic", on);
      return this;
    }

    /** Says where the external weights of a model from memory or from a jar are. */
    public Builder externalDataDir(Path folder) {
      options.set("external_data_dir", folder);
      return this;
    }

    /** Adds a library of custom operators. */
    public Builder customOpLibrary(Path library) {
      options.add("custom_op_library", library);
      return this;
    }

    /** Profiles runs into a file whose name starts so, until {@link #endProfiling}. */
    public Builder profilePrefix(Path prefix) {
      options.set("profile_prefix", prefix);
      return this;
    }

    /** Sets how much ONNX Runtime logs about this session. */
    public Builder logLevel(OrtLogLevel level) {
      options.set("log_level", level);
      return this;
    }

    /** Names this session in ONNX Runtime's log. */
    public Builder logId(String id) {
      options.set("log_id", id);
      return this;
    }

    /** Fixes the free dimension of a name, which lets more be optimised. */
    public Builder dimension(String name, long size) {
      options.set("dimension", name, size);
      return this;
    }

    /** Fixes the free dimensions of a denotation, such as {@code DATA_BATCH}. */
    public Builder denotation(String denotation, long size) {
      options.set("denotation", denotation, size);
      return this;
    }

    /**
     * Adds the output {@code name}, which the model computes from another on its device. The
     * unreduced output is no longer one, unless {@link #keepUnreduced} says so.
     */
    public Builder reduce(String name, OrtReduction reduction) {
      options.set("reduce", name, reduction.toString());
      return this;
    }

    /** Sets whether the outputs that are {@linkplain #reduce reduced} stay outputs themselves. */
    public Builder keepUnreduced(boolean on) {
      options.set("keep_unreduced", on);
      return this;
    }

    /** Sets one of ONNX Runtime's session config entries. */
    public Builder config(String key, String value) {
      options.set("config", key, value);
      return this;
    }

    /** Sets an option of the device's execution provider. */
    public Builder providerOption(String key, String value) {
      options.set("provider", key, value);
      return this;
    }

    /** Loads the model. */
    public IoBindingSession open() {
      OnnxRuntime.loadFor(device);
      return new IoBindingSession(handle -> source.open(handle, options), origin, null);
    }
  }

  /** Starts a session on a model file. External weights are found beside it. */
  public static Builder builder(Path model) {
    return new Builder(ModelSource.of(model), model.toString());
  }

  /** Starts a session on a model from the class path, as {@link Class#getResource} finds it. */
  public static Builder builder(URL model) {
    Objects.requireNonNull(model, "the model's URL is null: is it on the class path?");
    return new Builder(ModelSource.of(model), model.getPath());
  }

  /** Starts a session on a model in memory, which is read by {@link Builder#open}. */
  public static Builder builder(byte[] model) {
    return builder(MemorySegment.ofArray(model));
  }

  /** Starts a session on a model in memory, which is read by {@link Builder#open}. */
  public static Builder builder(MemorySegment model) {
    return new Builder(ModelSource.of(model), "");
  }

  /**
   * Uses an {@code OrtSession*} of the loaded ONNX Runtime that stays its owner's.
   *
   * @param checkOpen throws if the owner has released the session. It is run before each call on
   *     this session, its bindings and its pools, but cannot protect a call in progress.
   */
  public static IoBindingSession borrowNative(MemorySegment ortSession, Runnable checkOpen) {
    checkOpen.run();
    return new IoBindingSession(wrap(ortSession, 0), "", checkOpen);
  }

  /**
   * Takes over an {@code OrtSession*} of the loaded ONNX Runtime, and releases it after its last
   * user. If it is refused, it stays the caller's.
   */
  public static IoBindingSession adoptNative(MemorySegment ortSession) {
    return new IoBindingSession(wrap(ortSession, 1), "", null);
  }

  /** Returns the inputs that a run needs, in the model's order. */
  public List<OrtPort> inputs() {
    number();
    return inputs;
  }

  /** Returns the outputs, in the model's order. */
  public List<OrtPort> outputs() {
    number();
    return outputs;
  }

  /** Returns the weights that an input of their name may override. */
  public List<OrtPort> initializers() {
    number();
    return initializers;
  }

  /** Returns the canonical name of the device, such as {@code cuda:0}; never {@code auto}. */
  public String device() {
    number();
    return deviceName();
  }

  /** Returns why {@code auto} chose the device, or an empty string if it was named. */
  public String deviceReason() {
    number();
    return description.getOrDefault("device_reason", "");
  }

  /** Returns what the model says about itself. */
  public OrtModelMetadata metadata() {
    number();
    return OrtModelMetadata.of(description);
  }

  /** Lends the memory of the device until the session closes. Closing it does nothing. */
  public OrtDeviceMemorySpec memorySpec() {
    number();
    return memorySpec;
  }

  /** Returns the state that {@link OrtIoBinding#bindKvCache} would find: inputs by their output. */
  public Map<String, String> statePairs() {
    checkOwner();
    return Texts.pairs(handle.fetchTexts(RawSession::getStatePairs));
  }

  /**
   * Runs the model once, leaving its results on the device. For a loop, an {@link OrtIoBinding}
   * that is kept is faster.
   *
   * @param inputs by name; they stay the caller's to close
   * @param outputNames what to fetch, or none for all
   */
  public OrtRunResult runWithBinding(
      Map<String, ? extends OrtBindValue> inputs, List<String> outputNames) {
    number();
    List<String> fetched = outputNames.isEmpty() ? allOutputNames : distinct(outputNames);
    return new OrtRunResult(fetched, OneShotRun.run(this, inputs, fetched, memorySpec.number()));
  }

  /** Returns what the allocator of the device reports, such as {@code in_use}. */
  public Map<String, Long> statistics() {
    checkOwner();
    return Texts.numbers(handle.fetchTexts(RawSession::getStatistics));
  }

  /** Has the next run give the unused part of the session's arena back when it ends. */
  public void shrink() {
    handle.check(RawSession.shrink(number()));
  }

  /** Stops what {@link Builder#profilePrefix} started, and returns the file that it wrote. */
  public Path endProfiling() {
    checkOwner();
    return FilePaths.decode(Texts.consume(handle.fetch(RawSession::endProfiling), ISO_8859_1)[0]);
  }

  /** Returns the {@code OrtSession*}, valid while this is open. */
  public MemorySegment nativePointer() {
    checkOwner();
    return handle.fetchPointer(RawSession::getNative);
  }

  /** Unloads the model once its bindings and pools are closed. Tensors outlive it. */
  @Override
  public void close() {
    try {
      handle.close();
    } finally {
      memorySpec.handle.release();
    }
  }

  /** Throws if this is borrowed from an owner who has released it. */
  void checkOwner() {
    if (checkOpen != null) {
      checkOpen.run();
    }
  }

  /** For events: the model's path, or else the name of its graph. It works after closing too. */
  String modelName() {
    return origin.isEmpty() ? description.getOrDefault("graph_name", "") : origin;
  }

  /** Like {@link #device}, but it works after closing too. */
  String deviceName() {
    return description.getOrDefault("device", "");
  }

  private long number() {
    checkOwner();
    return handle.get();
  }

  private static List<String> distinct(List<String> names) {
    return List.copyOf(names.size() > 1 ? new LinkedHashSet<>(names) : names);
  }

  private static Consumer<Handle> wrap(MemorySegment ortSession, int owned) {
    OnnxRuntime.loadWithProviders();
    return handle ->
        handle.open(scratch -> RawSession.wrapNative(ortSession, owned, scratch.out(0)));
  }
}
