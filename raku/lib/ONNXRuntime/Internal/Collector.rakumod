#| Runs the garbage collector for the sake of memory outside its heap, which MoarVM does not count.
unit module ONNXRuntime::Internal::Collector;

use NativeCall;
use ONNXRuntime::Internal::Raw;

my constant MIB = 1024 * 1024;

# A collection promotes the result in use, and a few of those bring on a full one, which is slow.
# A lower figure would keep less garbage, but a loop of large results would mostly collect.
my constant COLLECT_EVERY_BYTES = 128 * MIB;

my constant BALLAST_STEP_BYTES = 32 * MIB;
my constant MOST_BALLAST_BYTES = 1024 * MIB;

my atomicint $array-bytes = 0;
my atomicint $collecting = 0;
# The fewest live bytes since the last collection, and the live bytes that call for a full one.
my atomicint $lowest = 0;
my atomicint $full-at = 2 * COLLECT_EVERY_BYTES;
my Lock $full-collection .= new;

my class Sentinel {
    has &.on-freed;
    submethod DESTROY() { &!on-freed() }
}

#| Accounts for a new native array or Buf.
sub left-to-collector(Int $bytes --> Nil) is export {
    return if atomic-fetch-add($array-bytes, $bytes) + $bytes < COLLECT_EVERY_BYTES;
    atomic-assign($array-bytes, 0);
    VM.request-garbage-collection;
}

#| Collects if the core's live bytes have grown, and fully if they have doubled in spite of that.
sub collect-if-grown(--> Nil) is export {
    my int $live = live-bytes();
    atomic-assign($lowest, $live) if $live < $lowest;
    collect-for-growth() if $live - $lowest >= COLLECT_EVERY_BYTES && cas($collecting, 0, 1) == 0;
}

sub collect-for-growth(--> Nil) {
    LEAVE atomic-assign($collecting, 0);
    VM.request-garbage-collection;
    collect-fully() if live-bytes() >= $full-at;
    atomic-assign($lowest, live-bytes());
}

#| Also frees objects that have survived two collections, which a requested one passes over. MoarVM
#| visits those only once it has promoted a fifth of the process's size, so this gives it ballast to
#| promote, until an old object has been freed.
sub collect-fully(--> Nil) is export {
    $full-collection.protect: {
        my $is-done = False;
        my @old;
        add-sentinel(@old, { $is-done = True });
        VM.request-garbage-collection for ^2;
        @old.pop;
        for ^(MOST_BALLAST_BYTES div BALLAST_STEP_BYTES) {
            promote-ballast();
            VM.request-garbage-collection;
            last if $is-done;
        }
        atomic-assign($full-at, 2 * (live-bytes() + COLLECT_EVERY_BYTES));
    }
}

# In a frame of its own, so that no register of the caller's keeps it alive.
sub add-sentinel(@list, &on-freed --> Nil) {
    @list.push(Sentinel.new(:&on-freed));
}

sub promote-ballast(--> Nil) {
    my int64 @ballast;
    @ballast[BALLAST_STEP_BYTES div 8 - 1] = 0;
    VM.request-garbage-collection for ^2;
    @ballast.pop;
}

sub live-bytes(--> int) {
    my int64 $bytes;
    my $error := ortbind_runtime_get_counter(ORTBIND_COUNTER_LIVE_BYTES, $bytes);
    # Only while the process exits, which the call that follows will report.
    ortbind_error_free($error) if $error.DEFINITE;
    $bytes
}
