/* ortbind: safe, zero-copy ONNX Runtime (ORT) inference. This header is the one contract between
 * the core and every language.
 *
 * Errors   A fallible call returns NULL, or an error that the caller frees. A refused call changes
 *          nothing, and its out parameters mean nothing.
 * Handles  Objects are positive 64-bit handles, and 0 is "none". Every handle that a call hands
 *          out is new and is the caller's to close. A closed or wrong-kind handle is an error.
 *          Closing is allowed at any time, twice, and from any thread: an object lives until its
 *          last handle, child and running call are done.
 * Threads  Every call may be made from any thread.
 * Text     UTF-8 and NUL-terminated; tensor strings carry lengths instead.
 * Options  `options` points to 2 * `option_count` strings: key, value, key, value. An unknown key
 *          is an error that lists the known ones. Booleans are "true" and "false".
 * Pointers Arguments are only read or written during the call, unless its comment says otherwise.
 */
#ifndef ORTBIND_ORTBIND_H
#define ORTBIND_ORTBIND_H

#include <stdint.h>

#ifndef ORTBIND_API
#define ORTBIND_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

typedef int64_t ortbind_memory;
typedef int64_t ortbind_value;
typedef int64_t ortbind_buffer;
typedef int64_t ortbind_transfer;
typedef int64_t ortbind_session;
typedef int64_t ortbind_binding;
typedef int64_t ortbind_pool;
typedef int64_t ortbind_completion;
typedef int64_t ortbind_completion_queue;
typedef int64_t ortbind_batcher;
typedef int64_t ortbind_stream;
typedef int64_t ortbind_generator;
typedef int64_t ortbind_generation;
typedef struct ortbind_error ortbind_error;
typedef struct ortbind_strings ortbind_strings;

enum ortbind_limit {
  ORTBIND_MAX_RANK = 64,
  ORTBIND_MAX_NAME_BYTES = 65536,
  ORTBIND_MAX_TENSOR_BYTES_LOG2 = 46, /* 64 TiB */
  ORTBIND_MAX_ALTERNATIVES = 64,      /* of a generated token */
};

/* ---- Errors and lists of strings ---- */

enum ortbind_code {
  ORTBIND_CODE_INVALID_ARGUMENT = 1,
  ORTBIND_CODE_CLOSED = 2,              /* the handle was closed */
  ORTBIND_CODE_BUSY = 3,                /* a run that has not been waited for is in the way */
  ORTBIND_CODE_UNKNOWN_NAME = 4,        /* the model has no such input or output */
  ORTBIND_CODE_TYPE_MISMATCH = 5,       /* also a number that does not fit its element type */
  ORTBIND_CODE_SHAPE_MISMATCH = 6,      /* rank, dimension or size */
  ORTBIND_CODE_INVALID_STATE = 7,       /* an unbound input, no result to read, a full cache */
  ORTBIND_CODE_RUNTIME_UNAVAILABLE = 8, /* no ORT, one too old, or two different ones */
  ORTBIND_CODE_DEVICE_UNAVAILABLE = 9,
  ORTBIND_CODE_INVALID_MODEL = 10, /* missing, unreadable, or refused by ORT */
  ORTBIND_CODE_COPY_REFUSED = 11,  /* a strict binding would need a copy */
  ORTBIND_CODE_OUT_OF_MEMORY = 12,
  ORTBIND_CODE_CANCELLED = 13,
  ORTBIND_CODE_TIMED_OUT = 14,
  ORTBIND_CODE_UNSUPPORTED = 15,
  ORTBIND_CODE_FAILED = 16,     /* ORT or the device failed; the message has theirs */
  ORTBIND_CODE_QUEUE_FULL = 17, /* a batcher or generator has no room now; try again later */
};

ORTBIND_API int32_t ortbind_error_get_code(const ortbind_error* error);
/* Valid until the error is freed. */
ORTBIND_API const char* ortbind_error_get_message(const ortbind_error* error);
ORTBIND_API void ortbind_error_free(ortbind_error* error);

/* A list that the caller owns. Where a call says "pairs", it holds key, value, key, value. */
ORTBIND_API int64_t ortbind_strings_get_count(const ortbind_strings* strings);
/* NUL-terminated and valid until the list is freed; NULL past the end. */
ORTBIND_API const char* ortbind_strings_get_data(const ortbind_strings* strings, int64_t index);
/* In bytes, without the terminator; -1 past the end. */
ORTBIND_API int64_t ortbind_strings_get_length(const ortbind_strings* strings, int64_t index);
ORTBIND_API void ortbind_strings_free(ortbind_strings* strings);

/* ---- The runtime ---- */

/* ortbind's own version. The string is static. */
ORTBIND_API const char* ortbind_library_get_version(void);

/* Loads ORT. Optional: the first call that needs ORT loads it with no options. Looks in this order:
 * `library`, $ORTBIND_ONNXRUNTIME, a copy already in the process, `packaged_library`, the system's
 * search path. Once loaded, asking for another library or other thread pools is an error.
 *   library, packaged_library            a file, or the folder that holds it
 *   log_level                            verbose, info, warning, error or fatal (the default,
 *                                        since failures come back as errors). Asking for error or
 *                                        fatal also silences ortbind's warnings on standard error
 *   intra_op_threads, inter_op_threads   create the pools that sessions with shared_threads use */
ORTBIND_API ortbind_error* ortbind_runtime_load(const char* const* options, int64_t option_count);
/* Uses an ORT that the caller has loaded: `api` is its OrtApi table, of at least `api_version`. */
ORTBIND_API ortbind_error* ortbind_runtime_adopt(const void* api, int32_t api_version);
/* 1 if ORT is loaded or loading would stop before `packaged_library`, so that a language need not
 * unpack its own copy; else 0. */
ORTBIND_API int32_t ortbind_runtime_is_chosen(void);
/* Pairs: version, path, api_version, providers (comma-separated). */
ORTBIND_API ortbind_error* ortbind_runtime_describe(ortbind_strings** pairs);
/* The OrtApi* and OrtEnv*, valid for the life of the process. */
ORTBIND_API ortbind_error* ortbind_runtime_get_native(void** api, void** env);

enum ortbind_counter {
  /* For the process, and for a binding (its runs and its state). */
  ORTBIND_COUNTER_HOST_TO_DEVICE_BYTES = 0,
  ORTBIND_COUNTER_DEVICE_TO_HOST_BYTES = 1,
  ORTBIND_COUNTER_DEVICE_TO_DEVICE_BYTES = 2,
  ORTBIND_COUNTER_HOST_TO_HOST_BYTES = 3,
  /* For the process. */
  ORTBIND_COUNTER_LIVE_OBJECTS = 4, /* also those that only a parent, child or run keeps alive */
  ORTBIND_COUNTER_LIVE_BYTES = 5,   /* of tensors and buffers, except wrapped ones */
  ORTBIND_COUNTER_ALLOCATIONS = 6,  /* tensors and buffers that ortbind has allocated */
  /* For a binding. */
  ORTBIND_COUNTER_RUNS = 7, /* successful ones */
  ORTBIND_COUNTER_GRAPH_CAPTURES = 8,
  ORTBIND_COUNTER_GRAPH_REPLAYS = 9,
  ORTBIND_COUNTER_RUNS_WITHOUT_GRAPH = 10, /* on a session with graph_capture */
};

/* Does not load ORT. */
ORTBIND_API ortbind_error* ortbind_runtime_get_counter(int32_t counter, int64_t* value);

/* ---- Devices ----
 * A device is a string: cpu, cuda, cuda:1, tensorrt:0, webgpu, migraphx:0, directml:0, coreml,
 * openvino, auto, or a registered plugin's name. "cuda" alone is the thread's current GPU. */

/* Pairs; each device starts at the key "device", followed by provider, available (a boolean) and
 * detail (what it is, or why it is unusable and what to install). */
ORTBIND_API ortbind_error* ortbind_device_list(ortbind_strings** pairs);
/* The calling thread's current CUDA GPU. No other call changes it. */
ORTBIND_API ortbind_error* ortbind_device_get_current_gpu(int32_t* id);
ORTBIND_API ortbind_error* ortbind_device_set_current_gpu(int32_t id);
/* For putting back what get gave. Unlike set, it creates no context on an unused GPU 0. */
ORTBIND_API ortbind_error* ortbind_device_restore_current_gpu(int32_t id);
/* Loads a plugin provider for good. `name` and `name:N` are devices afterwards. A plugin for a
 * provider that ortbind knows may take that provider's name, such as webgpu or cuda. */
ORTBIND_API ortbind_error* ortbind_device_register_plugin(const char* name, const char* path);

/* ---- Memory: where tensors live ---- */

/* `name` is a device, for its own memory, or "cuda-pinned" or "cuda-pinned:N". Wherever a call
 * takes a memory, 0 means "cpu". */
ORTBIND_API ortbind_error* ortbind_memory_open(const char* name, ortbind_memory* memory);
ORTBIND_API ortbind_error* ortbind_memory_close(ortbind_memory memory);
/* `name` is canonical ("cuda:0"), equal for equal memories, and static. */
ORTBIND_API ortbind_error* ortbind_memory_describe(ortbind_memory memory, const char** name,
                                                   int32_t* host_accessible);
/* The OrtMemoryInfo*, valid for the life of the process. */
ORTBIND_API ortbind_error* ortbind_memory_get_native(ortbind_memory memory, void** info);
/* Allocations by ortbind that would take the live bytes here past `bytes` fail; 0 lifts the limit.
 * What a model allocates while it runs falls under its session's memory_limit instead. */
ORTBIND_API ortbind_error* ortbind_memory_set_limit(ortbind_memory memory, int64_t bytes);
/* Gives the unused part of the arena behind ortbind's own tensors on a GPU back to the driver.
 * Other memories, pinned memory too, stay as they are. */
ORTBIND_API ortbind_error* ortbind_memory_shrink(ortbind_memory memory);
/* Pairs of name and integer: live_bytes, limit, then what ORT's allocator reports. */
ORTBIND_API ortbind_error* ortbind_memory_get_statistics(ortbind_memory memory,
                                                         ortbind_strings** pairs);

/* ---- Values ---- */

/* ONNX's own numbers. Types narrower than a byte are packed, first element in the low bits. */
enum ortbind_element_type {
  ORTBIND_TYPE_UNDEFINED = 0,
  ORTBIND_TYPE_FLOAT32 = 1,
  ORTBIND_TYPE_UINT8 = 2,
  ORTBIND_TYPE_INT8 = 3,
  ORTBIND_TYPE_UINT16 = 4,
  ORTBIND_TYPE_INT16 = 5,
  ORTBIND_TYPE_INT32 = 6,
  ORTBIND_TYPE_INT64 = 7,
  ORTBIND_TYPE_STRING = 8,
  ORTBIND_TYPE_BOOL = 9,
  ORTBIND_TYPE_FLOAT16 = 10,
  ORTBIND_TYPE_FLOAT64 = 11,
  ORTBIND_TYPE_UINT32 = 12,
  ORTBIND_TYPE_UINT64 = 13,
  ORTBIND_TYPE_COMPLEX64 = 14,
  ORTBIND_TYPE_COMPLEX128 = 15,
  ORTBIND_TYPE_BFLOAT16 = 16,
  ORTBIND_TYPE_FLOAT8E4M3FN = 17,
  ORTBIND_TYPE_FLOAT8E4M3FNUZ = 18,
  ORTBIND_TYPE_FLOAT8E5M2 = 19,
  ORTBIND_TYPE_FLOAT8E5M2FNUZ = 20,
  ORTBIND_TYPE_UINT4 = 21,
  ORTBIND_TYPE_INT4 = 22,
  ORTBIND_TYPE_FLOAT4E2M1 = 23,
  ORTBIND_TYPE_FLOAT8E8M0 = 24,
  ORTBIND_TYPE_UINT2 = 25,
  ORTBIND_TYPE_INT2 = 26,
};

/* Such as "float32". The string is static; NULL for a number that is no type. */
ORTBIND_API const char* ortbind_type_get_name(int32_t type);
/* Bits per element; 0 for strings and for a number that is no type. */
ORTBIND_API int32_t ortbind_type_get_bits(int32_t type);

enum ortbind_value_kind {
  ORTBIND_KIND_UNSUPPORTED = 0, /* sparse and opaque types */
  ORTBIND_KIND_TENSOR = 1,
  ORTBIND_KIND_SEQUENCE = 2,
  ORTBIND_KIND_MAP = 3,
  ORTBIND_KIND_OPTIONAL = 4,
};

ORTBIND_API ortbind_error* ortbind_value_close(ortbind_value value);
/* Another handle to the same value. */
ORTBIND_API ortbind_error* ortbind_value_retain(ortbind_value value, ortbind_value* other);
ORTBIND_API ortbind_error* ortbind_value_get_kind(ortbind_value value, int32_t* kind);
/* The OrtValue*; NULL for an empty optional. It need not own its memory, so it and all that is made
 * from it are valid only while the value is open. */
ORTBIND_API ortbind_error* ortbind_value_get_native(ortbind_value value, void** ort_value);

/* Sequences, maps and optionals are immutable and live on the host. Making one copies its parts,
 * and so does reading them. `type` is the element type of an empty sequence, else ignored. */
ORTBIND_API ortbind_error* ortbind_sequence_create(const ortbind_value* items, int64_t count,
                                                   int32_t type, ortbind_value* sequence);
/* `keys` (int64 or string) and `values` (int64, float32, float64 or string) are one-dimensional
 * tensors of one length. A repeated key is an error. */
ORTBIND_API ortbind_error* ortbind_map_create(ortbind_value keys, ortbind_value values,
                                              ortbind_value* map);
/* `content` is 0 for an empty optional. An optional input also takes its content as it is. */
ORTBIND_API ortbind_error* ortbind_optional_create(ortbind_value content, ortbind_value* optional);
/* Parts: a sequence's items; a map's keys, then its values; an optional's content, if any. */
ORTBIND_API ortbind_error* ortbind_value_get_part_count(ortbind_value value, int64_t* count);
ORTBIND_API ortbind_error* ortbind_value_get_part(ortbind_value value, int64_t index,
                                                  ortbind_value* part);

/* ---- Tensors ---- */

/* How a host array of `host_type` relates to a tensor's elements. */
enum ortbind_conversion {
  /* Raw bytes of any numeric tensor; `host_type` is ignored and counts are in bytes. */
  ORTBIND_CONVERSION_BYTES = 0,
  /* The same type, or the bits of a type of the array's width that host languages lack: int8 for
   * uint8, bool, float8 and the packed types (counted in bytes); int16 for uint16 and the 16-bit
   * floats; int32 for uint32; int64 for uint64. float32 converts to and from the 16-bit floats. */
  ORTBIND_CONVERSION_WIDTH = 1,
  /* By value, between any two real types. Floats round to nearest; a value that the target cannot
   * hold (300 as int8, 0.5 as int32, 1e39 as float32) is an error. */
  ORTBIND_CONVERSION_VALUE = 2,
};

enum ortbind_tensor_flag {
  ORTBIND_FLAG_READ_ONLY = 1, /* never written: an input only */
  /* The memory is only sure to be there during calls, so work that outlasts one refuses it. */
  ORTBIND_FLAG_CALL_SCOPED = 2,
  ORTBIND_FLAG_HOST_ACCESSIBLE = 4, /* reported, never given */
};

/* Zeroed; strings are empty. String tensors live in "cpu" memory only. */
ORTBIND_API ortbind_error* ortbind_tensor_allocate(ortbind_memory memory, int32_t type,
                                                   const int64_t* shape, int64_t rank,
                                                   ortbind_value* tensor);
/* Allocates and writes in one call. */
ORTBIND_API ortbind_error* ortbind_tensor_create(ortbind_memory memory, int32_t type,
                                                 const int64_t* shape, int64_t rank,
                                                 int32_t conversion, int32_t host_type,
                                                 const void* data, int64_t count,
                                                 ortbind_value* tensor);
/* Uses the caller's memory, of `bytes` bytes, which must be the tensor's size and aligned to its
 * elements. It must stay valid until the tensor, its reshapes and every binding that holds one are
 * gone. `release`, if given, is then called with `context` by the ortbind call that let go last;
 * it is not called when this call fails. */
ORTBIND_API ortbind_error* ortbind_tensor_wrap(ortbind_memory memory, void* data, int64_t bytes,
                                               int32_t type, const int64_t* shape, int64_t rank,
                                               int32_t flags, void (*release)(void* context),
                                               void* context, ortbind_value* tensor);
/* Wraps the data of an OrtValue* tensor of the loaded ORT. Memory that the OrtValue owns is kept
 * alive; any other must stay valid as above. Strings are copied. */
ORTBIND_API ortbind_error* ortbind_tensor_wrap_native(const void* ort_value, int32_t flags,
                                                      ortbind_value* tensor);

/* `shape` has room for ORTBIND_MAX_RANK numbers. `memory_name` is static. Any out may be NULL. */
ORTBIND_API ortbind_error* ortbind_tensor_describe(ortbind_value tensor, int32_t* type,
                                                   int64_t* shape, int64_t* rank, int64_t* bytes,
                                                   int32_t* flags, const char** memory_name);
/* The tensor's host memory, valid while it lives; an error for device memory. Waits for transfers
 * in flight, but later access through the pointer is the caller's to order. */
ORTBIND_API ortbind_error* ortbind_tensor_get_host_data(ortbind_value tensor, void** data);
/* The same for a device address, which the host cannot read. An error for host memory, and for
 * devices whose buffers have no address (WebGPU, DirectML). */
ORTBIND_API ortbind_error* ortbind_tensor_get_device_data(ortbind_value tensor, void** data);

/* Replaces all elements, so `count` must be the tensor's. */
ORTBIND_API ortbind_error* ortbind_tensor_write(ortbind_value tensor, int32_t conversion,
                                                int32_t host_type, const void* data, int64_t count);
/* Reads `count` elements from the flat index `first`. No others leave the device. With `first` as
 * -1 it reads the whole tensor, whose size `count` must be. */
ORTBIND_API ortbind_error* ortbind_tensor_read(ortbind_value tensor, int64_t first,
                                               int32_t conversion, int32_t host_type, void* data,
                                               int64_t count);
/* Like ortbind_tensor_write and ortbind_tensor_read, for a caller that must never block, such as
 * one that holds up a garbage collector. They fail with ORTBIND_CODE_BUSY, having done nothing, if
 * the tensor is on a device or they would have to wait for another copy or for queued work. */
ORTBIND_API ortbind_error* ortbind_tensor_try_write(ortbind_value tensor, int32_t conversion,
                                                    int32_t host_type, const void* data,
                                                    int64_t count);
ORTBIND_API ortbind_error* ortbind_tensor_try_read(ortbind_value tensor, int64_t first,
                                                   int32_t conversion, int32_t host_type,
                                                   void* data, int64_t count);
/* `data` holds `count` strings end to end, and `lengths` the bytes of each. */
ORTBIND_API ortbind_error* ortbind_tensor_write_strings(ortbind_value tensor, const void* data,
                                                        const int64_t* lengths, int64_t count);
ORTBIND_API ortbind_error* ortbind_tensor_read_strings(ortbind_value tensor,
                                                       ortbind_strings** strings);

/* Between any two memories. The types and shapes must be equal. */
ORTBIND_API ortbind_error* ortbind_tensor_copy(ortbind_value source, ortbind_value target);
/* A new tensor in `memory` with the same contents. */
ORTBIND_API ortbind_error* ortbind_tensor_clone(ortbind_value tensor, ortbind_memory memory,
                                                ortbind_value* clone);
/* The same memory under another shape, with no copy. One dimension may be -1. Not for strings. */
ORTBIND_API ortbind_error* ortbind_tensor_reshape(ortbind_value tensor, const int64_t* shape,
                                                  int64_t rank, ortbind_value* reshaped);
/* A copy of [start, end) along `axis`, in the same memory. A negative axis counts from the last. */
ORTBIND_API ortbind_error* ortbind_tensor_slice(ortbind_value tensor, int64_t axis, int64_t start,
                                                int64_t end, ortbind_value* slice);

/* Like ortbind_tensor_copy, but between pinned memory and a GPU, or on GPUs, it returns at once and
 * overlaps with runs. Later runs and copies on either tensor are ordered after it. */
ORTBIND_API ortbind_error* ortbind_transfer_start(ortbind_value source, ortbind_value target,
                                                  ortbind_transfer* transfer);
ORTBIND_API ortbind_error* ortbind_transfer_wait(ortbind_transfer transfer);
/* The memory of both tensors lives until the copy is done. No close waits for that, except the one
 * that frees wrapped memory or a run's result. */
ORTBIND_API ortbind_error* ortbind_transfer_close(ortbind_transfer transfer);

/* `managed` is a DLManagedTensorVersioned* (DLPack 1.x). On success the tensor owns it and calls
 * its deleter. Strides other than row-major are refused. Work on it must have finished. */
ORTBIND_API ortbind_error* ortbind_tensor_import_dlpack(void* managed, ortbind_value* tensor);
/* The memory lives until the consumer calls the deleter of `managed`. */
ORTBIND_API ortbind_error* ortbind_tensor_export_dlpack(ortbind_value tensor, void** managed);

/* A zeroed block of memory that tensors of changing shape reuse. */
ORTBIND_API ortbind_error* ortbind_buffer_allocate(ortbind_memory memory, int64_t bytes,
                                                   ortbind_buffer* buffer);
ORTBIND_API ortbind_error* ortbind_buffer_close(ortbind_buffer buffer);
/* Any shape that fits. All start at byte 0, alias each other and keep the memory alive. Writing one
 * leaves the bytes past its end unspecified, since some devices round their writes up. */
ORTBIND_API ortbind_error* ortbind_buffer_get_tensor(ortbind_buffer buffer, int32_t type,
                                                     const int64_t* shape, int64_t rank,
                                                     ortbind_value* tensor);

/* ---- Sessions ----
 *   device                     cpu by default; only auto falls back
 *   graph_capture              CUDA graphs; max_graphs (16) bounds how many
 *   stream                     the caller's cudaStream_t, as a number; it outlives the session
 *   memory_limit               bytes, for the arena of a CUDA session
 *   tf32                       false keeps CUDA from rounding float32 operands to TF32
 *   engine_cache, timing_cache folders for TensorRT's caches
 *   shape_profile.NAME         for TensorRT, an input's smallest, usual and largest shape, as in
 *                              1x3,8x3,32x3
 *   intra_op_threads, inter_op_threads, shared_threads, parallel_execution
 *   optimization               none, basic, extended or all
 *   optimized_model_path       saves the optimised model there
 *   cpu_arena, memory_pattern, deterministic    booleans
 *   external_data_dir          where the weights of a model from memory are
 *   custom_op_library          a path; may repeat
 *   profile_prefix             turns profiling on
 *   log_level, log_id
 *   dimension.NAME             fixes a free dimension; denotation.NAME does so by denotation
 *   reduce.NAME                adds the output NAME, computed on the device from another, which it
 *                              replaces unless keep_unreduced is true. The value nests mean(X),
 *                              first(X), last(X), normalize(X), argmax(X) and top_k(X, K), as in
 *                              normalize(mean(hidden)); see docs/reductions.md
 *   config.KEY                 an ORT session config entry
 *   provider.KEY               an option of the device's provider */
ORTBIND_API ortbind_error* ortbind_session_open(const char* path, const char* const* options,
                                                int64_t option_count, ortbind_session* session);
ORTBIND_API ortbind_error* ortbind_session_open_bytes(const void* model, int64_t bytes,
                                                      const char* const* options,
                                                      int64_t option_count,
                                                      ortbind_session* session);
/* Uses an OrtSession* of the loaded ORT, and finds out its device. If `owned`, ortbind releases it
 * after its last user (but not if this call fails); else it must outlive every call that runs it.
 */
ORTBIND_API ortbind_error* ortbind_session_wrap_native(void* ort_session, int32_t owned,
                                                       ortbind_session* session);
ORTBIND_API ortbind_error* ortbind_session_close(ortbind_session session);
/* The OrtSession*, valid while the session lives. */
ORTBIND_API ortbind_error* ortbind_session_get_native(ortbind_session session, void** ort_session);
/* The memory of the session's device. */
ORTBIND_API ortbind_error* ortbind_session_get_memory(ortbind_session session,
                                                      ortbind_memory* memory);
/* Pairs: device, device_reason (why auto chose it, else empty), producer, graph_name, domain,
 * description, graph_description, version, then metadata.KEY for each custom entry. */
ORTBIND_API ortbind_error* ortbind_session_describe(ortbind_session session,
                                                    ortbind_strings** pairs);

enum ortbind_role {
  ORTBIND_ROLE_INPUT = 0,
  ORTBIND_ROLE_OUTPUT = 1,
  ORTBIND_ROLE_INITIALIZER = 2, /* an overridable one: an input that may stay unbound */
};

ORTBIND_API ortbind_error* ortbind_session_get_port_count(ortbind_session session, int32_t role,
                                                          int64_t* count);
/* `type` and `shape` are those of the tensor, also inside a sequence or optional; for a map, `type`
 * is that of its values. `shape` has room for ORTBIND_MAX_RANK numbers; a free dimension is -1, and
 * so is an unknown `rank`. `texts` holds the name, the type in words ("float32[batch, 3]"), the
 * memory where the model wants or leaves it, then each dimension's name or "". */
ORTBIND_API ortbind_error* ortbind_session_get_port(ortbind_session session, int32_t role,
                                                    int64_t index, int32_t* kind, int32_t* type,
                                                    int64_t* shape, int64_t* rank,
                                                    ortbind_strings** texts);
/* The state that ortbind_binding_bind_kv_cache would find, as pairs of output and input. */
ORTBIND_API ortbind_error* ortbind_session_get_state_pairs(ortbind_session session,
                                                           ortbind_strings** pairs);
/* What a port is to that cache. Pairs: role, such as tokens, mask or attention_cache, or other;
 * batch_axis and token_axis, where known; for each of those KEY_source, which is graph,
 * dimension_names, convention or empty; and for a past that grows bytes_per_token, of one row. */
ORTBIND_API ortbind_error* ortbind_session_get_port_layout(ortbind_session session, int32_t role,
                                                           int64_t index, ortbind_strings** pairs);
/* Pairs of name and integer, from the allocator of the session's device. */
ORTBIND_API ortbind_error* ortbind_session_get_statistics(ortbind_session session,
                                                          ortbind_strings** pairs);
/* The next run gives the unused part of the session's arena back when it ends. */
ORTBIND_API ortbind_error* ortbind_session_shrink(ortbind_session session);
/* Stops profiling. `path` holds one string, the file written. */
ORTBIND_API ortbind_error* ortbind_session_end_profiling(ortbind_session session,
                                                         ortbind_strings** path);

/* Runs the model once, as a new binding would, and returns when its results are ready. They are
 * left in `memory`, apart from those that are not numeric tensors, which go to the host. `outputs`
 * receives a new handle for each of `output_names`, of which there must be at least one. `kinds`,
 * unless it is NULL, receives their kinds. */
ORTBIND_API ortbind_error* ortbind_session_run(ortbind_session session,
                                               const char* const* input_names,
                                               const ortbind_value* inputs, int64_t input_count,
                                               const char* const* output_names,
                                               int64_t output_count, ortbind_memory memory,
                                               ortbind_value* outputs, int32_t* kinds);

/* ---- Bindings ----
 * A binding holds its own reference to all that is bound, and serves one call at a time: until a
 * run has been waited for, every call but wait, cancel and close is ORTBIND_CODE_BUSY.
 *
 *   strict          refuse whatever would need a copy in a run
 *   lora_adapter    the path of an .onnx_adapter file to apply (cpu sessions); may repeat
 *   run.KEY         an ORT run config entry */
ORTBIND_API ortbind_error* ortbind_binding_create(ortbind_session session,
                                                  const char* const* options, int64_t option_count,
                                                  ortbind_binding* binding);
/* Waits for a started run, unless another thread is already waiting for it. */
ORTBIND_API ortbind_error* ortbind_binding_close(ortbind_binding binding);
/* The OrtIoBinding*, valid while the binding lives. For reading: ortbind rebinds it at will. */
ORTBIND_API ortbind_error* ortbind_binding_get_native(ortbind_binding binding, void** io_binding);
ORTBIND_API ortbind_error* ortbind_binding_get_counter(ortbind_binding binding, int32_t counter,
                                                       int64_t* value);

/* Each run reads the value as it is when the run starts. */
ORTBIND_API ortbind_error* ortbind_binding_bind_input(ortbind_binding binding, const char* name,
                                                      ortbind_value value);
/* Each run writes into this tensor. */
ORTBIND_API ortbind_error* ortbind_binding_bind_output(ortbind_binding binding, const char* name,
                                                       ortbind_value tensor);
/* Each run leaves a new result in `memory`, whatever its shape. Only bound outputs are fetched;
 * with none bound, all go to the session's device. Values that are not numeric tensors go to the
 * host. */
ORTBIND_API ortbind_error* ortbind_binding_bind_output_memory(ortbind_binding binding,
                                                              const char* name,
                                                              ortbind_memory memory);
ORTBIND_API ortbind_error* ortbind_binding_unbind_input(ortbind_binding binding, const char* name);
/* Neither touches state. Clearing the outputs drops the last run's results. */
ORTBIND_API ortbind_error* ortbind_binding_clear_inputs(ortbind_binding binding);
ORTBIND_API ortbind_error* ortbind_binding_clear_outputs(ortbind_binding binding);
/* The bound outputs, in the order in which they were first bound. */
ORTBIND_API ortbind_error* ortbind_binding_get_output_names(ortbind_binding binding,
                                                            ortbind_strings** names);
/* What is bound to an input. For state, a copy of it as the next run will read it. */
ORTBIND_API ortbind_error* ortbind_binding_get_input(ortbind_binding binding, const char* name,
                                                     ortbind_value* value);
/* A result of the last run, which no later run changes, or the tensor that the output is bound to.
 * For state, a copy. `kind` may be NULL. After a failed run there are no results. */
ORTBIND_API ortbind_error* ortbind_binding_get_output(ortbind_binding binding, const char* name,
                                                      ortbind_value* value, int32_t* kind);

/* Runs the model and returns when its results are ready. */
ORTBIND_API ortbind_error* ortbind_binding_run(ortbind_binding binding);
/* Starts a run and returns without waiting. On a session with the caller's stream, the work is on
 * that stream by then; otherwise it runs on a thread of the core's. */
ORTBIND_API ortbind_error* ortbind_binding_start(ortbind_binding binding);
/* Like ortbind_binding_start, and gives a handle to that one run. */
ORTBIND_API ortbind_error* ortbind_binding_submit(ortbind_binding binding,
                                                  ortbind_completion* completion);
/* Waits for a started run and gives its error, if any. With none started it does nothing. */
ORTBIND_API ortbind_error* ortbind_binding_wait(ortbind_binding binding);
/* Asks the run in progress, if any, to stop at its next operator with ORTBIND_CODE_CANCELLED. A run
 * that has no operator left succeeds, and one that is still waiting to begin ends at once. */
ORTBIND_API ortbind_error* ortbind_binding_cancel(ortbind_binding binding);
/* Later runs are cancelled with ORTBIND_CODE_TIMED_OUT after this long; 0 turns that off. */
ORTBIND_API ortbind_error* ortbind_binding_set_timeout(ortbind_binding binding,
                                                       int64_t microseconds);
/* With `enabled` as 0, later runs on a session with graph_capture neither capture nor replay a
 * graph. ORT never frees one, so this keeps warm-up shapes from using up max_graphs. */
ORTBIND_API ortbind_error* ortbind_binding_set_graph_capture(ortbind_binding binding,
                                                             int32_t enabled);

/* ---- Completions: the outcome of one started run ----
 * A completion stays valid, with the same outcome, when its binding has gone on to other runs or
 * has been closed. */

/* Neither waits for the run nor cancels it. */
ORTBIND_API ortbind_error* ortbind_completion_close(ortbind_completion completion);
/* Waits for the run and gives its error, if any, as often as it is called. The first wait, here or
 * by ortbind_binding_wait, makes the binding usable again. If the run failed, runs that read its
 * outputs keep failing until ortbind_binding_wait is called or those outputs are written again. */
ORTBIND_API ortbind_error* ortbind_completion_wait(ortbind_completion completion);
/* Like ortbind_binding_cancel, but it never affects a later run. */
ORTBIND_API ortbind_error* ortbind_completion_cancel(ortbind_completion completion);
/* Has `queue` report `tag`, once, when the run has ended or if it already has. Waiting for the run
 * then returns at once. Closing the completion does not take this back. */
ORTBIND_API ortbind_error* ortbind_completion_notify(ortbind_completion completion,
                                                     ortbind_completion_queue queue, int64_t tag);

/* A completion queue lets one thread wait for any number of runs. It is not counted as a live
 * object, so that a language can keep one for the life of the process. */
ORTBIND_API ortbind_error* ortbind_completion_queue_create(ortbind_completion_queue* queue);
/* Callers that are polling it get ORTBIND_CODE_CLOSED. Runs go on. */
ORTBIND_API ortbind_error* ortbind_completion_queue_close(ortbind_completion_queue queue);
/* Takes up to `capacity` tags of runs that have ended, waiting up to `microseconds` (negative: for
 * ever) for the first. `count` receives how many, which is 0 if the time ran out. */
ORTBIND_API ortbind_error* ortbind_completion_queue_poll(ortbind_completion_queue queue,
                                                         int64_t microseconds, int64_t* tags,
                                                         int64_t capacity, int64_t* count);

/* ---- State: advances once per successful run, and never leaves the device ---- */

/* `output` becomes `input` at the next run. It starts as a copy of `initial`, or with 0 as zeros,
 * empty along the axis that grows. The first run may broadcast an `initial` of size 1 on free axes.
 *   axis              the axis that grows, or "none"; by default read from the model
 *   batch_axis        for reordering; by default the first free dimension that does not grow
 *   batch             the size of that axis (1)
 *   dimension.NAME    the size of another free dimension; one without a name goes by its axis */
ORTBIND_API ortbind_error* ortbind_binding_bind_state(ortbind_binding binding, const char* output,
                                                      const char* input, ortbind_value initial,
                                                      const char* const* options,
                                                      int64_t option_count);
/* Finds the model's past/present pairs and starts them empty, with room for `max_tokens`. Where the
 * caller leaves them unbound, each run gets the right attention mask, positions, lengths and
 * use_cache_branch; where the caller binds a mask or length, it must agree with the cache. A mask
 * bound for the first run, whose rows start with zeros, sets the padding.
 *   batch                          (1)
 *   in_place                       false forces two buffers where one would do
 *   window_only                    true keeps only a sliding window's tokens on the CPU too
 *   refuse_new_encoder_output      true refuses one that is bound without a reset, else a warning
 *   pair.OUTPUT                    the input that OUTPUT feeds; naming one turns detection off
 *   sequence_axis, batch_axis      of the cache's tensors
 *   tokens_input                   the input that holds the new tokens
 *   batch_axis.PORT                of any other input or output, or "none"; so is token_axis.PORT
 *   mask_input, positions_input    where they have unusual names
 *   dimension.NAME                 as for ortbind_binding_bind_state */
ORTBIND_API ortbind_error* ortbind_binding_bind_kv_cache(ortbind_binding binding,
                                                         int64_t max_tokens,
                                                         const char* const* options,
                                                         int64_t option_count);
/* For an empty cache: row i of the prompt starts with counts[i] padding tokens. */
ORTBIND_API ortbind_error* ortbind_binding_set_padding(ortbind_binding binding,
                                                       const int64_t* counts, int64_t batch);
/* Tokens in the cache, padding included; or the extent of the state that grows; or, where nothing
 * grows, the runs since the last reset. */
ORTBIND_API ortbind_error* ortbind_binding_get_state_length(ortbind_binding binding,
                                                            int64_t* length);
/* Back to the start, batch size included. This and the calls below keep the last run's results,
 * unless they declare state. */
ORTBIND_API ortbind_error* ortbind_binding_reset_state(ortbind_binding binding);
/* Keeps the first `length` positions, and the padding unless that is 0. Recurrent state, and a
 * window that has slid, cannot go back, except to 0. */
ORTBIND_API ortbind_error* ortbind_binding_truncate_state(ortbind_binding binding, int64_t length);
/* Row i of the batch becomes the old row rows[i]. `count` is the new batch size. With a cache, an
 * encoder's mask follows, and any other input that belongs to the rows must be reordered too. */
ORTBIND_API ortbind_error* ortbind_binding_reorder_state(ortbind_binding binding,
                                                         const int64_t* rows, int64_t count);
/* Copies the state of `source` into `target`, which may belong to another session. A target without
 * state gets it declared as in `source`; otherwise their state inputs must match. */
ORTBIND_API ortbind_error* ortbind_binding_fork_state(ortbind_binding source,
                                                      ortbind_binding target);

/* ---- Pools ---- */

/* Makes `size` bindings like `prototype` as it is now: its options, time-out, outputs and state
 * (at its start). Each gets its own copy of every writable tensor that is bound. */
ORTBIND_API ortbind_error* ortbind_pool_create(ortbind_binding prototype, int64_t size,
                                               ortbind_pool* pool);
/* Bindings that are out go on working, and callers that wait get ORTBIND_CODE_CLOSED. */
ORTBIND_API ortbind_error* ortbind_pool_close(ortbind_pool pool);
/* Takes a binding, waiting up to `microseconds` (negative: for ever) before ORTBIND_CODE_TIMED_OUT.
 * Closing it gives it back, and the next caller finds it as new. */
ORTBIND_API ortbind_error* ortbind_pool_take(ortbind_pool pool, int64_t microseconds,
                                             ortbind_binding* binding);

/* ---- Batchers: many callers, whose requests run together ----
 * `sessions` are of one model, such as one for each GPU.
 *   output                 one that callers get; may repeat. By default all that are not state
 *   padding.INPUT          the number that fills it up along its token axis, on the right
 *   batch_axis.PORT        an axis or "none", where the model does not say; token_axis.PORT too
 *   state.OUTPUT           the input that it feeds at a stream's next chunk, starting as zeros
 *   max_batch_rows (256), max_batch_tokens    a request that is larger runs alone
 *   adaptive               false fills batches to those limits, whether or not that pays
 *   max_delay_us           how long a request waits for a batch to fill (0)
 *   concurrent_runs        for each session; by default enough to use all cores
 *   max_queued_requests (4096), max_queued_bytes (256 MiB)
 *   allow_dependent_rows   batches and pads even if that changes a request's results */
ORTBIND_API ortbind_error* ortbind_batcher_create(const ortbind_session* sessions,
                                                  int64_t session_count, const char* const* options,
                                                  int64_t option_count, ortbind_batcher* batcher);
/* Requests that are waiting end with ORTBIND_CODE_CANCELLED. It waits for those that are running.
 */
ORTBIND_API ortbind_error* ortbind_batcher_close(ortbind_batcher batcher);
/* The outputs that each request gets, in order. */
ORTBIND_API ortbind_error* ortbind_batcher_get_output_names(ortbind_batcher batcher,
                                                            ortbind_strings** names);
/* Pairs. Integers: queued_requests, queued_bytes, accepted, refused, succeeded, failed, cancelled,
 * timed_out, tokens, padded_tokens, retried_batches and best_batch_tokens. For each of batch_rows,
 * waiting_us and running_us: NAME_count, NAME_sum, NAME_p50, NAME_p90, NAME_p99 and NAME_max.
 * Text, which is empty if all is well: unbatched_because and unpadded_because. */
ORTBIND_API ortbind_error* ortbind_batcher_get_statistics(ortbind_batcher batcher,
                                                          ortbind_strings** pairs);
/* For profilers. Pairs for each batch that has run since the last call, in order: session (an
 * index), which comes first, then requests, rows, tokens, padded_tokens, waiting_ns (the longest)
 * and running_ns. Batches are logged only after a call with `keep_logging`, and 4096 at most. */
ORTBIND_API ortbind_error* ortbind_batcher_take_log(ortbind_batcher batcher, int32_t keep_logging,
                                                    ortbind_strings** pairs);
/* A paused batcher accepts requests but starts no batch. Requests that are submitted meanwhile are
 * planned together, so that their batches do not depend on timing. Pauses do not nest. */
ORTBIND_API ortbind_error* ortbind_batcher_pause(ortbind_batcher batcher);
ORTBIND_API ortbind_error* ortbind_batcher_resume(ortbind_batcher batcher);
/* Runs batches of copies of a typical request, in growing sizes, to allocate their memory and to
 * learn which size pays. The statistics leave them out. */
ORTBIND_API ortbind_error* ortbind_batcher_warm_up(ortbind_batcher batcher,
                                                   const char* const* input_names,
                                                   const ortbind_value* inputs,
                                                   int64_t input_count);
/* Checks and copies the inputs, and queues a request of any number of rows.
 *   priority           higher goes first (0)
 *   timeout_us         from when it is accepted, until ORTBIND_CODE_TIMED_OUT; 0 is none
 *   wait_for_room_us   how long to wait before ORTBIND_CODE_QUEUE_FULL (0); -1 is for ever
 *   will_retry         true keeps that refusal out of the statistics */
ORTBIND_API ortbind_error* ortbind_batcher_submit(ortbind_batcher batcher,
                                                  const char* const* input_names,
                                                  const ortbind_value* inputs, int64_t input_count,
                                                  const char* const* options, int64_t option_count,
                                                  ortbind_completion* completion);
/* For the completion of a batcher's request: waits, and gives its error or its outputs, once.
 * `outputs` receives a handle to each, on the host, and `output_count` must be their number.
 * `kinds`, unless it is NULL, receives their kinds. */
ORTBIND_API ortbind_error* ortbind_completion_take_outputs(ortbind_completion completion,
                                                           ortbind_value* outputs,
                                                           int64_t output_count, int32_t* kinds);
/* Those two calls in one. An idle batcher runs the request on the caller's thread. */
ORTBIND_API ortbind_error* ortbind_batcher_run(ortbind_batcher batcher,
                                               const char* const* input_names,
                                               const ortbind_value* inputs, int64_t input_count,
                                               const char* const* options, int64_t option_count,
                                               ortbind_value* outputs, int64_t output_count,
                                               int32_t* kinds);

/* A stream is one caller's recurrent state in a batcher that has state, and has nothing to do with
 * CUDA's streams. Its requests, or chunks, run in order, and each that succeeds advances it. */
ORTBIND_API ortbind_error* ortbind_stream_open(ortbind_batcher batcher, ortbind_stream* stream);
/* Chunks that have been accepted still run. */
ORTBIND_API ortbind_error* ortbind_stream_close(ortbind_stream stream);
/* Like ortbind_batcher_submit and ortbind_batcher_run. All chunks have the rows of the first. */
ORTBIND_API ortbind_error* ortbind_stream_submit(ortbind_stream stream,
                                                 const char* const* input_names,
                                                 const ortbind_value* inputs, int64_t input_count,
                                                 const char* const* options, int64_t option_count,
                                                 ortbind_completion* completion);
ORTBIND_API ortbind_error* ortbind_stream_run(ortbind_stream stream, const char* const* input_names,
                                              const ortbind_value* inputs, int64_t input_count,
                                              const char* const* options, int64_t option_count,
                                              ortbind_value* outputs, int64_t output_count,
                                              int32_t* kinds);

/* ---- Generators: continuous batching for a decoder, on token ids ----
 *   max_sequences          how many requests are decoded together (16)
 *   max_tokens             of one prompt and its answer (2048); fewer if the model has no more room
 *   prefill_chunk          the most prompt tokens between two decode steps (256)
 *   prefix_cache_bytes     for sequences that are kept for reuse (256 MiB); 0 turns reuse off
 *   logits_output          where it is not called logits
 *   vocabulary_size        where the model does not show it
 *   max_queued_requests    that wait for a slot (4096); max_queued_bytes (256 MiB) of those
 *   cache.KEY              an option of ortbind_binding_bind_kv_cache, but not batch */
ORTBIND_API ortbind_error* ortbind_generator_create(ortbind_session session,
                                                    const char* const* options,
                                                    int64_t option_count,
                                                    ortbind_generator* generator);
/* Ends every open generation with ORTBIND_CODE_CANCELLED, and frees the cache. */
ORTBIND_API ortbind_error* ortbind_generator_close(ortbind_generator generator);
/* Pairs: max_sequences, max_tokens and vocabulary_size as they are in effect, cache_bytes, and
 * unbatched_because, which is empty unless the model or device takes one request at a time. */
ORTBIND_API ortbind_error* ortbind_generator_describe(ortbind_generator generator,
                                                      ortbind_strings** pairs);
/* Pairs of name and integer: queued_requests, queued_bytes, accepted, refused, succeeded, failed,
 * cancelled, timed_out, slots_in_use, prompt_tokens, cached_tokens, generated_tokens, prefix_hits,
 * prefix_cache_bytes, graph_replays and busy_us; and for batch_rows, first_token_us and
 * between_tokens_us each NAME_count, NAME_sum, NAME_p50, NAME_p90, NAME_p99 and NAME_max. */
ORTBIND_API ortbind_error* ortbind_generator_get_statistics(ortbind_generator generator,
                                                            ortbind_strings** pairs);
/* Queues a request, or refuses it. `inputs` are the model's others, such as an encoder's output,
 * with a batch of 1; they are copied. Lists of ids have commas between.
 *   max_new_tokens         by default as many as max_tokens leaves room for
 *   temperature            0 is greedy, and the default unless one of the next three is set; then 1
 *   top_k, top_p, min_p    applied in this order, after the temperature
 *   repetition_penalty     divides or multiplies the logits of tokens in the prompt or the answer
 *   presence_penalty, frequency_penalty    subtracted for a token in the answer: once; each time
 *   logit_bias.ID          added before the penalties; -inf bans the token
 *   allowed_tokens         a list; no other is chosen
 *   seed                   by default a random one
 *   stop_tokens            a list; they end the answer, and are not part of it
 *   stop_sequence          the same for a run of tokens; it may repeat
 *   log_probabilities      reports them for each token and for this many alternatives
 *   prefix_key             state is reused only between requests with the same one ("")
 *   priority               higher leaves the queue first (0)
 *   timeout_us             for the whole answer, from when the request is accepted
 *   wait_for_room_us       before ORTBIND_CODE_QUEUE_FULL (0); -1 is for ever
 *   will_retry             such a refusal is not counted */
ORTBIND_API ortbind_error* ortbind_generator_submit(
    ortbind_generator generator, const int64_t* prompt, int64_t prompt_count,
    const char* const* input_names, const ortbind_value* inputs, int64_t input_count,
    const char* const* options, int64_t option_count, ortbind_generation* generation);

enum ortbind_finish {
  ORTBIND_FINISH_NONE = 0, /* more may come */
  ORTBIND_FINISH_STOP_TOKEN = 1,
  ORTBIND_FINISH_STOP_SEQUENCE = 2,
  ORTBIND_FINISH_MAX_NEW_TOKENS = 3,
  ORTBIND_FINISH_MAX_TOKENS = 4,
  /* For these three, ortbind_generation_wait returns the error. */
  ORTBIND_FINISH_CANCELLED = 5,
  ORTBIND_FINISH_TIMED_OUT = 6,
  ORTBIND_FINISH_FAILED = 7,
};

/* Cancels it too. */
ORTBIND_API ortbind_error* ortbind_generation_close(ortbind_generation generation);
/* Ends a request that is queued at once, and any other before the next step. */
ORTBIND_API ortbind_error* ortbind_generation_cancel(ortbind_generation generation);
/* Waits for the end, and returns the error of a generation that did not end normally. */
ORTBIND_API ortbind_error* ortbind_generation_wait(ortbind_generation generation);
/* Copies up to `capacity` tokens of the answer from the index `first`, waiting up to `microseconds`
 * (negative: for ever) for that one or for the end. The answer is kept whole, also after a failure.
 * `log_probabilities` may be NULL; they are those of the model's own distribution, or NaN if they
 * were not asked for. `finish`, unless NULL, receives ORTBIND_FINISH_NONE if more may follow. */
ORTBIND_API ortbind_error* ortbind_generation_read(ortbind_generation generation, int64_t first,
                                                   int64_t microseconds, int64_t* tokens,
                                                   float* log_probabilities, int64_t capacity,
                                                   int64_t* count, int32_t* finish);
/* The likeliest tokens at `index`, the likeliest first. Both arrays have room for
 * ORTBIND_MAX_ALTERNATIVES. */
ORTBIND_API ortbind_error* ortbind_generation_get_alternatives(ortbind_generation generation,
                                                               int64_t index, int64_t* tokens,
                                                               float* log_probabilities,
                                                               int64_t* count);
/* How many tokens of the prompt were reused. It is 0 until the request has a slot. */
ORTBIND_API ortbind_error* ortbind_generation_get_cached_tokens(ortbind_generation generation,
                                                                int64_t* count);
/* Has `queue` report `tag`, once, when the answer has more than `count` tokens or has ended. */
ORTBIND_API ortbind_error* ortbind_generation_notify(ortbind_generation generation, int64_t count,
                                                     ortbind_completion_queue queue, int64_t tag);

#ifdef __cplusplus
}
#endif

#endif /* ORTBIND_ORTBIND_H */
