package dev.ortbind.examples;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ortbind.OrtDevices;
import dev.ortbind.OrtTransfers;
import dev.ortbind.text.OrtEmbedder;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Finds the lines of a text that are nearest in meaning to a query. */
@Command(name = "search", description = "Finds the lines that are nearest in meaning to a query.")
public final class SemanticSearch extends Example {
  private static final int MATCHES = 5;
  private static final int TIMED_RUNS = 5;
  private static final String BYTE_ORDER_MARK = "\uFEFF"; // which Windows editors write

  @Option(
      names = "--model",
      required = true,
      description = "The folder of an embedding model, such as all-MiniLM-L6-v2.")
  Path model = Path.of("");

  @Option(names = "--query", description = "What to look for. Default: ${DEFAULT-VALUE}")
  String query = "Why is my neural network slow on the GPU?";

  @Parameters(
      arity = "0..1",
      paramLabel = "FILE",
      description = "UTF-8 text, a passage on each line. By default, some sample sentences.")
  @Nullable Path file;

  private record Match(String line, double similarity) {}

  SemanticSearch() {}

  public static void main(String[] arguments) {
    new SemanticSearch().launch(arguments);
  }

  @Override
  void run() throws IOException {
    List<String> lines = lines();
    try (var embedder = OrtEmbedder.builder(model).device(device).open()) {
      long start = System.nanoTime();
      float[][] vectors = embedder.embedDocuments(lines);
      double indexing = secondsSince(start);

      float[] wanted = embedder.embedQuery(query);
      out.println("Nearest to \"" + query + "\":");
      IntStream.range(0, lines.size())
          .mapToObj(i -> new Match(lines.get(i), dot(wanted, vectors[i])))
          .sorted(Comparator.comparingDouble(Match::similarity).reversed())
          .limit(MATCHES)
          .forEach(match -> out.printf("  %5s  %s%n", decimal(match.similarity()), match.line()));

      out.println();
      printDevice(embedder.device(), embedder.deviceReason());
      print("Indexed", lines.size() + " lines in " + decimal(indexing) + " s");
      timeQuery(embedder);
    }
  }

  private void timeQuery(OrtEmbedder embedder) {
    OrtTransfers before = OrtDevices.transfers();
    double[] seconds = new double[TIMED_RUNS];
    for (int run = 0; run < TIMED_RUNS; run++) {
      long start = System.nanoTime();
      embedder.embedQuery(query);
      seconds[run] = secondsSince(start);
    }
    Arrays.sort(seconds);
    String median = decimal(1000 * seconds[TIMED_RUNS / 2]);
    print("Latency", median + " ms to embed the query, the median of " + TIMED_RUNS + " runs");
    printMoved(OrtDevices.transfers().minus(before), TIMED_RUNS, "query");
  }

  private static double dot(float[] left, float[] right) {
    return IntStream.range(0, left.length).mapToDouble(i -> left[i] * right[i]).sum();
  }

  private List<String> lines() throws IOException {
    if (file != null && Files.isDirectory(file)) {
      throw new IOException(file + " is a folder, not a text file");
    }
    try (InputStream bytes = file == null ? samples() : Files.newInputStream(file)) {
      String text = UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes.readAllBytes())).toString();
      List<String> lines =
          text.replace(BYTE_ORDER_MARK, "")
              .lines()
              .map(String::strip)
              .filter(line -> !line.isEmpty())
              .toList();
      if (lines.isEmpty()) {
        throw new IOException(file + " has no text");
      }
      return lines;
    } catch (CharacterCodingException e) {
      throw new IOException(file + " is not UTF-8 text", e);
    }
  }

  private static InputStream samples() {
    return Objects.requireNonNull(SemanticSearch.class.getResourceAsStream("sentences.txt"));
  }
}
