package dev.ortbind.internal;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ortbind.OrtBindException;
import java.lang.foreign.MemorySegment;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.locks.ReentrantLock;

/** Has the core load ONNX Runtime, offering it the official jar's. */
public final class OnnxRuntime {
  private static final ReentrantLock LOCK = new ReentrantLock();
  private static volatile boolean loaded;
  private static volatile boolean providersUnpacked;

  private OnnxRuntime() {}

  /** Must come before any raw call that needs ONNX Runtime, or the core would not see the jar. */
  public static void load() {
    if (!loaded) {
      load(new Options());
    }
  }

  /** Takes the options of {@code ortbind_runtime_load}. */
  public static void load(Options given) {
    Core.load();
    Options options = given.copy();
    LOCK.lock();
    try (Scratch scratch = Scratch.take()) {
      if (!options.has("library")) {
        Settings.property("ortbind.onnxruntime").ifPresent(path -> options.set("library", path));
      }
      boolean chosen = options.has("library") || RawRuntime.isChosen() != 0;
      Optional<Path> packaged =
          chosen ? Optional.empty() : OfficialBinding.configuredLibrary().or(Carrier::unpack);
      packaged.ifPresent(path -> options.set("packaged_library", path));
      long error = RawRuntime.load(options.toNative(scratch), options.count());
      if (error != 0) {
        RuntimeException failure = Errors.toException(error);
        throw chosen ? failure : suggestJar(failure, packaged.isPresent());
      }
      OfficialBinding.share(loadedPath());
      loaded = true;
    } finally {
      LOCK.unlock();
    }
  }

  public static void adopt(MemorySegment api, int version) {
    Core.load();
    Errors.check(RawRuntime.adopt(api, version));
    loaded = true;
  }

  /** Like {@link #load()}, before a call that may use a device or memory of this name. */
  public static void loadFor(String device) {
    if (device.equals("cpu")) {
      load();
    } else {
      loadWithProviders();
    }
  }

  /** Like {@link #load()}, before a call that may use a GPU. */
  public static void loadWithProviders() {
    if (!providersUnpacked) {
      OfficialBinding.unpackProviders(path());
      providersUnpacked = true;
    }
  }

  /** One entry of {@code ortbind_runtime_describe}. */
  public static String describe(String key) {
    load();
    return describeLoaded(key, UTF_8);
  }

  /** The library's file. */
  public static Path path() {
    load();
    return loadedPath();
  }

  private static Path loadedPath() {
    return FilePaths.decode(describeLoaded("path", ISO_8859_1));
  }

  private static String describeLoaded(String key, Charset encoding) {
    String[] texts = Texts.consume(Scratch.fetch(RawRuntime::describe), encoding);
    return Objects.requireNonNull(Texts.pairs(List.of(texts)).get(key));
  }

  private static RuntimeException suggestJar(RuntimeException failure, boolean hasJar) {
    if (!(failure instanceof OrtBindException known)
        || known.code() != OrtBindException.Code.RUNTIME_UNAVAILABLE) {
      return failure;
    }
    String advice =
        hasJar
            ? "If a framework has brought an older com.microsoft.onnxruntime:onnxruntime, declare a"
                + " newer version of it in your own build."
            : "No jar has ONNX Runtime for %s either: add com.microsoft.onnxruntime:onnxruntime or"
                    .formatted(Platform.NAME)
                + " onnxruntime_gpu, or name a library with -Dortbind.onnxruntime=PATH.";
    return new OrtBindException(known.code(), known.getMessage() + "\n" + advice);
  }
}
