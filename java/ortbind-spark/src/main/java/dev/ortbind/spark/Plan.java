package dev.ortbind.spark;

import java.io.Serializable;
import java.util.List;
import org.apache.spark.sql.types.StructType;

/**
 * How the rows of one DataFrame go through a model.
 *
 * @param schema a field for each input, and then one for each output
 */
record Plan(
    List<InputColumn> inputs,
    List<OutputColumn> outputs,
    int batchSize,
    boolean fixedBatch,
    StructType schema)
    implements Serializable {}
