package dev.ortbind.adapter;

import static org.assertj.core.api.Assertions.assertThat;

import ai.onnxruntime.OnnxTensor;
import ai.onnxruntime.OrtEnvironment;
import ai.onnxruntime.OrtException;
import ai.onnxruntime.OrtSession;
import dev.ortbind.OrtDeviceTensor;
import dev.ortbind.OrtIoBinding;
import dev.ortbind.OrtNativeLibrary;
import java.nio.FloatBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** Starts as an application on the official binding does, and fails each test that leaks. */
abstract class AdapterTest {
  static final OrtEnvironment ENVIRONMENT = OrtEnvironment.getEnvironment();

  private final Deque<AutoCloseable> owned = new ArrayDeque<>();
  private long liveBefore;

  @BeforeEach
  final void countLiveObjects() {
    liveBefore = OrtNativeLibrary.liveObjects();
  }

  @AfterEach
  final void closeAndCheckForLeaks() throws Exception {
    while (!owned.isEmpty()) {
      owned.pop().close();
    }
    assertThat(OrtNativeLibrary.liveObjects()).as("live objects").isEqualTo(liveBefore);
  }

  /** Has something closed when the test ends. */
  final <T extends AutoCloseable> T own(T resource) {
    owned.push(resource);
    return resource;
  }

  /** An official session on the device under test, closed when the test ends. */
  final OrtSession session(String model) throws OrtException {
    return own(Fixtures.official(model, Fixtures.DEVICE));
  }

  /** An official tensor of two columns, closed when the test ends. */
  final OnnxTensor rows(float... values) throws OrtException {
    long[] shape = {values.length / 2, 2};
    return own(OnnxTensor.createTensor(ENVIRONMENT, FloatBuffer.wrap(values), shape));
  }

  static float[] run(OrtIoBinding binding, String output) {
    binding.run();
    try (OrtDeviceTensor result = binding.output(output)) {
      return result.toFloatArray();
    }
  }
}
