package dev.ortbind.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import ai.djl.engine.EngineException;
import ai.djl.huggingface.tokenizers.Encoding;
import ai.djl.huggingface.tokenizers.HuggingFaceTokenizer;
import ai.djl.huggingface.tokenizers.jni.LibUtils;
import dev.ortbind.OrtBindException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Supplier;

/** Hugging Face's tokenizers library, by way of DJL. No other class names DJL. */
final class DjlTokenizer implements TokenizerEngine {
  // Unless told otherwise before its first use, DJL reports usage over the network, and downloads
  // a CUDA build of its native library where it sees a GPU. The application's own settings stay.
  static {
    Map.of("OPT_OUT_TRACKING", "true", "ai.djl.offline", "true", "RUST_FLAVOR", "cpu")
        .forEach(System.getProperties()::putIfAbsent);
  }

  private static final Map<String, String> WHOLE_TEXTS =
      Map.of("padding", "false", "truncation", "false");
  private static final String PROBE = "a";
  private static final int REPLACEMENT_CHARACTER = 0xFFFD;

  // DJL frees the native tokenizer under a call that is using it.
  private final ReadWriteLock closing = new ReentrantReadWriteLock();
  private final HuggingFaceTokenizer tokenizer;
  private final String file;
  private boolean closed;

  DjlTokenizer(String file, String json) {
    this.file = file;
    loadLibrary();
    try {
      var bytes = new ByteArrayInputStream(json.getBytes(UTF_8));
      tokenizer = HuggingFaceTokenizer.newInstance(bytes, WHOLE_TEXTS);
    } catch (IOException | RuntimeException failure) {
      throw Failures.damaged(file, failure);
    }
  }

  @Override
  public long[] encode(String text) {
    String wellFormed = withoutLoneSurrogates(text);
    return call(() -> tokenizer.encode(wellFormed, false, false).getIds());
  }

  @Override
  public Frame frame(int texts) {
    int probeLength = encode(PROBE).length;
    Encoding sample =
        call(
            () ->
                texts == 1
                    ? tokenizer.encode(PROBE, true, false)
                    : tokenizer.encode(PROBE, PROBE, true, false));
    List<Frame.Slot> slots = new ArrayList<>();
    int found = 0;
    int next = 0;
    while (next < sample.getIds().length && probeLength > 0) {
      long type = sample.getTypeIds()[next];
      if (sample.getSpecialTokenMask()[next] == 1) {
        slots.add(new Frame.Token(sample.getIds()[next++], type));
      } else {
        slots.add(new Frame.Text(found++, type));
        next += probeLength;
      }
    }
    if (found != texts) {
      throw Failures.unsupported(file + " does not show where a text goes in the model's input");
    }
    return new Frame(List.copyOf(slots));
  }

  @Override
  public String decode(long[] ids) {
    return call(() -> tokenizer.decode(ids, true));
  }

  @Override
  public void close() {
    closing.writeLock().lock();
    try {
      closed = true;
      tokenizer.close();
    } finally {
      closing.writeLock().unlock();
    }
  }

  private <T> T call(Supplier<T> work) {
    closing.readLock().lock();
    try {
      if (closed) {
        throw new IllegalStateException("the model of " + file + " is closed");
      }
      try {
        return work.get();
      } catch (RuntimeException failure) {
        String message = file + " cannot handle this text: " + failure.getMessage();
        throw Failures.causedBy(failure, Failures.invalidArgument(message));
      }
    } finally {
      closing.readLock().unlock();
    }
  }

  private static void loadLibrary() {
    try {
      LibUtils.checkStatus();
    } catch (EngineException | LinkageError failure) {
      String message =
          "DJL cannot load its native tokenizer library. It needs a platform that DJL supports,"
              + " and a folder to unpack into, which DJL_CACHE_DIR can name";
      throw Failures.causedBy(
          failure, new OrtBindException(OrtBindException.Code.RUNTIME_UNAVAILABLE, message));
    }
  }

  /** One lone surrogate would make the library misread every emoji and NUL of the same text. */
  private static String withoutLoneSurrogates(String text) {
    if (text.codePoints().noneMatch(DjlTokenizer::isSurrogate)) {
      return text;
    }
    int[] points = text.codePoints().map(c -> isSurrogate(c) ? REPLACEMENT_CHARACTER : c).toArray();
    return new String(points, 0, points.length);
  }

  private static boolean isSurrogate(int codePoint) {
    return codePoint >= Character.MIN_SURROGATE && codePoint <= Character.MAX_SURROGATE;
  }
}
