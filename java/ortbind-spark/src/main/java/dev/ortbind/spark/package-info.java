/** Batch inference on Apache Spark: see {@link dev.ortbind.spark.OrtSparkModel}. */
@NullMarked
package dev.ortbind.spark;

import org.jspecify.annotations.NullMarked;
