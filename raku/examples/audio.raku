#!/usr/bin/env raku
use ONNXRuntime;

my %*SUB-MAIN-OPTS = :named-anywhere;

constant RATE = 16_000;

# Silero VAD reads 32 ms at a time, behind the last 4 ms of the chunk before.
constant CHUNK = 512;
constant CONTEXT = 64;

#| Scores a whole clip with a classifier that takes [1, samples] at 16 kHz.
multi MAIN(
    'classify', Str $model, Str $wav,
    Str :$labels,           #= the names of the classes, in order, with commas between
    Str :$device = 'cpu',   #= cpu, cuda:0, webgpu, auto and so on
) {
    CATCH { when X::ONNXRuntime { quit-with(.message) } }
    my @samples := load-audio-file($wav);
    my $onnx = ONNXRuntime.new(model-path => $model, :$device);
    LEAVE .close with $onnx;

    my @scores = $onnx.run(@samples, (1, +@samples));

    my @names = $labels ?? $labels.split(',') !! @scores.keys.map({ "class $_" });
    quit-with("there are {+@names} labels for {+@scores} scores") if @names != @scores;
    printf "%10.6f  %s\n", .value, .key for (@names Z=> @scores).sort(-*.value);
}

#| Finds the speech in a recording, by streaming it through Silero VAD.
multi MAIN(
    'vad', Str $model, Str $wav,
    Real :$threshold = 0.5, #= the probability at which speech starts
    Bool :$probabilities,   #= print the probability of each chunk instead
    Str :$device = 'cpu',   #= cpu, cuda:0, webgpu, auto and so on
) {
    CATCH { when X::ONNXRuntime { quit-with(.message) } }
    my @samples := load-audio-file($wav);
    my $onnx = ONNXRuntime.new(model-path => $model, :$device);
    LEAVE .close with $onnx;

    my @speech = stream($onnx, @samples);

    if $probabilities {
        printf "%.6f\n", $_ for @speech;
        return;
    }
    my @spans = spans(@speech, $threshold);
    for @spans -> @chunks {
        printf "speech from %.2f s to %.2f s\n", @chunks.map({ min($_ * CHUNK, +@samples) / RATE });
    }
    say 'no speech' unless @spans;
}

sub stream(ONNXRuntime $onnx, @samples --> List) {
    my num32 @padded = 0e0 xx CONTEXT;
    @padded.append(@samples);
    @padded.append(0e0 xx -@samples % CHUNK);

    my $window = ONNXRuntime::Tensor.allocate(
        :type<float32>, shape => (1, CONTEXT + CHUNK), memory => $onnx.memory);
    LEAVE .close with $window;
    my $binding = $onnx.binding;
    LEAVE .close with $binding;

    # The state goes from each run to the next without leaving the device.
    $binding.bind-state('stateN', 'state');
    $binding.bind-input('input', $window).bind-input('sr', RATE).bind-output('output', 'cpu');
    eager (0, CHUNK ...^ * >= @samples).map(-> $start {
        $window.copy-from(@padded[$start ..^ $start + CONTEXT + CHUNK]);
        $binding.run.read('output').head
    }).List
}

#| The first and the one-past-last chunk of each stretch of speech. It ends at a lower probability
#| than it starts at, so that a soft syllable does not split it.
sub spans(@speech, Real $threshold --> Seq) {
    my $start;
    gather for (|@speech, -1).kv -> $index, $probability {
        $start //= $index if $probability >= $threshold;
        next unless $start.defined && $probability < 0.7 * $threshold;
        take ($start<>, $index<>);
        $start = Nil;
    }
}

sub quit-with(Str $message) {
    note $message;
    exit 1;
}
