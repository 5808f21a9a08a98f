package dev.ortbind.spark;

/** Arithmetic on shapes. */
final class Shapes {
  private Shapes() {}

  static long count(long[] shape) {
    long count = 1;
    for (long size : shape) {
      count = Math.multiplyExact(count, size);
    }
    return count;
  }
}
