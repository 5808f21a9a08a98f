package dev.ortbind;

import dev.ortbind.internal.Handle;
import dev.ortbind.internal.MemoryPressure;
import dev.ortbind.internal.RawBuffer;

/**
 * One block of memory, on any device, that tensors of changing shape use in turn.
 *
 * {@snippet :
 * try (OrtDeviceTensor ids = buffer.tensor(ElementType.INT64, 1, tokens.length)) {
 *   ids.copyFrom(tokens);
 *   binding.bindInput("input_ids", ids);
 * }
 * }
 */
public final class ReusableGpuBuffer implements AutoCloseable {
  private final Handle handle;
  private final long capacity;

  private ReusableGpuBuffer(OrtDeviceMemorySpec spec, long capacity) {
    this.handle = new Handle(ReusableGpuBuffer.class, RawBuffer::close);
    this.capacity = capacity;
    handle.open(scratch -> RawBuffer.allocate(spec.handle.get(), capacity, scratch.out(0)));
    spec.handle.keepAlive();
  }

  /** Allocates a zeroed block. */
  public static ReusableGpuBuffer allocate(OrtDeviceMemorySpec spec, long bytes) {
    MemoryPressure.check();
    return new ReusableGpuBuffer(spec, bytes);
  }

  /** Returns the size of the block in bytes. */
  public long capacity() {
    return capacity;
  }

  /**
   * Returns a tensor of any shape that fits, for the caller to close, with no allocation on the
   * device. All start at byte 0, alias each other and keep the block alive.
   */
  public OrtDeviceTensor tensor(ElementType type, long... shape) {
    return new OrtDeviceTensor(
        Anchor.NONE,
        scratch ->
            handle.after(
                RawBuffer.getTensor(
                    handle.get(),
                    type.onnxNumber(),
                    scratch.shape(shape),
                    shape.length,
                    scratch.out(0))));
  }

  /** Frees the block once its tensors are gone. */
  @Override
  public void close() {
    handle.close();
  }
}
