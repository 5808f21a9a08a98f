package dev.ortbind.examples;

import dev.ortbind.OrtDevices;
import dev.ortbind.OrtTransfers;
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
    try (var tokenizer = Tokenizer.verbatim(model)) {
      long[] prompt = tokenizer.encode(chat(question));
      int room = CONTEXT - prompt.length;
      if (room < 1) {
        throw new IllegalArgumentException("the question exceeds " + CONTEXT + " tokens");
      }
      if (limit < 1 || limit > room) {
        throw new IllegalArgumentException("--tokens must be from 1 to " + room + ", not " + limit);
      }
      try (var session = open(model.resolve("model.onnx"));
          var decoder = new GreedyDecoder(session, prompt.length + limit)) {
        var printer = new Printer(tokenizer);
        decoder.generate(prompt, limit, tokenizer.id(END), printer::accept);
        out.printf("%s%n%n", printer.text.flush());
        printDevice(session);
        printer.report(prompt.length);
      }
    }
  }

  private static String turn(String role, String text) {
    return "<|im_start|>" + role + "\n" + text + END + "\n";
  }

  /** Prints tokens, and measures from the first to the last, which leaves the prompt out. */
  private final class Printer {
    private record Reading(long nanoTime, OrtTransfers moved) {
      static Reading now() {
        return new Reading(System.nanoTime(), OrtDevices.transfers());
      }

      double secondsSince(Reading earlier) {
        return (nanoTime - earlier.nanoTime) / 1e9;
      }
    }

    private final TextStream text;
    private final Reading start = Reading.now();
    private Reading first = start;
    private Reading last = start;
    private int tokens;

    Printer(Tokenizer tokenizer) {
      text = new TextStream(tokenizer);
    }

    void accept(long token) {
      last = Reading.now();
      if (tokens++ == 0) {
        first = last;
      }
      out.print(text.add(token));
      out.flush();
    }

    void report(int promptTokens) {
      if (tokens > 0) {
        print("Prompt", promptTokens + " tokens in " + decimal(first.secondsSince(start)) + " s");
      }
      if (tokens > 1) {
        String speed = decimal((tokens - 1) / last.secondsSince(first));
        print("Answer", tokens + " tokens at " + speed + " tokens per second");
        printMoved(last.moved().minus(first.moved()), tokens - 1, "token");
      }
    }
  }
}
