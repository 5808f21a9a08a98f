#| Brings Raku data into one flat array with a shape.
#|
#| Only what C cannot be shown is checked here: numbers beyond 64 bits, exact fractions, and things
#| that are no numbers. Whether a value fits its element type is for the core to say.
unit module ONNXRuntime::Internal::Packing;

use NativeCall;
use ONNXRuntime::Internal::Call;
use ONNXRuntime::Internal::Raw;
use ONNXRuntime::Internal::Text;
use ONNXRuntime::Internal::Types;
use X::ONNXRuntime;

my class Packed {
    has Str $.type;
    has List $.shape;
    # A native array, Blob or CArray, which may be the caller's own; for strings, a list of Blobs.
    has Mu $.elements is built(:bind);
}

#| With no type, a native array keeps its own, and other data gets bool, string, int64 or float32.
sub pack-data(Mu $data, Str $wanted) is export {
    my @rows;
    my $shape = gather-rows($data<>, @rows, ($wanted // '') eq 'string', 0);
    my $type = $wanted // native-type($data) // infer-type(@rows);
    my $elements := do {
        if $type eq 'string' { pack-strings(@rows) }
        elsif common-native-type(@rows) -> $native { join-rows(@rows, $native) }
        elsif is-float($type) { pack-floats(@rows, $type) }
        else { pack-integers(@rows, $type) }
    };
    Packed.new(:$type, :$shape, :$elements)
}

sub is-list(Mu $data, Bool $strings --> Bool) {
    return False unless $data.DEFINITE;
    return !$strings if $data ~~ Blob;
    so $data ~~ List | Range | Sequence | array | CArray
}

# Appends the innermost lists to @rows, and returns the shape.
sub gather-rows(Mu \data, @rows, Bool $strings, Int $depth --> List) {
    unless is-list(data, $strings) {
        @rows.push((data,));
        return ();
    }
    if is-bulk(data) {
        @rows.push(data);
        return (data.elems,);
    }
    if is-shaped(data) {
        @rows.push(data.values.List);
        return data.shape;
    }
    refuse("lists are nested more than {ORTBIND_MAX_RANK} deep") if $depth >= ORTBIND_MAX_RANK;
    my $items := data ~~ Sequence ?? data.cache !! data.list;
    refuse('a lazy or infinite list cannot be a tensor') if $items.is-lazy;
    unless $items.elems && is-list($items[0], $strings) {
        @rows.push($items);
        return ($items.elems,);
    }
    my $first;
    for $items.kv -> $index, Mu $item {
        my $shape = gather-rows($item<>, @rows, $strings, $depth + 1);
        $first //= $shape;
        next if $shape eqv $first;
        refuse("the lists are ragged: item 0 has shape [{$first.join(', ')}], "
            ~ "but item $index has [{$shape.join(', ')}]", X::ONNXRuntime::ShapeMismatch);
    }
    ($items.elems, |$first)
}

sub common-native-type(@rows --> Str) {
    my $type = native-type(@rows[0]) // return Str;
    @rows.first({ (native-type($_) // '') ne $type }, :k).defined ?? Str !! $type
}

sub infer-type(@rows --> Str) {
    .return with common-native-type(@rows);
    my @items := @rows.map(*.Slip).List;
    return 'float32' unless @items;
    return 'string' if @items[0] ~~ Str && @items[0] !~~ Real;
    return 'bool' without @items.first(* !~~ Bool, :k);
    @items.first(* !~~ Int, :k).defined ?? 'float32' !! 'int64'
}

sub join-rows(@rows, Str $type) {
    return @rows[0]<> if @rows == 1;
    my $joined := new-array($type);
    for @rows -> $row {
        if $row ~~ array {
            $joined.append($row<>);
        }
        else {
            $joined[$joined.elems] = $_ for $row.list;
        }
    }
    $joined
}

sub pack-floats(@rows, Str $type) {
    my num64 @numbers;
    for @rows -> $row {
        for $row.list -> Mu \item {
            if item ~~ Num:D {
                @numbers.push(item);
                next;
            }
            my $number = item ~~ Real:D ?? item.Num !! NaN;
            misfit(item, +@numbers, $type) unless -Inf < $number < Inf;
            @numbers.push($number);
        }
    }
    @numbers
}

sub pack-integers(@rows, Str $type) {
    my $unsigned = $type eq 'uint64';
    my ($least, $most) = $unsigned ?? (0, 2 ** 64 - 1) !! INT64.bounds;
    my $numbers := new-array($unsigned ?? 'uint64' !! 'int64');
    for @rows -> $row {
        for $row.list -> Mu \item {
            # Comparing through a float would take 2 ** 63 for its neighbour.
            my $whole = item ~~ Int:D ?? item.Int !! whole-number(item);
            unless $whole.defined && $least <= $whole <= $most {
                misfit(item, $numbers.elems, $type);
            }
            # Not push, which takes no more than 63 bits even for an unsigned array.
            $numbers[$numbers.elems] = $whole;
        }
    }
    $numbers
}

sub whole-number(Mu $item --> Int) {
    $item ~~ Real:D && -Inf < $item < Inf && $item == $item.Int ?? $item.Int !! Int
}

sub pack-strings(@rows) {
    my @strings;
    for @rows -> $row {
        for $row.list -> Mu \item {
            misfit(item, +@strings, 'string') unless item ~~ Str:D | Blob:D && is-text(item);
            @strings.push(item ~~ Str ?? bytes-of(item) !! item);
        }
    }
    @strings
}

sub is-text($item --> Bool) {
    $item ~~ Str || $item.bytes == $item.elems
}

sub misfit(Mu $item, Int $index, Str $type) is hidden-from-backtrace {
    if is-list($item, $type eq 'string') {
        refuse("the lists are ragged: element $index is a list, and those before it are not",
            X::ONNXRuntime::ShapeMismatch);
    }
    my $shown = $item.raku;
    $shown = $shown.substr(0, 40) ~ '...' if $shown.chars > 40;
    refuse("element $index, $shown, does not fit $type", X::ONNXRuntime::TypeMismatch);
}
