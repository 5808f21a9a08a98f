package dev.ortbind.internal;

import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;
import java.lang.reflect.UndeclaredThrowableException;

/**
 * Links the core's functions for the generated classes.
 *
 * <p>A signature reads like {@code (JP)I}: I is int32_t, J is int64_t, P is a pointer and V is
 * void. A last parameter A is an array of {@link #MAX_HOLDS} pointers, passed one by one.
 */
public final class Downcalls {
  /** A method handle has 255 slots, and a pointer takes two. */
  public static final int MAX_HOLDS = 112;

  private Downcalls() {}

  static MethodHandle link(String name, String signature) {
    if (signature.contains("A")) {
      return link(name, signature.replace("A", "P".repeat(MAX_HOLDS)))
          .asSpreader(MemorySegment[].class, MAX_HOLDS);
    }
    return Linker.nativeLinker().downcallHandle(Core.symbol(name), descriptor(signature));
  }

  static MethodHandle linkCritical(String name, String signature) {
    return Linker.nativeLinker()
        .downcallHandle(Core.symbol(name), descriptor(signature), Jdk.criticalCall());
  }

  /** Throws an {@code Error}, and returns anything else for the caller to throw. */
  public static RuntimeException unchecked(Throwable thrown) {
    return switch (thrown) {
      case RuntimeException exception -> exception;
      case Error error -> throw error;
      default -> new UndeclaredThrowableException(thrown);
    };
  }

  private static FunctionDescriptor descriptor(String signature) {
    var parameters = new MemoryLayout[signature.indexOf(')') - 1];
    for (int i = 0; i < parameters.length; i++) {
      parameters[i] = layout(signature.charAt(i + 1));
    }
    char result = signature.charAt(signature.length() - 1);
    return result == 'V'
        ? FunctionDescriptor.ofVoid(parameters)
        : FunctionDescriptor.of(layout(result), parameters);
  }

  private static MemoryLayout layout(char letter) {
    return switch (letter) {
      case 'I' -> ValueLayout.JAVA_INT;
      case 'J' -> ValueLayout.JAVA_LONG;
      case 'P' -> ValueLayout.ADDRESS;
      default -> throw new IllegalArgumentException("no such type in a signature: " + letter);
    };
  }
}
