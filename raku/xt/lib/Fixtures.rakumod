#| What the tests that `./dev test raku` runs have in common.
unit module Fixtures;

use NativeCall;
use ONNXRuntime;
use Test;

my constant Tensor is export = ONNXRuntime::Tensor;
my constant Runtime is export = ONNXRuntime::Runtime;

sub setting(Str $name --> Str) is export {
    %*ENV{"ORTBIND_$name"} // die "ORTBIND_$name is not set: run this with ./dev test raku"
}

sub device(--> Str) is export { setting('TEST_DEVICE') }
sub on-cpu(--> Bool) is export { device() eq 'cpu' }

#| For models that need kernels, which the simulator cannot run.
sub computing-device(--> Str) is export {
    setting('TEST_TARGET') eq 'cuda-sim' ?? 'cpu' !! device()
}

sub model-path(Str $name --> IO::Path) is export { setting('TEST_MODELS').IO.add("$name.onnx") }

#| A test that fails if it leaves any object alive, other than those it gave to `keep`.
sub scenario(Str $name, &body) is export is test-assertion {
    subtest $name, {
        my $before = Runtime.live-objects;
        my @*KEPT;
        try body();
        flunk "no exception, but got {.^name}: {.gist}" with $!;
        .close for @*KEPT;
        is Runtime.live-objects, $before, 'no object is left';
    }
}

#| Closes an object, or each value of a Hash of results, at the end of the scenario.
sub keep($object) is export {
    @*KEPT.append($object ~~ Hash ?? $object.values !! ($object,));
    $object<>
}

sub session(Str $name, *%options) is export {
    keep ONNXRuntime.new(model-path => model-path($name), |%(device => device(), |%options))
}

sub binding(Str $name, *%options) is export { keep session($name).binding(|%options) }

#| A float32 tensor in the memory of the device under test.
sub on-device($data, *%options) is export {
    keep Tensor.new($data, :type<float32>, memory => device(), |%options)
}

#| Compares flat numbers by value, so that tests need not write 1e0 for 1.
sub is-numbers($got, $expected, Str $name) is export is test-assertion {
    is-deeply $got.list.map(*.Num).List, $expected.list.map(*.Num).List, $name
}

#| The block must throw X::ONNXRuntime::$class, with all these words in its message.
sub refuses(Str $class, &block, Str $name, *@words) is export is test-assertion {
    try sink block();
    my $error = $!;
    my $passed = $error.^name eq "X::ONNXRuntime::$class" && $error.message.contains(@words.all);
    ok $passed, $name
        or diag $error.defined ?? "{$error.^name}: {$error.message}" !! 'nothing was thrown';
}

#| Runs a program in a new process, and gives its exit status, output and error output.
sub run-raku(*@arguments --> List) is export {
    my $child = Proc::Async.new($*EXECUTABLE, |@arguments);
    my ($output, $errors) = '', '';
    $child.stdout.tap({ $output ~= $_ });
    $child.stderr.tap({ $errors ~= $_ });
    my $end = await $child.start;
    $end.exitcode || $end.signal, $output, $errors
}

sub simulator(--> Str) { setting('CUDA_SIM') }

sub cuda_sim_count(Str --> int64) is native(&simulator) is export { * }
sub cuda_sim_reset_ledger() is native(&simulator) is export { * }
sub cuda_sim_hold_compute() is native(&simulator) is export { * }
sub cuda_sim_release() is native(&simulator) is export { * }
sub cuda_sim_await_blocked(int64, int64 --> int64) is native(&simulator) is export { * }
sub cuda_sim_stream_work(Pointer --> int64) is native(&simulator) is export { * }
sub cudaStreamCreate(Pointer is rw --> int32) is native(&simulator) is export { * }
