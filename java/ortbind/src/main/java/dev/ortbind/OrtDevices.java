package dev.ortbind;

import dev.ortbind.internal.Errors;
import dev.ortbind.internal.OnnxRuntime;
import dev.ortbind.internal.RawDevice;
import dev.ortbind.internal.Scratch;
import dev.ortbind.internal.Texts;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * The devices of this process.
 *
 * <p>A device is a string: {@code cpu}, {@code cuda}, {@code cuda:1}, {@code tensorrt:0}, {@code
 * webgpu}, {@code migraphx:0}, {@code directml:0}, {@code coreml}, {@code openvino}, {@code auto},
 * or the name of a registered plugin.
 */
public final class OrtDevices {
  private OrtDevices() {}

  /** Lists every device, and for each unusable one says why. */
  public static List<OrtDeviceInfo> list() {
    OnnxRuntime.loadWithProviders();
    List<String> texts = Texts.list(RawDevice::list);
    var devices = new ArrayList<OrtDeviceInfo>();
    int start = 0;
    for (int end = 2; end <= texts.size(); end += 2) {
      if (end == texts.size() || texts.get(end).equals("device")) {
        Map<String, String> pairs = Texts.pairs(texts.subList(start, end));
        devices.add(
            new OrtDeviceInfo(
                pairs.getOrDefault("device", ""),
                pairs.getOrDefault("provider", ""),
                Boolean.parseBoolean(pairs.get("available")),
                pairs.getOrDefault("detail", "")));
        start = end;
      }
    }
    return List.copyOf(devices);
  }

  /** Returns the calling thread's current CUDA GPU. */
  public static int getCurrentGpuDeviceId() {
    OnnxRuntime.loadWithProviders();
    return CurrentGpu.get();
  }

  /**
   * Chooses the GPU that {@code "cuda"}, {@link OrtDeviceMemorySpec#createCuda()} and {@link
   * OrtDeviceMemorySpec#createCudaPinned()} mean on the calling thread. A virtual thread has its
   * own choice, which other CUDA libraries do not see.
   */
  public static void setCurrentGpuDeviceId(int id) {
    OnnxRuntime.loadWithProviders();
    CurrentGpu.set(id);
  }

  /** Loads a plugin provider for good. {@code name} and {@code name:N} are devices afterwards. */
  public static void registerPlugin(String name, Path library) {
    OnnxRuntime.load();
    try (Scratch scratch = Scratch.take()) {
      Errors.check(RawDevice.registerPlugin(scratch.text(name), scratch.path(library)));
    }
  }

  /** Returns all that ortbind has copied in this process. */
  public static OrtTransfers transfers() {
    return OrtTransfers.read(OrtNativeLibrary::counter, HostData.stagedBytes());
  }
}
