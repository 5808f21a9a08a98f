package dev.ortbind;

import dev.ortbind.internal.Errors;
import dev.ortbind.internal.Handle;
import dev.ortbind.internal.RawTransfer;
import java.lang.ref.Reference;
import java.util.function.LongUnaryOperator;

/** A copy that {@link OrtDeviceTensor#copyToAsync} started. It keeps both tensors alive. */
public final class OrtTransfer implements AutoCloseable {
  private final Handle handle;

  OrtTransfer(OrtDeviceTensor source, OrtDeviceTensor target) {
    handle = new Handle(OrtTransfer.class, closer(source.anchor, target.anchor));
    handle.open(
        scratch ->
            RawTransfer.start(
                source.handle.get(),
                target.handle.get(),
                scratch.out(0),
                source.anchor.hold(),
                target.anchor.hold()));
    source.handle.keepAlive();
    target.handle.keepAlive();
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
