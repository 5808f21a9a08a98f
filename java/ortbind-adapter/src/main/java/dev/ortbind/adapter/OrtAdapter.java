package dev.ortbind.adapter;

import ai.onnxruntime.OnnxTensor;
import ai.onnxruntime.OrtSession;
import dev.ortbind.IoBindingSession;
import dev.ortbind.OrtBindException;
import dev.ortbind.OrtDeviceTensor;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.Buffer;

/**
 * Uses the sessions and tensors of the official binding, {@code ai.onnxruntime}, with ortbind.
 *
 * {@snippet :
 * try (var session = OrtAdapter.borrow(ortSession);
 *     var x = OrtAdapter.borrow(onnxTensor);
 *     var binding = new OrtIoBinding(session)) {
 *   binding.bindInput("x", x);
 *   binding.run();
 * }
 * }
 *
 * <p>Every method throws {@link OrtBindException} with the code {@code RUNTIME_UNAVAILABLE} if the
 * official jar is older than 1.23 or is not built as expected, or if ortbind already uses another
 * copy of ONNX Runtime.
 */
public final class OrtAdapter {
  private OrtAdapter() {}

  /**
   * Uses a session that stays its owner's, on its own device, without loading the model again.
   * Closing the result leaves it open.
   *
   * <p>Once the owner has closed it, the next call on the result or on its bindings throws {@link
   * IllegalStateException}. But {@link OrtSession#close} takes no lock: closing it <em>during</em>
   * a call, or before a started run has been waited for, can crash the JVM. {@link #adopt} has no
   * such gap.
   */
  public static IoBindingSession borrow(OrtSession session) {
    Internals official = OfficialRuntime.join();
    return IoBindingSession.borrowNative(
        official.pointer(session),
        () -> {
          if (official.isClosed(session)) {
            throw new IllegalStateException(
                "the OrtSession was closed by its owner, or taken over by OrtAdapter.adopt");
          }
        });
  }

  /**
   * Uses a tensor's memory, with no copy, as an input or as an output. Only strings are copied.
   *
   * <p>The two may be closed in any order: the memory lives until both are, and until no binding
   * holds it.
   */
  public static OrtDeviceTensor borrow(OnnxTensor tensor) {
    Internals official = OfficialRuntime.join();
    // OnnxTensor.close() holds this lock.
    synchronized (tensor) {
      if (tensor.isClosed()) {
        throw new IllegalStateException("the OnnxTensor is closed");
      }
      OrtDeviceTensor wrapped = OrtDeviceTensor.wrapNative(official.pointer(tensor));
      Buffer buffer = official.buffer(tensor);
      if (buffer == null || wrapped.byteSize() == 0) {
        return wrapped;
      }
      try (wrapped) {
        return anchoredIn(buffer, wrapped);
      }
    }
  }

  /**
   * Takes a session over. The result is then as safe as one that ortbind opened, and closing it
   * unloads the model.
   *
   * <p>To the official binding the session is closed from now on, so {@link OrtSession#run} and
   * {@link OrtSession#close} throw {@link IllegalStateException}. No other thread may be using it
   * during this call. If it is refused, it stays the caller's.
   */
  public static IoBindingSession adopt(OrtSession session) {
    Internals official = OfficialRuntime.join();
    synchronized (session) {
      // Whatever would refuse the session does so here, while it still has its owner.
      borrow(session).close();
      official.markClosed(session);
    }
    return IoBindingSession.adoptNative(official.pointer(session));
  }

  /**
   * Returns an official tensor over a host tensor's memory, with no copy. Only strings are copied.
   *
   * <p>The caller closes both, in any order. Device memory is refused: {@link OrtDeviceTensor#copy}
   * it to the host, or bind the output there. So are read-only tensors, types that the official
   * binding lacks, and wrapped memory whose arena could close.
   */
  public static OnnxTensor toOnnxTensor(OrtDeviceTensor tensor) {
    return OfficialTensors.over(OfficialRuntime.join(), tensor);
  }

  /** The same memory as a part of the buffer that owns it, which then stays reachable. */
  private static OrtDeviceTensor anchoredIn(Buffer buffer, OrtDeviceTensor tensor) {
    // The buffer's position may have moved since the official tensor was made.
    MemorySegment whole = MemorySegment.ofBuffer(buffer.duplicate().clear());
    try (Arena arena = Arena.ofConfined()) {
      long offset = tensor.view(arena).address() - whole.address();
      MemorySegment data = whole.asSlice(offset, tensor.byteSize());
      return OrtDeviceTensor.wrap(data, tensor.elementType(), tensor.shape());
    }
  }
}
