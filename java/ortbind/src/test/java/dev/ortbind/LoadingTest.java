package dev.ortbind;

import static dev.ortbind.testing.Fixtures.file;
import static dev.ortbind.testing.Fixtures.variable;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ortbind.programs.RunOnce;
import dev.ortbind.programs.SharedThreads;
import dev.ortbind.testing.Jvm;
import dev.ortbind.testing.OnCpu;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledIfEnvironmentVariable;
import org.junit.jupiter.api.io.TempDir;

class LoadingTest {
  private static final String RESULT = "[4.0, 6.0] ";
  private static final String CORE = System.mapLibraryName("ortbind");

  private final Path folder;
  private final Path cache;

  LoadingTest(@TempDir Path folder) throws IOException {
    this.folder = folder.toRealPath();
    this.cache = this.folder.resolve("the cache");
  }

  /** A JVM that has the core and ONNX Runtime only in jars. */
  private Jvm packaged() throws IOException {
    Path jar = folder.resolve("core.jar");
    if (!Files.exists(jar)) {
      try (FileSystem zip = FileSystems.newFileSystem(jar, Map.of("create", "true"))) {
        for (String platform : List.of("linux-x64", "linux-aarch64", "osx-aarch64")) {
          Path inner = Files.createDirectories(zip.getPath("dev/ortbind/native", platform));
          Files.copy(Path.of(variable("ORTBIND_LIBRARY")), inner.resolve(CORE));
        }
      }
    }
    return withoutRuntime().unset("ORTBIND_LIBRARY").with(jar).with(officialJar());
  }

  private Jvm withoutRuntime() {
    return new Jvm().unset("ORTBIND_ONNXRUNTIME").flag("-Dortbind.cache=" + cache);
  }

  private static Path officialJar() {
    return Path.of(variable("ORTBIND_TEST_OFFICIAL_JAR"));
  }

  private List<Path> cachedFiles() throws IOException {
    try (Stream<Path> all = Files.walk(cache)) {
      return all.filter(Files::isRegularFile).toList();
    }
  }

  @Test
  @DisabledIfEnvironmentVariable(named = "ORTBIND_TEST_TARGET", matches = "webgpu")
  void theOfficialJarCarriesTheRuntimeAndItsProviders() throws IOException {
    assertThat(packaged().run(RunOnce.class).ok()).contains(RESULT + cache);
    assertThat(cachedFiles()).noneMatch(each -> each.toString().contains("jni"));
    assertThat(Files.getPosixFilePermissions(cache))
        .isEqualTo(PosixFilePermissions.fromString("rwx------"));
  }

  @Test
  @OnCpu
  void jvmsThatStartTogetherUnpackSafelyAndLaterOnesNotAtAll() throws IOException {
    Jvm jvm = packaged();
    var children = Stream.generate(() -> jvm.start(RunOnce.class)).limit(4).toList();
    children.forEach(child -> assertThat(child.join().ok()).contains(RESULT + cache));
    assertThat(cachedFiles()).allMatch(each -> each.getFileName().toString().startsWith("lib"));
    var written = new HashMap<Path, Object>();
    for (Path each : cachedFiles()) {
      written.put(each, Files.getLastModifiedTime(each));
    }
    assertThat(jvm.run(RunOnce.class).ok()).contains(RESULT);
    for (Path each : cachedFiles()) {
      assertThat(written).containsEntry(each, Files.getLastModifiedTime(each));
    }
  }

  @Test
  @OnCpu
  void damagedFilesAreUnpackedAgain() throws IOException {
    packaged().run(RunOnce.class).ok();
    for (Path each : cachedFiles()) {
      byte[] bytes = Files.readAllBytes(each);
      bytes[1] ^= 1;
      Files.write(each, bytes);
    }
    assertThat(packaged().run(RunOnce.class).ok()).contains(RESULT + cache);
  }

  @Test
  @OnCpu
  void aCacheThatOthersCanWriteToIsRefused() throws IOException {
    Files.setPosixFilePermissions(
        Files.createDirectory(cache), PosixFilePermissions.fromString("rwxrwxrwx"));
    assertThat(packaged().run(RunOnce.class).ok()).contains("RUNTIME_UNAVAILABLE", "other users");
    assertThat(cache).isEmptyDirectory();
  }

  @Test
  @OnCpu
  void withNoHomeTheCacheIsInTheTemporaryFolder() throws IOException {
    Jvm jvm = packaged().unset("XDG_CACHE_HOME").unset("ORTBIND_CACHE").flag("-Dortbind.cache=");
    jvm.flag("-Duser.home=?").flag("-Djava.io.tmpdir=" + folder);
    assertThat(jvm.run(RunOnce.class).ok()).contains(RESULT + folder.resolve("ortbind-"));
  }

  @Test
  @OnCpu
  void nothingIsUnpackedWhenPathsAreGiven() throws IOException {
    String runtime = variable("ORTBIND_ONNXRUNTIME");
    Jvm jvm = packaged().flag("-Dortbind.library=" + variable("ORTBIND_LIBRARY"));
    assertThat(jvm.run(SharedThreads.class, runtime, file("linear.onnx").toString()).ok())
        .contains(RESULT);
    assertThat(jvm.flag("-Dortbind.onnxruntime=" + runtime).run(RunOnce.class).ok())
        .contains(RESULT);
    assertThat(cache).doesNotExist();
  }

  @Test
  @OnCpu
  void aFolderMayHaveOnlyAVersionedRuntime() throws IOException {
    Path library = folder.resolve("libonnxruntime.so.1.32.0");
    Files.createSymbolicLink(library, Path.of(variable("ORTBIND_ONNXRUNTIME")));
    for (String property : List.of("ortbind.onnxruntime", "onnxruntime.native.path")) {
      assertThat(withoutRuntime().flag("-D" + property + "=" + folder).run(RunOnce.class).ok())
          .contains(RESULT + library);
    }
    String model = file("linear.onnx").toString();
    assertThat(withoutRuntime().run(SharedThreads.class, folder.toString(), model).ok())
        .contains(RESULT);
  }

  @Test
  @OnCpu
  void aCarrierThatNoModuleRequiresIsFoundOnTheModulePath() {
    Jvm jvm = withoutRuntime().flag("--module-path=" + officialJar());
    assertThat(jvm.run(RunOnce.class).ok()).contains(RESULT + cache);
  }

  @Test
  @OnCpu
  void whatIsMissingIsNamed() {
    assertThat(withoutRuntime().run(RunOnce.class).ok())
        .contains("RUNTIME_UNAVAILABLE", "ORTBIND_ONNXRUNTIME", "com.microsoft.onnxruntime");
    assertThat(new Jvm().unset("ORTBIND_LIBRARY").run(RunOnce.class).ok())
        .contains("RUNTIME_UNAVAILABLE", CORE, "-Dortbind.library");
    Path notALibrary = file("linear.onnx");
    assertThat(new Jvm().flag("-Dortbind.library=" + notALibrary).run(RunOnce.class).ok())
        .contains("RUNTIME_UNAVAILABLE", notALibrary.toString());
  }
}
