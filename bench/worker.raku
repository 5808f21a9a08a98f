# The Raku side of a comparison. tools/dev/benchmarks/_workers.py has the arguments and commands.
use ONNXRuntime;

my %settings = @*ARGS.skip.map({ .split('=', 2).pairup.Slip });
my $onnx = ONNXRuntime.new(model-path => %settings<model>, :intra-op-threads(1));

# The same numbers as the other sides', which repeat every 251.
my $count = +%settings<input_shape>;
my num32 @input = (^251).map({ 7 * $_ % 251 / 4e0 - 31 });
@input.append(@input.clone) while @input < $count;
@input.splice($count);

my $output;

sub new-arrays() {
    -> { $output := $onnx.run(@input, ($count,)) }
}

sub reused-arrays() {
    my ($x, $y) = ONNXRuntime::Tensor.allocate(:type<float32>, :shape($count)) xx 2;
    my $binding = $onnx.binding.bind-input('x', $x).bind-output('y', $y);
    $output := $y.array;
    -> {
        $x.copy-from(@input);
        $binding.run;
        $y.copy-to($output);
    }
}

my &step = { new => &new-arrays, reused => &reused-arrays }{@*ARGS.head}();

sub time-turn() {
    my $start = now;
    my $steps = 0;
    repeat {
        step();
        ++$steps;
    } while now - $start < %settings<turn> / 1000;
    (now - $start).Num * 1e9 / $steps
}

sub write-result() {
    my $tensor = ONNXRuntime::Tensor.new($output);
    %settings<result>.IO.spurt($tensor.to-bytes);
    $tensor.close;
    $output.elems
}

$*OUT.out-buffer = False;
say '= 0';
while $*IN.get -> $command {
    say '= ', { time => &time-turn, result => &write-result }{$command}();
}
