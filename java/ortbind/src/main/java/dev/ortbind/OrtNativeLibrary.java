package dev.ortbind;

import dev.ortbind.internal.Abi;
import dev.ortbind.internal.Core;
import dev.ortbind.internal.Errors;
import dev.ortbind.internal.Leaks;
import dev.ortbind.internal.OnnxRuntime;
import dev.ortbind.internal.Options;
import dev.ortbind.internal.RawLibrary;
import dev.ortbind.internal.RawRuntime;
import dev.ortbind.internal.Scratch;
import dev.ortbind.internal.Texts;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.List;

/**
 * The process's one ONNX Runtime library, and what ortbind holds in it.
 *
 * <p>It is loaded at first use, from the first of these: {@link Loader#library}, the system
 * property {@code ortbind.onnxruntime}, the variable {@code ORTBIND_ONNXRUNTIME}, a copy already in
 * the process, the official {@code onnxruntime} or {@code onnxruntime_gpu} jar, and the system's
 * search path.
 */
public final class OrtNativeLibrary {
  private OrtNativeLibrary() {}

  /** Settings that only count before ONNX Runtime is loaded. */
  public static final class Loader {
    private final Options options = new Options();

    private Loader() {}

    /** Names the library's file, or the folder that holds it. */
    public Loader library(Path path) {
      options.set("library", path);
      return this;
    }

    /**
     * Sets how much ONNX Runtime writes to standard error. {@code ERROR} and {@code FATAL} also
     * silence ortbind's own warnings.
     */
    public Loader logLevel(OrtLogLevel level) {
      options.set("log_level", level);
      return this;
    }

    /**
     * Creates the thread pools for sessions with {@link IoBindingSession.Builder#sharedThreads}.
     */
    public Loader sharedThreads(int intraOpThreads, int interOpThreads) {
      options.set("intra_op_threads", intraOpThreads);
      options.set("inter_op_threads", interOpThreads);
      return this;
    }

    /** Loads it. Once loaded, asking for another library or other pools is an error. */
    public void load() {
      OnnxRuntime.load(options);
    }
  }

  /** Starts the settings for loading ONNX Runtime. */
  public static Loader loader() {
    return new Loader();
  }

  /**
   * Uses an ONNX Runtime that other code has loaded. It is an error if a different one is in use.
   *
   * @param api its {@code OrtApi*}, which cannot be checked
   * @param apiVersion the version that this table was asked for
   */
  public static void adopt(MemorySegment api, int apiVersion) {
    OnnxRuntime.adopt(api, apiVersion);
  }

  /** Returns ONNX Runtime's version, such as {@code 1.29.0}. */
  public static String version() {
    return OnnxRuntime.describe("version");
  }

  /** Returns ONNX Runtime's file. */
  public static Path path() {
    return OnnxRuntime.path();
  }

  /** Returns the version of ONNX Runtime's C API that is in use. */
  public static int apiVersion() {
    return Integer.parseInt(OnnxRuntime.describe("api_version"));
  }

  /** Returns the execution providers that ONNX Runtime was built with. */
  public static List<String> providers() {
    return List.of(OnnxRuntime.describe("providers").split(",", -1));
  }

  /** Returns the version of ortbind's own native library. */
  public static String coreVersion() {
    Core.load();
    return Texts.read(RawLibrary.getVersion());
  }

  /** Returns the {@code OrtApi*}, valid for the life of the process. */
  public static MemorySegment nativeApi() {
    return pointer(0);
  }

  /** Returns the {@code OrtEnv*}, valid for the life of the process. */
  public static MemorySegment nativeEnvironment() {
    return pointer(1);
  }

  /** Counts native objects, also closed ones that a child or a run still keeps alive. */
  public static long liveObjects() {
    return counter(Abi.COUNTER_LIVE_OBJECTS);
  }

  /** Returns the bytes of all live tensors and buffers, except wrapped ones. */
  public static long liveBytes() {
    return counter(Abi.COUNTER_LIVE_BYTES);
  }

  /** Counts the tensors and buffers that ortbind has allocated so far. */
  public static long allocations() {
    return counter(Abi.COUNTER_ALLOCATIONS);
  }

  /**
   * Has objects made from now on remember their stack, for the report should they never be closed.
   * That costs microseconds each. {@code -Dortbind.traceLeaks=true} turns it on from the start.
   */
  public static void traceLeaks(boolean on) {
    Leaks.setTracing(on);
  }

  static long counter(int counter) {
    Core.load();
    return Scratch.fetch(out -> RawRuntime.getCounter(counter, out));
  }

  private static MemorySegment pointer(int index) {
    OnnxRuntime.load();
    try (Scratch scratch = Scratch.take()) {
      Errors.check(RawRuntime.getNative(scratch.out(0), scratch.out(1)));
      return MemorySegment.ofAddress(scratch.getLong(index));
    }
  }
}
