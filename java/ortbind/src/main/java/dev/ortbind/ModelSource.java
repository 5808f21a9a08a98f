package dev.ortbind;

import dev.ortbind.internal.FilePaths;
import dev.ortbind.internal.Handle;
import dev.ortbind.internal.Options;
import dev.ortbind.internal.RawSession;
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
  /** Has a blank handle take over a new session. */
  void open(Handle session, Options options);

  static ModelSource of(Path file) {
    if (!file.getFileSystem().equals(FileSystems.getDefault())) {
      return of(() -> Files.newInputStream(file), file.toUri().toString());
    }
    return (session, options) ->
        session.open(
            scratch -> {
              MemorySegment path = scratch.path(file);
              MemorySegment pairs = options.toNative(scratch);
              return CurrentGpu.apply(
                  () -> RawSession.open(path, pairs, options.count(), scratch.out(0)));
            });
  }

  static ModelSource of(URL url) {
    if (url.getProtocol().equals("file")) {
      try {
        return of(FilePaths.of(url.toURI())); // As a file, it finds external weights beside itself.
      } catch (URISyntaxException | IllegalArgumentException notAPath) {
        // Some class loaders give URLs that only they can open.
      }
    }
    return of(url::openStream, url.toString());
  }

  static ModelSource of(MemorySegment bytes) {
    if (!bytes.isNative()) {
      return (session, options) -> {
        try (Arena arena = Arena.ofConfined()) {
          of(arena.allocate(bytes.byteSize(), 8).copyFrom(bytes)).open(session, options);
        }
      };
    }
    return (session, options) ->
        session.open(
            scratch -> {
              MemorySegment pairs = options.toNative(scratch);
              return CurrentGpu.apply(
                  () ->
                      RawSession.openBytes(
                          bytes, bytes.byteSize(), pairs, options.count(), scratch.out(0)));
            });
  }

  private static ModelSource of(Opener opener, String name) {
    return (session, options) -> {
      try (InputStream stream = opener.open()) {
        of(MemorySegment.ofArray(stream.readAllBytes())).open(session, options);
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
