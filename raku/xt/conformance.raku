# Runs ONNX's backend cases; tests/conformance has the format. Every value passes through plain Raku
# data on its way in and out, so that the conversions are judged too.
use ONNXRuntime;
use ONNXRuntime::Internal::Types;

constant Tensor = ONNXRuntime::Tensor;

sub MAIN(Str $device, Str $folder, Str $listing) {
    for $listing.IO.lines».IO -> $case {
        my $results = (try run-case($case, $device)) // "error {$!.message.lines.join(' ')}\n";
        $folder.IO.add($case.extension('outputs').basename).spurt($results);
    }
}

sub run-case(IO::Path $case, Str $device --> Str) {
    my ($model-path, @lines) = $case.lines;
    my (%inputs, %shapes);
    for @lines».split("\t") -> ($name, $text) {
        (%inputs{$name}, %shapes{$name}) = parse($text.words.Array);
    }
    my $onnx = ONNXRuntime.new(:$model-path, :$device, :intra-op-threads(1));
    LEAVE .close with $onnx;
    my %out = $onnx.run(%inputs, :%shapes);
    $onnx.outputs.map({ describe(%out{.name}, .type) ~ "\n" }).join
}

#| The data of the value that the words start with, and a shape if nesting cannot show it.
sub parse(@words --> List) {
    given @words.shift {
        when 'optional' { +@words.shift ?? parse(@words) !! (Nil, Nil) }
        when 'sequence' {
            my ($, $count) = @words.splice(0, 2);
            (^$count).map({ parse(@words).head }).Array, Nil
        }
        default {
            my $tensor = parse-tensor(@words);
            LEAVE .close with $tensor;
            $tensor.data, $tensor.size ?? Nil !! $tensor.shape
        }
    }
}

sub parse-tensor(@words --> Tensor) {
    my $type = type-name(+@words.shift);
    my @shape = @words.splice(0, +@words.shift)».Int;
    $type eq 'string'
        ?? Tensor.new(@words.splice(0, [*] @shape).map(&from-hex), :$type, :@shape)
        !! Tensor.from-bytes(from-hex(@words.shift), :$type, :@shape)
}

multi describe(ONNXRuntime::Optional $optional, Str $type) {
    with $optional.content { 'optional 1 ' ~ describe($_, $type) } else { 'optional 0' }
}

multi describe(ONNXRuntime::Sequence $items, Str $type) {
    join ' ', 'sequence', type-code($type), $items.elems, $items.list.map({ describe($_, $type) })
}

multi describe(Tensor $result, Str) {
    my $type = $result.type;
    my $tensor = Tensor.new($result.list, :$type, shape => $result.shape);
    LEAVE .close with $tensor;
    my @data = $type eq 'string' ?? $tensor.list(:bin) !! ($tensor.to-bytes,);
    join ' ', 'tensor', type-code($type), +$tensor.shape, $tensor.shape, @data.map(&to-hex)
}

sub from-hex(Str $word --> Blob) { Blob.new($word.substr(1).comb(2).map(*.parse-base(16))) }

sub to-hex(Blob $bytes --> Str) {
    constant @DIGITS = (^256).map(*.fmt('%02x'));
    'x' ~ $bytes.list.map({ @DIGITS[$_] }).join
}
