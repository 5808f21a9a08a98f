/**
 * Spring AI's models on those of {@link dev.ortbind.text}. Spring Boot makes them from the
 * properties under {@code spring.ai.ortbind}.
 */
@NullMarked
package dev.ortbind.spring;

import org.jspecify.annotations.NullMarked;
