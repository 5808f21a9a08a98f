package dev.ortbind;

import dev.ortbind.internal.Handle;
import dev.ortbind.internal.OnnxRuntime;
import dev.ortbind.internal.RawMemory;
import dev.ortbind.internal.Scratch;
import dev.ortbind.internal.Texts;
import java.lang.foreign.MemorySegment;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Where tensors live: the host, a device, or pinned host memory.
 *
 * <p>Tensors belong to a memory, not to a session: one can feed several sessions, and outlives them
 * and this object. Two specs of the same memory are equal.
 */
public final class OrtDeviceMemorySpec implements AutoCloseable {
  final Handle handle;
  private final String name;
  private final boolean hostAccessible;
  private final boolean isCpu;

  OrtDeviceMemorySpec(Scratch.Call opener) {
    handle = new Handle(OrtDeviceMemorySpec.class, RawMemory::close);
    handle.open(opener);
    try (Scratch scratch = Scratch.take()) {
      handle.check(RawMemory.describe(handle.get(), scratch.out(0), scratch.out(1)));
      name = Texts.read(scratch.getLong(0));
      hostAccessible = scratch.getInt(1) != 0;
    } catch (RuntimeException | Error failure) {
      handle.close();
      throw failure;
    }
    isCpu = name.equals("cpu");
  }

  /** Opens ordinary host memory. */
  public static OrtDeviceMemorySpec createCpu() {
    return of("cpu");
  }

  /** Opens the memory of the thread's {@linkplain OrtDevices#setCurrentGpuDeviceId current GPU}. */
  public static OrtDeviceMemorySpec createCuda() {
    return of("cuda");
  }

  /** Opens the memory of a CUDA GPU. */
  public static OrtDeviceMemorySpec createCuda(int deviceId) {
    return of("cuda:" + deviceId);
  }

  /** Opens pinned host memory for the thread's current GPU. */
  public static OrtDeviceMemorySpec createCudaPinned() {
    return of("cuda-pinned");
  }

  /** Opens pinned host memory, which a GPU can copy to and from while it runs a model. */
  public static OrtDeviceMemorySpec createCudaPinned(int deviceId) {
    return of("cuda-pinned:" + deviceId);
  }

  /** Opens the memory of a {@linkplain OrtDevices device}, or {@code cuda-pinned:N}. */
  public static OrtDeviceMemorySpec of(String device) {
    OnnxRuntime.loadFor(device);
    return new OrtDeviceMemorySpec(
        scratch -> {
          MemorySegment text = scratch.text(device);
          return CurrentGpu.apply(() -> RawMemory.open(text, scratch.out(0)));
        });
  }

  /** Returns the canonical name, such as {@code cuda:0}. */
  public String name() {
    return name;
  }

  /** Returns whether tensors here have a {@linkplain OrtDeviceTensor#view view}. */
  public boolean isHostAccessible() {
    return hostAccessible;
  }

  /**
   * Makes allocations by ortbind fail where they would take this memory's live bytes past a limit,
   * which 0 lifts. What a model allocates in a run falls under its session's limit instead.
   */
  public void setLimit(long bytes) {
    handle.check(RawMemory.setLimit(handle.get(), bytes));
  }

  /** Gives the unused part of the arena behind ortbind's own tensors back to the driver. */
  public void shrink() {
    handle.check(RawMemory.shrink(handle.get()));
  }

  /** Returns {@code live_bytes}, {@code limit} and what ONNX Runtime's allocator reports. */
  public Map<String, Long> statistics() {
    return Texts.numbers(handle.fetchTexts(RawMemory::getStatistics));
  }

  /** Returns the {@code OrtMemoryInfo*}, valid for the life of the process. */
  public MemorySegment nativePointer() {
    return handle.fetchPointer(RawMemory::getNative);
  }

  /** Closes it, unless it is lent by {@link IoBindingSession#memorySpec()}. */
  @Override
  public void close() {
    handle.close();
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof OrtDeviceMemorySpec spec && name.equals(spec.name);
  }

  @Override
  public int hashCode() {
    return name.hashCode();
  }

  @Override
  public String toString() {
    return name;
  }

  /** The number for a raw call. The host's is 0, a handle that threads do not contend for. */
  long number() {
    long number = handle.get();
    return isCpu ? 0 : number;
  }
}
