use ONNXRuntime::Internal::Call;
use X::ONNXRuntime;

my atomicint $reported = 0;
my Bool $tracing;

#| The parent of every class that owns an object of the core.
class ONNXRuntime::Internal::Handle {
    has int $!number;
    has &!release;
    has Bool $!must-close = True;
    has Bool $!closed = False;
    has Backtrace $!origin;

    method new(|) {
        refuse("{self.^name} has no constructor", X::ONNXRuntime::Unsupported);
    }

    # Two objects with one handle would close it under each other.
    method clone(|) {
        refuse("{self.^name} cannot be cloned", X::ONNXRuntime::Unsupported);
    }

    #| Lets go of the object, which lives on for whatever still uses it. Harmless when repeated.
    method close(::?CLASS:D: --> Nil) {
        $!closed = True;
        check &!release($!number);
    }

    submethod DESTROY() {
        return if $!closed || !$!number;
        report-leak(self.^name, $!origin) if $!must-close;
        # Nobody is there to catch an error, such as that of a run that was never awaited.
        try self.close;
    }

    method !own($!number, &!release) {
        $!origin = Backtrace.new if is-tracing();
        self
    }

    method !number() { $!number }

    method !closed() { $!closed }

    method !excuse() {
        $!must-close = False;
        self
    }

    #| A new object of a class, which owns a handle that C<&release> closes.
    sub adopt(::?CLASS:U $class, Int $number, &release, *%attributes) is export {
        $class.bless(|%attributes)!own($number, &release)
    }

    sub handle-of(::?CLASS:D $object --> Int) is export {
        $object!number
    }

    sub is-closed(::?CLASS:D $object --> Bool) is export {
        $object!closed
    }

    #| Makes closing an object optional: the collector frees it without a report.
    sub collectable(::?CLASS:D $object) is export {
        $object!excuse
    }
}

sub trace-leaks(Bool:D $on --> Nil) is export {
    $tracing = $on;
}

sub is-tracing(--> Bool) {
    $tracing //= so (%*ENV<ORTBIND_TRACE_LEAKS> // '') eq '1' | 'true';
}

sub report-leak(Str $class, Backtrace $origin --> Nil) {
    my $message = "Freed an $class that was never closed";
    with $origin {
        note "$message. It was made\n", .Str.chomp;
    }
    elsif atomic-fetch-inc($reported) == 0 {
        note "$message. ORTBIND_TRACE_LEAKS=1 reports each one, with its origin.";
    }
}
