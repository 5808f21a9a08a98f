# Generated from include/ortbind/ortbind.h by tools/bindgen. Do not edit.
unit module ONNXRuntime::Internal::Raw;

use NativeCall;
use ONNXRuntime::Internal::Library;

# enum ortbind_limit
my constant ORTBIND_MAX_RANK is export = 64;
my constant ORTBIND_MAX_NAME_BYTES is export = 65536;
my constant ORTBIND_MAX_TENSOR_BYTES_LOG2 is export = 46;
my constant ORTBIND_MAX_ALTERNATIVES is export = 64;

# enum ortbind_code
my constant ORTBIND_CODE_INVALID_ARGUMENT is export = 1;
my constant ORTBIND_CODE_CLOSED is export = 2;
my constant ORTBIND_CODE_BUSY is export = 3;
my constant ORTBIND_CODE_UNKNOWN_NAME is export = 4;
my constant ORTBIND_CODE_TYPE_MISMATCH is export = 5;
my constant ORTBIND_CODE_SHAPE_MISMATCH is export = 6;
my constant ORTBIND_CODE_INVALID_STATE is export = 7;
my constant ORTBIND_CODE_RUNTIME_UNAVAILABLE is export = 8;
my constant ORTBIND_CODE_DEVICE_UNAVAILABLE is export = 9;
my constant ORTBIND_CODE_INVALID_MODEL is export = 10;
my constant ORTBIND_CODE_COPY_REFUSED is export = 11;
my constant ORTBIND_CODE_OUT_OF_MEMORY is export = 12;
my constant ORTBIND_CODE_CANCELLED is export = 13;
my constant ORTBIND_CODE_TIMED_OUT is export = 14;
my constant ORTBIND_CODE_UNSUPPORTED is export = 15;
my constant ORTBIND_CODE_FAILED is export = 16;
my constant ORTBIND_CODE_QUEUE_FULL is export = 17;

# enum ortbind_counter
my constant ORTBIND_COUNTER_HOST_TO_DEVICE_BYTES is export = 0;
my constant ORTBIND_COUNTER_DEVICE_TO_HOST_BYTES is export = 1;
my constant ORTBIND_COUNTER_DEVICE_TO_DEVICE_BYTES is export = 2;
my constant ORTBIND_COUNTER_HOST_TO_HOST_BYTES is export = 3;
my constant ORTBIND_COUNTER_LIVE_OBJECTS is export = 4;
my constant ORTBIND_COUNTER_LIVE_BYTES is export = 5;
my constant ORTBIND_COUNTER_ALLOCATIONS is export = 6;
my constant ORTBIND_COUNTER_RUNS is export = 7;
my constant ORTBIND_COUNTER_GRAPH_CAPTURES is export = 8;
my constant ORTBIND_COUNTER_GRAPH_REPLAYS is export = 9;
my constant ORTBIND_COUNTER_RUNS_WITHOUT_GRAPH is export = 10;

# enum ortbind_element_type
my constant ORTBIND_TYPE_UNDEFINED is export = 0;
my constant ORTBIND_TYPE_FLOAT32 is export = 1;
my constant ORTBIND_TYPE_UINT8 is export = 2;
my constant ORTBIND_TYPE_INT8 is export = 3;
my constant ORTBIND_TYPE_UINT16 is export = 4;
my constant ORTBIND_TYPE_INT16 is export = 5;
my constant ORTBIND_TYPE_INT32 is export = 6;
my constant ORTBIND_TYPE_INT64 is export = 7;
my constant ORTBIND_TYPE_STRING is export = 8;
my constant ORTBIND_TYPE_BOOL is export = 9;
my constant ORTBIND_TYPE_FLOAT16 is export = 10;
my constant ORTBIND_TYPE_FLOAT64 is export = 11;
my constant ORTBIND_TYPE_UINT32 is export = 12;
my constant ORTBIND_TYPE_UINT64 is export = 13;
my constant ORTBIND_TYPE_COMPLEX64 is export = 14;
my constant ORTBIND_TYPE_COMPLEX128 is export = 15;
my constant ORTBIND_TYPE_BFLOAT16 is export = 16;
my constant ORTBIND_TYPE_FLOAT8E4M3FN is export = 17;
my constant ORTBIND_TYPE_FLOAT8E4M3FNUZ is export = 18;
my constant ORTBIND_TYPE_FLOAT8E5M2 is export = 19;
my constant ORTBIND_TYPE_FLOAT8E5M2FNUZ is export = 20;
my constant ORTBIND_TYPE_UINT4 is export = 21;
my constant ORTBIND_TYPE_INT4 is export = 22;
my constant ORTBIND_TYPE_FLOAT4E2M1 is export = 23;
my constant ORTBIND_TYPE_FLOAT8E8M0 is export = 24;
my constant ORTBIND_TYPE_UINT2 is export = 25;
my constant ORTBIND_TYPE_INT2 is export = 26;

# enum ortbind_value_kind
my constant ORTBIND_KIND_UNSUPPORTED is export = 0;
my constant ORTBIND_KIND_TENSOR is export = 1;
my constant ORTBIND_KIND_SEQUENCE is export = 2;
my constant ORTBIND_KIND_MAP is export = 3;
my constant ORTBIND_KIND_OPTIONAL is export = 4;

# enum ortbind_conversion
my constant ORTBIND_CONVERSION_BYTES is export = 0;
my constant ORTBIND_CONVERSION_WIDTH is export = 1;
my constant ORTBIND_CONVERSION_VALUE is export = 2;

# enum ortbind_tensor_flag
my constant ORTBIND_FLAG_READ_ONLY is export = 1;
my constant ORTBIND_FLAG_CALL_SCOPED is export = 2;
my constant ORTBIND_FLAG_HOST_ACCESSIBLE is export = 4;

# enum ortbind_role
my constant ORTBIND_ROLE_INPUT is export = 0;
my constant ORTBIND_ROLE_OUTPUT is export = 1;
my constant ORTBIND_ROLE_INITIALIZER is export = 2;

# enum ortbind_finish
my constant ORTBIND_FINISH_NONE is export = 0;
my constant ORTBIND_FINISH_STOP_TOKEN is export = 1;
my constant ORTBIND_FINISH_STOP_SEQUENCE is export = 2;
my constant ORTBIND_FINISH_MAX_NEW_TOKENS is export = 3;
my constant ORTBIND_FINISH_MAX_TOKENS is export = 4;
my constant ORTBIND_FINISH_CANCELLED is export = 5;
my constant ORTBIND_FINISH_TIMED_OUT is export = 6;
my constant ORTBIND_FINISH_FAILED is export = 7;

sub ortbind_error_get_code(Pointer $error --> int32)
    is native(&library) is export { * }

sub ortbind_error_get_message(Pointer $error --> Pointer)
    is native(&library) is export { * }

sub ortbind_error_free(Pointer $error)
    is native(&library) is export { * }

sub ortbind_strings_get_count(Pointer $strings --> int64)
    is native(&library) is export { * }

sub ortbind_strings_get_data(Pointer $strings, int64 $index --> Pointer)
    is native(&library) is export { * }

sub ortbind_strings_get_length(Pointer $strings, int64 $index --> int64)
    is native(&library) is export { * }

sub ortbind_strings_free(Pointer $strings)
    is native(&library) is export { * }

sub ortbind_library_get_version(--> Pointer)
    is native(&library) is export { * }

sub ortbind_runtime_load(Pointer $options, int64 $option-count --> Pointer)
    is native(&library) is export { * }

sub ortbind_runtime_adopt(Pointer $api, int32 $api-version --> Pointer)
    is native(&library) is export { * }

sub ortbind_runtime_is_chosen(--> int32)
    is native(&library) is export { * }

sub ortbind_runtime_describe(Pointer $pairs is rw --> Pointer)
    is native(&library) is export { * }

sub ortbind_runtime_get_native(Pointer $api is rw, Pointer $env is rw --> Pointer)
    is native(&library) is export { * }

sub ortbind_runtime_get_counter(int32 $counter, int64 $value is rw --> Pointer)
    is native(&library) is export { * }

sub ortbind_device_list(Pointer $pairs is rw --> Pointer)
    is native(&library) is export { * }

sub ortbind_device_get_current_gpu(int32 $id is rw --> Pointer)
    is native(&library) is export { * }

sub ortbind_device_set_current_gpu(int32 $id --> Pointer)
    is native(&library) is export { * }

sub ortbind_device_restore_current_gpu(int32 $id --> Pointer)
    is native(&library) is export { * }

sub ortbind_device_register_plugin(Blob $name, Blob $path --> Pointer)
    is native(&library) is export { * }

sub ortbind_memory_open(Blob $name, int64 $memory is rw --> Pointer)
    is native(&library) is export { * }

sub ortbind_memory_close(int64 $memory --> Pointer)
    is native(&library) is export { * }

sub ortbind_memory_describe(
    int64 $memory,
    Pointer $name is rw,
    int32 $host-accessible is rw
    --> Pointer
) is native(&library) is export { * }

sub ortbind_memory_get_native(int64 $memory, Pointer $info is rw --> Pointer)
    is native(&library) is export { * }

sub ortbind_memory_set_limit(int64 $memory, int64 $bytes --> Pointer)
    is native(&library) is export { * }

sub ortbind_memory_shrink(int64 $memory --> Pointer)
    is native(&library) is export { * }

sub ortbind_memory_get_statistics(int64 $memory, Pointer $pairs is rw --> Pointer)
    is native(&library) is export { * }

sub ortbind_type_get_name(int32 $type --> Pointer)
    is native(&library) is export { * }

sub ortbind_type_get_bits(int32 $type --> int32)
    is native(&library) is export { * }

sub ortbind_value_close(int64 $value --> Pointer)
    is native(&library) is export { * }

sub ortbind_value_retain(int64 $value, int64 $other is rw --> Pointer)
    is native(&library) is export { * }

sub ortbind_value_get_kind(int64 $value, int32 $kind is rw --> Pointer)
    is native(&library) is export { * }

sub ortbind_value_get_native(int64 $value, Pointer $ort-value is rw --> Pointer)
    is native(&library) is export { * }

sub ortbind_sequence_create(
    Pointer $items,
    int64 $count,
    int32 $type,
    int64 $sequence is rw
    --> Pointer
) is native(&library) is export { * }

sub ortbind_map_create(int64 $keys, int64 $values, int64 $map is rw --> Pointer)
    is native(&library) is export { * }

sub ortbind_optional_create(int64 $content, int64 $optional is rw --> Pointer)
    is native(&library) is export { * }

sub ortbind_value_get_part_count(int64 $value, int64 $count is rw --> Pointer)
    is native(&library) is export { * }

sub ortbind_value_get_part(int64 $value, int64 $index, int64 $part is rw --> Pointer)
    is native(&library) is export { * }

sub ortbind_tensor_allocate(
    int64 $memory,
    int32 $type,
    Pointer $shape,
    int64 $rank,
    int64 $tensor is rw
    --> Pointer
) is native(&library) is export { * }

sub ortbind_tensor_create(
    int64 $memory,
    int32 $type,
    Pointer $shape,
    int64 $rank,
    int32 $conversion,
    int32 $host-type,
    Pointer $data,
    int64 $count,
    int64 $tensor is rw
    --> Pointer
) is native(&library) is export { * }

sub ortbind_tensor_wrap(
    int64 $memory,
    Pointer $data,
    int64 $bytes,
    int32 $type,
    Pointer $shape,
    int64 $rank,
    int32 $flags,
    Pointer $release,
    Pointer $context,
    int64 $tensor is rw
    --> Pointer
) is native(&library) is export { * }

sub ortbind_tensor_wrap_native(Pointer $ort-value, int32 $flags, int64 $tensor is rw --> Pointer)
    is native(&library) is export { * }

sub ortbind_tensor_describe(
    int64 $tensor,
    int32 $type is rw,
    Pointer $shape,
    int64 $rank is rw,
    int64 $bytes is rw,
    int32 $flags is rw,
    Pointer $memory-name is rw
    --> Pointer
) is native(&library) is export { * }

sub ortbind_tensor_get_host_data(int64 $tensor, Pointer $data is rw --> Pointer)
    is native(&library) is export { * }

sub ortbind_tensor_get_device_data(int64 $tensor, Pointer $data is rw --> Pointer)
    is native(&library) is export { * }

sub ortbind_tensor_write(
    int64 $tensor,
    int32 $conversion,
    int32 $host-type,
    Pointer $data,
    int64 $count
    --> Pointer
) is native(&library) is export { * }

sub ortbind_tensor_read(
    int64 $tensor,
    int64 $first,
    int32 $conversion,
    int32 $host-type,
    Pointer $data,
    int64 $count
    --> Pointer
) is native(&library) is export { * }

sub ortbind_tensor_try_write(
    int64 $tensor,
    int32 $conversion,
    int32 $host-type,
    Pointer $data,
    int64 $count
    --> Pointer
) is native(&library) is export { * }

sub ortbind_tensor_try_read(
    int64 $tensor,
    int64 $first,
    int32 $conversion,
    int32 $host-type,
    Pointer $data,
    int64 $count
    --> Pointer
) is native(&library) is export { * }

sub ortbind_tensor_write_strings(
    int64 $tensor,
    Pointer $data,
    Pointer $lengths,
    int64 $count
    --> Pointer
) is native(&library) is export { * }

sub ortbind_tensor_read_strings(int64 $tensor, Pointer $strings is rw --> Pointer)
    is native(&library) is export { * }

sub ortbind_tensor_copy(int64 $source, int64 $target --> Pointer)
    is native(&library) is export { * }

sub ortbind_tensor_clone(int64 $tensor, int64 $memory, int64 $clone is rw --> Pointer)
    is native(&library) is export { * }

sub ortbind_tensor_reshape(
    int64 $tensor,
    Pointer $shape,
    int64 $rank,
    int64 $reshaped is rw
    --> Pointer
) is native(&library) is export { * }

sub ortbind_tensor_slice(
    int64 $tensor,
    int64 $axis,
    int64 $start,
    int64 $end,
    int64 $slice is rw
    --> Pointer
) is native(&library) is export { * }

sub ortbind_transfer_start(int64 $source, int64 $target, int64 $transfer is rw --> Pointer)
    is native(&library) is export { * }

sub ortbind_transfer_wait(int64 $transfer --> Pointer)
    is native(&library) is export { * }

sub ortbind_transfer_close(int64 $transfer --> Pointer)
    is native(&library) is export { * }

sub ortbind_tensor_import_dlpack(Pointer $managed, int64 $tensor is rw --> Pointer)
    is native(&library) is export { * }

sub ortbind_tensor_export_dlpack(int64 $tensor, Pointer $managed is rw --> Pointer)
    is native(&library) is export { * }

sub ortbind_buffer_allocate(int64 $memory, int64 $bytes, int64 $buffer is rw --> Pointer)
    is native(&library) is export { * }

sub ortbind_buffer_close(int64 $buffer --> Pointer)
    is native(&library) is export { * }

sub ortbind_buffer_get_tensor(
    int64 $buffer,
    int32 $type,
    Pointer $shape,
    int64 $rank,
    int64 $tensor is rw
    --> Pointer
) is native(&library) is export { * }

sub ortbind_session_open(
    Blob $path,
    Pointer $options,
    int64 $option-count,
    int64 $session is rw
    --> Pointer
) is native(&library) is export { * }

sub ortbind_session_open_bytes(
    Pointer $model,
    int64 $bytes,
    Pointer $options,
    int64 $option-count,
    int64 $session is rw
    --> Pointer
) is native(&library) is export { * }

sub ortbind_session_wrap_native(
    Pointer $ort-session,
    int32 $owned,
    int64 $session is rw
    --> Pointer
) is native(&library) is export { * }

sub ortbind_session_close(int64 $session --> Pointer)
    is native(&library) is export { * }

sub ortbind_session_get_native(int64 $session, Pointer $ort-session is rw --> Pointer)
    is native(&library) is export { * }

sub ortbind_session_get_memory(int64 $session, int64 $memory is rw --> Pointer)
    is native(&library) is export { * }

sub ortbind_session_describe(int64 $session, Pointer $pairs is rw --> Pointer)
    is native(&library) is export { * }

sub ortbind_session_get_port_count(int64 $session, int32 $role, int64 $count is rw --> Pointer)
    is native(&library) is export { * }

sub ortbind_session_get_port(
    int64 $session,
    int32 $role,
    int64 $index,
    int32 $kind is rw,
    int32 $type is rw,
    Pointer $shape,
    int64 $rank is rw,
    Pointer $texts is rw
    --> Pointer
) is native(&library) is export { * }

sub ortbind_session_get_state_pairs(int64 $session, Pointer $pairs is rw --> Pointer)
    is native(&library) is export { * }

sub ortbind_session_get_port_layout(
    int64 $session,
    int32 $role,
    int64 $index,
    Pointer $pairs is rw
    --> Pointer
) is native(&library) is export { * }

sub ortbind_session_get_statistics(int64 $session, Pointer $pairs is rw --> Pointer)
    is native(&library) is export { * }

sub ortbind_session_shrink(int64 $session --> Pointer)
    is native(&library) is export { * }

sub ortbind_session_end_profiling(int64 $session, Pointer $path is rw --> Pointer)
    is native(&library) is export { * }

sub ortbind_session_run(
    int64 $session,
    Pointer $input-names,
    Pointer $inputs,
    int64 $input-count,
    Pointer $output-names,
    int64 $output-count,
    int64 $memory,
    Pointer $outputs,
    Pointer $kinds
    --> Pointer
) is native(&library) is export { * }

sub ortbind_binding_create(
    int64 $session,
    Pointer $options,
    int64 $option-count,
    int64 $binding is rw
    --> Pointer
) is native(&library) is export { * }

sub ortbind_binding_close(int64 $binding --> Pointer)
    is native(&library) is export { * }

sub ortbind_binding_get_native(int64 $binding, Pointer $io-binding is rw --> Pointer)
    is native(&library) is export { * }

sub ortbind_binding_get_counter(int64 $binding, int32 $counter, int64 $value is rw --> Pointer)
    is native(&library) is export { * }

sub ortbind_binding_bind_input(int64 $binding, Blob $name, int64 $value --> Pointer)
    is native(&library) is export { * }

sub ortbind_binding_bind_output(int64 $binding, Blob $name, int64 $tensor --> Pointer)
    is native(&library) is export { * }

sub ortbind_binding_bind_output_memory(int64 $binding, Blob $name, int64 $memory --> Pointer)
    is native(&library) is export { * }

sub ortbind_binding_unbind_input(int64 $binding, Blob $name --> Pointer)
    is native(&library) is export { * }

sub ortbind_binding_clear_inputs(int64 $binding --> Pointer)
    is native(&library) is export { * }

sub ortbind_binding_clear_outputs(int64 $binding --> Pointer)
    is native(&library) is export { * }

sub ortbind_binding_get_output_names(int64 $binding, Pointer $names is rw --> Pointer)
    is native(&library) is export { * }

sub ortbind_binding_get_input(int64 $binding, Blob $name, int64 $value is rw --> Pointer)
    is native(&library) is export { * }

sub ortbind_binding_get_output(
    int64 $binding,
    Blob $name,
    int64 $value is rw,
    int32 $kind is rw
    --> Pointer
) is native(&library) is export { * }

sub ortbind_binding_run(int64 $binding --> Pointer)
    is native(&library) is export { * }

sub ortbind_binding_start(int64 $binding --> Pointer)
    is native(&library) is export { * }

sub ortbind_binding_submit(int64 $binding, int64 $completion is rw --> Pointer)
    is native(&library) is export { * }

sub ortbind_binding_wait(int64 $binding --> Pointer)
    is native(&library) is export { * }

sub ortbind_binding_cancel(int64 $binding --> Pointer)
    is native(&library) is export { * }

sub ortbind_binding_set_timeout(int64 $binding, int64 $microseconds --> Pointer)
    is native(&library) is export { * }

sub ortbind_binding_set_graph_capture(int64 $binding, int32 $enabled --> Pointer)
    is native(&library) is export { * }

sub ortbind_completion_close(int64 $completion --> Pointer)
    is native(&library) is export { * }

sub ortbind_completion_wait(int64 $completion --> Pointer)
    is native(&library) is export { * }

sub ortbind_completion_cancel(int64 $completion --> Pointer)
    is native(&library) is export { * }

sub ortbind_completion_notify(int64 $completion, int64 $queue, int64 $tag --> Pointer)
    is native(&library) is export { * }

sub ortbind_completion_queue_create(int64 $queue is rw --> Pointer)
    is native(&library) is export { * }

sub ortbind_completion_queue_close(int64 $queue --> Pointer)
    is native(&library) is export { * }

sub ortbind_completion_queue_poll(
    int64 $queue,
    int64 $microseconds,
    Pointer $tags,
    int64 $capacity,
    int64 $count is rw
    --> Pointer
) is native(&library) is export { * }

sub ortbind_binding_bind_state(
    int64 $binding,
    Blob $output,
    Blob $input,
    int64 $initial,
    Pointer $options,
    int64 $option-count
    --> Pointer
) is native(&library) is export { * }

sub ortbind_binding_bind_kv_cache(
    int64 $binding,
    int64 $max-tokens,
    Pointer $options,
    int64 $option-count
    --> Pointer
) is native(&library) is export { * }

sub ortbind_binding_set_padding(int64 $binding, Pointer $counts, int64 $batch --> Pointer)
    is native(&library) is export { * }

sub ortbind_binding_get_state_length(int64 $binding, int64 $length is rw --> Pointer)
    is native(&library) is export { * }

sub ortbind_binding_reset_state(int64 $binding --> Pointer)
    is native(&library) is export { * }

sub ortbind_binding_truncate_state(int64 $binding, int64 $length --> Pointer)
    is native(&library) is export { * }

sub ortbind_binding_reorder_state(int64 $binding, Pointer $rows, int64 $count --> Pointer)
    is native(&library) is export { * }

sub ortbind_binding_fork_state(int64 $source, int64 $target --> Pointer)
    is native(&library) is export { * }

sub ortbind_pool_create(int64 $prototype, int64 $size, int64 $pool is rw --> Pointer)
    is native(&library) is export { * }

sub ortbind_pool_close(int64 $pool --> Pointer)
    is native(&library) is export { * }

sub ortbind_pool_take(int64 $pool, int64 $microseconds, int64 $binding is rw --> Pointer)
    is native(&library) is export { * }

sub ortbind_batcher_create(
    Pointer $sessions,
    int64 $session-count,
    Pointer $options,
    int64 $option-count,
    int64 $batcher is rw
    --> Pointer
) is native(&library) is export { * }

sub ortbind_batcher_close(int64 $batcher --> Pointer)
    is native(&library) is export { * }

sub ortbind_batcher_get_output_names(int64 $batcher, Pointer $names is rw --> Pointer)
    is native(&library) is export { * }

sub ortbind_batcher_get_statistics(int64 $batcher, Pointer $pairs is rw --> Pointer)
    is native(&library) is export { * }

sub ortbind_batcher_take_log(int64 $batcher, int32 $keep-logging, Pointer $pairs is rw --> Pointer)
    is native(&library) is export { * }

sub ortbind_batcher_pause(int64 $batcher --> Pointer)
    is native(&library) is export { * }

sub ortbind_batcher_resume(int64 $batcher --> Pointer)
    is native(&library) is export { * }

sub ortbind_batcher_warm_up(
    int64 $batcher,
    Pointer $input-names,
    Pointer $inputs,
    int64 $input-count
    --> Pointer
) is native(&library) is export { * }

sub ortbind_batcher_submit(
    int64 $batcher,
    Pointer $input-names,
    Pointer $inputs,
    int64 $input-count,
    Pointer $options,
    int64 $option-count,
    int64 $completion is rw
    --> Pointer
) is native(&library) is export { * }

sub ortbind_completion_take_outputs(
    int64 $completion,
    Pointer $outputs,
    int64 $output-count,
    Pointer $kinds
    --> Pointer
) is native(&library) is export { * }

sub ortbind_batcher_run(
    int64 $batcher,
    Pointer $input-names,
    Pointer $inputs,
    int64 $input-count,
    Pointer $options,
    int64 $option-count,
    Pointer $outputs,
    int64 $output-count,
    Pointer $kinds
    --> Pointer
) is native(&library) is export { * }

sub ortbind_stream_open(int64 $batcher, int64 $stream is rw --> Pointer)
    is native(&library) is export { * }

sub ortbind_stream_close(int64 $stream --> Pointer)
    is native(&library) is export { * }

sub ortbind_stream_submit(
    int64 $stream,
    Pointer $input-names,
    Pointer $inputs,
    int64 $input-count,
    Pointer $options,
    int64 $option-count,
    int64 $completion is rw
    --> Pointer
) is native(&library) is export { * }

sub ortbind_stream_run(
    int64 $stream,
    Pointer $input-names,
    Pointer $inputs,
    int64 $input-count,
    Pointer $options,
    int64 $option-count,
    Pointer $outputs,
    int64 $output-count,
    Pointer $kinds
    --> Pointer
) is native(&library) is export { * }

sub ortbind_generator_create(
    int64 $session,
    Pointer $options,
    int64 $option-count,
    int64 $generator is rw
    --> Pointer
) is native(&library) is export { * }

sub ortbind_generator_close(int64 $generator --> Pointer)
    is native(&library) is export { * }

sub ortbind_generator_describe(int64 $generator, Pointer $pairs is rw --> Pointer)
    is native(&library) is export { * }

sub ortbind_generator_get_statistics(int64 $generator, Pointer $pairs is rw --> Pointer)
    is native(&library) is export { * }

sub ortbind_generator_submit(
    int64 $generator,
    Pointer $prompt,
    int64 $prompt-count,
    Pointer $input-names,
    Pointer $inputs,
    int64 $input-count,
    Pointer $options,
    int64 $option-count,
    int64 $generation is rw
    --> Pointer
) is native(&library) is export { * }

sub ortbind_generation_close(int64 $generation --> Pointer)
    is native(&library) is export { * }

sub ortbind_generation_cancel(int64 $generation --> Pointer)
    is native(&library) is export { * }

sub ortbind_generation_wait(int64 $generation --> Pointer)
    is native(&library) is export { * }

sub ortbind_generation_read(
    int64 $generation,
    int64 $first,
    int64 $microseconds,
    Pointer $tokens,
    Pointer $log-probabilities,
    int64 $capacity,
    int64 $count is rw,
    int32 $finish is rw
    --> Pointer
) is native(&library) is export { * }

sub ortbind_generation_get_alternatives(
    int64 $generation,
    int64 $index,
    Pointer $tokens,
    Pointer $log-probabilities,
    int64 $count is rw
    --> Pointer
) is native(&library) is export { * }

sub ortbind_generation_get_cached_tokens(int64 $generation, int64 $count is rw --> Pointer)
    is native(&library) is export { * }

sub ortbind_generation_notify(int64 $generation, int64 $count, int64 $queue, int64 $tag --> Pointer)
    is native(&library) is export { * }
