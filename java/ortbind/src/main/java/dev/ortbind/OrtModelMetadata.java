package dev.ortbind;

import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;

/**
 * What a model says about itself. A text that it lacks is empty.
 *
 * @param producer the tool that wrote it
 * @param graphName the name of its graph
 * @param domain its namespace
 * @param description its documentation
 * @param graphDescription its graph's documentation
 * @param version its own version number
 * @param custom its {@code metadata_props}
 */
public record OrtModelMetadata(
    String producer,
    String graphName,
    String domain,
    String description,
    String graphDescription,
    long version,
    Map<String, String> custom) {

  private static final String CUSTOM = "metadata.";

  /** Keeps an unmodifiable, sorted copy of {@code custom}. */
  public OrtModelMetadata {
    custom = Collections.unmodifiableMap(new TreeMap<>(custom));
  }

  static OrtModelMetadata of(Map<String, String> pairs) {
    var custom = new TreeMap<String, String>();
    pairs.forEach(
        (key, value) -> {
          if (key.startsWith(CUSTOM)) {
            custom.put(key.substring(CUSTOM.length()), value);
          }
        });
    return new OrtModelMetadata(
        pairs.getOrDefault("producer", ""),
        pairs.getOrDefault("graph_name", ""),
        pairs.getOrDefault("domain", ""),
        pairs.getOrDefault("description", ""),
        pairs.getOrDefault("graph_description", ""),
        Long.parseLong(pairs.getOrDefault("version", "0")),
        custom);
  }
}
