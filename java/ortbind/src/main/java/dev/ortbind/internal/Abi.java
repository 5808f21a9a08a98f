// Generated from include/ortbind/ortbind.h by tools/bindgen. Do not edit.
package dev.ortbind.internal;

/** The constants of the C ABI. */
public final class Abi {
  // enum ortbind_limit
  public static final int MAX_RANK = 64;
  public static final int MAX_NAME_BYTES = 65536;
  public static final int MAX_TENSOR_BYTES_LOG2 = 46;
  public static final int MAX_ALTERNATIVES = 64;

  // enum ortbind_code
  public static final int CODE_INVALID_ARGUMENT = 1;
  public static final int CODE_CLOSED = 2;
  public static final int CODE_BUSY = 3;
  public static final int CODE_UNKNOWN_NAME = 4;
  public static final int CODE_TYPE_MISMATCH = 5;
  public static final int CODE_SHAPE_MISMATCH = 6;
  public static final int CODE_INVALID_STATE = 7;
  public static final int CODE_RUNTIME_UNAVAILABLE = 8;
  public static final int CODE_DEVICE_UNAVAILABLE = 9;
  public static final int CODE_INVALID_MODEL = 10;
  public static final int CODE_COPY_REFUSED = 11;
  public static final int CODE_OUT_OF_MEMORY = 12;
  public static final int CODE_CANCELLED = 13;
  public static final int CODE_TIMED_OUT = 14;
  public static final int CODE_UNSUPPORTED = 15;
  public static final int CODE_FAILED = 16;
  public static final int CODE_QUEUE_FULL = 17;

  // enum ortbind_counter
  public static final int COUNTER_HOST_TO_DEVICE_BYTES = 0;
  public static final int COUNTER_DEVICE_TO_HOST_BYTES = 1;
  public static final int COUNTER_DEVICE_TO_DEVICE_BYTES = 2;
  public static final int COUNTER_HOST_TO_HOST_BYTES = 3;
  public static final int COUNTER_LIVE_OBJECTS = 4;
  public static final int COUNTER_LIVE_BYTES = 5;
  public static final int COUNTER_ALLOCATIONS = 6;
  public static final int COUNTER_RUNS = 7;
  public static final int COUNTER_GRAPH_CAPTURES = 8;
  public static final int COUNTER_GRAPH_REPLAYS = 9;
  public static final int COUNTER_RUNS_WITHOUT_GRAPH = 10;

  // enum ortbind_element_type
  public static final int TYPE_UNDEFINED = 0;
  public static final int TYPE_FLOAT32 = 1;
  public static final int TYPE_UINT8 = 2;
  public static final int TYPE_INT8 = 3;
  public static final int TYPE_UINT16 = 4;
  public static final int TYPE_INT16 = 5;
  public static final int TYPE_INT32 = 6;
  public static final int TYPE_INT64 = 7;
  public static final int TYPE_STRING = 8;
  public static final int TYPE_BOOL = 9;
  public static final int TYPE_FLOAT16 = 10;
  public static final int TYPE_FLOAT64 = 11;
  public static final int TYPE_UINT32 = 12;
  public static final int TYPE_UINT64 = 13;
  public static final int TYPE_COMPLEX64 = 14;
  public static final int TYPE_COMPLEX128 = 15;
  public static final int TYPE_BFLOAT16 = 16;
  public static final int TYPE_FLOAT8E4M3FN = 17;
  public static final int TYPE_FLOAT8E4M3FNUZ = 18;
  public static final int TYPE_FLOAT8E5M2 = 19;
  public static final int TYPE_FLOAT8E5M2FNUZ = 20;
  public static final int TYPE_UINT4 = 21;
  public static final int TYPE_INT4 = 22;
  public static final int TYPE_FLOAT4E2M1 = 23;
  public static final int TYPE_FLOAT8E8M0 = 24;
  public static final int TYPE_UINT2 = 25;
  public static final int TYPE_INT2 = 26;

  // enum ortbind_value_kind
  public static final int KIND_UNSUPPORTED = 0;
  public static final int KIND_TENSOR = 1;
  public static final int KIND_SEQUENCE = 2;
  public static final int KIND_MAP = 3;
  public static final int KIND_OPTIONAL = 4;

  // enum ortbind_conversion
  public static final int CONVERSION_BYTES = 0;
  public static final int CONVERSION_WIDTH = 1;
  public static final int CONVERSION_VALUE = 2;

  // enum ortbind_tensor_flag
  public static final int FLAG_READ_ONLY = 1;
  public static final int FLAG_CALL_SCOPED = 2;
  public static final int FLAG_HOST_ACCESSIBLE = 4;

  // enum ortbind_role
  public static final int ROLE_INPUT = 0;
  public static final int ROLE_OUTPUT = 1;
  public static final int ROLE_INITIALIZER = 2;

  // enum ortbind_finish
  public static final int FINISH_NONE = 0;
  public static final int FINISH_STOP_TOKEN = 1;
  public static final int FINISH_STOP_SEQUENCE = 2;
  public static final int FINISH_MAX_NEW_TOKENS = 3;
  public static final int FINISH_MAX_TOKENS = 4;
  public static final int FINISH_CANCELLED = 5;
  public static final int FINISH_TIMED_OUT = 6;
  public static final int FINISH_FAILED = 7;

  private Abi() {}
}
