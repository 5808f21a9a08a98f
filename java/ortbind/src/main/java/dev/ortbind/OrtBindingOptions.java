package dev.ortbind;

import dev.ortbind.internal.Options;
import java.nio.file.Path;

/** The settings of an {@link OrtIoBinding}. */
public final class OrtBindingOptions {
  final Options options = new Options();

  /** Starts from the defaults. */
  public OrtBindingOptions() {}

  /** Refuses whatever would need a copy in a run, such as a host input of a GPU model. */
  public OrtBindingOptions strict(boolean on) {
    options.set("strict", on);
    return this;
  }

  /** Adds an {@code .onnx_adapter} file to apply in each run, on a {@code cpu} session. */
  public OrtBindingOptions loraAdapter(Path file) {
    options.add("lora_adapter", file);
    return this;
  }

  /** Sets one of ONNX Runtime's run config entries. */
  public OrtBindingOptions runConfig(String key, String value) {
    options.set("run", key, value);
    return this;
  }
}
