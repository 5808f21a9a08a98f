package dev.ortbind;

import static dev.ortbind.ElementType.FLOAT32;
import static dev.ortbind.ElementType.UINT8;
import static dev.ortbind.OrtBindException.Code.OUT_OF_MEMORY;
import static dev.ortbind.OrtBindException.Code.SHAPE_MISMATCH;
import static dev.ortbind.testing.Fixtures.ON_CPU;
import static dev.ortbind.testing.Fixtures.assertClosed;
import static dev.ortbind.testing.Fixtures.assertRefused;
import static dev.ortbind.testing.Fixtures.device;
import static dev.ortbind.testing.Fixtures.hostRows;
import static dev.ortbind.testing.Fixtures.open;
import static dev.ortbind.testing.Fixtures.rows;
import static dev.ortbind.testing.LeakCheck.own;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import org.junit.jupiter.api.Test;

class TensorMemoryTest {
  @Test
  void aReshapeSharesMemoryAndASliceDoesNot() {
    OrtDeviceTensor tensor = rows(1, 2, 3, 4);
    OrtDeviceTensor flat = own(tensor.reshape(-1));
    OrtDeviceTensor column = own(tensor.slice(-1, 1, 2));
    tensor.copyFrom(new float[] {5, 6, 7, 8});
    assertThat(flat.shape()).containsExactly(4);
    assertThat(flat.toFloatArray()).containsExactly(5, 6, 7, 8);
    assertThat(column.shape()).containsExactly(2, 1);
    assertThat(column.toFloatArray()).containsExactly(2, 4);
  }

  @Test
  void tensorsCopyBetweenMemories() {
    OrtDeviceTensor middle = rows(0, 0);
    OrtDeviceTensor last = hostRows(0, 0);
    middle.copyFrom(hostRows(1, 2));
    try (OrtTransfer transfer = middle.copyToAsync(last)) {
      transfer.await();
    }
    assertThat(last.toFloatArray()).containsExactly(1, 2);
    assertRefused(SHAPE_MISMATCH, () -> middle.copyTo(rows(0, 0, 0, 0)));
  }

  @Test
  void aViewKeepsMemoryUntilItsArenaCloses() {
    OrtDeviceTensor tensor = hostRows(1, 2);
    long held = OrtNativeLibrary.liveBytes();
    MemorySegment view;
    try (Arena arena = Arena.ofConfined()) {
      view = tensor.view(arena);
      view.setAtIndex(JAVA_FLOAT, 1, 7);
      assertThat(tensor.toFloatArray()).containsExactly(1, 7);
      tensor.close();
      assertThat(view.toArray(JAVA_FLOAT)).containsExactly(1, 7);
      assertThat(OrtNativeLibrary.liveBytes()).isEqualTo(held);
    }
    assertThat(OrtNativeLibrary.liveBytes()).isEqualTo(held - 8);
    assertClosed(() -> view.get(JAVA_FLOAT, 0));
  }

  @Test
  void aViewInAClosedArenaLeaksNothing() {
    Arena arena = Arena.ofConfined();
    arena.close();
    assertClosed(() -> hostRows(1, 2).view(arena));
  }

  @Test
  void deviceMemoryHasNoViewAndHostMemoryNoDevicePointer() {
    assertThatThrownBy(() -> hostRows(1, 2).devicePointer()).isInstanceOf(OrtBindException.class);
    if (!ON_CPU) {
      assertThatThrownBy(() -> rows(1, 2).view(Arena.global()))
          .isInstanceOf(OrtBindException.class);
    }
  }

  @Test
  void aBuffersTensorsAliasAndAllocateNothing() {
    ReusableGpuBuffer buffer = own(ReusableGpuBuffer.allocate(device(), 16));
    long allocations = OrtNativeLibrary.allocations();
    OrtDeviceTensor whole = own(buffer.tensor(FLOAT32, 2, 2));
    OrtDeviceTensor start = own(buffer.tensor(FLOAT32, 1, 2));
    assertThat(OrtNativeLibrary.allocations()).isEqualTo(allocations);
    assertRefused(SHAPE_MISMATCH, () -> buffer.tensor(FLOAT32, 5));
    buffer.close();
    start.copyFrom(new float[] {1, 2});
    assertThat(whole.toFloatArray()).containsExactly(1, 2, 0, 0);
    assertClosed(() -> buffer.tensor(FLOAT32, 1));
  }

  @Test
  void aLimitRefusesAllocationsUntilItIsLifted() {
    OrtDeviceMemorySpec memory = device();
    memory.setLimit(1024);
    try {
      assertThat(memory.statistics()).containsEntry("limit", 1024L);
      assertRefused(OUT_OF_MEMORY, () -> OrtDeviceTensor.allocate(memory, UINT8, 2048));
    } finally {
      memory.setLimit(0);
    }
    own(OrtDeviceTensor.allocate(memory, UINT8, 2048));
    memory.shrink();
    assertThat(memory.statistics()).containsEntry("live_bytes", 2048L);
  }

  @Test
  void specsOfOneMemoryAreEqual() {
    assertThat(open("linear").memorySpec()).isEqualTo(device()).hasSameHashCodeAs(device());
    assertThat(device().equals(own(OrtDeviceMemorySpec.createCpu()))).isEqualTo(ON_CPU);
  }

  @Test
  void theDeviceUnderTestIsListedAsAvailable() {
    assertThat(OrtDevices.list())
        .anyMatch(each -> each.device().equals(device().name()) && each.available())
        .allMatch(
            each -> !each.provider().isEmpty() && (each.available() || !each.detail().isEmpty()));
  }
}
