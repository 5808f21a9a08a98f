package dev.ortbind.spring;

import dev.ortbind.text.OrtTextModelBuilder;
import java.nio.file.Path;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.PropertyMapper;
import org.springframework.util.ResourceUtils;

/** The properties that every kind of model has. */
interface ModelProperties {
  @Nullable String model();

  @Nullable String device();

  @Nullable String onnxFile();

  @Nullable Integer maxTokens();

  @Nullable Integer threads();

  /** Starts a builder on a folder, or on one of the class path. */
  default <B extends OrtTextModelBuilder<B>> B start(
      ClassLoader loader,
      Function<Path, B> onDisk,
      BiFunction<ClassLoader, String, B> onClassPath) {
    String location = model();
    if (location == null || location.isBlank()) {
      throw new IllegalArgumentException("the property model must name a model's folder");
    }
    B builder =
        location.startsWith(ResourceUtils.CLASSPATH_URL_PREFIX)
            ? onClassPath.apply(
                loader, location.substring(ResourceUtils.CLASSPATH_URL_PREFIX.length()))
            : onDisk.apply(Path.of(location.replaceFirst("^file:", "")));
    PropertyMapper map = PropertyMapper.get();
    map.from(device()).to(builder::device);
    map.from(onnxFile()).to(builder::onnxFile);
    map.from(maxTokens()).to(builder::maxTokens);
    map.from(threads()).to(count -> builder.session(session -> session.intraOpThreads(count)));
    return builder;
  }
}
