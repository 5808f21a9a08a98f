package dev.ortbind;

import static dev.ortbind.ElementType.FLOAT32;
import static dev.ortbind.OrtBindException.Code.DEVICE_UNAVAILABLE;
import static dev.ortbind.OrtBindException.Code.INVALID_MODEL;
import static dev.ortbind.OrtBindException.Code.UNKNOWN_NAME;
import static dev.ortbind.testing.Fixtures.DEVICE;
import static dev.ortbind.testing.Fixtures.assertClosed;
import static dev.ortbind.testing.Fixtures.assertRefused;
import static dev.ortbind.testing.Fixtures.bind;
import static dev.ortbind.testing.Fixtures.device;
import static dev.ortbind.testing.Fixtures.file;
import static dev.ortbind.testing.Fixtures.open;
import static dev.ortbind.testing.Fixtures.read;
import static dev.ortbind.testing.Fixtures.rows;
import static dev.ortbind.testing.Fixtures.variable;
import static dev.ortbind.testing.LeakCheck.own;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ortbind.testing.Fixtures;
import dev.ortbind.testing.OnCpu;
import dev.ortbind.testing.Segments;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.net.URI;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SessionTest {
  private static void assertLinear(IoBindingSession.Builder builder) {
    try (IoBindingSession session = builder.device(DEVICE).open();
        OrtRunResult result = session.runWithBinding(Map.of("x", rows(1, 1)), List.of("y"))) {
      assertThat(result.get("y").toFloatArray()).containsExactly(4, 6);
    }
  }

  @Test
  void aSessionDescribesItsModel() {
    IoBindingSession session = open("described");
    OrtPort x = session.inputs().getFirst();
    assertThat(x).hasToString("x: float32[n, 2]");
    assertThat(x.kind()).isEqualTo(OrtValueKind.TENSOR);
    assertThat(x.elementType()).isEqualTo(FLOAT32);
    assertThat(x.shape()).containsExactly(-1, 2);
    assertThat(x.dimensionNames()).containsExactly("n", "");
    assertThat(x.memoryName()).isEqualTo(device().name());
    assertThat(session.outputs()).extracting(OrtPort::name).containsExactly("y");
    assertThat(session.device()).isEqualTo(device().name());
    assertThat(session.metadata())
        .isEqualTo(
            new OrtModelMetadata(
                "the tests",
                "described",
                "dev.ortbind",
                "A model that describes itself",
                "One product",
                7,
                Map.of("licence", "none", "größe", "小")));
    assertThat(open("identity").inputs().getFirst().hasRank()).isFalse();
  }

  @Test
  void autoSaysWhatItChoseAndWhy() {
    IoBindingSession session = own(Fixtures.builder("linear").device("auto").open());
    assertThat(session.device()).isEqualTo(device().name());
    assertThat(session.deviceReason()).isNotEmpty();
  }

  @Test
  void aModelLoadsFromMemoryAJarOrAUrl(@TempDir Path folder) throws IOException {
    byte[] bytes = Files.readAllBytes(file("linear.onnx"));
    assertLinear(IoBindingSession.builder(bytes));
    assertLinear(IoBindingSession.builder(Segments.bytes(Arena.ofAuto(), bytes)));
    Path jar = folder.resolve("größe 1.jar");
    try (FileSystem zip = FileSystems.newFileSystem(jar, Map.of("create", "true"))) {
      assertLinear(IoBindingSession.builder(Files.write(zip.getPath("model.onnx"), bytes)));
    }
    try (var loader = new URLClassLoader(new URL[] {jar.toUri().toURL()}, null)) {
      assertLinear(
          IoBindingSession.builder(Objects.requireNonNull(loader.getResource("model.onnx"))));
    }
    URL missing = URI.create("jar:" + jar.toUri() + "!/other.onnx").toURL();
    assertRefused(INVALID_MODEL, IoBindingSession.builder(missing)::open, "other.onnx");
  }

  @Test
  void externalWeightsAreFoundBesideAFileOrInANamedFolder() throws IOException {
    Path model = file("external/linear.onnx");
    assertLinear(IoBindingSession.builder(model.toUri().toURL()));
    assertLinear(
        IoBindingSession.builder(Files.readAllBytes(model)).externalDataDir(file("external")));
  }

  @ParameterizedTest
  @ValueSource(strings = {"absent", "truncated", "not_onnx", "empty", "missing_weights"})
  void aBadModelIsNamed(String name) {
    assertRefused(INVALID_MODEL, Fixtures.builder(name)::open, name + ".onnx");
  }

  @Test
  void aMissingDeviceIsAnErrorNotAFallback() {
    assertRefused(
        DEVICE_UNAVAILABLE, Fixtures.builder("linear").device("directml:0")::open, "directml");
  }

  @Test
  void tensorRtsOptionsAreCheckedAndRefusedOnOtherDevices(@TempDir Path folder) {
    long[] one = {1, 2};
    long[] eight = {8, 2};
    for (var builder :
        List.of(
            Fixtures.builder("linear").engineCache(folder),
            Fixtures.builder("linear").timingCache(folder),
            Fixtures.builder("linear").shapeProfile("x", one, one, eight))) {
      assertRefused(OrtBindException.Code.UNSUPPORTED, builder::open, "needs a tensorrt device");
    }
    assertRefused(
        OrtBindException.Code.INVALID_ARGUMENT,
        Fixtures.builder("linear").shapeProfile("x", one, eight, one)::open,
        "shape_profile.x",
        "1x2,8x2,1x2");
  }

  @Test
  void theCoreKnowsEveryOption(@TempDir Path folder) {
    assertLinear(
        Fixtures.builder("linear")
            .graphCapture(false)
            .maxGraphs(2)
            .tf32(false)
            .interOpThreads(1)
            .parallelExecution(false)
            .sharedThreads(false)
            .cpuArena(false)
            .memoryPattern(false)
            .deterministic(true)
            .logLevel(OrtLogLevel.FATAL)
            .logId("test")
            .config("session.intra_op.allow_spinning", "0"));
    for (OrtOptimization level : OrtOptimization.values()) {
      Path saved = folder.resolve(level + ".onnx");
      own(
          Fixtures.builder("foldable")
              .device("cpu")
              .optimization(level)
              .optimizedModelPath(saved)
              .open());
      assertLinear(IoBindingSession.builder(saved));
    }
  }

  @Test
  void aFreeDimensionIsFixedByNameOrDenotation() {
    var named = own(Fixtures.builder("described").dimension("n", 3).open());
    assertThat(named.inputs().getFirst().shape()).containsExactly(3, 2);
    var denoted = own(Fixtures.builder("described").denotation("DATA_BATCH", 4).open());
    assertThat(denoted.inputs().getFirst().shape()).containsExactly(4, 2);
  }

  @Test
  void anInitializerIsOverriddenUntilItIsUnbound() {
    IoBindingSession session = open("overridable");
    assertThat(session.initializers()).extracting(OrtPort::name).containsExactly("w");
    OrtIoBinding binding = bind(session);
    binding.bindInput("x", rows(1, 1));
    binding.bindInput("w", rows(1, 0, 0, 1));
    binding.run();
    assertThat(read(binding, "y")).containsExactly(1, 1);
    binding.unbindInput("w");
    binding.run();
    assertThat(read(binding, "y")).containsExactly(4, 6);
  }

  @Test
  @OnCpu
  void aLoraAdapterTakesEffect() {
    var options = new OrtBindingOptions().loraAdapter(file("lora.onnx_adapter"));
    OrtIoBinding binding = own(new OrtIoBinding(open("lora"), options));
    binding.bindInput("x", rows(1, 1));
    binding.run();
    assertThat(read(binding, "y")).containsExactly(24, 206);
  }

  @Test
  @OnCpu
  void profilingWritesAFile(@TempDir Path folder) {
    IoBindingSession session =
        own(Fixtures.builder("linear").profilePrefix(folder.resolve("trace")).open());
    session.shrink();
    session.runWithBinding(Map.of("x", rows(1, 1)), List.of()).close();
    assertThat(session.endProfiling()).hasParent(folder).content().contains("MatMul");
    assertThat(session.statistics()).containsKey("in_use");
  }

  @Test
  void whatIsLentIsClosedOnlyByItsLender() {
    IoBindingSession session = open("linear_pair");
    OrtDeviceMemorySpec spec = session.memorySpec();
    spec.close();
    OrtRunResult result =
        session.runWithBinding(Map.of("a", rows(1, 0), "b", rows(0, 1)), List.of("q"));
    OrtDeviceTensor lent = result.get("q");
    lent.close();
    OrtDeviceTensor kept = own(result.get("q").retain());
    assertRefused(UNKNOWN_NAME, () -> result.get("p"), "'p'", "q");
    result.close();
    session.close();
    assertClosed(lent::shape);
    assertClosed(() -> result.get("q"));
    assertClosed(() -> OrtDeviceTensor.allocate(spec, FLOAT32, 1));
    assertThat(kept.toFloatArray()).containsExactly(3, 4);
  }

  @Test
  void aBorrowedSessionIsAskedBeforeEachCall() {
    var released = new AtomicBoolean();
    Runnable check =
        () -> {
          if (released.get()) {
            throw new IllegalStateException("closed by its owner");
          }
        };
    var borrowed = own(IoBindingSession.borrowNative(open("linear").nativePointer(), check));
    OrtIoBinding binding = bind(borrowed);
    binding.bindInput("x", rows(1, 1));
    binding.run();
    assertThat(read(binding, "y")).containsExactly(4, 6);
    OrtBindingPool pool = own(OrtBindingPool.create(binding, 1));
    released.set(true);
    assertClosed(binding::run);
    assertClosed(binding::resetState);
    assertClosed(pool::take);
    assertClosed(borrowed::statistics);
    assertClosed(() -> borrowed.runWithBinding(Map.of("x", rows(1, 1)), List.of()));
    assertClosed(() -> new OrtIoBinding(borrowed));
  }

  @Test
  void theRuntimeDescribesItself() throws IOException {
    assertThat(Files.isSameFile(OrtNativeLibrary.path(), Path.of(variable("ORTBIND_ONNXRUNTIME"))))
        .isTrue();
    assertThat(OrtNativeLibrary.version()).matches("1\\.\\d+\\.\\d+");
    assertThat(OrtNativeLibrary.coreVersion()).matches("\\d+\\.\\d+\\.\\d+");
    assertThat(OrtNativeLibrary.providers()).contains("CPUExecutionProvider");
    OrtNativeLibrary.adopt(OrtNativeLibrary.nativeApi(), OrtNativeLibrary.apiVersion());
    assertThat(OrtNativeLibrary.nativeEnvironment()).isNotEqualTo(MemorySegment.NULL);
    assertThat(bind(open("linear")).nativePointer()).isNotEqualTo(MemorySegment.NULL);
    assertThat(device().nativePointer()).isNotEqualTo(MemorySegment.NULL);
  }
}
