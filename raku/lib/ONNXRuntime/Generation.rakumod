use NativeCall;
use ONNXRuntime::Internal::Call;
use ONNXRuntime::Internal::Completions;
use ONNXRuntime::Internal::Handle;
use ONNXRuntime::Internal::Raw;

my constant TOKENS_PER_READ = 64;

my constant %REASONS = (
    (ORTBIND_FINISH_STOP_TOKEN) => 'stop-token',
    (ORTBIND_FINISH_STOP_SEQUENCE) => 'stop-sequence',
    (ORTBIND_FINISH_MAX_NEW_TOKENS) => 'max-new-tokens',
    (ORTBIND_FINISH_MAX_TOKENS) => 'max-tokens',
    (ORTBIND_FINISH_CANCELLED) => 'cancelled',
    (ORTBIND_FINISH_TIMED_OUT) => 'timed-out',
    (ORTBIND_FINISH_FAILED) => 'failed',
);

#| One token of an answer. As a number it is its id.
class ONNXRuntime::Token {
    has Int $.id;
    #| Under the model's own distribution. NaN unless C<:log-probabilities> was given.
    has Num $.log-probability;
    #| The likeliest tokens in its place, the likeliest first.
    has List $.alternatives = ();

    method Int(--> Int) { $!id }

    method Numeric(--> Int) { $!id }
}

#| The answer to one request of a generator, which grows as its tokens are made. Any thread may read
#| it, at any pace. It need not be closed; closing it, or losing it, cancels the request.
class ONNXRuntime::Generation is ONNXRuntime::Internal::Handle {
    # The collector would otherwise close it, and so cancel this.
    has $!generator is built;

    #| The tokens from the first, each as soon as it is made. It quits with the error of a request
    #| that did not end normally. Closing a tap cancels the request.
    method Supply(--> Supply) {
        supply {
            my $count = 0;
            sub follow() {
                whenever self!past($count) {
                    my ($tokens, $finish) = self!read($count);
                    $count += $tokens.elems;
                    emit $_ for @$tokens;
                    $finish ?? check(ortbind_generation_wait(handle-of(self))) !! follow();
                }
            }
            follow();
            CLOSE { try self.cancel }
        }
    }

    #| Kept with the result of C<tokens>, or broken with its error.
    method Promise(--> Promise) {
        self!past(INT64.max).then({ self.tokens })
    }

    #| Waits for the end, as C<await> does, and returns the ids of the new tokens or throws.
    method tokens(--> List) {
        await self!past(INT64.max);
        check ortbind_generation_wait(handle-of(self));
        my @ids;
        loop {
            my ($tokens, $finish) = self!read(+@ids);
            @ids.append($tokens.map(*.id));
            return @ids.List if $finish;
        }
    }

    #| Waits for the end, and says why it came: C<stop-token>, C<stop-sequence>, C<max-new-tokens>,
    #| C<max-tokens>, C<cancelled>, C<timed-out> or C<failed>.
    method finish-reason(--> Str) {
        await self!past(INT64.max);
        %REASONS{self!read(INT64.max)[1]}
    }

    #| How many tokens of the prompt were reused. It is 0 until the request has a slot.
    method cached-tokens(--> Int) {
        get-int(&ortbind_generation_get_cached_tokens, handle-of(self))
    }

    #| Ends a request that is queued at once, and any other before the generator's next step.
    method cancel(--> Nil) {
        check ortbind_generation_cancel(handle-of(self));
    }

    # Kept when there are more tokens than this, or no more will come.
    method !past(Int $count --> Promise) {
        when-reported(-> |report { ortbind_generation_notify(handle-of(self), $count, |report) })
    }

    # Some of the tokens from an index on, and the reason for the end if they are the last.
    method !read(Int $first --> List) {
        my int64 @ids = 0 xx TOKENS_PER_READ;
        my num32 @scores = 0e0 xx TOKENS_PER_READ;
        my int64 $count;
        my int32 $finish;
        check ortbind_generation_read(handle-of(self), $first, 0, address-of(@ids),
            address-of(@scores), TOKENS_PER_READ, $count, $finish);
        my @tokens = (^$count).map: -> $index {
            ONNXRuntime::Token.new(id => @ids[$index], log-probability => @scores[$index],
                alternatives => @scores[$index].isNaN ?? () !! self!alternatives($first + $index))
        }
        @tokens.List, +$finish
    }

    method !alternatives(Int $index --> List) {
        my int64 @ids = 0 xx ORTBIND_MAX_ALTERNATIVES;
        my num32 @scores = 0e0 xx ORTBIND_MAX_ALTERNATIVES;
        my $count = get-int(&ortbind_generation_get_alternatives, handle-of(self), $index,
            address-of(@ids), address-of(@scores));
        (^$count).map({ ONNXRuntime::Token.new(id => @ids[$_], log-probability => @scores[$_]) })
            .List.eager
    }
}
