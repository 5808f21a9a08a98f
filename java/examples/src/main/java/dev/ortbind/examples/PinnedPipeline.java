package dev.ortbind.examples;

import static dev.ortbind.ElementType.FLOAT32;

import dev.ortbind.IoBindingSession;
import dev.ortbind.OrtDeviceMemorySpec;
import dev.ortbind.OrtDeviceTensor;
import dev.ortbind.OrtIoBinding;
import dev.ortbind.OrtTransfer;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.function.ObjIntConsumer;

/**
 * A double-buffered loop over a model with one float32 input and output. While batch n runs, the
 * host takes the results of batch n - 1, then fills and uploads batch n + 1.
 */
final class PinnedPipeline {
  private PinnedPipeline() {}

  /**
   * Runs every batch.
   *
   * @param fill writes the input of a batch, straight into pinned memory
   * @param consume reads the output of a batch, which is only valid during the call
   */
  static void run(
      IoBindingSession session,
      long[] inputShape,
      long[] outputShape,
      int batches,
      ObjIntConsumer<MemorySegment> fill,
      ObjIntConsumer<MemorySegment> consume) {
    try (var even = new Slot(session, inputShape, outputShape);
        var odd = new Slot(session, inputShape, outputShape)) {
      for (int n = 0; n <= batches; n++) {
        Slot current = n % 2 == 0 ? even : odd;
        Slot previous = n % 2 == 0 ? odd : even;
        if (n < batches) {
          // Batch n - 2 has run, so its upload no longer reads this memory.
          fill.accept(current.input, n);
          current.upload();
        }
        previous.binding.await();
        if (n < batches) {
          current.binding.start();
        }
        if (n > 0) {
          previous.download();
          consume.accept(previous.output, n - 1);
        }
      }
    }
  }

  /** All that one batch needs. */
  private static final class Slot implements AutoCloseable {
    private final Arena arena = Arena.ofConfined();
    private final OrtDeviceTensor hostInput;
    private final OrtDeviceTensor hostOutput;
    private final OrtDeviceTensor deviceInput;
    private final OrtDeviceTensor deviceOutput;
    final OrtIoBinding binding;
    final MemorySegment input;
    final MemorySegment output;

    Slot(IoBindingSession session, long[] inputShape, long[] outputShape) {
      OrtDeviceMemorySpec device = session.memorySpec();
      try (OrtDeviceMemorySpec host = hostMemoryFor(device)) {
        hostInput = OrtDeviceTensor.allocate(host, FLOAT32, inputShape);
        hostOutput = OrtDeviceTensor.allocate(host, FLOAT32, outputShape);
      }
      deviceInput = OrtDeviceTensor.allocate(device, FLOAT32, inputShape);
      deviceOutput = OrtDeviceTensor.allocate(device, FLOAT32, outputShape);
      input = hostInput.view(arena);
      output = hostOutput.view(arena);
      binding = new OrtIoBinding(session);
      binding.bindInput(session.inputs().getFirst().name(), deviceInput);
      binding.bindOutput(session.outputs().getFirst().name(), deviceOutput);
    }

    /** Does not wait: ortbind orders the run after the copy. */
    void upload() {
      hostInput.copyToAsync(deviceInput).close();
    }

    void download() {
      try (OrtTransfer transfer = deviceOutput.copyToAsync(hostOutput)) {
        transfer.await();
      }
    }

    @Override
    public void close() {
      binding.close();
      arena.close();
      hostInput.close();
      hostOutput.close();
      deviceInput.close();
      deviceOutput.close();
    }

    /** Only CUDA has pinned memory. Elsewhere the loop is as right, but its copies wait. */
    private static OrtDeviceMemorySpec hostMemoryFor(OrtDeviceMemorySpec device) {
      return device.name().startsWith("cuda:")
          ? OrtDeviceMemorySpec.of(device.name().replace("cuda:", "cuda-pinned:"))
          : OrtDeviceMemorySpec.createCpu();
    }
  }
}
