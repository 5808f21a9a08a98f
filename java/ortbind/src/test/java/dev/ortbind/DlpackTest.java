package dev.ortbind;

import static dev.ortbind.ElementType.FLOAT32;
import static dev.ortbind.OrtBindException.Code.INVALID_ARGUMENT;
import static dev.ortbind.testing.Fixtures.assertRefused;
import static dev.ortbind.testing.Fixtures.bind;
import static dev.ortbind.testing.Fixtures.open;
import static dev.ortbind.testing.Fixtures.read;
import static dev.ortbind.testing.LeakCheck.own;
import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ortbind.testing.OnCpu;
import dev.ortbind.testing.Segments;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

@OnCpu
class DlpackTest {
  // Offsets in DLManagedTensorVersioned, from the DLPack 1.x specification.
  private static final long DELETER = 16;
  private static final long DATA = 32;
  private static final long DEVICE_TYPE = 40;
  private static final long RANK = 48;
  private static final long TYPE = 52;
  private static final long SHAPE = 56;
  private static final long STRIDES = 64;
  private static final long SIZE = 80;
  private static final FunctionDescriptor TAKES_POINTER = FunctionDescriptor.ofVoid(ADDRESS);

  private final AtomicInteger deletions = new AtomicInteger();

  @Test
  void anImportIsDeletedOnceAfterItsLastUser() throws Exception {
    try (Arena arena = Arena.ofConfined()) {
      OrtIoBinding binding = bind(open("linear"));
      try (var tensor = OrtDeviceTensor.importDlpack(managed(arena))) {
        assertThat(tensor.toFloatArray()).containsExactly(1, 2, 3, 4);
        binding.bindInput("x", tensor);
      }
      binding.run();
      assertThat(read(binding, "y")).containsExactly(7, 10, 15, 22);
      assertThat(deletions).hasValue(0);
      binding.close();
      assertThat(deletions).hasValue(1);
    }
  }

  @Test
  void aStridedImportStaysTheCallers() throws Exception {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment managed = managed(arena);
      managed.set(ADDRESS, STRIDES, Segments.longs(arena, 1, 2));
      assertThatThrownBy(() -> OrtDeviceTensor.importDlpack(managed))
          .hasMessageContaining("stride");
      assertThat(deletions).hasValue(0);
    }
  }

  @Test
  void anExportOutlivesItsTensor() throws Throwable {
    MemorySegment managed;
    try (var tensor = OrtDeviceTensor.of(new float[] {5, 6})) {
      managed = tensor.exportDlpack().reinterpret(SIZE);
    }
    assertThat(managed.get(ADDRESS, DATA).reinterpret(8).toArray(JAVA_FLOAT)).containsExactly(5, 6);
    Linker.nativeLinker()
        .downcallHandle(managed.get(ADDRESS, DELETER), TAKES_POINTER)
        .invoke(managed);
  }

  @Test
  void memoryThatTheCollectorOwnsIsNotExported() {
    var tensor = own(OrtDeviceTensor.wrap(Arena.ofAuto().allocate(JAVA_FLOAT), FLOAT32, 1));
    assertRefused(INVALID_ARGUMENT, tensor::exportDlpack, "garbage collector");
  }

  /** Two rows of two floats on the host. */
  private MemorySegment managed(Arena arena) throws ReflectiveOperationException {
    MethodHandle count =
        MethodHandles.lookup()
            .bind(deletions, "incrementAndGet", MethodType.methodType(int.class))
            .asType(MethodType.methodType(void.class));
    MethodHandle deleter = MethodHandles.dropArguments(count, 0, MemorySegment.class);
    MemorySegment managed = arena.allocate(SIZE, 8);
    managed.set(JAVA_INT, 0, 1);
    managed.set(ADDRESS, DELETER, Linker.nativeLinker().upcallStub(deleter, TAKES_POINTER, arena));
    managed.set(ADDRESS, DATA, Segments.floats(arena, 1, 2, 3, 4));
    managed.set(JAVA_INT, DEVICE_TYPE, 1);
    managed.set(JAVA_INT, RANK, 2);
    managed.set(JAVA_BYTE, TYPE, (byte) 2);
    managed.set(JAVA_BYTE, TYPE + 1, (byte) 32);
    managed.set(JAVA_SHORT, TYPE + 2, (short) 1);
    managed.set(ADDRESS, SHAPE, Segments.longs(arena, 2, 2));
    return managed;
  }
}
