package dev.ortbind;

import dev.ortbind.internal.Jdk;
import dev.ortbind.internal.Scratch;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A model's names as C strings, encoded once for all its bindings. */
final class PortNames {
  private final Map<String, MemorySegment> encoded = new HashMap<>();

  PortNames(List<List<OrtPort>> groups) {
    Arena arena = Arena.ofAuto();
    for (List<OrtPort> ports : groups) {
      for (OrtPort port : ports) {
        encoded.computeIfAbsent(port.name(), name -> Jdk.allocateText(arena, name));
      }
    }
  }

  boolean has(String name) {
    return encoded.containsKey(name);
  }

  /** Like {@link #get}. The address is valid while this is reachable and the scratch is open. */
  long address(String name, Scratch scratch) {
    MemorySegment known = encoded.get(name);
    return (known != null ? known : scratch.text(name)).address();
  }

  /** A name that the model lacks goes to the core too, whose error lists the known ones. */
  MemorySegment get(String name) {
    MemorySegment known = encoded.get(name);
    if (known != null) {
      return known;
    }
    try (Scratch scratch = Scratch.take()) {
      MemorySegment text = scratch.text(name);
      return Arena.ofAuto().allocate(text.byteSize()).copyFrom(text);
    }
  }
}
