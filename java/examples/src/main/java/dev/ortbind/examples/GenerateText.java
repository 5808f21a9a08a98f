package dev.ortbind.examples;

import dev.ortbind.OrtDevices;
import dev.ortbind.OrtGeneration;
import dev.ortbind.OrtGenerator;
import dev.ortbind.OrtGeneratorStatistics;
import dev.ortbind.OrtSampling;
import dev.ortbind.OrtToken;
import dev.ortbind.OrtTransfers;
import dev.ortbind.text.OrtTokenizer;
import java.io.IOException;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Streams a language model's answer, with its cache on the device. */
@Command(name = "generate", description = "Streams a language model's answer to a question.")
public final class GenerateText extends Example {
  static final String END = "<|im_end|>";

  private static final int CONTEXT = 8192;
  private static final String SYSTEM =
      "You are a helpful AI assistant named SmolLM, trained by Hugging Face";

  @Option(
      names = "--model",
      required = true,
      description = "The folder of SmolLM2-135M-Instruct: model.onnx and tokenizer.json.")
  Path model = Path.of("");

  @Option(
      names = "--tokens",
      description = "The most tokens to generate. Default: ${DEFAULT-VALUE}")
  int limit = 128;

  @Parameters(
      arity = "0..1",
      paramLabel = "QUESTION",
      description = "What to ask. Default: ${DEFAULT-VALUE}")
  String question = "Tell a long story about a lighthouse keeper.";

  GenerateText() {}

  public static void main(String[] arguments) {
    new GenerateText().launch(arguments);
  }

  /** A question in the form that the model was trained on. */
  static String chat(String question) {
    return turn("system", SYSTEM) + turn("user", question) + "<|im_start|>assistant\n";
  }

  @Override
  void run() throws IOException {
    try (var tokenizer = OrtTokenizer.open(model)) {
      long[] prompt = tokenizer.encode(chat(question));
      int room = CONTEXT - prompt.length;
      if (room < 1) {
        throw new IllegalArgumentException("the question exceeds " + CONTEXT + " tokens");
      }
      if (limit < 1 || limit > room) {
        throw new IllegalArgumentException("--tokens must be from 1 to " + room + ", not " + limit);
      }
      var sampling = new OrtSampling().maxNewTokens(limit).stopTokens(tokenizer.id(END));
      try (var session = open(model.resolve("model.onnx"));
          var generator =
              OrtGenerator.builder(session)
                  .maxSequences(1)
                  .maxTokens(prompt.length + limit)
                  .prefixCacheBytes(0)
                  .build()) {
        OrtTransfers before = OrtDevices.transfers();
        var text = tokenizer.decoder();
        try (OrtGeneration answer = generator.submit(prompt, sampling)) {
          for (OrtToken token : answer) {
            out.print(text.add(token.id()));
            out.flush();
          }
        }
        out.printf("%s%n%n", text.finish());
        printDevice(session);
        report(generator.statistics(), OrtDevices.transfers().minus(before));
      }
    }
  }

  private void report(OrtGeneratorStatistics done, OrtTransfers moved) {
    double seconds = done.firstTokenMicros().mean() / 1e6;
    print("Prompt", done.promptTokens() + " tokens in " + decimal(seconds) + " s");
    if (done.generatedTokens() > 1) {
      String speed = decimal(1e6 / done.betweenTokensMicros().mean());
      print("Answer", done.generatedTokens() + " tokens at " + speed + " tokens per second");
    }
    printMoved(moved, done.generatedTokens(), "token");
  }

  private static String turn(String role, String text) {
    return "<|im_start|>" + role + "\n" + text + END + "\n";
  }
}
