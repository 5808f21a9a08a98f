use NativeCall;
use ONNXRuntime::Audio;
use ONNXRuntime::Batcher :internal;
use ONNXRuntime::Binding :internal;
use ONNXRuntime::Buffer;
use ONNXRuntime::Containers;
use ONNXRuntime::Device;
use ONNXRuntime::Generation;
use ONNXRuntime::Generator;
use ONNXRuntime::Internal::Call;
use ONNXRuntime::Internal::Collector;
use ONNXRuntime::Internal::Handle;
use ONNXRuntime::Internal::Ports;
use ONNXRuntime::Internal::Raw;
use ONNXRuntime::Internal::Request;
use ONNXRuntime::Internal::Text;
use ONNXRuntime::Memory;
use ONNXRuntime::Pool;
use ONNXRuntime::Port;
use ONNXRuntime::Runtime;
use ONNXRuntime::Tensor;
use ONNXRuntime::Value;
use X::ONNXRuntime;

=begin pod

=head1 NAME

ONNXRuntime - run ONNX models on the CPU or a GPU, keeping tensors where the model runs

=head1 SYNOPSIS

=begin code :lang<raku>
use ONNXRuntime;

my $onnx = ONNXRuntime.new(model-path => 'accent.onnx');    # also :device<cuda:0>
my @samples := load-audio-file('speech.wav');               # mono, at 16 kHz
my @scores = $onnx.run(@samples, (1, +@samples));           # one input: the first output, flat
my %out = $onnx.run({ x => [[1, 2], [3, 4]], mask => [True, False] });
say %out<y>.shape, %out<y>.list;
=end code

=head1 DESCRIPTION

This needs ONNX Runtime 1.23 or newer, on the system's library path or named by the environment
variable C<ORTBIND_ONNXRUNTIME>.

Inputs may be numbers, strings, nested lists, ranges, shaped arrays, native arrays or C<Buf>s. They
are converted to the model's types, and a value that does not fit is an error. Native arrays are
the fast way in and out.

C<use ONNXRuntime> loads all these classes, each documented in its own module:

=item C<ONNXRuntime::Tensor>, and C<::Sequence>, C<::Map> and C<::Optional> in C<::Containers>
=item C<ONNXRuntime::Binding>, for repeated runs, state and KV caches, and C<::Pool>
=item C<ONNXRuntime::Batcher>, for many callers at once, with C<::Stream> and C<::PendingRequest>
=item C<ONNXRuntime::Generator>, for text, and C<::Generation> with its C<::Token>
=item C<ONNXRuntime::Memory> and C<::Buffer>
=item C<ONNXRuntime::Port>, C<::Device> and C<::Runtime>
=item C<X::ONNXRuntime>, the parent of all exceptions

It also exports C<load-audio-file>, from C<ONNXRuntime::Audio>.

Call C<.close> on what you make. The collector frees and reports what you forget. The results of
C<run> need not be closed.

=end pod

sub EXPORT(--> Map) {
    # A program may have a sub of this name already. Only one that is marked as a stub gives way.
    &load-audio-file.?set_yada;
    Map.new('&load-audio-file' => &load-audio-file)
}

#| A session: a model that is loaded on a device. Any number of threads may run it at once.
class ONNXRuntime is ONNXRuntime::Internal::Handle {
    has ONNXRuntime::Internal::Ports $!ports is built;
    has ONNXRuntime::Memory $!memory is built;

    #| Loads a model from a file or from bytes. Other named arguments are session options.
    method new(:$model-path, Blob :$model-bytes, *%options) {
        unless $model-path.defined xor $model-bytes.defined {
            refuse('give either :model-path or :model-bytes');
        }
        my int64 $session;
        with-options %options, -> |options {
            $model-path.defined
                ?? ortbind_session_open(c-string($model-path.IO.absolute), |options, $session)
                !! ortbind_session_open_bytes(address-of($model-bytes), $model-bytes.bytes,
                    |options, $session)
        }
        self!adopt($session)
    }

    #| Uses an OrtSession* that other code made. If C<:owned>, it is released after its last user;
    #| otherwise it must outlive every run.
    method wrap-native(Pointer:D $ort-session, Bool :$owned) {
        refuse-unknown(%_);
        self!adopt(get-int(&ortbind_session_wrap_native, $ort-session, +so $owned))
    }

    method !adopt(Int $session) {
        UNDO ortbind_session_close($session);
        my $ports = ONNXRuntime::Internal::Ports.new(:$session);
        my $memory = collectable adopt(ONNXRuntime::Memory,
            get-int(&ortbind_session_get_memory, $session), &ortbind_memory_close);
        adopt(self.WHAT, $session, &ortbind_session_close, :$ports, :$memory)
    }

    method close(--> Nil) {
        $!memory.close;
        nextsame;
    }

    #| With data and perhaps a shape, feeds the only input and returns the first output, flat. With
    #| a Hash of inputs, returns a Hash of values, which need not be closed.
    method run(|arguments) {
        self!request(|arguments).run
    }

    #| Like C<run>, with the result in a Promise. The inputs have been read when it returns.
    method start(|arguments --> Promise) {
        self!request(|arguments).start
    }

    #| A new binding. Named arguments are its options, such as C<:strict>.
    method binding(*%options --> ONNXRuntime::Binding) {
        collect-if-grown;
        my int64 $binding;
        with-options %options, -> |options {
            ortbind_binding_create(handle-of(self), |options, $binding)
        }
        adopt-binding($binding, $!ports)
    }

    #| A new batcher. Named arguments are its options, such as C<:padding{ ids => 0 }>, with
    #| C<:max-delay> in seconds. C<@more> are sessions of the same model, as on other GPUs.
    method batcher(*@more, *%options --> ONNXRuntime::Batcher) {
        refuse("a batcher takes sessions, got {.^name}") for @more.grep(* !~~ ONNXRuntime);
        create-batcher((self, |@more), $!ports, %options)
    }

    #| A new generator for a decoder. Named arguments are its options, such as C<:max-sequences>,
    #| and C<:cache> is a Hash of those of C<bind-kv-cache>.
    method generator(:%cache, *%options --> ONNXRuntime::Generator) {
        collect-if-grown;
        my int64 $generator;
        with-options %(|%options, |%cache.map({ "cache.{.key}" => .value })), -> |options {
            ortbind_generator_create(handle-of(self), |options, $generator)
        }
        adopt(ONNXRuntime::Generator, $generator, &ortbind_generator_close, :$!ports)
    }

    method inputs(--> List) { self!open-ports.inputs }

    method outputs(--> List) { self!open-ports.outputs }

    #| The weights that may be overridden, by giving them as inputs.
    method initializers(--> List) { self!open-ports.initializers }

    #| The device that it runs on, which C<:device<auto>> chose if asked to.
    method device(--> Str) { self!describe<device> }

    #| Why C<:device<auto>> chose the device; else "".
    method device-reason(--> Str) { self!describe<device_reason> }

    #| The memory of its device. It belongs to the session, and is closed with it.
    method memory(--> ONNXRuntime::Memory) { $!memory }

    #| producer, graph-name, domain, description, graph-description, version, and custom: a Map.
    method metadata(--> Map) {
        my %all := self!describe;
        my @custom = %all.grep(*.key.starts-with('metadata.'))
            .map({ .key.substr('metadata.'.chars) => .value });
        Map.new: (
            |<producer graph-name domain description graph-description>.map({
                $_ => %all{.subst('-', '_')}
            }),
            version => %all<version>.Int,
            custom => @custom.Map,
        )
    }

    #| What C<bind-kv-cache> would find, as Pairs of output and input.
    method state-pairs(--> List) { get-pairs(&ortbind_session_get_state_pairs, handle-of(self)) }

    #| What the allocator of its device reports.
    method statistics(--> Map) { get-statistics(&ortbind_session_get_statistics, handle-of(self)) }

    #| Makes the next run give unused device memory back when it ends.
    method shrink(--> Nil) {
        check ortbind_session_shrink(handle-of(self));
    }

    #| Stops the profiling that C<:profile-prefix> started, and returns the file.
    method end-profiling(--> IO::Path) {
        get-strings(&ortbind_session_end_profiling, handle-of(self)).head.IO
    }

    #| The OrtSession*, valid while the session lives.
    method native-pointer(--> Pointer) {
        get-pointer(&ortbind_session_get_native, handle-of(self))
    }

    multi method gist(::?CLASS:D:) {
        CATCH { when X::ONNXRuntime::Closed { return 'closed session' } }
        join "\n", "session on {self.device}",
            |self.inputs.map({ "  in  {.gist}" }), |self.outputs.map({ "  out {.gist}" })
    }

    method !describe(--> Map) { get-pairs(&ortbind_session_describe, handle-of(self)).Map }

    method !open-ports() {
        # Only for its error, should the session be closed.
        sink self.native-pointer;
        $!ports
    }

    method !request(|arguments --> ONNXRuntime::Internal::Request) {
        unless arguments.elems {
            refuse('give data for the only input, or a Hash of inputs: run({ name => @data })');
        }
        if arguments[0] ~~ Block {
            refuse('got a block, which is how Raku reads { ... } if it uses $_; write %( ... )');
        }
        arguments[0] ~~ Map:D | Pair:D
            ?? self!request-named(|arguments)
            !! self!request-single(|arguments)
    }

    method !request-single(Mu $data, $shape?, Str() :$output, Real :$timeout) {
        refuse-unknown(%_);
        unless $!ports.inputs == 1 {
            refuse("the model has {+$!ports.inputs} inputs, so give them by name: "
                ~ "run(\{ {$!ports.inputs.map({ "{.name} => ..." }).join(', ')} \})");
        }
        my $input = $!ports.inputs.head.name;
        my $name = $output // $!ports.outputs.head.name;
        ONNXRuntime::Internal::Request.new(:session(self), :$!ports, :inputs{ $input => $data },
            :shapes{ $input => $shape }, :outputs($name,), :$timeout, :is-flat)
    }

    method !request-named(%inputs, :%shapes, :$outputs, :$memory = 'cpu', Real :$timeout) {
        refuse-unknown(%_);
        for %shapes.keys.grep({ %inputs{$_}:!exists }) -> $name {
            refuse("there is a shape for '$name', but no such input is given");
        }
        ONNXRuntime::Internal::Request.new(:session(self), :$!ports, :%inputs, :%shapes,
            :outputs(($outputs // $!ports.outputs).list.map(~*).List), :$memory, :$timeout)
    }
}
