package dev.ortbind.spark;

import dev.ortbind.IoBindingSession;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** What an executor needs to load a model. It is small, since the files are broadcasts. */
record ShippedModel(
    UUID id,
    List<ShippedFile> files,
    String device,
    Map<String, String> config,
    Map<String, String> providerOptions)
    implements Serializable {

  IoBindingSession open(Placement placement) {
    try (var folder = ModelFolder.restore(files)) {
      IoBindingSession.Builder builder = folder.sessionBuilder();
      config.forEach(builder::config);
      providerOptions.forEach(builder::providerOption);
      return builder.device(placement.device()).intraOpThreads(placement.threads()).open();
    }
  }
}
