package dev.ortbind.adapter;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.EnumSource.Mode.MATCH_ANY;

import ai.onnxruntime.OnnxTensor;
import ai.onnxruntime.OrtException;
import ai.onnxruntime.OrtSession;
import dev.ortbind.ElementType;
import dev.ortbind.OrtBindException;
import dev.ortbind.OrtDeviceMemorySpec;
import dev.ortbind.OrtDeviceTensor;
import dev.ortbind.OrtDevices;
import dev.ortbind.OrtIoBinding;
import dev.ortbind.OrtNativeLibrary;
import dev.ortbind.OrtTransfers;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.FloatBuffer;
import java.util.Locale;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class TensorTest extends AdapterTest {
  @Test
  void eachRunReadsAnOfficialInputAndWritesAnOfficialOutputInPlace() throws OrtException {
    var binding = own(new OrtIoBinding(own(OrtAdapter.borrow(session("linear")))));
    FloatBuffer x = direct(1, 1);
    OnnxTensor y = rows(0, 0);
    binding.bindInput("x", own(OrtAdapter.borrow(over(x))));
    binding.bindOutput("y", own(OrtAdapter.borrow(y)));

    binding.run();
    assertThat(y.getValue()).isEqualTo(new float[][] {{4, 6}});
    x.put(0, 10);
    binding.run();
    assertThat(y.getValue()).isEqualTo(new float[][] {{13, 24}});
    assertThat(binding.transfers().hostToHostBytes()).isZero();
  }

  @Test
  void aBufferIsUsedFromWhereItsPositionWasWhenTheTensorWasMade() throws OrtException {
    FloatBuffer buffer = direct(9, 9, 1, 2).position(2);
    OnnxTensor official = over(buffer);
    buffer.position(0).limit(1);

    assertThat(own(OrtAdapter.borrow(official)).toFloatArray()).containsExactly(1, 2);
  }

  @Test
  void aReadOnlyBufferStaysReadOnly() throws OrtException {
    assertThat(own(OrtAdapter.borrow(over(direct(1, 2).asReadOnlyBuffer()))).isReadOnly()).isTrue();
  }

  @Test
  void aBufferWhoseArenaHasClosedIsAnError() throws OrtException {
    OrtDeviceTensor borrowed;
    try (Arena arena = Arena.ofConfined()) {
      ByteBuffer bytes = arena.allocate(2 * Float.BYTES, Float.BYTES).asByteBuffer();
      borrowed = own(OrtAdapter.borrow(over(bytes.order(ByteOrder.nativeOrder()).asFloatBuffer())));
    }

    assertThatIllegalStateException().isThrownBy(borrowed::toFloatArray);
  }

  @Test
  void aBorrowedTensorOutlivesTheOfficialOne() throws OrtException {
    OrtDeviceTensor borrowed = borrowAndClose(new float[] {1, 2});
    System.gc();
    for (int i = 0; i < 100; i++) {
      borrowAndClose(new float[] {-1, -1}).close();
    }

    assertThat(own(borrowed).toFloatArray()).containsExactly(1, 2);
  }

  @Test
  void aBorrowedResultOutlivesItsRunAndItsSession() throws OrtException {
    OrtDeviceTensor borrowed;
    try (OrtSession official = Fixtures.official("linear", Fixtures.DEVICE)) {
      try (OrtSession.Result result = official.run(Map.of("x", rows(1, 1)))) {
        borrowed = own(OrtAdapter.borrow((OnnxTensor) result.get(0)));
      }
      // The session's arena would hand the same memory out again.
      official.run(Map.of("x", rows(5, 5))).close();
    }

    assertThat(borrowed.toFloatArray()).containsExactly(4, 6);
  }

  @Test
  void aClosedOfficialTensorIsAnError() throws OrtException {
    OnnxTensor official = OnnxTensor.createTensor(ENVIRONMENT, new float[] {1});
    official.close();

    assertThatIllegalStateException().isThrownBy(() -> OrtAdapter.borrow(official));
  }

  @Test
  void aHostResultBecomesAnOfficialTensorThatOutlivesIt() throws OrtException {
    OrtSession official = session("linear");
    OnnxTensor y;
    try (var binding = new OrtIoBinding(own(OrtAdapter.borrow(official)))) {
      binding.bindInput("x", own(OrtAdapter.borrow(rows(1, 1))));
      binding.bindOutput("y", own(OrtDeviceMemorySpec.createCpu()));
      binding.run();
      try (OrtDeviceTensor result = binding.output("y")) {
        y = own(OrtAdapter.toOnnxTensor(result));
      }
      binding.bindInput("x", own(OrtAdapter.borrow(rows(5, 5))));
      binding.run();
    }

    assertThat(y.getValue()).isEqualTo(new float[][] {{4, 6}});
    Object again = own(official.run(Map.of("x", y))).get(0).getValue();
    assertThat(again).isEqualTo(new float[][] {{22, 32}});
  }

  @Test
  void lentMemoryIsSharedAndIsFreedByItsLastUser() throws OrtException {
    long before = OrtNativeLibrary.liveBytes();
    OrtDeviceTensor ours = OrtDeviceTensor.of(new float[] {1, 2});
    OrtTransfers copied = OrtDevices.transfers();
    OnnxTensor official = OrtAdapter.toOnnxTensor(ours);
    OrtDeviceTensor back = OrtAdapter.borrow(official);
    assertThat(OrtDevices.transfers()).isEqualTo(copied);

    ours.copyFrom(new float[] {3, 4});
    ours.close();
    assertThat(official.getValue()).isEqualTo(new float[] {3, 4});
    official.close();
    assertThat(back.toFloatArray()).containsExactly(3, 4);
    assertThat(OrtNativeLibrary.liveBytes()).isEqualTo(before + 8);
    back.close();
    assertThat(OrtNativeLibrary.liveBytes()).isEqualTo(before);
  }

  @ParameterizedTest
  @EnumSource(
      mode = MATCH_ANY,
      names = {"B?FLOAT(16|32|64)", "U?INT(8|16|32|64)", "BOOL"})
  void eachTypeKeepsItsBytesThroughAnOfficialRun(ElementType type) throws OrtException {
    byte[] bytes = new byte[6 * type.bits() / 8];
    for (int i = 0; i < bytes.length; i++) {
      bytes[i] = (byte) (type == ElementType.BOOL ? i % 2 : 37 * i);
    }
    String model = "identity_" + type.name().toLowerCase(Locale.ROOT);
    OrtDeviceTensor x = own(OrtDeviceTensor.of(MemorySegment.ofArray(bytes), type, 2, 3));
    OnnxTensor lent = own(OrtAdapter.toOnnxTensor(x));

    var y = (OnnxTensor) own(own(Fixtures.official(model, "cpu")).run(Map.of("x", lent))).get(0);

    assertThat(lent.getInfo().onnxType).isEqualTo(y.getInfo().onnxType);
    assertThat(lent.getInfo().type).isEqualTo(y.getInfo().type);
    OrtDeviceTensor back = own(OrtAdapter.borrow(y));
    assertThat(back.elementType()).isEqualTo(type);
    assertThat(back.shape()).containsExactly(2, 3);
    byte[] found = new byte[bytes.length];
    back.copyTo(MemorySegment.ofArray(found));
    assertThat(found).isEqualTo(bytes);
  }

  @Test
  void stringsGoBothWays() throws OrtException {
    String[][] words = {{"a", ""}, {"Zürich", "東京"}};
    OrtDeviceTensor ours = own(OrtAdapter.borrow(own(OnnxTensor.createTensor(ENVIRONMENT, words))));

    assertThat(ours.toStringArray()).containsExactly("a", "", "Zürich", "東京");
    assertThat(own(OrtAdapter.toOnnxTensor(ours)).getValue()).isEqualTo(words);
  }

  @Test
  void scalarsAndEmptyTensorsGoBothWays() throws OrtException {
    OrtDeviceTensor scalar = own(OrtAdapter.borrow(own(OnnxTensor.createTensor(ENVIRONMENT, 7L))));
    OrtDeviceTensor empty = own(OrtAdapter.borrow(rows()));

    assertThat(scalar.shape()).isEmpty();
    assertThat(own(OrtAdapter.toOnnxTensor(scalar)).getValue()).isEqualTo(7L);
    assertThat(empty.shape()).containsExactly(0, 2);
    assertThat(own(OrtAdapter.toOnnxTensor(empty)).getInfo().getShape()).containsExactly(0, 2);
  }

  @Test
  void whatAnOfficialTensorCannotHoldSafelyIsRefused() {
    Arena arena = own(Arena.ofConfined());
    MemorySegment fixed = Arena.ofAuto().allocate(4, 4).asReadOnly();
    var cpu = own(OrtDeviceMemorySpec.createCpu());

    assertRefused(OrtDeviceTensor.allocate(cpu, ElementType.INT4, 2), "lacks that type");
    assertRefused(OrtDeviceTensor.wrap(fixed, ElementType.FLOAT32, 1), "read-only");
    assertRefused(OrtDeviceTensor.wrap(arena.allocate(4, 4), ElementType.FLOAT32, 1), "arena");
    if (!Fixtures.DEVICE.equals("cpu")) {
      var device = own(OrtDeviceMemorySpec.of(Fixtures.DEVICE));
      assertRefused(
          OrtDeviceTensor.allocate(device, ElementType.FLOAT32, 1), "copy it to the host");
    }
  }

  private void assertRefused(OrtDeviceTensor tensor, String reason) {
    assertThatThrownBy(() -> OrtAdapter.toOnnxTensor(own(tensor)))
        .isInstanceOf(OrtBindException.class)
        .hasMessageContaining(reason);
  }

  private static OrtDeviceTensor borrowAndClose(float[] values) throws OrtException {
    try (OnnxTensor official = OnnxTensor.createTensor(ENVIRONMENT, values)) {
      return OrtAdapter.borrow(official);
    }
  }

  private OnnxTensor over(FloatBuffer row) throws OrtException {
    return own(OnnxTensor.createTensor(ENVIRONMENT, row, new long[] {1, 2}));
  }

  private static FloatBuffer direct(float... values) {
    ByteBuffer bytes = ByteBuffer.allocateDirect(4 * values.length).order(ByteOrder.nativeOrder());
    return bytes.asFloatBuffer().put(0, values);
  }
}
