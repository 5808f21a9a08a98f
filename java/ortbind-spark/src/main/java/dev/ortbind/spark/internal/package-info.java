/**
 * Adds columns to a DataFrame in batches. All use of Catalyst, Spark's planner, is here. It is no
 * API: the classes are public because Spark copies plans by reflection.
 */
@NullMarked
package dev.ortbind.spark.internal;

import org.jspecify.annotations.NullMarked;
