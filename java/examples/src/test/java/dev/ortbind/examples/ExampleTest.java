package dev.ortbind.examples;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.Gson;
import dev.ortbind.IoBindingSession;
import dev.ortbind.OrtNativeLibrary;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Objects;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;

/**
 * The models, and Python's answers, that tools/dev/examples.py provides. A test tagged with a
 * target's name runs there; see that file.
 */
abstract class ExampleTest {
  static final String DEVICE = variable("ORTBIND_TEST_DEVICE");
  static final boolean ON_CPU = DEVICE.equals("cpu");

  record Outcome(int status, String output, String errors) {
    void assertRefused(String... words) {
      assertThat(errors).startsWith("error: ").contains(words).doesNotContain("\tat ");
      assertThat(status).isEqualTo(1);
    }
  }

  @AfterEach
  final void leavesNothingAlive() {
    assertThat(OrtNativeLibrary.liveObjects()).isZero();
  }

  static String variable(String name) {
    return Objects.requireNonNull(System.getenv(name), name + " is not set: use ./dev test");
  }

  static Path file(String name) {
    return Path.of(variable("ORTBIND_TEST_" + name));
  }

  static <T> T reference(String name, Class<T> type) {
    try {
      return new Gson().fromJson(Files.readString(file(name + "_REFERENCE")), type);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static IoBindingSession open(Path model) {
    return IoBindingSession.builder(model).device(DEVICE).open();
  }

  /** Runs a program on the device under test. */
  static Outcome run(Example example, Object... arguments) {
    return runOn(DEVICE, example, arguments);
  }

  static Outcome runOn(String device, Example example, Object... arguments) {
    var output = new StringWriter();
    var errors = new StringWriter();
    String[] words =
        Stream.concat(Stream.of("--device", device), Arrays.stream(arguments).map(String::valueOf))
            .toArray(String[]::new);
    int status = example.execute(new PrintWriter(output), new PrintWriter(errors), words);
    return new Outcome(status, output.toString(), errors.toString());
  }
}
