#| Waits for every started run of the process, on one thread that is not the scheduler's.
unit module ONNXRuntime::Internal::Completions;

use NativeCall;
use ONNXRuntime::Internal::Call;
use ONNXRuntime::Internal::Raw;

my constant TAGS_PER_POLL = 64;

my Lock $lock .= new;
my Int $queue;
# By the handle of the completion, which is also its tag.
my %callbacks;
# By tags that count down from 0, since handles are positive.
my %vows;
my int $last-tag = 0;

#| Takes over a completion, and calls a block with the run's exception, or Nil, once it has ended.
#| The block holds up all other runs' blocks, so it must neither wait nor run a user's code. If
#| C<&collect> is given, the block gets what that makes of the completion in place of Nil.
sub when-complete(Int $completion, &callback, &collect = &wait-for --> Nil) is export {
    CATCH { abandon($completion) }
    $lock.protect: {
        $queue //= start-polling();
        %callbacks{$completion} = { callback(outcome-of($completion, &collect)) };
    }
    check ortbind_completion_notify($completion, $queue, $completion);
}

#| A Promise for any other event. The block makes the call that has a queue report a tag once.
sub when-reported(&notify --> Promise) is export {
    my $promise = Promise.new;
    my $tag = $lock.protect: {
        $queue //= start-polling();
        %vows{--$last-tag} = $promise.vow;
        +$last-tag
    }
    CATCH { $lock.protect: { %vows{$tag}:delete } }
    check notify($queue, $tag);
    $promise
}

sub abandon(Int $completion --> Nil) {
    $lock.protect: { %callbacks{$completion}:delete };
    try check ortbind_completion_cancel($completion);
    outcome-of($completion, &wait-for);
}

sub start-polling(--> Int) {
    my $created = get-int(&ortbind_completion_queue_create);
    Thread.start({ poll($created) }, :app_lifetime, :name<ortbind-queue>);
    $created
}

sub poll(Int $polled) {
    my int64 @tags;
    @tags[TAGS_PER_POLL - 1] = 0;
    loop {
        my $count = get-int(&ortbind_completion_queue_poll, $polled, -1, address-of(@tags),
            TAGS_PER_POLL);
        for ^$count -> $index {
            my $tag = @tags[$index];
            $tag < 0 ?? $lock.protect({ %vows{$tag}:delete }).keep(True) !! finish($tag);
        }
    }
}

sub finish(Int $completion --> Nil) {
    my &callback = $lock.protect({ %callbacks{$completion}:delete });
    callback();
}

sub outcome-of(Int $completion, &collect) {
    LEAVE check ortbind_completion_close($completion);
    CATCH { default { return $_ } }
    collect($completion)
}

sub wait-for(Int $completion --> Nil) {
    check ortbind_completion_wait($completion);
}
