package dev.ortbind.conformance;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ortbind.ElementType;
import dev.ortbind.IoBindingSession;
import dev.ortbind.OrtBindException;
import dev.ortbind.OrtBindValue;
import dev.ortbind.OrtDeviceTensor;
import dev.ortbind.OrtIoBinding;
import dev.ortbind.OrtMap;
import dev.ortbind.OrtNativeLibrary;
import dev.ortbind.OrtOptional;
import dev.ortbind.OrtPort;
import dev.ortbind.OrtSequence;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Iterator;
import java.util.List;
import java.util.StringJoiner;

/** Runs the cases that tests/conformance exports, and writes their outputs for it to judge. */
public final class Runner {
  private static final HexFormat HEX = HexFormat.of();

  private Runner() {}

  public static void main(String[] arguments) throws IOException {
    String device = arguments[0];
    for (String line : Files.readAllLines(Path.of(arguments[2]))) {
      Path file = Path.of(line);
      String name = String.valueOf(file.getFileName()).replace(".inputs", ".outputs");
      List<String> outputs;
      try {
        outputs = run(device, Files.readAllLines(file));
      } catch (OrtBindException refused) {
        outputs = List.of("error " + refused.code() + " " + refused.getMessage());
      }
      Files.write(Path.of(arguments[1], name), outputs);
      if (OrtNativeLibrary.liveObjects() != 0) {
        throw new AssertionError(name + " left live objects");
      }
    }
  }

  private static List<String> run(String device, List<String> lines) {
    var builder = IoBindingSession.builder(Path.of(lines.getFirst()));
    try (var session = builder.device(device).intraOpThreads(1).open();
        var binding = new OrtIoBinding(session)) {
      for (String line : lines.subList(1, lines.size())) {
        String[] fields = line.split("\t", 2);
        try (OrtBindValue value = read(Arrays.asList(fields[1].split(" ", -1)).iterator())) {
          binding.bindInput(fields[0], value);
        }
      }
      binding.run();
      var outputs = new ArrayList<String>();
      for (OrtPort port : session.outputs()) {
        outputs.add(consume(binding.value(port.name())));
      }
      return outputs;
    }
  }

  private static OrtBindValue read(Iterator<String> words) {
    String kind = words.next();
    if (kind.equals("optional")) {
      if (words.next().equals("0")) {
        return OrtOptional.empty();
      }
      try (OrtBindValue content = read(words)) {
        return OrtOptional.of(content);
      }
    }
    ElementType type = ElementType.ofOnnxNumber(Integer.parseInt(words.next()));
    int count = Integer.parseInt(words.next());
    return kind.equals("tensor") ? readTensor(words, type, count) : readItems(words, type, count);
  }

  private static OrtSequence readItems(Iterator<String> words, ElementType type, int count) {
    var items = new ArrayList<OrtBindValue>();
    try {
      while (items.size() < count) {
        items.add(read(words));
      }
      return items.isEmpty() ? OrtSequence.empty(type) : OrtSequence.of(items);
    } finally {
      items.forEach(OrtBindValue::close);
    }
  }

  private static OrtDeviceTensor readTensor(Iterator<String> words, ElementType type, int rank) {
    long[] shape = new long[rank];
    Arrays.setAll(shape, unused -> Long.parseLong(words.next()));
    if (type != ElementType.STRING) {
      return OrtDeviceTensor.of(MemorySegment.ofArray(data(words)), type, shape);
    }
    var texts = new String[(int) Arrays.stream(shape).reduce(1, Math::multiplyExact)];
    Arrays.setAll(texts, unused -> new String(data(words), UTF_8));
    return rank == 0 ? OrtDeviceTensor.scalar(texts[0]) : OrtDeviceTensor.of(texts, shape);
  }

  private static byte[] data(Iterator<String> words) {
    return HEX.parseHex(words.next().substring(1));
  }

  /** Returns the text of a value, and closes it. */
  private static String consume(OrtBindValue value) {
    try (value) {
      return switch (value) {
        case OrtDeviceTensor tensor -> text(tensor);
        case OrtOptional optional ->
            optional.isPresent() ? "optional 1 " + consume(optional.get()) : "optional 0";
        case OrtSequence sequence -> {
          var words = new StringJoiner(" ").add("sequence 0 " + sequence.size());
          for (int i = 0; i < sequence.size(); i++) {
            words.add(consume(sequence.get(i)));
          }
          yield words.toString();
        }
        case OrtMap unused -> throw new AssertionError("no case has a map");
      };
    }
  }

  private static String text(OrtDeviceTensor tensor) {
    var words = new StringJoiner(" ");
    words.add("tensor " + tensor.elementType().onnxNumber() + " " + tensor.shape().length);
    Arrays.stream(tensor.shape()).forEach(dimension -> words.add(Long.toString(dimension)));
    if (tensor.elementType() == ElementType.STRING) {
      for (String text : tensor.toStringArray()) {
        words.add("x" + HEX.formatHex(text.getBytes(UTF_8)));
      }
    } else {
      byte[] bytes = new byte[Math.toIntExact(tensor.byteSize())];
      tensor.copyTo(MemorySegment.ofArray(bytes));
      words.add("x" + HEX.formatHex(bytes));
    }
    return words.toString();
  }
}
