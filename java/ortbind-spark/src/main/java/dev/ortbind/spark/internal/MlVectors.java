package dev.ortbind.spark.internal;

import java.util.Arrays;
import org.apache.spark.ml.attribute.AttributeGroup;
import org.apache.spark.ml.linalg.Vector;
import org.apache.spark.ml.linalg.VectorUDT;
import org.apache.spark.ml.linalg.Vectors;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.UserDefinedType;

/** Columns of MLlib's vectors. This class is loaded only where there is one. */
public final class MlVectors {
  private static final UserDefinedType<Vector> TYPE = new VectorUDT();

  private MlVectors() {}

  /**
   * A column of vectors. Later stages, such as {@code VectorAssembler}, read its size if it has
   * one.
   *
   * @param size negative if it varies
   */
  public static StructField column(String name, long size) {
    Metadata metadata =
        size > 0 ? new AttributeGroup(name, Math.toIntExact(size)).toMetadata() : Metadata.empty();
    return new StructField(name, TYPE, /* nullable= */ true, metadata);
  }

  /** All elements of a dense or sparse vector, of the current API or of the older one. */
  static double[] elements(UserDefinedType<?> type, Object stored) {
    Object vector = type.deserialize(stored);
    return vector instanceof Vector current
        ? current.toArray()
        : ((org.apache.spark.mllib.linalg.Vector) vector).toArray();
  }

  /** The stored form of a vector of floats or doubles. */
  static Object dense(Object elements) {
    if (elements instanceof float[] floats) {
      var doubles = new double[floats.length];
      Arrays.setAll(doubles, i -> floats[i]);
      return dense(doubles);
    }
    return TYPE.serialize(Vectors.dense((double[]) elements));
  }
}
