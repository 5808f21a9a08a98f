package dev.ortbind.examples;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.ShortBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import javax.sound.sampled.AudioFormat;
import javax.sound.sampled.AudioInputStream;
import javax.sound.sampled.AudioSystem;
import javax.sound.sampled.UnsupportedAudioFileException;

/** A WAV file as a stream of mono samples at 16 kHz, whatever its own rate and channels. */
final class Recording implements AutoCloseable {
  static final int RATE = 16_000;

  private static final AudioFormat FORMAT = new AudioFormat(RATE, Short.SIZE, 1, true, false);

  private final AudioInputStream stream;

  Recording(Path file) throws IOException {
    InputStream bytes = new BufferedInputStream(Files.newInputStream(file));
    try {
      stream = AudioSystem.getAudioInputStream(FORMAT, AudioSystem.getAudioInputStream(bytes));
    } catch (UnsupportedAudioFileException | IllegalArgumentException | IOException e) {
      bytes.close();
      throw new IOException(file + " is not an uncompressed WAV file", e);
    }
  }

  /** The next {@code count} samples, from -1 to 1; fewer only at the end. */
  float[] read(int count) throws IOException {
    byte[] bytes = stream.readNBytes(count * Short.BYTES);
    ShortBuffer pcm = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN).asShortBuffer();
    float[] samples = new float[pcm.remaining()];
    for (int i = 0; i < samples.length; i++) {
      samples[i] = pcm.get(i) / 32768f;
    }
    return samples;
  }

  @Override
  public void close() throws IOException {
    stream.close();
  }
}
