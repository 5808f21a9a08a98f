package dev.ortbind.adapter;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import ai.onnxruntime.OrtSession;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** Which ONNX Runtime a new process ends up with. Each one must also exit cleanly. */
@Tag("jar")
class StartTest {
  private static final String VERSION = Fixtures.variable("ORTBIND_TEST_OFFICIAL_VERSION");
  private static final String CLASS_PATH = System.getProperty("java.class.path");

  private final Path folder;

  StartTest(@TempDir Path folder) {
    this.folder = folder;
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void ortbindUsesTheCopyThatTheOfficialBindingLoaded() throws Exception {
    assertThat(start(CLASS_PATH, List.of(), "load-official", "open", "borrow", "copies"))
        .contains("open: [4.0, 6.0]", "borrow: [4.0, 6.0]", "copies: 1");
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void theOfficialBindingUsesTheCopyThatOrtbindLoaded() throws Exception {
    assertThat(start(CLASS_PATH, List.of(), "load-ortbind", "borrow", "open", "copies"))
        .contains("open: [4.0, 6.0]", "borrow: [4.0, 6.0]", "copies: 1");
  }

  @Test
  @Tag("cpu")
  void twoCopiesAreAnErrorEachTime() throws Exception {
    String other = "-Dortbind.onnxruntime=" + Fixtures.variable("ORTBIND_TEST_OTHER_LIBRARY");

    String output = start(CLASS_PATH, List.of(other), "load-official", "open", "borrow", "borrow");

    assertThat(output.lines().filter(line -> line.startsWith("borrow: ")))
        .hasSize(2)
        .allSatisfy(line -> assertThat(line).contains("RUNTIME_UNAVAILABLE", "libonnxruntime"));
  }

  @Test
  @Tag("cpu")
  void aJarThatIsTooOldIsNamedWithTheWayToOverrideIt() throws Exception {
    String old = Fixtures.variable("ORTBIND_TEST_TOO_OLD_JAR");

    assertThat(start(old + File.pathSeparator + CLASS_PATH, List.of(), "borrow"))
        .contains("RUNTIME_UNAVAILABLE", "1.22.0 is too old", "<dependencyManagement>", "Gradle");
  }

  @Test
  @Tag("cpu")
  void aJarWhoseFieldsDifferIsNamedWithTheWayToOverrideIt() throws Exception {
    Path patched = folder.resolve("classes/ai/onnxruntime/OrtSession.class");
    Files.createDirectories(patched.getParent());
    try (InputStream original = OrtSession.class.getResourceAsStream("OrtSession.class")) {
      // In the constant pool a name follows its length, so this renames just the field.
      String bytes = new String(original.readAllBytes(), StandardCharsets.ISO_8859_1);
      String renamed = bytes.replace("\0\6closed", "\0\6locked");
      Files.writeString(patched, renamed, StandardCharsets.ISO_8859_1);
    }
    String classPath = folder.resolve("classes") + File.pathSeparator + CLASS_PATH;

    assertThat(start(classPath, List.of(), "borrow"))
        .contains("RUNTIME_UNAVAILABLE", VERSION, "OrtSession.closed", "<dependencyManagement>");
  }

  private String start(String classPath, List<String> options, String... steps)
      throws IOException, InterruptedException {
    var command = new ArrayList<String>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(List.of("--enable-native-access=ALL-UNNAMED", "-XX:TieredStopAtLevel=1"));
    command.addAll(options);
    command.addAll(List.of("-cp", classPath, Start.class.getName()));
    command.addAll(List.of(steps));
    File log = folder.resolve("log").toFile();
    Process child =
        new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(log).start();
    try {
      assertThat(child.waitFor(5, TimeUnit.MINUTES)).as("the program ends").isTrue();
    } finally {
      child.destroyForcibly();
    }
    String output = Files.readString(log.toPath(), UTF_8);
    assertThat(child.exitValue()).as(output).isZero();
    return output;
  }
}
