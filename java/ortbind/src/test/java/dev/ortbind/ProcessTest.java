package dev.ortbind;

import static dev.ortbind.testing.Fixtures.DEVICE;
import static dev.ortbind.testing.Fixtures.ON_CPU;
import static dev.ortbind.testing.Fixtures.eventually;
import static dev.ortbind.testing.Fixtures.file;
import static dev.ortbind.testing.Fixtures.rows;
import static dev.ortbind.testing.Fixtures.variable;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ortbind.programs.ExitDuringRuns;
import dev.ortbind.programs.NonAsciiPaths;
import dev.ortbind.programs.RunAsync;
import dev.ortbind.programs.RunOnce;
import dev.ortbind.testing.Jvm;
import dev.ortbind.testing.OnCpu;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.net.URI;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

class ProcessTest {
  @Test
  void exitingDuringRunsNeverCrashes() {
    // Starting on a device takes seconds.
    int times = ON_CPU ? 50 : 4;
    for (int i = 0; i < times; i += 2) {
      var pair = List.of(startExiting(1 + 4 * i), startExiting(3 + 4 * i));
      for (CompletableFuture<Jvm.Exit> child : pair) {
        assertThat(child.join().status()).as(child.join().output()).isEqualTo(7);
      }
    }
  }

  @Test
  void twoClassLoadersShareOneRuntime() throws Exception {
    OrtDeviceTensor ours = rows(1, 2);
    try (URLClassLoader first = isolated();
        URLClassLoader second = isolated()) {
      assertThat(List.of(runIn(first), runIn(second), runIn(first)))
          .containsOnly("[4.0, 6.0] " + OrtNativeLibrary.path());
    }
    assertThat(ours.toFloatArray()).containsExactly(1, 2);
  }

  @Test
  @OnCpu
  void aDiscardedClassLoaderIsCollected() throws Exception {
    WeakReference<ClassLoader> loader = usedAndDiscarded();
    eventually(
        "collection",
        () -> {
          System.gc();
          return loader.refersTo(null);
        });
    assertThat(new RunOnce().get()).startsWith("[4.0, 6.0]");
  }

  @Test
  @OnCpu
  @EnabledOnOs(OS.LINUX)
  void pathsThatTheLocaleCannotSpellStillWork(@TempDir Path parent) throws IOException {
    // "modèle +%", then a byte that is not even UTF-8.
    URI uri = URI.create(parent.toUri() + "mod%C3%A8le%20+%25%FF");
    Path folder = Files.createDirectory(Path.of(uri));
    for (String name :
        List.of(
            "external/linear.onnx",
            "external/weights.bin",
            "gated.onnx",
            "lora.onnx",
            "lora.onnx_adapter")) {
      Files.copy(file(name), folder.resolve(file(name).getFileName()));
    }
    Files.copy(Path.of(variable("ORTBIND_TEST_OPERATORS")), folder.resolve("operators.so"));
    Files.createSymbolicLink(folder.resolve("libonnxruntime.so"), OrtNativeLibrary.path());
    assertThat(new Jvm().set("LC_ALL", "C").run(NonAsciiPaths.class, uri.toString()).ok().lines())
        .containsSubsequence(
            "library true",
            "file [4.0, 6.0]",
            "relative [4.0, 6.0]",
            "url [4.0, 6.0]",
            "weights [4.0, 6.0]",
            "operators [4.0, 6.0]",
            "adapter [24.0, 206.0]",
            "written true true",
            "written true true");
  }

  private static WeakReference<ClassLoader> usedAndDiscarded() throws Exception {
    try (URLClassLoader loader = isolated()) {
      assertThat(runIn(loader)).startsWith("[4.0, 6.0]");
      assertThat(runIn(loader, RunAsync.class)).isEqualTo("[4.0, 6.0]");
      return new WeakReference<>(loader);
    }
  }

  private static CompletableFuture<Jvm.Exit> startExiting(int runs) {
    return new Jvm()
        .start(ExitDuringRuns.class, file("linear.onnx").toString(), DEVICE, String.valueOf(runs));
  }

  private static URLClassLoader isolated() throws IOException {
    URL[] classes = {
      Jvm.classesOf(OrtIoBinding.class).toUri().toURL(),
      Jvm.classesOf(RunOnce.class).toUri().toURL()
    };
    return new URLClassLoader(classes, ClassLoader.getPlatformClassLoader());
  }

  private static String runIn(ClassLoader loader) throws ReflectiveOperationException {
    return runIn(loader, RunOnce.class);
  }

  private static String runIn(ClassLoader loader, Class<?> program)
      throws ReflectiveOperationException {
    return (String)
        ((Supplier<?>) loader.loadClass(program.getName()).getConstructor().newInstance()).get();
  }
}
