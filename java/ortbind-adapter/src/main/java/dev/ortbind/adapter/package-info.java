/** Joins ortbind to {@code ai.onnxruntime}: see {@link dev.ortbind.adapter.OrtAdapter}. */
@NullMarked
package dev.ortbind.adapter;

import org.jspecify.annotations.NullMarked;
