package dev.ortbind.benchmarks;

import ai.onnxruntime.OnnxTensor;
import ai.onnxruntime.OrtEnvironment;
import ai.onnxruntime.OrtException;
import ai.onnxruntime.OrtSession;
import dev.ortbind.IoBindingSession;
import dev.ortbind.OrtDeviceTensor;
import dev.ortbind.OrtRunResult;
import java.nio.FloatBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Serves requests of 1 to {@code longest} floats in turn, so that no two in a row are alike. */
abstract class Requests implements Side {
  /** Kept, so that the compiler cannot leave the answer out. */
  float[] answer = {};

  private final float[][] requests;
  private int next;

  Requests(Settings settings) {
    requests = new float[settings.number("longest")][];
    Arrays.setAll(requests, i -> Data.floats(i + 1, 0));
  }

  abstract float[] serve(float[] request) throws Exception;

  @Override
  public final void step() throws Exception {
    next = next + 1 == requests.length ? 0 : next + 1;
    answer = serve(requests[next]);
  }

  @Override
  public final float[] result() throws Exception {
    List<float[]> answers = new ArrayList<>();
    for (float[] request : requests) {
      answers.add(serve(request));
    }
    return Data.join(answers);
  }

  static final class Ortbind extends Requests {
    private final IoBindingSession session;

    Ortbind(Settings settings) {
      super(settings);
      session = Sessions.ortbind(settings, "model");
    }

    @Override
    float[] serve(float[] request) {
      try (OrtDeviceTensor input = OrtDeviceTensor.of(request);
          OrtRunResult result = session.runWithBinding(Map.of("x", input), List.of("y"))) {
        return result.get("y").toFloatArray();
      }
    }
  }

  static final class OfficialArrays extends Requests {
    private final OrtEnvironment env = OrtEnvironment.getEnvironment();
    private final OrtSession session;

    OfficialArrays(Settings settings) throws OrtException {
      super(settings);
      session = Sessions.official(settings, "model");
    }

    @Override
    float[] serve(float[] request) throws OrtException {
      try (OnnxTensor input = OnnxTensor.createTensor(env, request);
          OrtSession.Result result = session.run(Map.of("x", input))) {
        return (float[]) result.get(0).getValue();
      }
    }
  }

  /** Reuses two direct buffers. Unlike the other sides, it must know the output's shape. */
  static final class OfficialPinned extends Requests {
    private final OrtEnvironment env = OrtEnvironment.getEnvironment();
    private final OrtSession session;
    private final OrtSession.RunOptions options;
    private final FloatBuffer in;
    private final FloatBuffer out;

    OfficialPinned(Settings settings) throws OrtException {
      super(settings);
      session = Sessions.official(settings, "model");
      options = new OrtSession.RunOptions();
      in = Data.direct(new float[settings.number("longest")]);
      out = Data.direct(new float[in.limit()]);
    }

    @Override
    float[] serve(float[] request) throws OrtException {
      long[] shape = {request.length};
      in.limit(request.length).put(0, request);
      try (OnnxTensor input = OnnxTensor.createTensor(env, in, shape);
          OnnxTensor output = OnnxTensor.createTensor(env, out.limit(request.length), shape)) {
        session.run(Map.of("x", input), Set.of(), Map.of("y", output), options).close();
      }
      return Data.toArray(out);
    }
  }
}
