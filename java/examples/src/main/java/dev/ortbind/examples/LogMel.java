package dev.ortbind.examples;

import java.util.Arrays;
import java.util.stream.IntStream;

/** The log-mel spectrogram of 30 seconds of sound, as Whisper's encoder takes it. */
final class LogMel {
  static final int SAMPLES = 30 * Recording.RATE;
  static final int BANDS = 80;
  static final int FRAMES = 3000;

  private static final int WINDOW = 400;
  private static final int HOP = SAMPLES / FRAMES;
  private static final int BINS = WINDOW / 2 + 1;
  private static final double[] COS = table(0);
  private static final double[] SIN = table(Math.PI / 2);
  private static final double[][] FILTERS = filters();

  private LogMel() {}

  /** {@code [BANDS, FRAMES]} numbers for up to {@code SAMPLES} samples, padded with silence. */
  static float[] of(float[] samples) {
    float[] features = new float[BANDS * FRAMES];
    float loudest = Float.NEGATIVE_INFINITY;
    for (int frame = 0; frame < FRAMES; frame++) {
      double[] power = power(samples, frame * HOP - WINDOW / 2);
      for (int band = 0; band < BANDS; band++) {
        double energy = 0;
        for (int bin = 0; bin < BINS; bin++) {
          energy += FILTERS[band][bin] * power[bin];
        }
        float level = (float) Math.log10(Math.max(energy, 1e-10));
        features[band * FRAMES + frame] = level;
        loudest = Math.max(loudest, level);
      }
    }
    // The model was trained on the loudest 80 dB, scaled to about -1 to 1.
    for (int i = 0; i < features.length; i++) {
      features[i] = (Math.max(features[i], loudest - 8) + 4) / 4;
    }
    return features;
  }

  /** The power spectrum of a Hann window. The sound is mirrored at both ends of the 30 seconds. */
  private static double[] power(float[] samples, int start) {
    double[] real = new double[BINS];
    double[] imaginary = new double[BINS];
    for (int i = 0; i < WINDOW; i++) {
      int at = Math.min(Math.abs(start + i), 2 * (SAMPLES - 1) - (start + i));
      if (at >= samples.length) {
        continue;
      }
      double sample = samples[at] * (1 - COS[i]) / 2;
      for (int bin = 0; bin < BINS; bin++) {
        real[bin] += sample * COS[i * bin % WINDOW];
        imaginary[bin] += sample * SIN[i * bin % WINDOW];
      }
    }
    double[] power = new double[BINS];
    Arrays.setAll(power, bin -> real[bin] * real[bin] + imaginary[bin] * imaginary[bin]);
    return power;
  }

  private static double[] table(double delay) {
    return IntStream.range(0, WINDOW)
        .mapToDouble(i -> Math.cos(2 * Math.PI * i / WINDOW - delay))
        .toArray();
  }

  /** Triangles of equal area, evenly spaced on the mel scale from 0 to 8 kHz. */
  private static double[][] filters() {
    double step = (15 + 27 * Math.log(8) / Math.log(6.4)) / (BANDS + 1);
    double[][] filters = new double[BANDS][BINS];
    for (int band = 0; band < BANDS; band++) {
      double low = hertz(band * step);
      double peak = hertz((band + 1) * step);
      double high = hertz((band + 2) * step);
      for (int bin = 0; bin < BINS; bin++) {
        double at = (double) bin * Recording.RATE / WINDOW;
        double height = Math.min((at - low) / (peak - low), (high - at) / (high - peak));
        filters[band][bin] = Math.max(height, 0) * 2 / (high - low);
      }
    }
    return filters;
  }

  /** Slaney's mel scale is linear up to 15, which is 1 kHz, and logarithmic above. */
  private static double hertz(double mel) {
    return mel < 15 ? mel * 1000 / 15 : 1000 * Math.pow(6.4, (mel - 15) / 27);
  }
}
