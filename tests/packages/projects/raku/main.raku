# Runs linear.onnx on the row (1, 2), and prints the result.
use ONNXRuntime;

my $onnx = ONNXRuntime.new(model-path => 'linear.onnx');
put $onnx.run([1, 2], (1, 2));
