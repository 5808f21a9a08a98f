package dev.ortbind.testing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ortbind.OrtNativeLibrary;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** A second JVM on the classes under test. */
public final class Jvm {
  private final List<String> flags = new ArrayList<>();
  private final List<String> classPath =
      new ArrayList<>(
          List.of(classesOf(OrtNativeLibrary.class).toString(), classesOf(Jvm.class).toString()));
  private final ProcessBuilder builder = new ProcessBuilder().redirectErrorStream(true);

  /** How it ended. */
  public record Exit(int status, String output) {
    /** Asserts success and returns the output. */
    public String ok() {
      assertThat(status).as(output).isZero();
      return output;
    }
  }

  public static Path classesOf(Class<?> type) {
    return Path.of(URI.create(type.getProtectionDomain().getCodeSource().getLocation().toString()));
  }

  public Jvm flag(String flag) {
    flags.add(flag);
    return this;
  }

  public Jvm with(Path entry) {
    classPath.add(entry.toString());
    return this;
  }

  public Jvm set(String variable, String value) {
    builder.environment().put(variable, value);
    return this;
  }

  public Jvm unset(String variable) {
    builder.environment().remove(variable);
    return this;
  }

  /** Starts a main class. Like all children of the tests, it inherits their environment. */
  public CompletableFuture<Exit> start(Class<?> main, String... arguments) {
    var command =
        new ArrayList<>(List.of(Path.of(System.getProperty("java.home"), "bin/java").toString()));
    command.addAll(
        List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:+ErrorFileToStdout"));
    command.addAll(
        List.of(
            "--enable-native-access=ALL-UNNAMED",
            "-cp",
            String.join(File.pathSeparator, classPath)));
    command.addAll(flags);
    command.add(main.getName());
    command.addAll(List.of(arguments));
    try {
      Path log = Files.createTempFile("ortbind-test", ".log");
      Process process = builder.command(command).redirectOutput(log.toFile()).start();
      return process
          .onExit()
          .completeOnTimeout(process, 2, TimeUnit.MINUTES)
          .thenApply(unused -> finish(process, log));
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  public Exit run(Class<?> main, String... arguments) {
    return start(main, arguments).join();
  }

  private static Exit finish(Process process, Path log) {
    boolean hung = process.isAlive();
    process.destroyForcibly();
    try {
      String output = Files.readString(log);
      Files.delete(log);
      return hung
          ? new Exit(-1, "it never ended: " + output)
          : new Exit(process.exitValue(), output);
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }
}
