use NativeCall;
use ONNXRuntime::Internal::Call;
use ONNXRuntime::Internal::Handle;
use ONNXRuntime::Internal::Raw;
use ONNXRuntime::Internal::Text;

#| The one ONNX Runtime of the process, and the counters of the process.
class ONNXRuntime::Runtime {
    #| Loads ONNX Runtime. Optional: the first call that needs it loads it with no options.
    method load(*%options --> Nil) {
        with-options %options, &ortbind_runtime_load;
    }

    #| Uses an ONNX Runtime that other code has loaded, given its OrtApi*.
    method adopt(Pointer:D $api, UInt:D $api-version where * < 2 ** 31 --> Nil) {
        check ortbind_runtime_adopt($api, $api-version);
    }

    method version(--> Version) { Version.new(describe()<version>) }

    method api-version(--> Int) { describe()<api_version>.Int }

    method path(--> IO::Path) { describe()<path>.IO }

    #| The execution providers of this build, such as "CPUExecutionProvider".
    method providers(--> List) { describe()<providers>.split(',').List }

    #| The OrtApi*, valid for the life of the process.
    method native-api(--> Pointer) { native-pointers().head }

    #| The OrtEnv*, valid for the life of the process.
    method native-environment(--> Pointer) { native-pointers().tail }

    #| The version of ortbind's own core.
    method core-version(--> Version) { Version.new(text-at(ortbind_library_get_version())) }

    #| Every byte that ortbind has copied, by direction.
    method transfers(--> Map) { get-transfers(&ortbind_runtime_get_counter) }

    #| Includes objects that only a parent, a child or a run keeps alive.
    method live-objects(--> Int) { counter(ORTBIND_COUNTER_LIVE_OBJECTS) }

    #| Of tensors and buffers, except wrapped ones.
    method live-bytes(--> Int) { counter(ORTBIND_COUNTER_LIVE_BYTES) }

    #| How many tensors and buffers ortbind has allocated.
    method allocations(--> Int) { counter(ORTBIND_COUNTER_ALLOCATIONS) }

    #| From now on, reports each object that is never closed, with the place that made it.
    method trace-leaks(Bool:D $on = True --> Nil) { trace-leaks($on) }
}

sub describe(--> Map) {
    get-pairs(&ortbind_runtime_describe).Map
}

sub native-pointers(--> List) {
    my Pointer $api .= new;
    my Pointer $environment .= new;
    check ortbind_runtime_get_native($api, $environment);
    $api, $environment
}

sub counter(Int $which --> Int) {
    get-int(&ortbind_runtime_get_counter, $which)
}
