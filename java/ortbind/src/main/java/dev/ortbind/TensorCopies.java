package dev.ortbind;

import dev.ortbind.internal.Errors;
import dev.ortbind.internal.Handle;
import dev.ortbind.internal.RawTensor;
import dev.ortbind.internal.Texts;
import java.lang.foreign.MemorySegment;
import java.nio.Buffer;

/**
 * The copies between an {@link OrtDeviceTensor} and Java's arrays, buffers and segments.
 *
 * <p>They are that class's own to users, Javadoc and reflection; for the last, none may be final.
 */
abstract sealed class TensorCopies extends OrtBindValue permits OrtDeviceTensor {
  TensorCopies(Handle handle, Anchor anchor) {
    super(handle, anchor);
  }

  /** Replaces all elements of a float32 tensor, or a float16 or bfloat16 one, converting. */
  public void copyFrom(float[] source) {
    HostData.of(source).writeTo(self());
  }

  /** Replaces all elements of a float64 tensor. */
  public void copyFrom(double[] source) {
    HostData.of(source).writeTo(self());
  }

  /** Replaces all elements of an int64 or uint64 tensor. */
  public void copyFrom(long[] source) {
    HostData.of(source).writeTo(self());
  }

  /** Replaces all elements of an int32 or uint32 tensor. */
  public void copyFrom(int[] source) {
    HostData.of(source).writeTo(self());
  }

  /** Replaces all elements of a tensor of any 16-bit type, as bits. */
  public void copyFrom(short[] source) {
    HostData.of(source).writeTo(self());
  }

  /** Replaces all elements of a tensor of any type of up to 8 bits, as bits. */
  public void copyFrom(byte[] source) {
    HostData.of(source).writeTo(self());
  }

  /** Replaces all elements of a bool tensor. */
  public void copyFrom(boolean[] source) {
    HostData.copyOf(source).writeTo(self());
  }

  /** Replaces all elements of a string tensor. */
  public void copyFrom(String[] source) {
    StringTensors.write(self(), source);
  }

  /** Replaces all elements with a buffer's: heap or direct, read-only or not, in either order. */
  public void copyFrom(Buffer source) {
    Buffers.source(source).writeTo(self());
  }

  /** Replaces all bytes of a numeric tensor. */
  public void copyFrom(MemorySegment source) {
    HostData.raw(source).writeTo(self());
  }

  /** Replaces all elements of any real type by value. One that does not fit is an error. */
  public void convertFrom(double[] source) {
    HostData.of(source).byValue().writeTo(self());
  }

  /** Replaces all elements of any real type by value. One that does not fit is an error. */
  public void convertFrom(long[] source) {
    HostData.of(source).byValue().writeTo(self());
  }

  /** Copies out all elements of a float32 tensor, or a float16 or bfloat16 one, converting. */
  public float[] toFloatArray() {
    var target = new float[self().info().arrayLength()];
    copyTo(target);
    return target;
  }

  /** Like {@link #toFloatArray}, into an array of exactly the right length. */
  public void copyTo(float[] target) {
    HostData.of(target).readFrom(self(), HostData.WHOLE);
  }

  /** Fills an array from the flat index {@code first} on. Nothing else leaves the device. */
  public void copyTo(long first, float[] target) {
    HostData.of(target).readFrom(self(), index(first));
  }

  /** Copies out all elements of a float64 tensor. */
  public double[] toDoubleArray() {
    var target = new double[self().info().arrayLength()];
    copyTo(target);
    return target;
  }

  /** Like {@link #toDoubleArray}, into an array of exactly the right length. */
  public void copyTo(double[] target) {
    HostData.of(target).readFrom(self(), HostData.WHOLE);
  }

  /** Fills an array from the flat index {@code first} on. Nothing else leaves the device. */
  public void copyTo(long first, double[] target) {
    HostData.of(target).readFrom(self(), index(first));
  }

  /** Copies out all elements of an int64 or uint64 tensor. */
  public long[] toLongArray() {
    var target = new long[self().info().arrayLength()];
    copyTo(target);
    return target;
  }

  /** Like {@link #toLongArray}, into an array of exactly the right length. */
  public void copyTo(long[] target) {
    HostData.of(target).readFrom(self(), HostData.WHOLE);
  }

  /** Fills an array from the flat index {@code first} on. Nothing else leaves the device. */
  public void copyTo(long first, long[] target) {
    HostData.of(target).readFrom(self(), index(first));
  }

  /** Copies out all elements of an int32 or uint32 tensor. */
  public int[] toIntArray() {
    var target = new int[self().info().arrayLength()];
    copyTo(target);
    return target;
  }

  /** Like {@link #toIntArray}, into an array of exactly the right length. */
  public void copyTo(int[] target) {
    HostData.of(target).readFrom(self(), HostData.WHOLE);
  }

  /** Fills an array from the flat index {@code first} on. Nothing else leaves the device. */
  public void copyTo(long first, int[] target) {
    HostData.of(target).readFrom(self(), index(first));
  }

  /** Copies out all elements of a tensor of any 16-bit type, as bits. */
  public short[] toShortArray() {
    var target = new short[self().info().arrayLength()];
    copyTo(target);
    return target;
  }

  /** Like {@link #toShortArray}, into an array of exactly the right length. */
  public void copyTo(short[] target) {
    HostData.of(target).readFrom(self(), HostData.WHOLE);
  }

  /** Fills an array from the flat index {@code first} on. Nothing else leaves the device. */
  public void copyTo(long first, short[] target) {
    HostData.of(target).readFrom(self(), index(first));
  }

  /** Copies out all elements of a tensor of any type of up to 8 bits, as bits. */
  public byte[] toByteArray() {
    var target = new byte[self().info().byteArrayLength()];
    copyTo(target);
    return target;
  }

  /** Like {@link #toByteArray}, into an array of exactly the right length. */
  public void copyTo(byte[] target) {
    HostData.of(target).readFrom(self(), HostData.WHOLE);
  }

  /** Fills an array from the flat index {@code first} on. Nothing else leaves the device. */
  public void copyTo(long first, byte[] target) {
    HostData.of(target).readFrom(self(), index(first));
  }

  /** Copies out all elements of a bool tensor. */
  public boolean[] toBooleanArray() {
    var target = new boolean[self().info().arrayLength()];
    copyTo(target);
    return target;
  }

  /** Like {@link #toBooleanArray}, into an array of exactly the right length. */
  public void copyTo(boolean[] target) {
    HostData.readBooleans(self(), HostData.WHOLE, target);
  }

  /** Fills an array from the flat index {@code first} on. Nothing else leaves the device. */
  public void copyTo(long first, boolean[] target) {
    HostData.readBooleans(self(), index(first), target);
  }

  /** Copies out all elements of a string tensor. Bytes that are not UTF-8 become U+FFFD. */
  public String[] toStringArray() {
    return Texts.consume(handle.fetch(RawTensor::readStrings));
  }

  /** Copies all elements into a buffer with exactly that many remaining. */
  public void copyTo(Buffer target) {
    Buffers.read(self(), HostData.WHOLE, target);
  }

  /** Fills a buffer from the flat index {@code first} on, which for a ByteBuffer counts bytes. */
  public void copyTo(long first, Buffer target) {
    Buffers.read(self(), index(first), target);
  }

  /** Copies all bytes of a numeric tensor into a segment of exactly that size. */
  public void copyTo(MemorySegment target) {
    HostData.raw(Buffers.writable(target)).readFrom(self(), HostData.WHOLE);
  }

  /** Fills a segment from the byte {@code first} on. Nothing else leaves the device. */
  public void copyTo(long first, MemorySegment target) {
    HostData.raw(Buffers.writable(target)).readFrom(self(), index(first));
  }

  /** Copies out the values of a tensor of any real type. */
  public double[] convertToDoubles() {
    var target = new double[self().info().arrayLength()];
    HostData.of(target).byValue().readFrom(self(), HostData.WHOLE);
    return target;
  }

  /** Copies out the values of a tensor of any real type. One that is no long is an error. */
  public long[] convertToLongs() {
    var target = new long[self().info().arrayLength()];
    HostData.of(target).byValue().readFrom(self(), HostData.WHOLE);
    return target;
  }

  private OrtDeviceTensor self() {
    return (OrtDeviceTensor) this;
  }

  // To the core, -1 would mean the whole tensor.
  private static long index(long first) {
    if (first < 0) {
      throw Errors.invalid("cannot read from the negative index " + first);
    }
    return first;
  }
}
