package dev.ortbind.spark;

import org.apache.spark.ml.param.Param;
import org.apache.spark.ml.util.Identifiable;
import scala.reflect.ClassTag;

/** Makes parameters by reflection, since Spark 4.0.0 shares no constructor with later versions. */
final class Parameters {
  private Parameters() {}

  @SuppressWarnings("unchecked") // The class is generic, and its constructors are not.
  static <T> Param<T> create(Identifiable parent, String name, String doc, Class<? super T> type) {
    try {
      try {
        return Param.class
            .getConstructor(Identifiable.class, String.class, String.class)
            .newInstance(parent, name, doc);
      } catch (NoSuchMethodException oldest) {
        return Param.class
            .getConstructor(Identifiable.class, String.class, String.class, ClassTag.class)
            .newInstance(parent, name, doc, ClassTag.apply(type));
      }
    } catch (ReflectiveOperationException failure) {
      throw new LinkageError("this version of Spark has other parameters", failure);
    }
  }
}
