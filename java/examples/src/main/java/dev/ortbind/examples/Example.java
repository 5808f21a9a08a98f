package dev.ortbind.examples;

import dev.ortbind.IoBindingSession;
import dev.ortbind.OrtBindException;
import dev.ortbind.OrtNativeLibrary;
import dev.ortbind.OrtTransfers;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Locale;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** What the example programs share: the choice of device, and how they report. */
@Command(sortOptions = false, usageHelpWidth = 100)
abstract class Example implements Callable<Integer> {
  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Show this help.")
  boolean help;

  @Option(
      names = "--device",
      description = "auto, cpu, cuda, cuda:1, webgpu and so on. Default: ${DEFAULT-VALUE}")
  String device = "auto";

  PrintWriter out = new PrintWriter(PrintWriter.nullWriter());

  abstract void run() throws IOException;

  @Override
  public final Integer call() throws IOException {
    run();
    return 0;
  }

  /** Runs the program and exits with its status. */
  final void launch(String... arguments) {
    CommandLine standard = new CommandLine(this);
    System.exit(execute(standard.getOut(), standard.getErr(), arguments));
  }

  /** Runs the program and returns its status. Bad input gets a message, not a stack trace. */
  final int execute(PrintWriter output, PrintWriter errors, String... arguments) {
    out = output;
    return new CommandLine(this)
        .setOut(output)
        .setErr(errors)
        .setExpandAtFiles(false)
        .setExecutionExceptionHandler(
            (error, command, parsed) -> {
              errors.println("error: " + explain(error));
              return 1;
            })
        .execute(arguments);
  }

  final IoBindingSession open(Path model) {
    return IoBindingSession.builder(model).device(device).open();
  }

  final void printDevice(IoBindingSession session) {
    printDevice(session.device(), session.deviceReason());
  }

  final void printDevice(String name, String reason) {
    print("Device", reason.isEmpty() ? name : name + " (" + reason + ")");
    print("Runtime", "ONNX Runtime " + OrtNativeLibrary.version());
  }

  /** Prints what was copied for each of {@code count} things. */
  final void printMoved(OrtTransfers moved, long count, String thing) {
    long each = Math.max(count, 1);
    print(
        "Bytes moved",
        String.format(
            Locale.ROOT,
            "%,d to the device, %,d from it, %,d on it, %,d on the host, per %s",
            moved.hostToDeviceBytes() / each,
            moved.deviceToHostBytes() / each,
            moved.deviceToDeviceBytes() / each,
            moved.hostToHostBytes() / each,
            thing));
  }

  final void print(String label, String value) {
    out.printf("%-13s%s%n", label + ":", value);
  }

  static String decimal(double number) {
    return String.format(Locale.ROOT, "%.2f", number);
  }

  static double secondsSince(long nanoTime) {
    return (System.nanoTime() - nanoTime) / 1e9;
  }

  private static String explain(Exception error) throws Exception {
    if (error instanceof NoSuchFileException) {
      return "there is no file " + error.getMessage();
    }
    if (error instanceof AccessDeniedException) {
      return "no permission to read " + error.getMessage();
    }
    if (error instanceof IOException
        || error instanceof OrtBindException
        || error instanceof IllegalArgumentException) {
      return String.valueOf(error.getMessage());
    }
    throw error;
  }
}
