#| Element types by name, and the native arrays that hold them.
unit module ONNXRuntime::Internal::Types;

use NativeCall;
use ONNXRuntime::Internal::Call;
use ONNXRuntime::Internal::Raw;
use ONNXRuntime::Internal::Text;
use X::ONNXRuntime;

my constant %ARRAYS = (
    float32 => array[num32], float64 => array[num64],
    int8 => array[int8], int16 => array[int16], int32 => array[int32], int64 => array[int64],
    uint8 => array[uint8], uint16 => array[uint16], uint32 => array[uint32],
    uint64 => array[uint64],
);

my constant %BY_NATIVE_TYPE = (
    |%ARRAYS.map({ .value.of.^name => .key }),
    num => 'float64', int => 'int64', uint => 'uint64', byte => 'uint8',
);

# Filled at first use, because `use ONNXRuntime` must not need the core. Racing threads agree.
my List $names;
my Map $codes;

sub names(--> List) {
    $names //= eager (0 .. *).map(-> $code {
        my $name = ortbind_type_get_name($code);
        last if $code && !$name;
        $code ?? text-at($name) !! 'undefined'
    }).List
}

sub type-name(Int $code --> Str) is export {
    names()[$code]
}

sub type-code(Str:D $name --> Int) is export {
    $codes //= names().antipairs.Map;
    $codes{$name}
        || refuse("unknown element type '$name'; the types are {names().skip.join(', ')}")
}

sub is-float(Str:D $type --> Bool) is export {
    $type.contains('float')
}

#| The element type of a native array, Blob or CArray; undefined for anything else.
sub native-type(Mu $data --> Str) is export {
    return Str unless $data.DEFINITE && $data ~~ array | Blob | CArray;
    %BY_NATIVE_TYPE{$data.of.^name} // Str
}

#| A shaped array is not one: its storage has no address.
sub is-bulk(Mu $data --> Bool) is export {
    native-type($data).defined && !is-shaped($data)
}

sub is-shaped(Mu $data --> Bool) is export {
    so $data ~~ array:D | Array:D && $data.shape[0] ~~ Int
}

#| The type of the narrowest native array that holds every value of a type.
sub host-type(Str:D $type --> Str) is export {
    return $type if %ARRAYS{$type}:exists;
    is-float($type) ?? 'float32' !! $type.starts-with('int') ?? 'int8' !! 'uint8'
}

sub new-array(Str:D $type, Int:D $count = 0) is export {
    unless %ARRAYS{$type}:exists {
        refuse("Raku has no native array of $type; it has {%ARRAYS.keys.sort.join(', ')}");
    }
    my $array := %ARRAYS{$type}.new;
    $array[$count - 1] = is-float($type) ?? 0e0 !! 0 if $count > 0;
    $array
}
