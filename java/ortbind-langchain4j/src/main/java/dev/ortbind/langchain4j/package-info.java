/**
 * LangChain4j's models on those of {@link dev.ortbind.text}. Each class wraps one that you open and
 * close yourself, and serves any number of threads.
 */
@NullMarked
package dev.ortbind.langchain4j;

import org.jspecify.annotations.NullMarked;
