# Prints the scores that a classifier gives a recording.
use ONNXRuntime;

sub MAIN(Str $file) {
    my @samples = load-audio-file($file);
    my $onnx = ONNXRuntime.new(model-path => 'clip_classifier.onnx');
    put $onnx.run(@samples, (1, @samples.elems));
}
