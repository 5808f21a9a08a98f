#| The parent of everything that ONNXRuntime throws. There is a class for each of the core's codes.
class X::ONNXRuntime is Exception {
    has Str $.message is required;
}

class X::ONNXRuntime::InvalidArgument is X::ONNXRuntime { }

#| The object was closed.
class X::ONNXRuntime::Closed is X::ONNXRuntime { }

#| A run that has not finished is in the way.
class X::ONNXRuntime::Busy is X::ONNXRuntime { }

#| The model has no such input or output.
class X::ONNXRuntime::UnknownName is X::ONNXRuntime { }

#| Also a value that does not fit its element type.
class X::ONNXRuntime::TypeMismatch is X::ONNXRuntime { }

#| The wrong rank, dimension or size, or ragged lists.
class X::ONNXRuntime::ShapeMismatch is X::ONNXRuntime { }

#| An unbound input, no result to read, or a full cache.
class X::ONNXRuntime::InvalidState is X::ONNXRuntime { }

#| No ONNX Runtime, one too old, or two different ones.
class X::ONNXRuntime::RuntimeUnavailable is X::ONNXRuntime { }

class X::ONNXRuntime::DeviceUnavailable is X::ONNXRuntime { }

#| The model is missing, unreadable, or refused by ONNX Runtime.
class X::ONNXRuntime::InvalidModel is X::ONNXRuntime { }

#| A strict binding would need a copy.
class X::ONNXRuntime::CopyRefused is X::ONNXRuntime { }

class X::ONNXRuntime::OutOfMemory is X::ONNXRuntime { }

class X::ONNXRuntime::Cancelled is X::ONNXRuntime { }

class X::ONNXRuntime::TimedOut is X::ONNXRuntime { }

class X::ONNXRuntime::Unsupported is X::ONNXRuntime { }

#| ONNX Runtime or the device failed, and the message has theirs.
class X::ONNXRuntime::Failed is X::ONNXRuntime { }

#| A batcher or generator has no room for the request now. Try again later.
class X::ONNXRuntime::QueueFull is X::ONNXRuntime { }

#| A file that C<load-audio-file> cannot read. This one is not a code of the core's.
class X::ONNXRuntime::InvalidAudio is X::ONNXRuntime { }
