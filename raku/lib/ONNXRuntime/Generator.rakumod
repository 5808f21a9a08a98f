use NativeCall;
use ONNXRuntime::Generation;
use ONNXRuntime::Internal::Call;
use ONNXRuntime::Internal::Handle;
use ONNXRuntime::Internal::Raw;
use ONNXRuntime::Internal::Request;

#| Generates tokens for any number of threads, whose requests join and leave one batch. A session's
#| C<generator> method makes one. Closing it cancels every request that has not ended.
class ONNXRuntime::Generator is ONNXRuntime::Internal::Handle {
    has $!ports is built;

    #| Queues a request, or throws for a bad one. C<:inputs> are the model's others, such as an
    #| encoder's output, and are copied. The other named arguments say how to sample and to stop,
    #| such as C<:max-new-tokens(64)>, C<:top-p(0.9)>, C<:stop-tokens[2]>,
    #| C<:stop-sequences[[5, 6], [7]]> or C<:logit-bias{ 9 => -Inf }>; and C<:priority>,
    #| C<:timeout> and C<:wait-for-room> how to queue.
    method submit($prompt, :%inputs, :$stop-tokens, :$stop-sequences, :$allowed-tokens, *%options
            --> ONNXRuntime::Generation) {
        my $ids := int64s($prompt, 'the prompt');
        %options<stop-tokens> = id-list($_, 'stop-tokens') with $stop-tokens;
        %options<allowed-tokens> = id-list($_, 'allowed-tokens') with $allowed-tokens;
        with $stop-sequences {
            # Raku reads [[5, 6]] as [5, 6], so a list of ids is one sequence.
            my @sequences = .elems && .all ~~ Int ?? ($_,) !! .list;
            %options<stop-sequence> = @sequences.map({ id-list($_, 'a stop sequence') }).List;
        }
        my int64 $generation;
        with-inputs $!ports, %inputs, {}, -> |inputs {
            with-request-options %options, -> |options {
                ortbind_generator_submit(handle-of(self), address-of($ids), $ids.elems, |inputs,
                    |options, $generation)
            }
        }
        collectable adopt(ONNXRuntime::Generation, $generation, &ortbind_generation_close,
            generator => self)
    }

    #| How many requests are decoded together.
    method max-sequences(--> Int) { +self!describe<max_sequences> }

    #| Of one prompt and its answer. The model may have lowered it.
    method max-tokens(--> Int) { +self!describe<max_tokens> }

    method vocabulary-size(--> Int) { +self!describe<vocabulary_size> }

    method cache-bytes(--> Int) { +self!describe<cache_bytes> }

    #| Why the model or the device takes one request at a time. Undefined if it does not.
    method unbatched-because(--> Str) { self!describe<unbatched_because> || Str }

    #| Counts and times since it was made, such as C<generated-tokens> and C<first-token-us-p99>.
    method statistics(--> Map) {
        get-statistics(&ortbind_generator_get_statistics, handle-of(self))
    }

    method !describe(--> Map) { get-pairs(&ortbind_generator_describe, handle-of(self)).Map }
}

sub id-list($ids, Str $what --> Str) {
    int64s($ids, $what).join(',')
}
