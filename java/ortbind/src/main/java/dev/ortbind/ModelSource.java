package dev.ortbind;

import dev.ortbind.internal.Options;
import dev.ortbind.internal.RawSession;
import dev.ortbind.internal.Scratch;
import java.io.IOException;
import java.io.InputStream;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.net.URISyntaxException;
import java.net.URL;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;

/** Where a model comes from. */
@FunctionalInterface
interface ModelSource {
  /** Returns the handle of a new session. */
  long open(Options options);

  static ModelSource of(Path file) {
    if (!file.getFileSystem().equals(FileSystems.getDefault())) {
      return of(() -> Files.newInputStream(file), file.toUri().toString());
    }
    return options -> {
      try (Scratch scratch = Scratch.take()) {
        MemorySegment path = scratch.text(file.toString());
        MemorySegment pairs = options.toNative(scratch);
        return CurrentGpu.apply(
            () -> scratch.result(RawSession.open(path, pairs, options.count(), scratch.out(0))));
      }
    };
  }

  static ModelSource of(URL url) {
    if (url.getProtocol().equals("file")) {
      try {
        return of(Path.of(url.toURI())); // As a file, it finds external weights beside itself.
      } catch (URISyntaxException | IllegalArgumentException notAPath) {
        // Some class loaders give URLs that only they can open.
      }
    }
    return of(url::openStream, url.toString());
  }

  static ModelSource of(MemorySegment bytes) {
    if (!bytes.isNative()) {
      return options -> {
        try (Arena arena = Arena.ofConfined()) {
          return of(arena.allocate(bytes.byteSize(), 8).copyFrom(bytes)).open(options);
        }
      };
    }
    return options -> {
      try (Scratch scratch = Scratch.take()) {
        MemorySegment pairs = options.toNative(scratch);
        return CurrentGpu.apply(
            () ->
                scratch.result(
                    RawSession.openBytes(
                        bytes, bytes.byteSize(), pairs, options.count(), scratch.out(0))));
      }
    };
  }

  private static ModelSource of(Opener opener, String name) {
    return options -> {
      try (InputStream stream = opener.open()) {
        return of(MemorySegment.ofArray(stream.readAllBytes())).open(options);
      } catch (IOException failure) {
        var exception =
            new OrtBindException(
                OrtBindException.Code.INVALID_MODEL,
                "cannot read the model %s: %s".formatted(name, failure));
        exception.initCause(failure);
        throw exception;
      }
    };
  }

  /** A stream that is opened anew for each session. */
  @FunctionalInterface
  interface Opener {
    InputStream open() throws IOException;
  }
}
