package dev.ortbind;

import dev.ortbind.internal.Handle;
import dev.ortbind.internal.RawBuffer;
import dev.ortbind.internal.Scratch;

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

  private ReusableGpuBuffer(long number, long capacity) {
    this.handle = new Handle(number, ReusableGpuBuffer.class, RawBuffer::close);
    this.capacity = capacity;
  }

  /** Allocates a zeroed block. */
  public static ReusableGpuBuffer allocate(OrtDeviceMemorySpec spec, long bytes) {
    return new ReusableGpuBuffer(
        spec.handle.fetch((memory, out) -> RawBuffer.allocate(memory, bytes, out)), bytes);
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
    try (Scratch scratch = Scratch.take()) {
      handle.check(
          RawBuffer.getTensor(
              handle.get(), type.onnxNumber(), scratch.shape(shape), shape.length, scratch.out(0)));
      return new OrtDeviceTensor(scratch.getLong(0), Anchor.NONE);
    }
  }

  /** Frees the block once its tensors are gone. */
  @Override
  public void close() {
    handle.close();
  }
}
