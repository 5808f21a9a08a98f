package dev.ortbind.examples;

import dev.ortbind.OrtDevices;
import dev.ortbind.OrtTransfers;
import dev.ortbind.text.OrtTokenizer;
import java.io.IOException;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Writes down English speech with an encoder-decoder model. */
@Command(name = "transcribe", description = "Writes down English speech, 30 seconds at a time.")
public final class Transcribe extends Example {
  @Option(
      names = "--model",
      required = true,
      description = "The folder of whisper-tiny, as Optimum exports it.")
  Path model = Path.of("");

  @Parameters(paramLabel = "FILE", description = "A WAV file.")
  Path file = Path.of("");

  Transcribe() {}

  public static void main(String[] arguments) {
    new Transcribe().launch(arguments);
  }

  @Override
  void run() throws IOException {
    try (var recording = new Recording(file);
        var tokenizer = OrtTokenizer.open(model);
        var encoder = open(model.resolve("encoder_model.onnx"));
        var decoder = open(model.resolve("decoder_model_merged.onnx"));
        var transcriber = new Transcriber(encoder, decoder, tokenizer)) {
      OrtTransfers before = OrtDevices.transfers();
      long start = System.nanoTime();
      int pieces = 0;
      float[] samples = recording.read(LogMel.SAMPLES);
      while (samples.length > 0) {
        out.println(tokenizer.decode(transcriber.transcribe(samples)).strip());
        pieces++;
        samples = recording.read(LogMel.SAMPLES);
      }
      double seconds = secondsSince(start);

      out.println();
      printDevice(decoder);
      print("Time", decimal(seconds) + " s");
      printMoved(OrtDevices.transfers().minus(before), pieces, "piece of 30 s");
    }
  }
}
