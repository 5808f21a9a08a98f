use NativeCall;
use ONNXRuntime::Internal::Call;
use ONNXRuntime::Internal::Handle;
use ONNXRuntime::Internal::Raw;
use ONNXRuntime::Internal::Text;

#| Where tensors live. Whatever takes a memory also takes its name.
class ONNXRuntime::Memory is ONNXRuntime::Internal::Handle {
    #| A device's name, for its own memory, or "cuda-pinned" or "cuda-pinned:N".
    method new(Str:D $name = 'cpu') {
        refuse-unknown(%_);
        adopt(self.WHAT, get-int(&ortbind_memory_open, c-string($name)), &ortbind_memory_close)
    }

    #| Equal for equal memories, such as "cuda:0".
    method name(--> Str) { self!describe.key }

    method is-host-accessible(--> Bool) { self!describe.value }

    #| Allocations that would take the live bytes here past the limit fail. 0 lifts it.
    method set-limit(Int:D $bytes --> Nil) {
        check ortbind_memory_set_limit(handle-of(self), $bytes);
    }

    #| Gives unused memory back to the driver.
    method shrink(--> Nil) {
        check ortbind_memory_shrink(handle-of(self));
    }

    #| live-bytes, limit, and what ONNX Runtime's allocator reports.
    method statistics(--> Map) {
        get-statistics(&ortbind_memory_get_statistics, handle-of(self))
    }

    #| The OrtMemoryInfo*, valid for the life of the process.
    method native-pointer(--> Pointer) {
        get-pointer(&ortbind_memory_get_native, handle-of(self))
    }

    multi method Str(::?CLASS:D:) { self.name }
    multi method gist(::?CLASS:D:) { (try self.name) // 'closed memory' }

    method !describe(--> Pair) {
        my Pointer $name .= new;
        my int32 $host-accessible;
        check ortbind_memory_describe(handle-of(self), $name, $host-accessible);
        text-at($name) => so $host-accessible
    }
}

#| Calls a block with the handle of a memory, which is given as an object or by its name.
sub with-memory($memory, &call) is export(:internal) is hidden-from-backtrace {
    return call(handle-of($memory)) if $memory ~~ ONNXRuntime::Memory:D;
    refuse("expected a memory or its name, got {$memory.raku}") unless $memory ~~ Str:D;
    return call(0) if $memory eq 'cpu';
    my $opened = ONNXRuntime::Memory.new($memory);
    LEAVE .close with $opened;
    call(handle-of($opened))
}
