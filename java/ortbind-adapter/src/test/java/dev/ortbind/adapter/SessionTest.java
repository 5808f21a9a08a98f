package dev.ortbind.adapter;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import ai.onnxruntime.OnnxTensor;
import ai.onnxruntime.OrtException;
import ai.onnxruntime.OrtSession;
import dev.ortbind.IoBindingSession;
import dev.ortbind.OrtBindingPool;
import dev.ortbind.OrtDeviceTensor;
import dev.ortbind.OrtIoBinding;
import dev.ortbind.OrtNativeLibrary;
import java.nio.FloatBuffer;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;

class SessionTest extends AdapterTest {
  @Test
  void runsOnTheJarThatTheSuiteChose() throws OrtException {
    own(OrtAdapter.borrow(session("linear")));

    String version = Fixtures.variable("ORTBIND_TEST_OFFICIAL_VERSION");
    assertThat(OrtSession.class.getPackage().getImplementationVersion()).isEqualTo(version);
    assertThat(OrtNativeLibrary.version()).isEqualTo(version);
  }

  @Test
  void resultsEqualTheOfficialBindingsAsShapesChange() throws OrtException {
    OrtSession official = session("linear");
    var binding = own(new OrtIoBinding(own(OrtAdapter.borrow(official))));
    var random = new Random(1);

    for (int count : new int[] {1, 64, 3, 500}) {
      float[] values = new float[2 * count];
      for (int i = 0; i < values.length; i++) {
        values[i] = (float) random.nextGaussian();
      }
      OnnxTensor x = rows(values);
      binding.bindInput("x", own(OrtAdapter.borrow(x)));
      var expected = (OnnxTensor) own(official.run(Map.of("x", x))).get(0);

      assertThat(FloatBuffer.wrap(run(binding, "y"))).isEqualTo(expected.getFloatBuffer());
    }
  }

  @Test
  void findsTheDeviceAndLeavesResultsThere() throws OrtException {
    IoBindingSession session = own(OrtAdapter.borrow(session("linear")));
    var binding = own(new OrtIoBinding(session));
    binding.bindInput("x", own(OrtAdapter.borrow(rows(1, 1))));
    binding.run();

    assertThat(session.device()).isEqualTo(Fixtures.DEVICE);
    assertThat(own(binding.output("y")).memoryName()).isEqualTo(Fixtures.DEVICE);
  }

  @Test
  void stateAdvancesOnABorrowedSession() throws OrtException {
    var binding = own(new OrtIoBinding(own(OrtAdapter.borrow(session("running_total")))));
    binding.bindInput("x", own(OrtAdapter.borrow(rows(1, 1))));
    binding.bindInput("step", own(OrtAdapter.borrow(rows(1, 2, 3, 4))));
    binding.bindState("next_total", "total");
    binding.run();
    binding.run();

    assertThat(run(binding, "next_total")).containsExactly(3, 6, 9, 12);
  }

  @Test
  void closingABorrowedSessionLeavesItToItsOwner() throws OrtException {
    OrtSession official = session("linear");
    OrtAdapter.borrow(official).close();

    Object y = own(official.run(Map.of("x", rows(1, 1)))).get(0).getValue();
    assertThat(y).isEqualTo(new float[][] {{4, 6}});
  }

  @Test
  void aSessionThatItsOwnerClosedIsAnErrorAndResultsStay() throws OrtException {
    OrtSession official = Fixtures.official("linear", Fixtures.DEVICE);
    IoBindingSession session = own(OrtAdapter.borrow(official));
    var binding = own(new OrtIoBinding(session));
    OrtDeviceTensor x = own(OrtAdapter.borrow(rows(1, 1)));
    binding.bindInput("x", x);
    binding.run();
    OrtDeviceTensor y = own(binding.output("y"));
    OrtBindingPool pool = own(OrtBindingPool.create(binding, 1));
    OrtIoBinding taken = own(pool.take());

    official.close();

    Runnable[] calls = {
      binding::run,
      binding::start,
      taken::run,
      pool::take,
      session::statistics,
      () -> binding.bindInput("x", x),
      () -> new OrtIoBinding(session).close(),
      () -> OrtAdapter.borrow(official),
      () -> OrtAdapter.adopt(official)
    };
    for (Runnable call : calls) {
      assertThatIllegalStateException().isThrownBy(call::run).withMessageContaining("its owner");
    }
    assertThat(y.toFloatArray()).containsExactly(4, 6);
  }

  @Test
  void anAdoptedSessionIsOutOfItsFormerOwnersReach() throws OrtException {
    OrtSession official = Fixtures.official("linear", Fixtures.DEVICE);
    IoBindingSession borrowed = own(OrtAdapter.borrow(official));
    IoBindingSession adopted = OrtAdapter.adopt(official);
    var binding = own(new OrtIoBinding(adopted));
    binding.bindInput("x", own(OrtAdapter.borrow(rows(1, 1))));

    assertThatIllegalStateException().isThrownBy(official::close);
    assertThatIllegalStateException().isThrownBy(() -> OrtAdapter.adopt(official));
    assertThatIllegalStateException().isThrownBy(borrowed::inputs);
    adopted.close();
    assertThat(run(binding, "y")).containsExactly(4, 6);
  }

  @Test
  void anAdoptedSessionMayBeClosedDuringRuns() throws Exception {
    IoBindingSession session = OrtAdapter.adopt(Fixtures.official("linear", Fixtures.DEVICE));
    var binding = new OrtIoBinding(session);
    binding.bindInput("x", own(OrtAdapter.borrow(rows(new float[20_000]))));
    var running = new CountDownLatch(3);
    var runs =
        CompletableFuture.runAsync(
            () -> {
              while (true) {
                running.countDown();
                binding.run();
              }
            });

    running.await();
    session.close();
    binding.close();

    assertThat(runs.handle((unused, failure) -> failure).get())
        .cause()
        .isInstanceOf(IllegalStateException.class);
  }
}
