package dev.ortbind.examples;

import dev.ortbind.OrtDevices;
import dev.ortbind.OrtTransfers;
import java.io.IOException;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Prints when someone speaks in a recording, which it reads as a stream. */
@Command(name = "vad", description = "Prints when someone speaks in a recording.")
public final class DetectSpeech extends Example {
  private static final float THRESHOLD = 0.5f;
  // A shorter pause is part of the speech around it.
  private static final int PAUSE_SAMPLES = Recording.RATE / 4;

  @Option(names = "--model", required = true, description = "The file silero_vad.onnx.")
  Path model = Path.of("");

  @Parameters(paramLabel = "FILE", description = "A WAV file.")
  Path file = Path.of("");

  DetectSpeech() {}

  public static void main(String[] arguments) {
    new DetectSpeech().launch(arguments);
  }

  @Override
  void run() throws IOException {
    try (var recording = new Recording(file);
        var session = open(model);
        var detector = new VoiceDetector(session)) {
      OrtTransfers before = OrtDevices.transfers();
      long start = System.nanoTime();
      long samples = listen(recording, detector);
      double seconds = secondsSince(start);

      out.println();
      printDevice(session);
      print("Heard", time(samples) + " of sound in " + decimal(seconds) + " s");
      long chunks = Math.ceilDiv(samples, VoiceDetector.CHUNK);
      printMoved(OrtDevices.transfers().minus(before), chunks, "chunk");
    }
  }

  /** Prints each stretch of speech once it has ended, and returns the number of samples. */
  private long listen(Recording recording, VoiceDetector detector) throws IOException {
    long position = 0;
    long from = 0;
    long to = 0;
    float[] chunk = recording.read(VoiceDetector.CHUNK);
    while (chunk.length > 0) {
      boolean speaking = to > from;
      if (detector.hear(chunk) >= THRESHOLD) {
        from = speaking ? from : position;
        to = position + chunk.length;
      } else if (speaking && position - to >= PAUSE_SAMPLES) {
        printSpeech(from, to);
        from = to;
      }
      position += chunk.length;
      chunk = recording.read(VoiceDetector.CHUNK);
    }
    if (to > from) {
      printSpeech(from, to);
    } else if (to == 0) {
      out.println("No speech");
    }
    return position;
  }

  private void printSpeech(long from, long to) {
    out.println("Speech from " + time(from) + " to " + time(to));
  }

  private static String time(long samples) {
    return decimal((double) samples / Recording.RATE) + " s";
  }
}
