use NativeCall;
use ONNXRuntime::Internal::Call;
use ONNXRuntime::Internal::Collector;
use ONNXRuntime::Internal::Completions;
use ONNXRuntime::Internal::Handle;
use ONNXRuntime::Internal::Ports;
use ONNXRuntime::Internal::Raw;
use ONNXRuntime::Internal::Request;
use X::ONNXRuntime;

#| The Promise of a request that a batcher has accepted.
class ONNXRuntime::PendingRequest is Promise {
    has Int $!completion is built;
    # Keeps the batcher from being collected while the request is in flight.
    has $!target is built;

    #| Breaks it with C<X::ONNXRuntime::Cancelled>, unless the request has ended or is about to.
    method cancel(--> Nil) {
        CATCH { when X::ONNXRuntime::Closed { } }
        check ortbind_completion_cancel($_) with $!completion;
    }
}

#| The parent of batchers and streams, which take requests alike.
class ONNXRuntime::Internal::RequestTarget is ONNXRuntime::Internal::Handle {
    has ONNXRuntime::Internal::Ports $!ports is built;
    has &!run is built;
    has &!submit is built;
    #| The outputs that each request gets.
    has List $.output-names;

    #| Waits on this thread, and returns a Hash of values, which need not be closed. It also takes
    #| C<:priority>, C<:timeout> in seconds, and C<:wait-for-room>, which is True or seconds.
    method run(%inputs, :%shapes, *%options --> Hash) {
        self!receive: -> |outputs {
            with-inputs $!ports, %inputs, %shapes, -> |inputs {
                with-request-options %options, -> |options {
                    &!run(handle-of(self), |inputs, |options, |outputs)
                }
            }
        }
    }

    #| Like C<run>, with the result in a Promise. The inputs have been copied when it returns. A
    #| request that is refused throws at once.
    method start(%inputs, :%shapes, *%options --> ONNXRuntime::PendingRequest) {
        collect-if-grown;
        my int64 $completion;
        with-inputs $!ports, %inputs, %shapes, -> |inputs {
            with-request-options %options, -> |options {
                &!submit(handle-of(self), |inputs, |options, $completion)
            }
        }
        my $request = ONNXRuntime::PendingRequest.new(completion => +$completion, :target(self));
        my $vow = $request.vow;
        when-complete +$completion, { $_ ~~ Exception ?? $vow.break($_) !! $vow.keep($_) },
            -> $ended { self!receive(-> |c { check ortbind_completion_take_outputs($ended, |c) }) };
        $request
    }

    # The block fills the arrays of a call's outputs and their kinds.
    method !receive(&fill --> Hash) {
        my $count = +$!output-names;
        my int64 @handles = 0 xx $count;
        my int32 @kinds = 0 xx $count;
        fill(address-of(@handles), $count, address-of(@kinds));
        my @values := adopt-results(@handles, @kinds);
        my %result;
        %result{$!output-names[$_]} = @values[$_] for ^$count;
        %result
    }
}

#| One caller's recurrent state in a batcher. Its requests, or chunks, run in the order in which
#| they were accepted, and each that succeeds advances the state. They outlive its closing.
class ONNXRuntime::Stream is ONNXRuntime::Internal::RequestTarget {
    # Keeps it from being collected.
    has $!batcher is built;
}

#| Serves many callers with one model, by running the requests that are waiting together. Each gets
#| what it would get alone. It comes from C<ONNXRuntime.batcher>. Closing it breaks the requests
#| that are waiting with C<X::ONNXRuntime::Cancelled>, and waits for those that are running.
class ONNXRuntime::Batcher is ONNXRuntime::Internal::RequestTarget {
    has ONNXRuntime::Internal::Ports $!ports is built;

    #| Learns which size of batch pays from copies of a typical request, before traffic comes.
    method warm-up(%inputs, :%shapes --> Nil) {
        refuse-unknown(%_);
        with-inputs $!ports, %inputs, %shapes, -> |inputs {
            check ortbind_batcher_warm_up(handle-of(self), |inputs);
        }
    }

    #| Until C<resume>, requests are accepted but no batch starts.
    method pause(--> Nil) {
        check ortbind_batcher_pause(handle-of(self));
    }

    method resume(--> Nil) {
        check ortbind_batcher_resume(handle-of(self));
    }

    #| For a batcher that was made with C<:state>.
    method open-stream(--> ONNXRuntime::Stream) {
        adopt(ONNXRuntime::Stream, get-int(&ortbind_stream_open, handle-of(self)),
            &ortbind_stream_close, :$!ports, :batcher(self), output-names => self.output-names,
            :run(&ortbind_stream_run), :submit(&ortbind_stream_submit))
    }

    #| Counts and percentiles, such as C<refused>, C<batch-rows-p50> and C<waiting-us-p99>; the
    #| C<padding-share>; and C<unbatched-because> and C<unpadded-because>, which may be "".
    method statistics(--> Map) {
        my %all = get-pairs(&ortbind_batcher_get_statistics, handle-of(self)).map: {
            .key.subst('_', '-', :g) => .key.ends-with('because') ?? .value !! .value.Int
        }
        %all<padding-share> = %all<padded-tokens> && 1 - %all<tokens> / %all<padded-tokens>;
        %all.Map
    }
}

sub create-batcher(@sessions, $ports, %named --> ONNXRuntime::Batcher) is export(:internal) {
    my %options = %named;
    %options<max-delay-us> = microseconds($_) with %options<max-delay>:delete;
    %options<output> = .list with %options<outputs>:delete;
    my int64 @handles = @sessions.map(&handle-of);
    my int64 $batcher;
    with-options %options, -> |options {
        ortbind_batcher_create(address-of(@handles), +@handles, |options, $batcher)
    }
    UNDO ortbind_batcher_close($batcher);
    adopt(ONNXRuntime::Batcher, $batcher, &ortbind_batcher_close, :$ports,
        output-names => get-strings(&ortbind_batcher_get_output_names, $batcher),
        :run(&ortbind_batcher_run), :submit(&ortbind_batcher_submit))
}
