package dev.ortbind.internal;

import dev.ortbind.OrtBindException;
import dev.ortbind.OrtBindException.Code;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/** Finds and loads ortbind's own native library. */
public final class Core {
  private static final String FILE = System.mapLibraryName("ortbind");
  private static final ReentrantLock LOCK = new ReentrantLock();
  private static volatile @Nullable SymbolLookup symbols;

  private Core() {}

  /**
   * Must come before the first raw call. A failure is an exception that says why, and can be
   * retried.
   */
  public static SymbolLookup load() {
    SymbolLookup loaded = symbols;
    return loaded != null ? loaded : loadOnce();
  }

  static MemorySegment symbol(String name) {
    return load()
        .find(name)
        .orElseThrow(() -> new UnsatisfiedLinkError(FILE + " is older than this jar: no " + name));
  }

  private static SymbolLookup loadOnce() {
    LOCK.lock();
    try {
      SymbolLookup loaded = symbols;
      if (loaded == null) {
        loaded = open(locate());
        symbols = loaded;
      }
      return loaded;
    } finally {
      LOCK.unlock();
    }
  }

  private static Path locate() {
    return Settings.property("ortbind.library")
        .or(() -> Settings.variable("ORTBIND_LIBRARY"))
        .map(path -> Files.isDirectory(path) ? path.resolve(FILE) : path)
        .orElseGet(Core::unpack);
  }

  private static Path unpack() {
    // Shading may have moved the package, and the resources with it.
    String folder = OrtBindException.class.getPackageName().replace('.', '/');
    String name = String.join("/", folder, "native", Platform.NAME, FILE);
    Resource packaged =
        Resource.find(name)
            .orElseThrow(
                () ->
                    unavailable(
                        "no jar has %s; build the core and name it with -Dortbind.library=PATH"
                            .formatted(name)));
    return NativeCache.unpack(packaged, NativeCache.folderFor("core", packaged));
  }

  private static SymbolLookup open(Path file) {
    if (!Files.isRegularFile(file)) {
      throw unavailable(file + " does not exist; check -Dortbind.library and ORTBIND_LIBRARY");
    }
    SymbolLookup library;
    try {
      // Never unloaded: the core's threads and ONNX Runtime outlive any class loader.
      library = SymbolLookup.libraryLookup(file.toAbsolutePath(), Arena.global());
    } catch (IllegalArgumentException refused) {
      throw unavailable(
          "the system refuses %s; is it built for %s, on a file system that allows programs?"
              .formatted(file, Platform.NAME));
    }
    if (library.find("ortbind_library_get_version").isEmpty()) {
      throw unavailable(file + " is another library");
    }
    return library;
  }

  private static OrtBindException unavailable(String reason) {
    return new OrtBindException(Code.RUNTIME_UNAVAILABLE, "cannot load ortbind's core: " + reason);
  }
}
