package dev.ortbind.spring;

import dev.ortbind.text.OrtEmbedder;
import dev.ortbind.text.OrtLongText;
import dev.ortbind.text.OrtPooling;
import org.jspecify.annotations.Nullable;
import org.springframework.ai.document.MetadataMode;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.PropertyMapper;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * The embedding model. What is not set is read from its folder.
 *
 * @param model the folder of the model, or classpath: and a folder there
 * @param device where the model runs, such as cuda:0 or auto; cpu by default
 * @param onnxFile the ONNX file, if the folder has several
 * @param threads the threads of one run
 * @param maxTokens the longest input
 * @param longText what happens to a longer one
 * @param pooling how the vectors of a text's tokens become one
 * @param normalize whether vectors are scaled to length 1
 * @param dimensions the length to which vectors are shortened
 * @param prompt what goes before each string of a list
 * @param queryPrompt what goes before a query
 * @param documentPrompt what goes before a document
 * @param metadataMode which of a document's metadata is embedded with its text
 */
@ConfigurationProperties(EmbeddingProperties.PREFIX)
record EmbeddingProperties(
    @Nullable String model,
    @Nullable String device,
    @Nullable String onnxFile,
    @Nullable Integer threads,
    @Nullable Integer maxTokens,
    @Nullable OrtLongText longText,
    @Nullable OrtPooling pooling,
    @Nullable Boolean normalize,
    @Nullable Integer dimensions,
    @Nullable String prompt,
    @Nullable String queryPrompt,
    @Nullable String documentPrompt,
    @DefaultValue("none") MetadataMode metadataMode)
    implements ModelProperties {
  static final String PREFIX = "spring.ai.ortbind.embedding";

  OrtEmbedder open(ClassLoader loader) {
    OrtEmbedder.Builder builder = start(loader, OrtEmbedder::builder, OrtEmbedder::builder);
    PropertyMapper map = PropertyMapper.get();
    map.from(longText).to(builder::longText);
    map.from(pooling).to(builder::pooling);
    map.from(normalize).to(builder::normalize);
    map.from(dimensions).to(builder::dimensions);
    map.from(prompt).to(builder::prompt);
    map.from(queryPrompt).to(builder::queryPrompt);
    map.from(documentPrompt).to(builder::documentPrompt);
    return builder.open();
  }
}
