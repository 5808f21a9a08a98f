#| The conventions of the C ABI: errors, out parameters, options and arrays.
unit module ONNXRuntime::Internal::Call;

use NativeCall;
use ONNXRuntime::Internal::Collector;
use ONNXRuntime::Internal::Raw;
use ONNXRuntime::Internal::Text;
use X::ONNXRuntime;

my constant INT64 is export = -2 ** 63 .. 2 ** 63 - 1;

my constant ROOM_RETRY_SECONDS = 0.002;

my constant %EXCEPTIONS = (
    (ORTBIND_CODE_INVALID_ARGUMENT) => X::ONNXRuntime::InvalidArgument,
    (ORTBIND_CODE_CLOSED) => X::ONNXRuntime::Closed,
    (ORTBIND_CODE_BUSY) => X::ONNXRuntime::Busy,
    (ORTBIND_CODE_UNKNOWN_NAME) => X::ONNXRuntime::UnknownName,
    (ORTBIND_CODE_TYPE_MISMATCH) => X::ONNXRuntime::TypeMismatch,
    (ORTBIND_CODE_SHAPE_MISMATCH) => X::ONNXRuntime::ShapeMismatch,
    (ORTBIND_CODE_INVALID_STATE) => X::ONNXRuntime::InvalidState,
    (ORTBIND_CODE_RUNTIME_UNAVAILABLE) => X::ONNXRuntime::RuntimeUnavailable,
    (ORTBIND_CODE_DEVICE_UNAVAILABLE) => X::ONNXRuntime::DeviceUnavailable,
    (ORTBIND_CODE_INVALID_MODEL) => X::ONNXRuntime::InvalidModel,
    (ORTBIND_CODE_COPY_REFUSED) => X::ONNXRuntime::CopyRefused,
    (ORTBIND_CODE_OUT_OF_MEMORY) => X::ONNXRuntime::OutOfMemory,
    (ORTBIND_CODE_CANCELLED) => X::ONNXRuntime::Cancelled,
    (ORTBIND_CODE_TIMED_OUT) => X::ONNXRuntime::TimedOut,
    (ORTBIND_CODE_UNSUPPORTED) => X::ONNXRuntime::Unsupported,
    (ORTBIND_CODE_FAILED) => X::ONNXRuntime::Failed,
    (ORTBIND_CODE_QUEUE_FULL) => X::ONNXRuntime::QueueFull,
);

#| Throws the error that a call returned, if it returned one.
sub check(Pointer $error --> Nil) is export is hidden-from-backtrace {
    # Every native call passes here, and a trailing `with` costs many times what this test does.
    throw-error($error) if $error.DEFINITE;
}

#| Throws an error, unless memory ran out. What the collector has yet to free may be the cause of
#| that, so this collects, and the caller tries once more.
sub recover(Pointer:D $error --> Nil) is export is hidden-from-backtrace {
    throw-error($error) if ortbind_error_get_code($error) != ORTBIND_CODE_OUT_OF_MEMORY;
    ortbind_error_free($error);
    collect-fully;
}

#| Calls a function and checks its result, with a second try if C<recover> allows one.
sub check-retrying(&function, |arguments --> Nil) is export is hidden-from-backtrace {
    my $error := function(|arguments);
    if $error.DEFINITE {
        recover($error);
        check function(|arguments);
    }
}

sub throw-error(Pointer $error) is hidden-from-backtrace {
    my $code = ortbind_error_get_code($error);
    my $message = text-at(ortbind_error_get_message($error));
    ortbind_error_free($error);
    (%EXCEPTIONS{$code}:exists ?? %EXCEPTIONS{$code} !! X::ONNXRuntime).new(:$message).throw;
}

sub refuse(Str $message, X::ONNXRuntime:U $class = X::ONNXRuntime::InvalidArgument)
        is export is hidden-from-backtrace {
    $class.new(:$message).throw;
}

#| Raku lets a method swallow named arguments, so that a misspelt one would go unnoticed.
sub refuse-unknown(%named --> Nil) is export is hidden-from-backtrace {
    refuse("unknown named argument {%named.keys.sort.map(':' ~ *).join(', ')}") if %named;
}

# Each of these calls a function whose last parameter is its result.

sub get-int(&function, |arguments --> Int) is export is hidden-from-backtrace {
    my int64 $result;
    check function(|arguments, $result);
    $result
}

#| For a function that gives the handle of something that may take much memory.
sub allocate(&function, |arguments --> Int) is export is hidden-from-backtrace {
    collect-if-grown;
    my int64 $handle;
    check-retrying &function, |arguments, $handle;
    $handle
}

sub get-pointer(&function, |arguments --> Pointer) is export is hidden-from-backtrace {
    my Pointer $result .= new;
    check function(|arguments, $result);
    $result
}

sub get-strings(&function, |arguments --> List) is export is hidden-from-backtrace {
    take-blobs(get-pointer(&function, |arguments)).map(&text-of).List
}

sub get-pairs(&function, |arguments --> List) is export is hidden-from-backtrace {
    get-strings(&function, |arguments).pairup.List
}

#| Pairs of name and integer, with the names as Raku spells them.
sub get-statistics(&function, |arguments --> Map) is export is hidden-from-backtrace {
    get-pairs(&function, |arguments).map({ .key.subst('_', '-', :g) => .value.Int }).Map
}

#| The bytes copied in each direction, from a function that reads a counter.
sub get-transfers(&function, |arguments --> Map) is export {
    Map.new: (
        host-to-device => ORTBIND_COUNTER_HOST_TO_DEVICE_BYTES,
        device-to-host => ORTBIND_COUNTER_DEVICE_TO_HOST_BYTES,
        device-to-device => ORTBIND_COUNTER_DEVICE_TO_DEVICE_BYTES,
        host-to-host => ORTBIND_COUNTER_HOST_TO_HOST_BYTES,
    ).map({ .key => get-int(&function, |arguments, .value) })
}

#| Valid while the array is reachable and does not grow. NULL for an empty one.
sub address-of(Mu $array --> Pointer) is export {
    $array.elems ?? nativecast(Pointer, $array<>) !! Pointer
}

#| A shape, or other counts, as C takes them.
sub int64s($numbers, Str $what) is export {
    refuse("$what must be a finite list") if $numbers.is-lazy;
    my int64 @result;
    for $numbers.list -> $number {
        unless $number ~~ Int:D && INT64.min <= $number <= INT64.max {
            refuse("$what must hold 64-bit integers, got {$number.raku}");
        }
        @result.push($number);
    }
    @result
}

#| Rounded up, so that a short time is not taken for none.
sub microseconds(Real:D $seconds --> Int) is export {
    refuse("a time-out must be 0 or more seconds, got $seconds") unless $seconds >= 0;
    ($seconds * 1_000_000 min INT64.max div 2).ceiling
}

#| Gives a block named arguments as the core's options and their count, and checks its result.
sub with-options(%named, &call --> Nil) is export is hidden-from-backtrace {
    unless %named {
        check-retrying &call, Pointer, 0;
        return;
    }
    my @options = %named.sort(*.key).map({ slip options(.key.subst('-', '_', :g), .value) });
    my @strings = @options.map({ slip c-string(.key), c-string(.value) });
    my int64 @addresses = @strings.map({ +address-of($_) });
    check-retrying &call, address-of(@addresses), +@options;
}

#| The same for a call that queues a request. C<:timeout> is in seconds, and so is
#| C<:wait-for-room>, unless it is True. The wait holds no thread.
sub with-request-options(%named, &call --> Nil) is export is hidden-from-backtrace {
    my %options = %named;
    %options<timeout-us> = microseconds($_) with %options<timeout>:delete;
    my $max-wait = %options<wait-for-room>:delete;
    if $max-wait {
        my $seconds = $max-wait ~~ Bool ?? INT64.max !! microseconds($max-wait) / 1_000_000;
        my $deadline = now + $seconds;
        while now < $deadline {
            return if is-accepted(%options, &call);
            await Promise.in(ROOM_RETRY_SECONDS);
        }
    }
    with-options %options, &call;
}

sub is-accepted(%options, &call --> Bool) is hidden-from-backtrace {
    CATCH { when X::ONNXRuntime::QueueFull { return False } }
    with-options %(|%options, :will-retry), &call;
    True
}

multi options(Str, Any:U) { Empty }
multi options(Str $key, Bool:D $value) { $key => $value.Str.lc }
multi options(Str $key, Pointer:D $value) { $key => ~+$value }
multi options(Str $key, IO::Path:D $value) { $key => $value.absolute }
multi options(Str $key, List:D $values) { $values.map({ slip options($key, $_) }) }
multi options(Str $key, Any:D $value) { $key => ~$value }

multi options(Str $prefix, Associative:D $entries) {
    # These go on to ONNX Runtime, where most switches take anything but "1" for off.
    $entries.sort(*.key).map: -> (:$key, :$value) {
        slip options("$prefix.$key", $value ~~ Bool:D ?? +$value !! $value)
    }
}
