/**
 * Text in, answers out: {@link dev.ortbind.text.OrtEmbedder}, {@link dev.ortbind.text.OrtReranker}
 * and {@link dev.ortbind.text.OrtChat} open a model's folder and serve any number of threads.
 */
@NullMarked
package dev.ortbind.text;

import org.jspecify.annotations.NullMarked;
