package dev.ortbind.internal;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URI;
import java.net.URLDecoder;
import java.nio.file.FileSystems;
import java.nio.file.Path;
import java.util.HexFormat;

/**
 * Paths on their way to and from the core.
 *
 * <p>Outside Windows a path is bytes. Its {@code toString} decodes them by the locale, which under
 * {@code LC_ALL=C} loses all but ASCII. Only its URI keeps them.
 */
public final class FilePaths {
  private static final boolean ON_WINDOWS = Platform.SYSTEM.equals("win");

  private FilePaths() {}

  /** Returns the bytes that name a file to the core. A relative path stays relative. */
  static byte[] encode(Path path) {
    String text = path.toString();
    if (ON_WINDOWS || isAscii(text) || !path.getFileSystem().equals(FileSystems.getDefault())) {
      return Texts.requireUnicode(text).getBytes(UTF_8);
    }
    String escaped = Path.of("/").resolve(path).toUri().getRawPath();
    // A folder's URI ends in a slash, and to URLDecoder a plus sign is a space.
    int end = escaped.length() - (escaped.endsWith("/") ? 1 : 0);
    String wanted = escaped.substring(path.isAbsolute() ? 0 : 1, end).replace("+", "%2B");
    return URLDecoder.decode(wanted, ISO_8859_1).getBytes(ISO_8859_1);
  }

  /** Takes a path of the core's that was read as ISO 8859-1, which keeps every byte. */
  public static Path decode(String latin1) {
    byte[] bytes = latin1.getBytes(ISO_8859_1);
    if (ON_WINDOWS || isAscii(latin1)) {
      return Path.of(new String(bytes, UTF_8));
    }
    String escaped = HexFormat.of().withPrefix("%").formatHex(bytes).replace("%2f", "/");
    if (escaped.startsWith("/")) {
      return Path.of(URI.create("file://" + escaped));
    }
    Path rooted = Path.of(URI.create("file:///" + escaped));
    return rooted.subpath(0, rooted.getNameCount());
  }

  /** Like {@link Path#of(URI)}, which goes by the locale unless the URI has three slashes. */
  public static Path of(URI file) {
    String text = file.toString();
    boolean oneSlash = text.startsWith("file:/") && !text.startsWith("file://");
    return Path.of(
        oneSlash && isAscii(text) ? URI.create(text.replaceFirst("file:", "file://")) : file);
  }

  private static boolean isAscii(String text) {
    return text.chars().allMatch(character -> character < 0x80);
  }
}
