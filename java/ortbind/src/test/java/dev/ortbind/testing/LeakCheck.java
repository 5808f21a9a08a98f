package dev.ortbind.testing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ortbind.OrtNativeLibrary;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Closes what a test gave to {@link #own}, and fails every test that leaves a live object. */
public final class LeakCheck implements BeforeEachCallback, AfterEachCallback {
  private static final Deque<AutoCloseable> OWNED = new ArrayDeque<>();

  // Zero, unless an earlier test has failed: one leak must not fail all that follow.
  private static final AtomicLong BEFORE = new AtomicLong();

  /** Has something closed when the running test ends. */
  public static synchronized <T extends AutoCloseable> T own(T resource) {
    OWNED.push(resource);
    return resource;
  }

  @Override
  public void beforeEach(ExtensionContext context) {
    BEFORE.set(OrtNativeLibrary.liveObjects());
  }

  @Override
  public void afterEach(ExtensionContext context) throws Exception {
    while (!OWNED.isEmpty()) {
      OWNED.pop().close();
    }
    assertThat(OrtNativeLibrary.liveObjects()).as("live objects").isLessThanOrEqualTo(BEFORE.get());
  }
}
