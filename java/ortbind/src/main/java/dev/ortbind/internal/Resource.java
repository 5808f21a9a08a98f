package dev.ortbind.internal;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.module.FindException;
import java.lang.module.ModuleFinder;
import java.lang.module.ModuleReader;
import java.lang.module.ModuleReference;
import java.net.JarURLConnection;
import java.net.URI;
import java.net.URL;
import java.net.URLConnection;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.DigestInputStream;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.jar.JarEntry;
import java.util.zip.CRC32;
import java.util.zip.CheckedInputStream;
import org.jspecify.annotations.Nullable;

/** A native library inside a jar. */
final class Resource {
  // Inflating ONNX Runtime at each start to hash it would take seconds for a GPU build, so files
  // above this size go by the checksum that their jar records.
  private static final long LARGE = 8 << 20;
  private static final String CHECKSUM = "crc-";

  private final URL url;
  private final String fileName;
  private @Nullable String hash;

  Resource(URL url, String fileName) {
    this.url = url;
    this.fileName = fileName;
  }

  static Optional<Resource> find(String name) {
    return findAll(name).stream().findFirst();
  }

  /** Every copy, in the order of the class path. */
  static List<Resource> findAll(String name) {
    var urls = new ArrayList<URL>();
    try {
      addFrom(Resource.class.getClassLoader(), name, urls);
      addFrom(Thread.currentThread().getContextClassLoader(), name, urls);
      if (urls.isEmpty()) {
        addFromModulePath(name, urls);
      }
    } catch (IOException failure) {
      throw NativeCache.failed("look for " + name, failure);
    }
    String fileName = name.substring(name.lastIndexOf('/') + 1);
    return urls.stream().map(url -> new Resource(url, fileName)).toList();
  }

  String fileName() {
    return fileName;
  }

  /** Whether both are in the same folder of the same jar. */
  boolean isBeside(Resource other) {
    return folder().equals(other.folder());
  }

  InputStream open() throws IOException {
    return url.openStream();
  }

  /** Names the contents. It can be part of a file name. */
  String hash() throws IOException {
    if (hash == null) {
      URLConnection connection = url.openConnection();
      JarEntry entry = connection instanceof JarURLConnection jar ? jar.getJarEntry() : null;
      hash =
          entry != null && entry.getSize() > LARGE && entry.getCrc() >= 0
              ? checksum(entry.getCrc(), entry.getSize())
              : sha256(connection.getInputStream());
    }
    return hash;
  }

  boolean hasContentsOf(Path file) throws IOException {
    if (!Files.isRegularFile(file)) {
      return false;
    }
    String expected = hash();
    InputStream contents = Files.newInputStream(file);
    return expected.equals(expected.startsWith(CHECKSUM) ? checksum(contents) : sha256(contents));
  }

  private String folder() {
    String location = url.toExternalForm();
    return location.substring(0, location.lastIndexOf('/'));
  }

  private static void addFrom(@Nullable ClassLoader loader, String name, List<URL> urls)
      throws IOException {
    if (loader != null) {
      urls.addAll(Collections.list(loader.getResources(name)));
    }
  }

  // Nothing requires a jar that is a mere carrier, so no class loader sees it on the module path.
  private static void addFromModulePath(String name, List<URL> urls) throws IOException {
    for (String entry : System.getProperty("jdk.module.path", "").split(File.pathSeparator, -1)) {
      if (entry.isEmpty()) {
        continue;
      }
      try {
        for (ModuleReference module : ModuleFinder.of(Path.of(entry)).findAll()) {
          try (ModuleReader reader = module.open()) {
            Optional<URI> found = reader.find(name);
            if (found.isPresent()) {
              urls.add(found.get().toURL());
            }
          }
        }
      } catch (FindException notAModule) {
        // Then it is not the carrier either.
      }
    }
  }

  private static String checksum(InputStream contents) throws IOException {
    try (var checked = new CheckedInputStream(contents, new CRC32())) {
      long size = checked.transferTo(OutputStream.nullOutputStream());
      return checksum(checked.getChecksum().getValue(), size);
    }
  }

  private static String checksum(long crc, long size) {
    return CHECKSUM + HexFormat.of().toHexDigits((int) crc) + "-" + size;
  }

  private static String sha256(InputStream contents) throws IOException {
    try (contents;
        var digesting = new DigestInputStream(contents, MessageDigest.getInstance("SHA-256"))) {
      digesting.transferTo(OutputStream.nullOutputStream());
      return HexFormat.of().formatHex(digesting.getMessageDigest().digest());
    } catch (NoSuchAlgorithmException impossible) {
      throw new AssertionError("every JDK has SHA-256", impossible);
    }
  }
}
