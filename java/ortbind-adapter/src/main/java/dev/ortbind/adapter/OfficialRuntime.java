package dev.ortbind.adapter;

import ai.onnxruntime.OrtEnvironment;
import dev.ortbind.OrtBindException;
import dev.ortbind.OrtBindException.Code;
import dev.ortbind.OrtNativeLibrary;
import java.lang.reflect.InaccessibleObjectException;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Puts ortbind on the official binding's ONNX Runtime, or says why that cannot be done. */
final class OfficialRuntime {
  private static final int OLDEST = 23;
  private static final int NEWEST_TESTED = 29;
  private static final Pattern VERSION = Pattern.compile("1\\.(\\d{1,4})\\..*");
  private static final String HOW_TO_OVERRIDE =
      """
      The adapter is tested with 1.%d to 1.%d. If a framework such as DJL, LangChain4j or Spring \
      AI pinned this version, override it. In Maven, give com.microsoft.onnxruntime:onnxruntime \
      (or onnxruntime_gpu) the version 1.%2$d.0 under <dependencyManagement>. In Gradle, add \
      implementation("com.microsoft.onnxruntime:onnxruntime:1.%2$d.0!!").\
      """
          .formatted(OLDEST, NEWEST_TESTED);

  private static volatile @Nullable Internals joined;

  private OfficialRuntime() {}

  /** A failure is not remembered, so that every call gets the message that explains it. */
  static Internals join() {
    Internals known = joined;
    if (known == null) {
      // Threads that race here do the same harmless work.
      known = connect();
      joined = known;
    }
    return known;
  }

  private static Internals connect() {
    OrtEnvironment environment = OrtEnvironment.getEnvironment();
    String version = versionOf(environment);
    Matcher numbers = VERSION.matcher(version);
    // The minor version of a library is also that of its C API.
    int apiVersion = numbers.matches() ? Integer.parseInt(numbers.group(1)) : 0;
    if (apiVersion < OLDEST) {
      throw unsupported(version, "is too old, or of an unknown series");
    }
    Internals official = findInternals(environment, version);
    OrtNativeLibrary.adopt(official.api(), apiVersion);
    // Each copy of the library has one environment.
    if (OrtNativeLibrary.nativeEnvironment().address() != official.environment().address()) {
      throw new OrtBindException(
          Code.RUNTIME_UNAVAILABLE,
          "the official binding uses another ONNX Runtime (%s) than ortbind (%s, from %s)"
              .formatted(version, OrtNativeLibrary.version(), OrtNativeLibrary.path()));
    }
    return official;
  }

  private static String versionOf(OrtEnvironment environment) {
    try {
      return environment.getVersion();
    } catch (NoSuchMethodError veryOld) {
      String declared = OrtEnvironment.class.getPackage().getImplementationVersion();
      throw unsupported(Objects.requireNonNullElse(declared, "of unknown version"), "is too old");
    }
  }

  private static Internals findInternals(OrtEnvironment environment, String version) {
    try {
      return new Internals(environment);
    } catch (ReflectiveOperationException | InaccessibleObjectException failure) {
      OrtBindException refusal =
          unsupported(version, "is not built as the adapter expects (" + failure + ")");
      refusal.initCause(failure);
      throw refusal;
    }
  }

  private static OrtBindException unsupported(String version, String problem) {
    return new OrtBindException(
        Code.RUNTIME_UNAVAILABLE,
        "the official onnxruntime jar %s %s. %s".formatted(version, problem, HOW_TO_OVERRIDE));
  }
}
