use NativeCall;
use ONNXRuntime::Containers;
use ONNXRuntime::Internal::Call;
use ONNXRuntime::Internal::Raw;
use ONNXRuntime::Internal::Text;
use ONNXRuntime::Internal::Types;
use ONNXRuntime::Port;
use ONNXRuntime::Tensor :internal;
use ONNXRuntime::Value;
use X::ONNXRuntime;

my constant %KINDS = (
    (ORTBIND_KIND_TENSOR) => 'tensor',
    (ORTBIND_KIND_SEQUENCE) => 'sequence',
    (ORTBIND_KIND_MAP) => 'map',
    (ORTBIND_KIND_OPTIONAL) => 'optional',
);

#| What a model takes and gives, read once. It turns plain data into what an input wants.
class ONNXRuntime::Internal::Ports {
    has List $.inputs;
    has List $.outputs;
    has List $.initializers;
    has %!takers;
    # The model's own bytes of each name, which a Str may have normalised.
    has %!c-names;
    has %!addresses;

    submethod BUILD(Int:D :$session!) {
        $!inputs = self!read($session, ORTBIND_ROLE_INPUT);
        $!outputs = self!read($session, ORTBIND_ROLE_OUTPUT);
        $!initializers = self!read($session, ORTBIND_ROLE_INITIALIZER);
        %!takers = (|$!inputs, |$!initializers).map({ .name => $_ });
    }

    method c-name(Str:D $name --> Blob) {
        %!c-names{$name} // c-string($name)
    }

    #| The address of C<c-name>, which lasts as long as this object. Undefined for an unknown name.
    method name-address(Str:D $name --> Int) {
        %!addresses{$name} // Int
    }

    #| A new value for an input. With C<:borrow> it may use the memory of C<$data>.
    method to-value(Str:D $name, Mu $data, :$shape, Bool :$borrow --> ONNXRuntime::Value) {
        CATCH {
            when X::ONNXRuntime { refuse("input '$name': {.message}", .WHAT) }
        }
        my $port = %!takers{$name};
        # The core refuses these whatever the value, and says why.
        return ONNXRuntime::Optional.new if !$port || $port.kind eq 'unsupported';
        if $data ~~ ONNXRuntime::Value:D {
            return $data.retain unless $shape.DEFINITE;
            return $data.reshape($shape.list) if $data ~~ ONNXRuntime::Tensor;
        }
        return ONNXRuntime::Optional.new if $port.kind eq 'optional' && !$data.DEFINITE;

        my $type = $port.type;
        my $words = $port.description;
        if $port.kind ne 'tensor' && $words ~~ /^ ['optional' \W]? (sequence | map)/ {
            refuse("a $0 takes no shape") if $shape.DEFINITE;
            return ONNXRuntime::Sequence.new($data, :$type) if $0 eq 'sequence';
            my $key-type = $words.match(/^ map \W int64/) ?? 'int64' !! 'string';
            return ONNXRuntime::Map.new($data, :$key-type, :$type);
        }
        return borrow-tensor($data, $type, $shape) if $borrow;
        ONNXRuntime::Tensor.new($data, :$type, :$shape)
    }

    method !read(Int $session, Int $role --> List) {
        my $count = get-int(&ortbind_session_get_port_count, $session, $role);
        (^$count).map({ self!read-port($session, $role, $_) }).List.eager
    }

    method !read-port(Int $session, Int $role, Int $index --> ONNXRuntime::Port) {
        my int64 @extents;
        @extents[ORTBIND_MAX_RANK - 1] = 0;
        my int32 $kind;
        my int32 $type;
        my int64 $rank;
        my Pointer $texts .= new;
        check ortbind_session_get_port($session, $role, $index, $kind, $type, address-of(@extents),
            $rank, $texts);
        my @blobs := take-blobs($texts);
        my ($name, $description, $memory, @dimensions) = @blobs.map(&text-of);
        %!c-names{$name} = buf8.new(@blobs[0]).push(0);
        %!addresses{$name} = +address-of(%!c-names{$name});
        my $shape = @extents.head($rank max 0).map({ $_ < 0 ?? Whatever.new !! .Int }).List.eager;
        ONNXRuntime::Port.new(
            :$name, :$description, :$memory,
            kind => %KINDS{$kind} // 'unsupported',
            type => type-name($type),
            shape => $rank < 0 ?? List !! $shape,
            dimension-names => @dimensions.List,
        )
    }
}
