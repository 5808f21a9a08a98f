#| An input or output of a model.
class ONNXRuntime::Port {
    has Str $.name;

    #| tensor, sequence, map, optional or unsupported.
    has Str $.kind;

    #| The element type, also inside a sequence or optional; for a map, that of its values.
    has Str $.type;

    #| A free dimension is C<*>. Undefined if the rank is unknown.
    has List $.shape;

    #| The name of each dimension, or "".
    has List $.dimension-names;

    #| The name of the memory where the model wants or leaves it.
    has Str $.memory;

    #| The whole type in words, such as "float32[batch, 3]".
    has Str $.description;

    multi method Str(::?CLASS:D:) { $!name }
    multi method gist(::?CLASS:D:) { "$!name: $!description" }
}
