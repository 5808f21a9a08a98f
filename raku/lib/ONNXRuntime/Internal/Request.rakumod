use NativeCall;
use ONNXRuntime::Binding :internal;
use ONNXRuntime::Containers :internal;
use ONNXRuntime::Internal::Call;
use ONNXRuntime::Internal::Collector;
use ONNXRuntime::Internal::Handle;
use ONNXRuntime::Internal::Ports;
use ONNXRuntime::Internal::Raw;
use ONNXRuntime::Internal::Text;
use ONNXRuntime::Memory :internal;
use ONNXRuntime::Value :internal;
use X::ONNXRuntime;

#| One run of a session, for which the caller has made no binding.
class ONNXRuntime::Internal::Request {
    has $!session is built(:bind);
    has ONNXRuntime::Internal::Ports $!ports is built(:bind);
    has $!inputs is built(:bind);
    has $!shapes is built(:bind);
    has List $!outputs is built(:bind);
    has $!memory is built = 'cpu';
    has Real $!timeout is built;
    # Whether the result is the one output as flat data, and not a Hash of values.
    has Bool $!is-flat is built = False;
    # Kept alive while the core has their addresses, for it to say what is wrong with them.
    has @!unknown-names;

    method run() {
        # The core's one-shot run takes no time-out, and at least one output.
        return self!result(self!run-once) if $!outputs && !$!timeout.defined;
        my $binding = self!bind(:borrow);
        LEAVE .close with $binding;
        self!result(self!outputs-of($binding.run))
    }

    method start(--> Promise) {
        my $binding = self!bind;
        # A value of the caller's may have changed by the time of a second try.
        my $may-retry = !$!inputs.values.first(ONNXRuntime::Value:D, :k).defined;
        submit($binding).then: -> $run {
            LEAVE $binding.close;
            my $error = failure-of($run);
            if $may-retry && $error ~~ X::ONNXRuntime::OutOfMemory {
                $error = failure-of(submit($binding));
            }
            .rethrow with $error;
            self!result(self!outputs-of($binding))
        }
    }

    method !run-once(--> List) {
        my @values;
        LEAVE .close for @values;
        my int64 @handles;
        my int64 @input-names;
        my int64 @output-names;
        for $!inputs.keys -> $name {
            @values.push(my $value := self!value-of($name, $!inputs{$name}, :borrow));
            @handles.push(handle-of($value));
            @input-names.push(self!address-of-name($name));
        }
        @output-names.push(self!address-of-name($_)) for @$!outputs;
        my int64 @results;
        my int32 @kinds;
        @results[@output-names.end] = 0;
        @kinds[@output-names.end] = 0;
        collect-if-grown;
        with-memory $!memory, {
            check-retrying &ortbind_session_run, handle-of($!session), address-of(@input-names),
                address-of(@handles), +@handles, address-of(@output-names), +@output-names, $_,
                address-of(@results), address-of(@kinds);
        }
        adopt-results(@results, @kinds)
    }

    method !address-of-name(Str $name --> Int) {
        $!ports.name-address($name) // +address-of(@!unknown-names.push(c-string($name)).tail)
    }

    method !bind(Bool :$borrow --> ONNXRuntime::Binding) {
        my $binding = $!session.binding;
        UNDO .close with $binding;
        for $!inputs.kv -> $name, Mu $data {
            consume self!value-of($name, $data, :$borrow), {
                check-retrying &ortbind_binding_bind_input, binding-handle($binding),
                    $!ports.c-name($name), handle-of($_);
            }
        }
        $binding.bind-output($_, $!memory) for @$!outputs;
        $binding.set-timeout($_) with $!timeout;
        $binding
    }

    method !value-of(Str $name, Mu $data, Bool :$borrow --> ONNXRuntime::Value) {
        $!ports.to-value($name, $data, shape => $!shapes{$name}, :$borrow)
    }

    method !outputs-of(ONNXRuntime::Binding $binding --> List) {
        $!outputs.map({ collectable $binding.output($_) }).List.eager
    }

    method !result(List $values) {
        return consume($values.head, &flat-data) if $!is-flat;
        my %result;
        %result{$!outputs[$_]} = $values[$_] for ^$values;
        %result
    }
}

#| Gives a block the names of the inputs, their values and their count, as the core takes them.
sub with-inputs($ports, %inputs, %shapes, &call --> Nil) is export is hidden-from-backtrace {
    for %shapes.keys.grep({ %inputs{$_}:!exists }) -> $name {
        refuse("there is a shape for '$name', but no such input is given");
    }
    collect-if-grown;
    my (@values, @c-names);
    LEAVE .close for @values;
    my int64 @handles;
    my int64 @addresses;
    for %inputs.keys -> $name {
        @values.push($ports.to-value($name, %inputs{$name}, shape => %shapes{$name}, :borrow));
        @handles.push(handle-of(@values.tail));
        @addresses.push($ports.name-address($name)
            // +address-of(@c-names.push(c-string($name)).tail));
    }
    call(address-of(@addresses), address-of(@handles), +@handles);
}

# If one is refused, the later ones are closed too. The earlier ones are left to the collector.
sub adopt-results(@handles, @kinds --> List) is export {
    my @values;
    CATCH { check ortbind_value_close($_) for @handles.skip(@values + 1) }
    @values.push(collectable adopt-value(@handles[$_], @kinds[$_])) for ^@handles;
    @values.List
}

# A run that is refused breaks the Promise, as one that fails does.
sub submit(ONNXRuntime::Binding $binding --> Promise) {
    CATCH { when X::ONNXRuntime { return Promise.broken($_) } }
    $binding.start
}

sub failure-of(Promise $run) {
    await Promise.allof($run) if $run.status == Planned;
    $run.status == Broken ?? $run.cause !! Nil
}
