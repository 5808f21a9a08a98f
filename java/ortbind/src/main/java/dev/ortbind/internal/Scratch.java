package dev.ortbind.internal;

import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SegmentAllocator;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.lang.ref.Reference;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Native memory for the arguments of one call.
 *
 * <p>Blocks come from a fixed table, so taking one allocates nothing, and a million virtual threads
 * cost no more than one, which a thread-local would not give.
 */
public final class Scratch implements SegmentAllocator, AutoCloseable {
  /** A raw call whose arguments are in a scratch. It returns the core's error, or 0. */
  @FunctionalInterface
  public interface Call {
    long call(Scratch scratch);
  }

  /** All of the address space, for pointers that are known to be good. */
  static final MemorySegment EVERYTHING = MemorySegment.NULL.reinterpret(Long.MAX_VALUE);

  private static final int OUTS = 6;
  private static final long SHAPE_BYTES = Abi.MAX_RANK * 8L;
  private static final long BLOCK_BYTES = 4096;
  private static final long FIXED_BYTES = SHAPE_BYTES + OUTS * 8L;
  private static final int PROBES = 4;
  private static final @Nullable Scratch[] TABLE = new Scratch[256];
  private static final VarHandle TAKEN;

  static {
    try {
      TAKEN = MethodHandles.lookup().findVarHandle(Scratch.class, "taken", boolean.class);
    } catch (ReflectiveOperationException impossible) {
      throw new LinkageError(impossible.getMessage(), impossible);
    }
  }

  private final MemorySegment block;
  private final long address;
  private final MemorySegment shape;
  private final MemorySegment[] outs = new MemorySegment[OUTS];
  private long used;
  private @Nullable Arena overflow;

  @SuppressWarnings("unused") // through TAKEN
  private boolean taken;

  private Scratch(Arena arena) {
    block = arena.allocate(BLOCK_BYTES, 64);
    // Bare addresses spare each call the checks of a scope. The block lives until close.
    address = block.address();
    shape = MemorySegment.ofAddress(address);
    for (int i = 0; i < OUTS; i++) {
      outs[i] = MemorySegment.ofAddress(address + SHAPE_BYTES + i * 8L);
    }
  }

  public static Scratch take() {
    int first = (int) Thread.currentThread().threadId() * PROBES;
    for (int i = 0; i < PROBES; i++) {
      int index = (first + i) & (TABLE.length - 1);
      Scratch scratch = TABLE[index];
      if (scratch == null) {
        // Two threads may both get here; the loser's block is collected after its one use.
        scratch = new Scratch(Arena.ofAuto());
        TABLE[index] = scratch;
      }
      if (TAKEN.compareAndSet(scratch, false, true)) {
        return scratch;
      }
    }
    Arena arena = Arena.ofConfined();
    var scratch = new Scratch(arena);
    scratch.overflow = arena;
    return scratch;
  }

  /** Makes a raw call that has one out parameter of 64 bits, and returns that. */
  public static long fetch(ToLongFunction<MemorySegment> call) {
    try (Scratch scratch = take()) {
      return scratch.result(call.applyAsLong(scratch.out(0)));
    }
  }

  /** Reads a number that the core has written. */
  public static long readLong(long address) {
    return EVERYTHING.get(JAVA_LONG_UNALIGNED, address);
  }

  /** One of six out parameters of up to 64 bits. */
  public MemorySegment out(int index) {
    return outs[index];
  }

  public long getLong(int index) {
    return readLong(address + SHAPE_BYTES + index * 8L);
  }

  public int getInt(int index) {
    return EVERYTHING.get(JAVA_INT_UNALIGNED, address + SHAPE_BYTES + index * 8L);
  }

  /** Checks the result of a raw call and returns its out parameter 0. */
  public long result(long error) {
    Errors.check(error);
    return getLong(0);
  }

  /** Room for a shape that the core writes. */
  public MemorySegment shape() {
    return shape;
  }

  /** A shape, or another list of numbers. There is room for one. */
  public MemorySegment shape(long[] numbers) {
    if (numbers.length > Abi.MAX_RANK) {
      return copyOf(MemorySegment.ofArray(numbers));
    }
    for (int i = 0; i < numbers.length; i++) {
      EVERYTHING.set(JAVA_LONG_UNALIGNED, address + i * 8L, numbers[i]);
    }
    return shape;
  }

  public long[] getShape(int rank) {
    long[] numbers = new long[rank];
    for (int i = 0; i < rank; i++) {
      numbers[i] = EVERYTHING.get(JAVA_LONG_UNALIGNED, address + i * 8L);
    }
    return numbers;
  }

  /** A C string. */
  public MemorySegment text(String text) {
    if (text.indexOf(0) >= 0) {
      throw Errors.invalid("a name or option cannot contain NUL: " + text.replace("\0", "\\0"));
    }
    return Jdk.allocateText(this, Texts.requireUnicode(text));
  }

  /** A path as a C string. */
  public MemorySegment path(Path path) {
    byte[] bytes = FilePaths.encode(path);
    return copyOf(MemorySegment.ofArray(Arrays.copyOf(bytes, bytes.length + 1)));
  }

  /** Not zeroed. */
  @Override
  public MemorySegment allocate(long bytes, long alignment) {
    long start = (FIXED_BYTES + used + alignment - 1) & -alignment;
    if (bytes <= BLOCK_BYTES - start) {
      used = start + bytes - FIXED_BYTES;
      return block.asSlice(start, bytes);
    }
    return overflow().allocate(bytes, alignment);
  }

  /** A copy that is aligned for any element. */
  public MemorySegment copyOf(MemorySegment source) {
    long bytes = source.byteSize();
    if (bytes <= BLOCK_BYTES) {
      return allocate(bytes, Long.BYTES).copyFrom(source);
    }
    return Jdk.allocateCopy(overflow(), source);
  }

  @Override
  public void close() {
    used = 0;
    if (overflow != null) {
      overflow.close();
      overflow = null;
    }
    TAKEN.setRelease(this, false);
    Reference.reachabilityFence(block);
  }

  private Arena overflow() {
    if (overflow == null) {
      overflow = Arena.ofConfined();
    }
    return overflow;
  }
}
