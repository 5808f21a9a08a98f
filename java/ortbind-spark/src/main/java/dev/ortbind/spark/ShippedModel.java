package dev.ortbind.spark;

import dev.ortbind.IoBindingSession;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/**
 * What an executor needs to load a model. It is small, since the files are broadcasts.
 *
 * @param entry the file or folder that the user named, as a path in a {@link ModelFolder}
 */
record ShippedModel(
    UUID id,
    String entry,
    List<ShippedFile> files,
    String device,
    Map<String, String> config,
    Map<String, String> providerOptions)
    implements Serializable {

  IoBindingSession open(Placement placement) {
    try (var folder = ModelFolder.restore(this)) {
      return configure(folder.sessionBuilder(), placement).open();
    }
  }

  IoBindingSession.Builder configure(IoBindingSession.Builder builder, Placement placement) {
    config.forEach(builder::config);
    providerOptions.forEach(builder::providerOption);
    return builder.device(placement.device()).intraOpThreads(placement.threads());
  }
}
