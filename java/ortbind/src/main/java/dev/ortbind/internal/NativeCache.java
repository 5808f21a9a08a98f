package dev.ortbind.internal;

import static java.nio.file.attribute.PosixFilePermission.GROUP_WRITE;
import static java.nio.file.attribute.PosixFilePermission.OTHERS_WRITE;

import dev.ortbind.OrtBindException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.nio.file.attribute.UserPrincipal;
import java.util.Optional;
import java.util.Set;

/**
 * The user's private folder of unpacked libraries.
 *
 * <p>It needs no lock: a file gets its name only once it is complete, and every process that writes
 * one name writes the same bytes.
 */
final class NativeCache {
  private NativeCache() {}

  /** The folder for one build of a library and for what must lie beside it. */
  static Path folderFor(String kind, Resource library) {
    try {
      return root().resolve(kind + "-" + library.hash());
    } catch (IOException failure) {
      throw failed("unpack " + library.fileName(), failure);
    }
  }

  /** Returns the library's file in a folder, writing it if it is missing or damaged. */
  static Path unpack(Resource library, Path folder) {
    Path file = folder.resolve(library.fileName());
    try {
      if (!library.hasContentsOf(file)) {
        Files.createDirectories(folder);
        write(library, folder, file);
      }
      return file;
    } catch (IOException failure) {
      throw failed("unpack " + file, failure);
    }
  }

  static OrtBindException failed(String action, IOException cause) {
    var exception =
        new OrtBindException(
            OrtBindException.Code.RUNTIME_UNAVAILABLE,
            "cannot %s: %s; -Dortbind.cache=FOLDER chooses where libraries are unpacked"
                .formatted(action, cause));
    exception.initCause(cause);
    return exception;
  }

  private static void write(Resource library, Path folder, Path file) throws IOException {
    Path partial = Files.createTempFile(folder, "partial", null);
    try {
      try (InputStream source = library.open();
          OutputStream target = Files.newOutputStream(partial)) {
        source.transferTo(target);
      }
      if (!library.hasContentsOf(partial)) {
        throw new IOException("its jar is damaged");
      }
      Files.move(partial, file, StandardCopyOption.ATOMIC_MOVE);
    } catch (IOException failure) {
      // Windows cannot replace a library that a faster process has written and loaded.
      if (!library.hasContentsOf(file)) {
        throw failure;
      }
    } finally {
      Files.deleteIfExists(partial);
    }
  }

  private static Path root() throws IOException {
    Optional<Path> chosen =
        Settings.property("ortbind.cache").or(() -> Settings.variable("ORTBIND_CACHE"));
    if (chosen.isPresent()) {
      return makePrivate(chosen.get().toAbsolutePath());
    }
    try {
      return makePrivate(userCaches().resolve("ortbind"));
    } catch (IOException noHome) {
      // Services and containers often have no home folder to write to.
      String user = System.getProperty("user.name", "").replaceAll("\\W", "_");
      Path temporary = Path.of(System.getProperty("java.io.tmpdir"), "ortbind-" + user);
      if (Files.isSymbolicLink(temporary)) {
        throw new IOException(temporary + " is a link", noHome);
      }
      return makePrivate(temporary.toAbsolutePath());
    }
  }

  private static Path userCaches() throws IOException {
    Optional<Path> home = Settings.property("user.home");
    Optional<Path> caches =
        switch (Platform.SYSTEM) {
          case "win" -> Settings.variable("LOCALAPPDATA");
          case "osx" -> home.map(path -> path.resolve("Library/Caches"));
          default ->
              Settings.variable("XDG_CACHE_HOME").or(() -> home.map(p -> p.resolve(".cache")));
        };
    return caches.filter(Path::isAbsolute).orElseThrow(() -> new IOException("no home folder"));
  }

  /** Creates a folder, or checks that nobody else can put code into the one that is there. */
  static Path makePrivate(Path folder) throws IOException {
    if (!folder.getFileSystem().supportedFileAttributeViews().contains("posix")) {
      return Files.createDirectories(folder);
    }
    Files.createDirectories(
        folder, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
    Set<PosixFilePermission> permissions = Files.getPosixFilePermissions(folder);
    if (permissions.contains(GROUP_WRITE) || permissions.contains(OTHERS_WRITE)) {
      throw new IOException("other users can write to " + folder);
    }
    if (!Files.getOwner(folder).equals(currentUser(folder))) {
      throw new IOException(folder + " belongs to another user");
    }
    return folder.toRealPath();
  }

  // In a container the user may have no name, so only a file can tell who we are.
  private static UserPrincipal currentUser(Path folder) throws IOException {
    Path self = Path.of("/proc/self");
    if (Files.exists(self) && !Files.isWritable(folder)) {
      return Files.getOwner(self); // A cache that was filled when a read-only image was built.
    }
    Path probe = Files.createTempFile(folder, "owner", null);
    try {
      return Files.getOwner(probe, LinkOption.NOFOLLOW_LINKS);
    } finally {
      Files.delete(probe);
    }
  }
}
