package dev.ortbind.testing;

import static dev.ortbind.testing.LeakCheck.own;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ortbind.IoBindingSession;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.SymbolLookup;
import java.nio.file.Path;

/** Holds runs of the gated models in their custom operator, until it is opened or closed. */
public final class Gate implements AutoCloseable {
  private static final Path LIBRARY = Path.of(Fixtures.variable("ORTBIND_TEST_OPERATORS"));
  private static final SymbolLookup SYMBOLS = SymbolLookup.libraryLookup(LIBRARY, Arena.global());

  private Gate() {}

  /** Opens a model that has the operator. */
  public static IoBindingSession session(String model) {
    return own(Fixtures.builder(model).customOpLibrary(LIBRARY).open());
  }

  public static Gate shut() {
    call("set_closed", FunctionDescriptor.ofVoid(JAVA_INT), 1);
    return own(new Gate());
  }

  public static void failNextRun() {
    call("fail_next", FunctionDescriptor.ofVoid());
  }

  public void awaitBlocked(int runs) {
    assertThat(call("await_blocked", FunctionDescriptor.of(JAVA_INT, JAVA_INT), runs)).isEqualTo(1);
  }

  public void open() {
    call("set_closed", FunctionDescriptor.ofVoid(JAVA_INT), 0);
  }

  @Override
  public void close() {
    open();
  }

  private static Object call(String name, FunctionDescriptor descriptor, Object... arguments) {
    try {
      return Linker.nativeLinker()
          .downcallHandle(SYMBOLS.find("ortbind_test_gate_" + name).orElseThrow(), descriptor)
          .invokeWithArguments(arguments);
    } catch (Throwable thrown) {
      throw new AssertionError(thrown);
    }
  }
}
