use ONNXRuntime::Binding :internal;
use ONNXRuntime::Internal::Call;
use ONNXRuntime::Internal::Handle;
use ONNXRuntime::Internal::Permits;
use ONNXRuntime::Internal::Raw;
use X::ONNXRuntime;

my constant RETRY_SECONDS = 0.005;

#| A bounded set of ready bindings over one session, for any number of threads.
class ONNXRuntime::Pool is ONNXRuntime::Internal::Handle {
    has Int $.size;
    has $!ports is built;
    # One for each binding that is not out. Callers wait here, since the core would block a thread.
    has ONNXRuntime::Internal::Permits $!permits is built;

    #| Bindings like the prototype as it is now, each with its own copy of every writable tensor.
    method new(ONNXRuntime::Binding:D $prototype, Int:D :$size!) {
        refuse-unknown(%_);
        my $handle = allocate(&ortbind_pool_create, binding-handle($prototype), $size);
        adopt(self.WHAT, $handle, &ortbind_pool_close, :$size, ports => ports-of($prototype),
            permits => ONNXRuntime::Internal::Permits.new(free => $size))
    }

    #| Those who are waiting get C<X::ONNXRuntime::Closed>. Bindings that are out go on working.
    method close(--> Nil) {
        callsame;
        $!permits.close;
    }

    #| Waits for a free binding, as C<await> does, and serves callers in order. Closing the binding
    #| gives it back, and the next caller finds it as new.
    method take(Real :$timeout --> ONNXRuntime::Binding) {
        refuse-unknown(%_);
        sink microseconds($_) with $timeout;
        my $deadline = $timeout.defined && $timeout < Inf ?? now + $timeout !! Instant;
        my $permits = $!permits;
        self!time-out($timeout) unless $permits.acquire($timeout);
        adopt-binding(self!take-permitted($timeout, $deadline), $!ports, { $permits.release })
    }

    #| Lends a binding to a block, and returns the block's result.
    method lend(&block, Real :$timeout) {
        my $binding = self.take(:$timeout, |%_);
        LEAVE .close with $binding;
        block($binding)
    }

    # With a permit, the core has a binding, unless it was closed while another thread was in a call
    # on it. Nothing announces the end of that call.
    method !take-permitted(Real $timeout, Instant $deadline --> Int) {
        CATCH { $!permits.release }
        loop {
            return $_ with self!take-now;
            self!time-out($timeout) if $deadline.defined && now >= $deadline;
            await Promise.in(RETRY_SECONDS);
        }
    }

    method !take-now(--> Int) {
        CATCH { when X::ONNXRuntime::TimedOut { return Int } }
        allocate(&ortbind_pool_take, handle-of(self), 0)
    }

    method !time-out(Real $timeout) is hidden-from-backtrace {
        refuse("timed out after {microseconds($timeout)} microseconds: "
            ~ "all $!size bindings of the pool are in use", X::ONNXRuntime::TimedOut);
    }
}
