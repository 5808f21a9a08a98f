package dev.ortbind.text;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertThrows;

import com.google.gson.Gson;
import dev.ortbind.OrtBindException;
import dev.ortbind.OrtNativeLibrary;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.function.Executable;

/**
 * The models, and Python's answers, that tools/dev/suites/text.py provides. A test tagged "cpu" is
 * too slow for a software driver, or uses no device.
 */
@Timeout(300)
abstract class TextTest {
  static final String DEVICE = variable("DEVICE");
  static final boolean ON_CPU = DEVICE.equals("cpu");

  @AfterAll
  static void leavesNothingAlive() {
    assertThat(OrtNativeLibrary.liveObjects()).isZero();
  }

  static Path file(String name) {
    return Path.of(variable(name));
  }

  static <T> T reference(String name, Class<T> type) {
    try {
      return new Gson().fromJson(Files.readString(file(name + "_REFERENCE")), type);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static void assertRefused(Executable call, String... words) {
    assertThat(assertThrows(OrtBindException.class, call).getMessage()).contains(words);
  }

  private static String variable(String name) {
    return Objects.requireNonNull(
        System.getenv("ORTBIND_TEST_" + name), name + " is not set: use ./dev test");
  }
}
