package dev.ortbind;

import dev.ortbind.internal.Errors;
import dev.ortbind.internal.Handle;
import dev.ortbind.internal.RawTransfer;
import java.lang.ref.Reference;
import java.util.function.LongUnaryOperator;

/** A copy that {@link OrtDeviceTensor#copyToAsync} started. It keeps both tensors alive. */
public final class OrtTransfer implements AutoCloseable {
  private final Handle handle;

  OrtTransfer(long number, Anchor source, Anchor target) {
    handle = new Handle(number, OrtTransfer.class, closer(source, target));
  }

  /** Waits until the copy is done. Only access through a view needs this. */
  public void await() {
    handle.check(RawTransfer.await(handle.get()));
  }

  /** Lets the copy finish on its own. It waits only for one that uses wrapped memory. */
  @Override
  public void close() {
    handle.close();
  }

  private static LongUnaryOperator closer(Anchor source, Anchor target) {
    if (!source.isCollected() && !target.isCollected()) {
      return RawTransfer::close;
    }
    // The core cannot keep a segment reachable, so this does until the copy is over.
    return number -> {
      long error = RawTransfer.await(number);
      Reference.reachabilityFence(source);
      Reference.reachabilityFence(target);
      Errors.check(RawTransfer.close(number));
      return error;
    };
  }
}
