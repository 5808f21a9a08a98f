package dev.ortbind;

import static dev.ortbind.ElementType.FLOAT32;
import static dev.ortbind.OrtBindException.Code.INVALID_ARGUMENT;
import static dev.ortbind.OrtBindException.Code.INVALID_STATE;
import static dev.ortbind.OrtBindException.Code.SHAPE_MISMATCH;
import static dev.ortbind.OrtBindException.Code.UNSUPPORTED;
import static dev.ortbind.testing.Fixtures.assertClosed;
import static dev.ortbind.testing.Fixtures.assertRefused;
import static dev.ortbind.testing.Fixtures.bind;
import static dev.ortbind.testing.Fixtures.device;
import static dev.ortbind.testing.Fixtures.eventually;
import static dev.ortbind.testing.Fixtures.hostRows;
import static dev.ortbind.testing.Fixtures.open;
import static dev.ortbind.testing.Fixtures.read;
import static dev.ortbind.testing.Fixtures.rows;
import static dev.ortbind.testing.LeakCheck.own;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ortbind.testing.Gate;
import dev.ortbind.testing.Segments;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class WrappedMemoryTest {
  private static OrtDeviceTensor wrapRow(Arena arena, float first, float second) {
    return own(OrtDeviceTensor.wrap(Segments.floats(arena, first, second), FLOAT32, 1, 2));
  }

  @Test
  void runsReadAndWriteSegmentsInPlace() {
    OrtIoBinding binding = bind(open("linear"));
    try (Arena inputs = Arena.ofConfined();
        Arena outputs = Arena.ofShared()) {
      MemorySegment x = inputs.allocate(2 * Float.BYTES, Float.BYTES);
      MemorySegment y = outputs.allocate(2 * Float.BYTES, Float.BYTES);
      binding.bindInput("x", own(OrtDeviceTensor.wrap(x, FLOAT32, 1, 2)));
      binding.bindOutput("y", own(OrtDeviceTensor.wrap(y, FLOAT32, 1, 2)));
      for (int i = 1; i < 3; i++) {
        x.set(JAVA_FLOAT, 0, i);
        binding.run();
        assertThat(y.toArray(JAVA_FLOAT)).containsExactly(i, 2 * i);
      }
      assertThat(binding.transfers().hostToHostBytes()).isZero();
    }
  }

  @Test
  void heapMisalignedAndMissizedSegmentsAreRefused() {
    assertRefused(
        INVALID_ARGUMENT,
        () -> OrtDeviceTensor.wrap(MemorySegment.ofArray(new float[2]), FLOAT32, 2),
        "heap");
    MemorySegment bytes = Arena.ofAuto().allocate(12, 8);
    assertRefused(
        INVALID_ARGUMENT, () -> OrtDeviceTensor.wrap(bytes.asSlice(1, 8), FLOAT32, 2), "align");
    assertRefused(SHAPE_MISMATCH, () -> OrtDeviceTensor.wrap(bytes, FLOAT32, 4));
    OrtDeviceMemorySpec cpu = own(OrtDeviceMemorySpec.createCpu());
    assertRefused(SHAPE_MISMATCH, () -> OrtDeviceTensor.wrap(cpu, bytes, 16, FLOAT32, 4));
  }

  @Test
  void aReadOnlySegmentIsAnInputOnly() {
    MemorySegment data = Segments.floats(Arena.ofAuto(), 1, 1).asReadOnly();
    OrtDeviceTensor tensor = own(OrtDeviceTensor.wrap(data, FLOAT32, 1, 2));
    OrtIoBinding binding = bind(open("linear"));
    assertRefused(INVALID_ARGUMENT, () -> binding.bindOutput("y", tensor), "read-only");
    assertRefused(INVALID_ARGUMENT, () -> tensor.copyFrom(new float[2]), "read-only");
    try (Arena arena = Arena.ofConfined()) {
      assertThat(tensor.view(arena).isReadOnly()).isTrue();
    }
    binding.bindInput("x", tensor);
    binding.run();
    assertThat(read(binding, "y")).containsExactly(4, 6);
  }

  @Test
  void everyUseAfterTheArenaClosedIsAnError() {
    OrtIoBinding binding = bind(open("linear"));
    OrtDeviceTensor other = hostRows(1, 1);
    OrtDeviceTensor tensor;
    try (Arena arena = Arena.ofConfined()) {
      tensor = wrapRow(arena, 1, 2);
      binding.bindInput("x", tensor);
    }
    assertThatThrownBy(binding::run)
        .isInstanceOf(IllegalStateException.class)
        .hasMessageContaining("'x'");
    assertClosed(() -> OrtBindingPool.create(binding, 1));
    assertClosed(own(binding.input("x"))::toFloatArray);
    assertClosed(own(tensor.reshape(2))::toFloatArray);
    assertClosed(own(tensor.retain())::toFloatArray);
    assertClosed(() -> tensor.copyFrom(new float[2]));
    assertClosed(() -> tensor.copyTo(other));
    assertClosed(() -> other.copyTo(tensor));
    assertClosed(() -> tensor.copy(device()));
    assertClosed(() -> tensor.slice(0, 0, 1));
    assertClosed(() -> tensor.view(Arena.global()));
    assertClosed(() -> OrtSequence.of(List.of(tensor)));
    assertClosed(() -> OrtOptional.of(tensor));
    assertClosed(() -> binding.bindOutput("y", tensor));
    binding.bindInput("x", other);
    binding.run();
    assertThat(read(binding, "y")).containsExactly(4, 6);
  }

  @Test
  void aResultInWrappedMemoryIsNeverReadAfterItsArenaClosed() {
    OrtIoBinding binding = bind(open("linear"));
    binding.bindInput("x", rows(1, 1));
    try (Arena arena = Arena.ofConfined()) {
      binding.bindOutput("y", wrapRow(arena, 0, 0));
      binding.run();
    }
    assertClosed(() -> read(binding, "y"));
    binding.bindOutput("y", device());
    assertRefused(INVALID_STATE, () -> read(binding, "y"));
  }

  @Test
  void anArenaCannotCloseDuringARun() {
    OrtIoBinding binding = bind(Gate.session("gated"));
    Arena arena = Arena.ofShared();
    binding.bindInput("x", wrapRow(arena, 1, 1));
    Gate gate = Gate.shut();
    CompletableFuture<Void> run = CompletableFuture.runAsync(binding::run);
    gate.awaitBlocked(1);
    assertThatThrownBy(arena::close).isInstanceOf(IllegalStateException.class);
    gate.open();
    run.join();
    arena.close();
    assertThat(read(binding, "y")).containsExactly(4, 6);
  }

  @Test
  void oneRunHoldsManyArenas() {
    OrtIoBinding binding = bind(open("many_ports"));
    var arenas = new ArrayList<Arena>();
    for (int i = 0; i < 6; i++) {
      arenas.add(Arena.ofConfined());
      binding.bindInput("x" + i, wrapRow(arenas.getLast(), i, 0));
    }
    binding.run();
    assertThat(read(binding, "y5")).containsExactly(5, 10);
    arenas.removeLast().close();
    assertThatThrownBy(binding::run).hasMessageContaining("'x5'");
    arenas.forEach(Arena::close);
  }

  @Test
  void moreArenasThanACallCanHoldAreRefused() {
    var items = new ArrayList<OrtDeviceTensor>();
    for (int i = 0; i < 113; i++) {
      items.add(wrapRow(own(Arena.ofConfined()), i, 0));
    }
    assertRefused(UNSUPPORTED, () -> OrtSequence.of(items), "112");
    OrtSequence sequence = own(OrtSequence.of(items.subList(1, 113)));
    assertThat(own(sequence.tensor(111)).toFloatArray()).containsExactly(112, 0);
  }

  @Test
  void workThatOutlastsItsCallRefusesMemoryThatCouldClose() {
    OrtIoBinding binding = bind(open("linear"));
    try (Arena arena = Arena.ofShared();
        Arena other = Arena.ofConfined()) {
      OrtDeviceTensor tensor = wrapRow(arena, 1, 1);
      binding.bindInput("x", tensor);
      assertRefused(INVALID_ARGUMENT, binding::runAsync);
      assertRefused(INVALID_ARGUMENT, binding::start);
      assertRefused(INVALID_ARGUMENT, tensor::exportDlpack);
      assertRefused(INVALID_ARGUMENT, () -> tensor.view(other), "another arena");
      assertThat(tensor.view(arena).toArray(JAVA_FLOAT)).containsExactly(1, 1);
    }
  }

  @Test
  void aBindingKeepsADirectBufferReachableWhileItIsBound() {
    OrtIoBinding binding = bind(open("linear"));
    WeakReference<ByteBuffer> buffer = bindNewBuffer(binding);
    System.gc();
    assertThat(buffer.refersTo(null)).isFalse();
    binding.runAsync().join();
    assertThat(read(binding, "y")).containsExactly(4, 6);
    binding.clearInputs();
    eventually(
        "collection",
        () -> {
          System.gc();
          return buffer.refersTo(null);
        });
  }

  @Test
  void aNativeValueIsWrappedWithNoCopy() {
    OrtDeviceTensor owner = rows(1, 2);
    OrtDeviceTensor wrapped = own(OrtDeviceTensor.wrapNative(owner.nativePointer()));
    owner.copyFrom(new float[] {3, 4});
    assertThat(wrapped.toFloatArray()).containsExactly(3, 4);
  }

  private static WeakReference<ByteBuffer> bindNewBuffer(OrtIoBinding binding) {
    ByteBuffer buffer = ByteBuffer.allocateDirect(8).order(ByteOrder.nativeOrder());
    buffer.putFloat(0, 1).putFloat(4, 1);
    try (var tensor = OrtDeviceTensor.wrap(MemorySegment.ofBuffer(buffer), FLOAT32, 1, 2)) {
      binding.bindInput("x", tensor);
    }
    return new WeakReference<>(buffer);
  }
}
