package dev.ortbind.adapter;

import ai.onnxruntime.OnnxJavaType;
import ai.onnxruntime.OnnxTensor;
import ai.onnxruntime.OnnxTensorLike;
import ai.onnxruntime.OrtEnvironment;
import ai.onnxruntime.OrtSession;
import ai.onnxruntime.TensorInfo;
import ai.onnxruntime.TensorInfo.OnnxTensorType;
import java.lang.foreign.MemorySegment;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.nio.Buffer;
import org.jspecify.annotations.Nullable;

/** All that the adapter uses of the official binding and that is not its public API. */
final class Internals {
  private final Field sessionHandle;
  private final Field sessionClosed;
  private final Field tensorHandle;
  private final Field tensorBuffer;
  private final Constructor<OnnxTensor> newTensor;
  private final Constructor<TensorInfo> newInfo;
  private final long api;
  private final long environment;
  private final long allocator;

  /** Finds every member at once, so that a jar that differs is refused before any is used. */
  Internals(OrtEnvironment official) throws ReflectiveOperationException {
    sessionHandle = field(OrtSession.class, "nativeHandle", long.class);
    sessionClosed = field(OrtSession.class, "closed", boolean.class);
    tensorHandle = field(OnnxTensorLike.class, "nativeHandle", long.class);
    tensorBuffer = field(OnnxTensor.class, "buffer", Buffer.class);
    newTensor = constructor(OnnxTensor.class, long.class, long.class, TensorInfo.class);
    newInfo = constructor(TensorInfo.class, long[].class, OnnxJavaType.class, OnnxTensorType.class);
    api = field(hidden("OnnxRuntime"), "ortApiHandle", long.class).getLong(null);
    environment = field(OrtEnvironment.class, "nativeHandle", long.class).getLong(official);
    Class<?> allocators = hidden("OrtAllocator");
    Object standard = field(OrtEnvironment.class, "defaultAllocator", allocators).get(official);
    allocator = field(allocators, "handle", long.class).getLong(standard);
  }

  /** The {@code OrtApi*}. */
  MemorySegment api() {
    return MemorySegment.ofAddress(api);
  }

  /** The {@code OrtEnv*}. */
  MemorySegment environment() {
    return MemorySegment.ofAddress(environment);
  }

  /** The {@code OrtSession*}. */
  MemorySegment pointer(OrtSession session) {
    return address(sessionHandle, session);
  }

  /** The {@code OrtValue*}. */
  MemorySegment pointer(OnnxTensor tensor) {
    return address(tensorHandle, tensor);
  }

  boolean isClosed(OrtSession session) {
    try {
      return sessionClosed.getBoolean(session);
    } catch (IllegalAccessException impossible) {
      throw new LinkageError(sessionClosed.toString(), impossible);
    }
  }

  /** Makes the official binding give the session up without releasing it. */
  void markClosed(OrtSession session) {
    try {
      sessionClosed.setBoolean(session, true);
    } catch (IllegalAccessException impossible) {
      throw new LinkageError(sessionClosed.toString(), impossible);
    }
  }

  /** The direct buffer that holds the elements, or null if ONNX Runtime allocated them. */
  @Nullable Buffer buffer(OnnxTensor tensor) {
    try {
      return (Buffer) tensorBuffer.get(tensor);
    } catch (IllegalAccessException impossible) {
      throw new LinkageError(tensorBuffer.toString(), impossible);
    }
  }

  /** An official tensor that owns an {@code OrtValue*}, as the result of an official run does. */
  OnnxTensor tensor(MemorySegment value, OnnxTensorType type, long[] shape) {
    try {
      TensorInfo info = newInfo.newInstance(shape, OnnxJavaType.mapFromOnnxTensorType(type), type);
      return newTensor.newInstance(value.address(), allocator, info);
    } catch (ReflectiveOperationException impossible) {
      throw new LinkageError(newTensor.toString(), impossible);
    }
  }

  private static MemorySegment address(Field handle, Object owner) {
    try {
      return MemorySegment.ofAddress(handle.getLong(owner));
    } catch (IllegalAccessException impossible) {
      throw new LinkageError(handle.toString(), impossible);
    }
  }

  private static Class<?> hidden(String name) throws ClassNotFoundException {
    Class<?> known = OrtSession.class;
    return Class.forName(known.getPackageName() + "." + name, false, known.getClassLoader());
  }

  private static Field field(Class<?> owner, String name, Class<?> type)
      throws NoSuchFieldException {
    for (Field field : owner.getDeclaredFields()) {
      if (field.getName().equals(name) && field.getType() == type) {
        field.setAccessible(true);
        return field;
      }
    }
    throw new NoSuchFieldException(
        "%s %s.%s".formatted(type.getSimpleName(), owner.getSimpleName(), name));
  }

  private static <T> Constructor<T> constructor(Class<T> owner, Class<?>... parameters)
      throws NoSuchMethodException {
    Constructor<T> constructor = owner.getDeclaredConstructor(parameters);
    constructor.setAccessible(true);
    return constructor;
  }
}
