package dev.ortbind;

import static dev.ortbind.testing.Fixtures.DEVICE;
import static dev.ortbind.testing.Fixtures.ON_CPU;
import static dev.ortbind.testing.Fixtures.eventually;
import static dev.ortbind.testing.Fixtures.file;
import static dev.ortbind.testing.Fixtures.rows;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ortbind.programs.ExitDuringRuns;
import dev.ortbind.programs.RunOnce;
import dev.ortbind.testing.Jvm;
import dev.ortbind.testing.OnCpu;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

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

  private static WeakReference<ClassLoader> usedAndDiscarded() throws Exception {
    try (URLClassLoader loader = isolated()) {
      assertThat(runIn(loader)).startsWith("[4.0, 6.0]");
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
    return (String)
        ((Supplier<?>) loader.loadClass(RunOnce.class.getName()).getConstructor().newInstance())
            .get();
  }
}
