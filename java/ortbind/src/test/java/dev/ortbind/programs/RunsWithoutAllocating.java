package dev.ortbind.programs;

import com.sun.management.ThreadMXBean;
import dev.ortbind.IoBindingSession;
import dev.ortbind.OrtDeviceTensor;
import dev.ortbind.OrtIoBinding;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;

/** Prints the least that some bound runs take from the Java heap, over several tries. */
public final class RunsWithoutAllocating {
  private RunsWithoutAllocating() {}

  public static void main(String[] arguments) {
    var threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    Path model = Path.of(System.getenv("ORTBIND_TEST_MODELS"), "linear.onnx");
    try (var session = IoBindingSession.builder(model).open();
        var x = OrtDeviceTensor.of(new float[2], 1, 2);
        var y = OrtDeviceTensor.of(new float[2], 1, 2);
        var binding = new OrtIoBinding(session)) {
      binding.bindInput("x", x);
      binding.bindOutput("y", y);
      // The JVM allocates now and then while it links and tunes the downcall.
      long least = Long.MAX_VALUE;
      for (int attempt = 0; attempt < 20; attempt++) {
        long before = threads.getCurrentThreadAllocatedBytes();
        for (int run = 0; run < 20; run++) {
          binding.run();
        }
        least = Math.min(least, threads.getCurrentThreadAllocatedBytes() - before);
      }
      System.out.println("allocated " + least + " bytes");
    }
  }
}
