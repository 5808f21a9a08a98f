package dev.ortbind.spark;

import dev.ortbind.spark.internal.NewColumns;
import java.util.Set;
import java.util.UUID;

/** Which columns feed a model, and which it adds. */
interface ColumnMapping {
  /**
   * The driver's check of a schema.
   *
   * @param closedModels those that an executor should unload before it runs this one
   */
  NewColumns plan(SourceColumns source, ShippedModel model, Set<UUID> closedModels);
}
