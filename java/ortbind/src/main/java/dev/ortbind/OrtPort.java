package dev.ortbind;

import dev.ortbind.internal.Errors;
import dev.ortbind.internal.RawSession;
import dev.ortbind.internal.Scratch;
import dev.ortbind.internal.Texts;
import java.util.ArrayList;
import java.util.List;

/** An input, output or overridable initializer, as a model declares it. */
public final class OrtPort {
  private static final int FIRST_DIMENSION = 3;

  private final OrtValueKind kind;
  private final ElementType elementType;
  private final boolean hasRank;
  private final long[] shape;
  private final List<String> texts;

  private OrtPort(long session, int role, long index) {
    try (Scratch scratch = Scratch.take()) {
      Errors.check(
          RawSession.getPort(
              session,
              role,
              index,
              scratch.out(0),
              scratch.out(1),
              scratch.shape(),
              scratch.out(2),
              scratch.out(3)));
      texts = List.of(Texts.consume(scratch.getLong(3))); // First, since this frees them.
      kind = OrtValueKind.of(scratch.getInt(0));
      elementType = ElementType.ofOnnxNumber(scratch.getInt(1));
      hasRank = scratch.getLong(2) >= 0;
      shape = scratch.getShape(hasRank ? (int) scratch.getLong(2) : 0);
    }
  }

  static List<OrtPort> list(long session, int role) {
    long count = Scratch.fetch(out -> RawSession.getPortCount(session, role, out));
    var ports = new ArrayList<OrtPort>();
    for (long index = 0; index < count; index++) {
      ports.add(new OrtPort(session, role, index));
    }
    return List.copyOf(ports);
  }

  /** Returns the name to bind it by. */
  public String name() {
    return texts.get(0);
  }

  /** Returns whether it is a tensor, a sequence, a map or an optional. */
  public OrtValueKind kind() {
    return kind;
  }

  /** Returns the type of the tensor, also inside a sequence or optional, or of a map's values. */
  public ElementType elementType() {
    return elementType;
  }

  /** Returns false if the model leaves even the number of dimensions open. */
  public boolean hasRank() {
    return hasRank;
  }

  /** Returns the dimensions, with -1 for a free one. It is empty if there is no known rank. */
  public long[] shape() {
    return shape.clone();
  }

  /** Returns the name of each dimension, which is empty where it has none. */
  public List<String> dimensionNames() {
    return texts.subList(FIRST_DIMENSION, texts.size());
  }

  /** Returns the whole type in words, such as {@code float32[batch, 3]}. */
  public String typeName() {
    return texts.get(1);
  }

  /** Returns where the model wants or leaves it, as a name for {@link OrtDeviceMemorySpec#of}. */
  public String memoryName() {
    return texts.get(2);
  }

  @Override
  public String toString() {
    return name() + ": " + typeName();
  }
}
