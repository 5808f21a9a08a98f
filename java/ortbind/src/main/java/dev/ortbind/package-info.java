/**
 * ONNX Runtime inference with tensors that stay where the model runs.
 *
 * {@snippet :
 * try (var session = IoBindingSession.builder(Path.of("model.onnx")).device("cuda:0").open();
 *     var pixels = OrtDeviceTensor.allocate(session.memorySpec(), FLOAT32, 1, 3, 224, 224);
 *     var binding = new OrtIoBinding(session)) {
 *   binding.bindInput("pixels", pixels);
 *   pixels.copyFrom(image);
 *   binding.run();
 *   try (OrtDeviceTensor logits = binding.output("logits")) {
 *     use(logits.shape(), logits.toFloatArray());
 *   }
 * }
 * }
 *
 * <h2>Closing</h2>
 *
 * <p>Whatever owns native memory is {@link java.lang.AutoCloseable}. Close in any order, twice, or
 * during a run on another thread: what is still in use lives until its last user is done. What you
 * forget to close is freed after it is collected, with a warning to the {@link
 * java.lang.System.Logger} {@code dev.ortbind}.
 *
 * <h2>Errors</h2>
 *
 * <p>Using a closed object throws {@link java.lang.IllegalStateException}, and a null argument
 * {@link java.lang.NullPointerException}. Every other failure is an {@link
 * dev.ortbind.OrtBindException}. A refused call changes nothing.
 *
 * <h2>Threads</h2>
 *
 * <p>Everything but builders and options may be used from any thread. A session serves many threads
 * at once; a binding serves one call at a time.
 */
@NullMarked
package dev.ortbind;

import org.jspecify.annotations.NullMarked;
