package dev.ortbind;

import static dev.ortbind.ElementType.BFLOAT16;
import static dev.ortbind.ElementType.FLOAT16;
import static dev.ortbind.ElementType.FLOAT32;
import static dev.ortbind.ElementType.FLOAT64;
import static dev.ortbind.ElementType.INT32;
import static dev.ortbind.ElementType.INT4;
import static dev.ortbind.ElementType.INT8;
import static dev.ortbind.ElementType.UINT32;
import static dev.ortbind.ElementType.UINT8;
import static dev.ortbind.OrtBindException.Code.INVALID_ARGUMENT;
import static dev.ortbind.OrtBindException.Code.SHAPE_MISMATCH;
import static dev.ortbind.OrtBindException.Code.TYPE_MISMATCH;
import static dev.ortbind.testing.Fixtures.ARRAY_COPIES;
import static dev.ortbind.testing.Fixtures.ON_CPU;
import static dev.ortbind.testing.Fixtures.assertRefused;
import static dev.ortbind.testing.Fixtures.device;
import static dev.ortbind.testing.Fixtures.hostRows;
import static dev.ortbind.testing.Fixtures.open;
import static dev.ortbind.testing.Fixtures.rows;
import static dev.ortbind.testing.LeakCheck.own;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ortbind.internal.RawType;
import dev.ortbind.internal.Texts;
import dev.ortbind.testing.OnCpu;
import java.lang.foreign.Arena;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ArrayCopyTest {
  private static OrtDeviceTensor onDevice(ElementType type, long... shape) {
    return own(OrtDeviceTensor.allocate(device(), type, shape));
  }

  @ParameterizedTest
  @EnumSource(
      mode = EnumSource.Mode.EXCLUDE,
      names = {"UNDEFINED", "STRING"})
  void everyTypeHasTheCoresNameAndSize(ElementType type) {
    String name = Texts.read(RawType.getName(type.onnxNumber()));
    assertThat(name).isEqualToIgnoringCase(type.name());
    assertThat(ElementType.ofOnnxNumber(type.onnxNumber())).isEqualTo(type);
    assertThat(type.bits()).isPositive();
  }

  @Test
  void aNewTensorIsZeroedAndDescribesItself() {
    OrtDeviceTensor tensor = onDevice(FLOAT32, 2, 3);
    assertThat(tensor.toFloatArray()).containsExactly(new float[6]);
    assertThat(tensor.shape()).containsExactly(2, 3);
    assertThat(tensor.elementCount()).isEqualTo(6);
    assertThat(tensor.byteSize()).isEqualTo(24);
    assertThat(tensor.isHostAccessible()).isEqualTo(ON_CPU);
    assertThat(tensor).hasToString("float32[2, 3] on " + device().name());
  }

  @Test
  void changingAReturnedShapeChangesNothing() {
    OrtDeviceTensor tensor = onDevice(FLOAT32, 2);
    tensor.shape()[0] = 9;
    assertThat(tensor.toFloatArray()).hasSize(2);
  }

  @Test
  void eachArraySurvivesTheDevice() {
    float[] floats = {1.5f, Float.MIN_VALUE, Float.NEGATIVE_INFINITY};
    double[] doubles = {Math.PI, Double.MAX_VALUE, -1};
    long[] longs = {Long.MIN_VALUE, Long.MAX_VALUE, 3};
    int[] ints = {Integer.MIN_VALUE, -1, 3};
    short[] shorts = {Short.MIN_VALUE, -1, 3};
    byte[] bytes = {-128, 127, 3};
    boolean[] booleans = {true, false, true};
    assertThat(moved(OrtDeviceTensor.of(floats)).toFloatArray()).isEqualTo(floats);
    assertThat(moved(OrtDeviceTensor.of(doubles)).toDoubleArray()).isEqualTo(doubles);
    assertThat(moved(OrtDeviceTensor.of(longs)).toLongArray()).isEqualTo(longs);
    assertThat(moved(OrtDeviceTensor.of(ints)).toIntArray()).isEqualTo(ints);
    assertThat(moved(OrtDeviceTensor.of(shorts)).toShortArray()).isEqualTo(shorts);
    assertThat(moved(OrtDeviceTensor.of(bytes)).toByteArray()).isEqualTo(bytes);
    assertThat(moved(OrtDeviceTensor.of(booleans)).toBooleanArray()).isEqualTo(booleans);
  }

  @Test
  void noShapeIsOneDimensionalAndScalarsHaveNone() {
    assertThat(own(OrtDeviceTensor.of(new long[] {7})).shape()).containsExactly(1);
    assertThat(own(OrtDeviceTensor.of(new float[0])).shape()).containsExactly(0);
    OrtDeviceTensor scalar = own(OrtDeviceTensor.scalar(7L));
    assertThat(scalar.shape()).isEmpty();
    assertThat(scalar.toLongArray()).containsExactly(7);
    assertThat(own(OrtDeviceTensor.scalar(7)).elementType()).isEqualTo(INT32);
    assertThat(own(OrtDeviceTensor.scalar(7f)).elementType()).isEqualTo(FLOAT32);
    assertThat(own(OrtDeviceTensor.scalar(7.0)).elementType()).isEqualTo(FLOAT64);
    assertThat(own(OrtDeviceTensor.scalar(true)).toBooleanArray()).containsExactly(true);
  }

  @Test
  void floatsRoundToFloat16AsTheJdkRoundsThem() {
    float[] values = new float[10_001];
    short[] bits = new short[values.length];
    float[] rounded = new float[values.length];
    for (int i = 0; i < values.length; i++) {
      values[i] = (i - 5000) * 1.2345f;
      bits[i] = Float.floatToFloat16(values[i]);
      rounded[i] = Float.float16ToFloat(bits[i]);
    }
    OrtDeviceTensor tensor = onDevice(FLOAT16, values.length);
    tensor.copyFrom(values);
    assertThat(tensor.toShortArray()).isEqualTo(bits);
    assertThat(tensor.toFloatArray()).isEqualTo(rounded);
  }

  @Test
  void bfloat16IsTheUpperHalfOfAFloat() {
    OrtDeviceTensor tensor = onDevice(BFLOAT16, 2);
    tensor.copyFrom(new float[] {1, -2});
    assertThat(tensor.toShortArray()).containsExactly(0x3F80, (short) 0xC000);
  }

  @Test
  void unsignedTypesTakeBitsAndGiveValues() {
    OrtDeviceTensor tensor = onDevice(UINT32, 2);
    tensor.copyFrom(new int[] {-1, 5});
    assertThat(tensor.convertToLongs()).containsExactly(4_294_967_295L, 5);
  }

  @Test
  void packedTypesCountBytes() {
    OrtDeviceTensor tensor = onDevice(INT4, 3);
    tensor.copyFrom(new byte[] {(byte) 0xF1, 0x07});
    assertThat(tensor.convertToDoubles()).containsExactly(1, -1, 7);
    assertThat(tensor.toByteArray()).containsExactly(0xF1, 0x07);
  }

  @Test
  void aValueThatDoesNotFitIsRefusedAndNothingIsWritten() {
    OrtDeviceTensor tensor = onDevice(INT8, 2);
    tensor.convertFrom(new double[] {1, 2});
    assertRefused(TYPE_MISMATCH, () -> tensor.convertFrom(new long[] {3, 300}), "300");
    assertThat(tensor.toByteArray()).containsExactly(1, 2);
  }

  @Test
  void aWrongTypeOrSizeIsRefused() {
    OrtDeviceTensor tensor = rows(1, 2);
    assertRefused(TYPE_MISMATCH, () -> tensor.copyFrom(new int[2]), "float32");
    assertRefused(TYPE_MISMATCH, tensor::toLongArray, "float32");
    assertRefused(TYPE_MISMATCH, tensor::toByteArray, "float32");
    assertRefused(TYPE_MISMATCH, tensor::toStringArray, "float32");
    assertRefused(SHAPE_MISMATCH, () -> tensor.copyFrom(new float[3]));
    assertRefused(SHAPE_MISMATCH, () -> tensor.copyTo(new float[1]));
    assertRefused(SHAPE_MISMATCH, () -> OrtDeviceTensor.of(new float[3], 2, 2));
    assertThat(tensor.toFloatArray()).containsExactly(1, 2);
  }

  @Test
  void shapesPastTheLimitsAreRefused() {
    long[] deep = new long[65];
    Arrays.fill(deep, 1);
    for (long[] shape : List.of(deep, new long[] {-1}, new long[] {1L << 40, 1L << 40})) {
      assertThatThrownBy(() -> onDevice(FLOAT32, shape)).isInstanceOf(OrtBindException.class);
    }
    assertThat(onDevice(FLOAT32, Arrays.copyOf(deep, 64)).shape()).hasSize(64);
  }

  @Test
  void aPartialReadMovesOnlyThatPart() {
    OrtDeviceTensor tensor = rows(1, 2, 3, 4, 5, 6, 7, 8);
    float[] last = new float[4]; // WebGPU copies no less than 16 bytes.
    OrtTransfers before = OrtDevices.transfers();
    tensor.copyTo(4, last);
    assertThat(last).containsExactly(5, 6, 7, 8);
    assertThat(OrtDevices.transfers().minus(before).deviceToHostBytes()).isEqualTo(ON_CPU ? 0 : 16);
    assertThatThrownBy(() -> tensor.copyTo(5, last)).isInstanceOf(OrtBindException.class);
    assertRefused(INVALID_ARGUMENT, () -> tensor.copyTo(-1, new float[8]), "negative");
  }

  @Test
  void anArrayReachesAHostTensorAndComesBackInCountedCopies() {
    OrtDeviceTensor tensor = hostRows(0, 0);
    List<Runnable> copies =
        List.of(() -> hostRows(1, 2), () -> tensor.copyFrom(new float[2]), tensor::toFloatArray);
    for (Runnable copy : copies) {
      OrtTransfers before = OrtDevices.transfers();
      copy.run();
      assertThat(OrtDevices.transfers().minus(before))
          .isEqualTo(new OrtTransfers(0, 0, 0, 8L * ARRAY_COPIES));
    }
  }

  @Test
  void stringsKeepEveryCharacter() {
    String[] texts = {"", "nul\0inside", "größe 小 😀", "x".repeat(10_000)};
    OrtDeviceTensor tensor = own(OrtDeviceTensor.of(texts, 2, 2));
    assertThat(tensor.toStringArray()).isEqualTo(texts);
    assertThat(own(OrtDeviceTensor.scalar("one")).shape()).isEmpty();
  }

  @Test
  void stringsThatCannotBeEncodedAreRefused() {
    assertRefused(INVALID_ARGUMENT, () -> OrtDeviceTensor.scalar("a\uD83D"), "surrogate");
    assertRefused(SHAPE_MISMATCH, () -> OrtDeviceTensor.of(new String[] {"a"}, 2));
    assertThatThrownBy(() -> OrtDeviceTensor.of(new String[1]))
        .isInstanceOf(NullPointerException.class);
  }

  @Test
  @OnCpu
  void aTensorOfOverTwoGigabytesRuns() {
    long size = (1L << 31) + 10;
    OrtDeviceTensor tensor = onDevice(UINT8, size);
    try (Arena arena = Arena.ofConfined()) {
      tensor.view(arena).set(JAVA_BYTE, size - 1, (byte) 42);
    }
    var result = own(open("last_byte").runWithBinding(Map.of("x", tensor), List.of("y")));
    assertThat(result.get("y").toByteArray()).containsExactly(42);
    byte[] tail = new byte[2];
    tensor.copyTo(size - 2, tail);
    assertThat(tail).containsExactly(0, 42);
    assertRefused(SHAPE_MISMATCH, tensor::toByteArray, "Java array");
  }

  private static OrtDeviceTensor moved(OrtDeviceTensor host) {
    try (host) {
      return own(host.copy(device()));
    }
  }
}
