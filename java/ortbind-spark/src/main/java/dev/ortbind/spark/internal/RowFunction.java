package dev.ortbind.spark.internal;

import java.io.Serializable;
import java.util.Iterator;
import org.apache.spark.sql.Row;

/** Computes new columns for the rows of a partition. It is sent to the executors. */
public interface RowFunction extends Serializable {
  /**
   * Returns a row for each row of inputs, in order, whose last fields are the new columns. It may
   * read ahead.
   */
  Results apply(Iterator<Row> inputs);

  /** They are closed when the task ends, whether or not it has read them all. */
  interface Results extends Iterator<Row>, AutoCloseable {
    @Override
    void close();
  }
}
