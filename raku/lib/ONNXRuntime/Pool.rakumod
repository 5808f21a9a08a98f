use ONNXRuntime::Binding :internal;
use ONNXRuntime::Internal::Call;
use ONNXRuntime::Internal::Handle;
use ONNXRuntime::Internal::Raw;

#| A bounded set of ready bindings over one session, for any number of threads.
class ONNXRuntime::Pool is ONNXRuntime::Internal::Handle {
    has Int $.size;
    has $!ports is built;

    #| Bindings like the prototype as it is now, each with its own copy of every writable tensor.
    method new(ONNXRuntime::Binding:D $prototype, Int:D :$size!) {
        refuse-unknown(%_);
        my $handle = get-int(&ortbind_pool_create, handle-of($prototype), $size);
        adopt(self.WHAT, $handle, &ortbind_pool_close, :$size, ports => ports-of($prototype))
    }

    #| Waits for a free binding. Closing it gives it back, and the next caller finds it as new.
    method take(Real :$timeout --> ONNXRuntime::Binding) {
        refuse-unknown(%_);
        my $limit = $timeout.defined ?? microseconds($timeout) !! -1;
        adopt-binding(get-int(&ortbind_pool_take, handle-of(self), $limit), $!ports)
    }

    #| Lends a binding to a block, and returns the block's result.
    method lend(&block, Real :$timeout) {
        my $binding = self.take(:$timeout, |%_);
        LEAVE .close with $binding;
        block($binding)
    }
}
