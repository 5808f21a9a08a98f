package dev.ortbind.internal;

import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** The official onnxruntime or onnxruntime_gpu jar, of which only the native libraries are used. */
final class Carrier {
  private static final String FOLDER = "ai/onnxruntime/native/" + Platform.NAME + "/";
  private static final String CUDA = "onnxruntime_providers_cuda";
  private static final List<String> PROVIDERS =
      List.of("onnxruntime_providers_shared", CUDA, "onnxruntime_providers_tensorrt");

  private Carrier() {}

  /** Unpacks ONNX Runtime, with its providers beside it where it looks for them. */
  static Optional<Path> unpack() {
    List<Resource> libraries = copiesOf("onnxruntime");
    // The GPU jar wins, since a framework often brings the CPU one along.
    return libraries.stream()
        .filter(library -> sibling(library, CUDA).isPresent())
        .findFirst()
        .or(() -> libraries.stream().findFirst())
        .map(Carrier::unpackAll);
  }

  private static Path unpackAll(Resource library) {
    Path folder = NativeCache.folderFor("onnxruntime", library);
    for (String provider : PROVIDERS) {
      sibling(library, provider).ifPresent(file -> NativeCache.unpack(file, folder));
    }
    return NativeCache.unpack(library, folder);
  }

  private static Optional<Resource> sibling(Resource library, String name) {
    return copiesOf(name).stream().filter(library::isBeside).findFirst();
  }

  private static List<Resource> copiesOf(String name) {
    return Resource.findAll(FOLDER + System.mapLibraryName(name));
  }
}
