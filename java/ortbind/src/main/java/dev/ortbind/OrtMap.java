package dev.ortbind;

import dev.ortbind.internal.Handle;
import dev.ortbind.internal.RawMap;
import dev.ortbind.internal.Scratch;
import java.lang.reflect.Array;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;

/** An immutable map on the host, such as scikit-learn's classifiers give for each row. */
public final class OrtMap extends OrtBindValue {
  OrtMap(Handle handle) {
    super(handle, Anchor.NONE);
  }

  private OrtMap(Scratch.Call opener) {
    this(blankHandle());
    handle.open(opener);
  }

  /**
   * Copies two one-dimensional tensors of one length into a map. They stay the caller's to close.
   *
   * @param keys int64 or strings, with none repeated
   * @param values int64, float32, float64 or strings
   */
  public static OrtMap of(OrtDeviceTensor keys, OrtDeviceTensor values) {
    return new OrtMap(
        scratch -> {
          long error =
              RawMap.create(
                  keys.handle.get(),
                  values.handle.get(),
                  scratch.out(0),
                  keys.anchor.hold(),
                  values.anchor.hold());
          keys.handle.keepAlive();
          return values.handle.after(error);
        });
  }

  /** Returns a copy of the keys, for the caller to close. */
  public OrtDeviceTensor keys() {
    return (OrtDeviceTensor) part(0);
  }

  /** Returns a copy of the values, in the order of the keys, for the caller to close. */
  public OrtDeviceTensor values() {
    return (OrtDeviceTensor) part(1);
  }

  /**
   * Copies the entries into an unmodifiable Java map.
   *
   * @param keyType {@code Long.class} or {@code String.class}
   * @param valueType one of those, {@code Float.class} or {@code Double.class}
   */
  public <K, V> Map<K, V> toMap(Class<K> keyType, Class<V> valueType) {
    try (OrtDeviceTensor keys = keys();
        OrtDeviceTensor values = values()) {
      Object keyArray = toArray(keys, keyType);
      Object valueArray = toArray(values, valueType);
      var entries = new LinkedHashMap<K, V>();
      for (int i = 0; i < Array.getLength(keyArray); i++) {
        entries.put(keyType.cast(Array.get(keyArray, i)), valueType.cast(Array.get(valueArray, i)));
      }
      return Collections.unmodifiableMap(entries);
    }
  }

  @Override
  public OrtValueKind kind() {
    return OrtValueKind.MAP;
  }

  @Override
  public OrtMap retain() {
    return new OrtMap(this::retainInto);
  }

  private static Object toArray(OrtDeviceTensor tensor, Class<?> wanted) {
    return switch (tensor.elementType()) {
      case INT64 -> require(wanted, Long.class, tensor.toLongArray());
      case FLOAT32 -> require(wanted, Float.class, tensor.toFloatArray());
      case FLOAT64 -> require(wanted, Double.class, tensor.toDoubleArray());
      default -> require(wanted, String.class, tensor.toStringArray());
    };
  }

  private static Object require(Class<?> wanted, Class<?> actual, Object array) {
    if (!wanted.isAssignableFrom(actual)) {
      throw new OrtBindException(
          OrtBindException.Code.TYPE_MISMATCH,
          "the map holds %s, not %s".formatted(actual.getSimpleName(), wanted.getSimpleName()));
    }
    return array;
  }
}
