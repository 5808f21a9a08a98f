package dev.ortbind.examples;

import static dev.ortbind.ElementType.FLOAT32;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;

import dev.ortbind.IoBindingSession;
import dev.ortbind.OrtDeviceTensor;
import dev.ortbind.OrtDevices;
import dev.ortbind.OrtTransfers;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Feeds made-up batches to a model through a {@link PinnedPipeline}. */
@Command(
    name = "pipeline",
    description = "Prepares each batch in pinned memory while the one before it runs.")
public final class DoubleBuffering extends Example {
  @Option(names = "--model", required = true, description = "A model with one float32 input.")
  Path model = Path.of("");

  @Option(
      names = "--shape",
      required = true,
      split = ",",
      description = "The shape of a batch, such as 8,3,224,224.")
  long[] shape = {};

  @Option(
      names = "--batches",
      description = "How many to run. Batch n is filled with n. Default: ${DEFAULT-VALUE}")
  int batches = 100;

  DoubleBuffering() {}

  public static void main(String[] arguments) {
    new DoubleBuffering().launch(arguments);
  }

  @Override
  void run() {
    if (batches < 1) {
      throw new IllegalArgumentException("--batches must be at least 1, not " + batches);
    }
    try (var session = open(model)) {
      long[] outputShape = outputShape(session);
      var results = new DoubleSummaryStatistics();
      OrtTransfers before = OrtDevices.transfers();
      PinnedPipeline.run(
          session, shape, outputShape, batches, DoubleBuffering::fill, (y, n) -> add(y, results));

      printDevice(session);
      print("Mean output", decimal(results.getAverage()) + " over " + batches + " batches");
      printMoved(OrtDevices.transfers().minus(before), batches, "batch");
    }
  }

  /** A model need not declare it, so one run finds it out. */
  private long[] outputShape(IoBindingSession session) {
    String input = session.inputs().getFirst().name();
    String output = session.outputs().getFirst().name();
    try (var zeros = OrtDeviceTensor.allocate(session.memorySpec(), FLOAT32, shape);
        var result = session.runWithBinding(Map.of(input, zeros), List.of(output))) {
      return result.get(output).shape();
    }
  }

  private static void fill(MemorySegment input, int batch) {
    for (long i = 0; i < input.byteSize() / Float.BYTES; i++) {
      input.setAtIndex(JAVA_FLOAT, i, batch);
    }
  }

  private static void add(MemorySegment output, DoubleSummaryStatistics results) {
    for (long i = 0; i < output.byteSize() / Float.BYTES; i++) {
      results.accept(output.getAtIndex(JAVA_FLOAT, i));
    }
  }
}
