package dev.ortbind.spark;

import dev.ortbind.ElementType;
import dev.ortbind.OrtPort;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;

/**
 * An input or output, in a form that travels to executors. Its axes are those of one row: the
 * model's, without the first.
 *
 * @param sizes -1 where free
 * @param axisNames empty where an axis has none
 */
record Port(
    String name, String typeName, ElementType type, List<Long> sizes, List<String> axisNames)
    implements Serializable {

  static Port of(OrtPort port) {
    return new Port(
        port.name(),
        port.typeName(),
        port.elementType(),
        Arrays.stream(port.shape()).skip(1).boxed().toList(),
        port.dimensionNames().stream().skip(1).toList());
  }

  int rank() {
    return sizes.size();
  }

  /** Whether it is a tensor, and not of strings. */
  boolean isNumeric() {
    return type != ElementType.STRING && !typeName.startsWith("sequence");
  }

  boolean isFree(int axis) {
    return sizes.get(axis) < 0;
  }

  @Override
  public String toString() {
    return "\"%s\" (%s)".formatted(name, typeName);
  }
}
