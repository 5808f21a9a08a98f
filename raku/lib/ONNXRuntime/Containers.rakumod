use ONNXRuntime::Internal::Call;
use ONNXRuntime::Internal::Handle;
use ONNXRuntime::Internal::Raw;
use ONNXRuntime::Internal::Types;
use ONNXRuntime::Tensor :internal;
use ONNXRuntime::Value :internal;
use X::ONNXRuntime;

# The values that hold other values. They are immutable, live on the host and copy their parts.

#| Tensors of one type, or maps.
class ONNXRuntime::Sequence is ONNXRuntime::Value does Positional {
    #| Items that are not values become tensors of C<$type>, which an empty sequence also needs.
    method new($items, Str :$type) {
        refuse-unknown(%_);
        refuse('a lazy or infinite list cannot be a sequence') if $items.is-lazy;
        my @parts;
        LEAVE .close for @parts;
        @parts.push(to-value($_, $type)) for $items.list;
        my int64 @handles = @parts.map(&handle-of);
        adopt-as(self.WHAT, get-int(&ortbind_sequence_create, address-of(@handles), +@handles,
            $type ?? type-code($type) !! 0))
    }

    multi method elems(::?CLASS:D: --> Int) { count-parts(self) }

    #| A copy of an item, which need not be closed.
    method AT-POS(Int() $index) { collectable(part(self, $index)) }

    method EXISTS-POS(Int() $index --> Bool) { 0 <= $index < self.elems }

    multi method list(::?CLASS:D: --> List) { (^self.elems).map({ self.AT-POS($_) }).List.eager }

    method data(--> Array) { (^self.elems).map({ consume part(self, $_), *.data }).Array }

    multi method gist(::?CLASS:D:) { (try "sequence {self.list.gist}") // 'closed sequence' }
}

#| From int64 or string keys to int64, float32, float64 or string values.
class ONNXRuntime::Map is ONNXRuntime::Value does Associative {
    #| From a Hash or a list of Pairs. C<:key-type<int64>> reads a Hash's keys as numbers.
    method new($entries, Str :$key-type, Str :$type) {
        refuse-unknown(%_);
        my @pairs = $entries.list;
        refuse('a map is made of a Hash or of Pairs') if @pairs.first(* !~~ Pair:D, :k).defined;
        my @keys = @pairs.map(*.key);
        @keys .= map({ $_ ~~ Str ?? val($_) !! $_ }) if ($key-type // '') eq 'int64';
        my $keys = ONNXRuntime::Tensor.new(@keys, type => $key-type // (@keys ?? Str !! 'string'));
        consume $keys, {
            consume ONNXRuntime::Tensor.new(@pairs.map(*.value), :$type), -> $values {
                adopt-as(self.WHAT, get-int(&ortbind_map_create, handle-of($keys),
                    handle-of($values)))
            }
        }
    }

    multi method keys(::?CLASS:D:) { consume(part(self, 0), *.list).Seq }
    multi method values(::?CLASS:D:) { consume(part(self, 1), *.list).Seq }
    multi method pairs(::?CLASS:D:) { self.keys Z=> self.values }
    multi method kv(::?CLASS:D:) { flat self.keys Z self.values }
    multi method list(::?CLASS:D: --> List) { self.pairs.List }
    multi method elems(::?CLASS:D: --> Int) { consume part(self, 0), *.size }

    method AT-KEY($key) { self.data.AT-KEY($key)<> }

    method EXISTS-KEY($key --> Bool) { self.data.EXISTS-KEY($key) }

    method data(--> Hash) { self.pairs.Hash }

    multi method gist(::?CLASS:D:) { (try "map {self.data.gist}") // 'closed map' }
}

#| A tensor, a sequence or nothing. An optional input also takes its content as it is.
class ONNXRuntime::Optional is ONNXRuntime::Value {
    #| Empty with no content. Content that is not a value becomes a tensor of C<$type>.
    method new(Mu $content?, Str :$type) {
        refuse-unknown(%_);
        return adopt-as(self.WHAT, get-int(&ortbind_optional_create, 0)) without $content;
        consume to-value($content, $type), {
            adopt-as(self.WHAT, get-int(&ortbind_optional_create, handle-of($_)))
        }
    }

    #| A copy of the content, which need not be closed, or Nil.
    method content() { count-parts(self) ?? collectable(part(self, 0)) !! Nil }

    method data() { count-parts(self) ?? consume(part(self, 0), *.data) !! Nil }

    multi method gist(::?CLASS:D:) { (try "optional {self.content.gist}") // 'closed optional' }
}

sub kind-of(Int $handle --> Int) {
    my int32 $kind;
    check ortbind_value_get_kind($handle, $kind);
    $kind
}

#| An object of the right class for a new handle.
sub adopt-value(Int $handle, Int $kind = kind-of($handle) --> ONNXRuntime::Value)
        is export(:internal) {
    given $kind {
        when ORTBIND_KIND_TENSOR { adopt-tensor($handle) }
        when ORTBIND_KIND_SEQUENCE { adopt-as(ONNXRuntime::Sequence, $handle) }
        when ORTBIND_KIND_MAP { adopt-as(ONNXRuntime::Map, $handle) }
        when ORTBIND_KIND_OPTIONAL { adopt-as(ONNXRuntime::Optional, $handle) }
        default {
            check ortbind_value_close($handle);
            refuse('sparse and opaque values are not supported', X::ONNXRuntime::Unsupported);
        }
    }
}

#| A numeric tensor as a native array, another as a flat list, and other values as plain data.
sub flat-data(ONNXRuntime::Value:D $value) is export(:internal) {
    return $value.data unless $value ~~ ONNXRuntime::Tensor;
    $value.type eq 'bool' || $value.type eq 'string' ?? $value.list !! $value.array
}

sub to-value(Mu $item, Str $type --> ONNXRuntime::Value) {
    return $item.retain if $item ~~ ONNXRuntime::Value:D;
    return ONNXRuntime::Map.new($item, :$type) if $item ~~ Map:D;
    ONNXRuntime::Tensor.new($item, :$type)
}

sub count-parts(ONNXRuntime::Value $value --> Int) {
    get-int(&ortbind_value_get_part_count, handle-of($value))
}

sub part(ONNXRuntime::Value $value, Int $index --> ONNXRuntime::Value) {
    adopt-value(allocate(&ortbind_value_get_part, handle-of($value), $index))
}
