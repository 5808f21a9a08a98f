use NativeCall;
use ONNXRuntime::Containers :internal;
use ONNXRuntime::Internal::Call;
use ONNXRuntime::Internal::Collector;
use ONNXRuntime::Internal::Completions;
use ONNXRuntime::Internal::Handle;
use ONNXRuntime::Internal::Ports;
use ONNXRuntime::Internal::Raw;
use ONNXRuntime::Memory :internal;
use ONNXRuntime::Tensor;
use ONNXRuntime::Value :internal;
use X::ONNXRuntime;

#| The inputs, outputs and state of repeated runs, kept where the model runs. It comes from
#| C<ONNXRuntime.binding>, serves one run at a time, and holds its own reference to what is bound.
#| Methods that have no result return the binding.
class ONNXRuntime::Binding is ONNXRuntime::Internal::Handle {
    has ONNXRuntime::Internal::Ports $!ports is built;
    has &!on-released is built;
    has Bool $!is-garbage = False;
    has atomicint $!closes = 0;
    # The owner and a started run. The core would wait for that run if it were asked to close the
    # binding, so whichever of the two is done last asks.
    has atomicint $!users = 1;

    #| Does not wait for a started run, which goes on. The binding is freed, or goes back to its
    #| pool, when that run has ended.
    method close(--> Nil) {
        callsame;
        self!release if atomic-fetch-inc($!closes) == 0 && atomic-dec-fetch($!users) == 0;
    }

    # This runs before the parent's, which closes the binding.
    submethod DESTROY() {
        $!is-garbage = True;
    }

    #| Each run reads a value as it is when the run starts. Plain data is converted and copied now.
    method bind-input(Str() $name, Mu $data, :$shape) {
        refuse-unknown(%_);
        consume $!ports.to-value($name, $data, :$shape), {
            self!call(&ortbind_binding_bind_input, $!ports.c-name($name), handle-of($_))
        }
    }

    #| Each run writes into a tensor, or leaves a new result of any shape in a memory. Only bound
    #| outputs are fetched; with none bound, all go to the session's device.
    method bind-output(Str() $name, $target) {
        my $output = \(self!handle, $!ports.c-name($name));
        if $target ~~ ONNXRuntime::Value:D {
            check ortbind_binding_bind_output(|$output, handle-of($target));
        }
        else {
            with-memory $target, { check ortbind_binding_bind_output_memory(|$output, $_) };
        }
        self
    }

    method unbind-input(Str() $name) {
        self!call(&ortbind_binding_unbind_input, $!ports.c-name($name))
    }

    method clear-inputs() { self!call(&ortbind_binding_clear_inputs) }

    #| Also drops the last run's results.
    method clear-outputs() { self!call(&ortbind_binding_clear_outputs) }

    #| The bound outputs, in the order in which they were first bound.
    method output-names(--> List) {
        get-strings(&ortbind_binding_get_output_names, self!handle)
    }

    #| What is bound to an input, or a copy of state, for the caller to close.
    method input(Str() $name --> ONNXRuntime::Value) {
        adopt-value(allocate(&ortbind_binding_get_input, self!handle, $!ports.c-name($name)))
    }

    #| A result of the last run, which no later run changes, for the caller to close.
    method output(Str() $name --> ONNXRuntime::Value) {
        my int64 $value;
        my int32 $kind;
        collect-if-grown;
        check-retrying &ortbind_binding_get_output, self!handle, $!ports.c-name($name), $value,
            $kind;
        adopt-value($value, $kind)
    }

    #| A copy of a result, flat, as C<ONNXRuntime.run> gives it. There is nothing to close.
    method read(Str() $name) {
        consume self.output($name), &flat-data
    }

    #| Runs the model and returns when its results are ready.
    method run() {
        refuse-unknown(%_);
        # Written out, because passing arguments on would cost more than a small model's run.
        my $error := ortbind_binding_run(self!handle);
        if $error.DEFINITE {
            recover($error);
            check ortbind_binding_run(self!handle);
        }
        self
    }

    #| Starts a run. The binding is busy until the Promise is kept with it, or broken.
    method start(--> Promise) {
        refuse-unknown(%_);
        my $promise = Promise.new;
        my $vow = $promise.vow;
        self!submit: -> $error {
            my $is-last = atomic-dec-fetch($!users) == 0;
            my $lacked-memory = $error ~~ X::ONNXRuntime::OutOfMemory;
            my &settle = {
                self!release if $is-last;
                # For the caller's next try. To repeat the run would put it after later ones.
                collect-fully if $lacked-memory;
                $error.defined ?? $vow.break($error) !! $vow.keep(self);
            }
            $is-last || $lacked-memory ?? $promise.scheduler.cue(&settle) !! settle();
        }
        $promise
    }

    #| Asks the run in progress to stop at its next operator. Any thread may.
    method cancel() { self!call(&ortbind_binding_cancel) }

    #| Later runs are stopped after so many seconds; 0 turns that off.
    method set-timeout(Real:D $seconds) {
        self!call(&ortbind_binding_set_timeout, microseconds($seconds))
    }

    #| With False, later runs on a C<:graph-capture> session neither capture nor replay a graph.
    #| Graphs are never freed, so this keeps warm-up shapes from using up C<:max-graphs>.
    method set-graph-capture(Bool:D $enabled) {
        self!call(&ortbind_binding_set_graph_capture, +$enabled)
    }

    #| The bytes that its runs and its state have copied, by direction.
    method transfers(--> Map) { get-transfers(&ortbind_binding_get_counter, self!handle) }

    #| runs, graph-captures, graph-replays and runs-without-graph.
    method statistics(--> Map) {
        Map.new: (
            runs => ORTBIND_COUNTER_RUNS,
            graph-captures => ORTBIND_COUNTER_GRAPH_CAPTURES,
            graph-replays => ORTBIND_COUNTER_GRAPH_REPLAYS,
            runs-without-graph => ORTBIND_COUNTER_RUNS_WITHOUT_GRAPH,
        ).map({ .key => get-int(&ortbind_binding_get_counter, self!handle, .value) })
    }

    #| The OrtIoBinding*, for reading, valid while the binding lives.
    method native-pointer(--> Pointer) {
        get-pointer(&ortbind_binding_get_native, self!handle)
    }

    #| Makes an output that input at the next run. It starts as zeros, or as a copy of C<$initial>.
    method bind-state(Str() $output, Str() $input, Mu :$initial, *%options) {
        my $value = $initial.DEFINITE ?? $!ports.to-value($input, $initial) !! Nil;
        LEAVE .close with $value;
        with-options %options, -> |options {
            ortbind_binding_bind_state(self!handle, $!ports.c-name($output),
                $!ports.c-name($input), $value.defined ?? handle-of($value) !! 0, |options)
        }
        self
    }

    #| Finds a decoder's cache and starts it empty. Masks and positions may then stay unbound.
    method bind-kv-cache(Int:D $max-tokens, *%options) {
        with-options %options, -> |options {
            ortbind_binding_bind_kv_cache(self!handle, $max-tokens, |options)
        }
        self
    }

    #| For an empty cache: how many padding tokens each row of the prompt starts with.
    method set-padding(+@counts) {
        my @numbers := int64s(@counts, 'padding');
        self!call(&ortbind_binding_set_padding, address-of(@numbers), +@numbers)
    }

    #| Tokens in the cache, or the extent of state that grows, or else runs since the last reset.
    method state-length(--> Int) { get-int(&ortbind_binding_get_state_length, self!handle) }

    method reset-state() { self!call(&ortbind_binding_reset_state) }

    #| Keeps the first C<$length> positions.
    method truncate-state(Int:D $length) { self!call(&ortbind_binding_truncate_state, $length) }

    #| Makes the batch of these old rows, which may repeat and change its size.
    method reorder-state(+@rows) {
        my @numbers := int64s(@rows, 'rows');
        self!call(&ortbind_binding_reorder_state, address-of(@numbers), +@numbers)
    }

    #| Copies the state into another binding, which may be another session's, and returns that.
    method fork-state-into(ONNXRuntime::Binding:D $target) {
        self!call(&ortbind_binding_fork_state, $target!handle);
        $target
    }

    method !call(&function, |arguments) is hidden-from-backtrace {
        check-retrying &function, self!handle, |arguments;
        self
    }

    method !submit(&on-end --> Nil) is hidden-from-backtrace {
        refuse-closed() unless cas($!users, { $_ && $_ + 1 });
        {
            CATCH { self!release if atomic-dec-fetch($!users) == 0 }
            when-complete allocate(&ortbind_binding_submit, self!handle), &on-end;
        }
    }

    method !release(--> Nil) {
        check ortbind_binding_close(handle-of(self));
        return without &!on-released;
        # The collector may have interrupted code that holds the pool's lock.
        $!is-garbage ?? $*SCHEDULER.cue(&!on-released) !! &!on-released();
    }

    # The core's handle outlives `close` while a run is in flight.
    method !handle(--> Int) is hidden-from-backtrace {
        refuse-closed() if $!closes;
        handle-of(self)
    }

    method !ports() { $!ports }

    sub ports-of(ONNXRuntime::Binding:D $binding) is export(:internal) {
        $binding!ports
    }

    sub binding-handle(ONNXRuntime::Binding:D $binding --> Int) is export(:internal) {
        $binding!handle
    }
}

sub refuse-closed() is hidden-from-backtrace {
    refuse('the binding is closed', X::ONNXRuntime::Closed);
}

#| C<&on-released> is called once the core has let go of the binding.
sub adopt-binding(Int $handle, $ports, &on-released? --> ONNXRuntime::Binding)
        is export(:internal) {
    # The binding closes its handle itself, so the parent class is given nothing to do.
    adopt(ONNXRuntime::Binding, $handle, -> $ { Pointer }, :$ports, :&on-released)
}
