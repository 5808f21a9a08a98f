#| Text on its way to C and back.
unit module ONNXRuntime::Internal::Text;

use NativeCall;
use ONNXRuntime::Internal::Raw;
use X::ONNXRuntime;

my constant LIBC = $*DISTRO.is-win ?? 'msvcrt' !! Str;

sub strlen(Pointer --> size_t) is native(LIBC) { * }
sub memcpy(Blob, Pointer, size_t --> Pointer) is native(LIBC) { * }

#| UTF-8, in which bytes that C<text-of> could not decode come back as they were.
sub bytes-of(Str:D $text --> Blob) is export {
    $text.encode('utf8-c8')
}

sub text-of(Blob:D $bytes --> Str) is export {
    # The strict decoder drops a leading byte order mark, which here is data.
    my $marked = $bytes.elems >= 3 && $bytes[0] == 0xEF && $bytes[1] == 0xBB && $bytes[2] == 0xBF;
    with try $bytes.decode('utf8') -> $text {
        return $marked ?? "\x[FEFF]$text" !! $text;
    }
    $bytes.decode('utf8-c8')
}

sub c-string(Str:D $text --> Blob) is export {
    if $text.contains("\0") {
        X::ONNXRuntime::InvalidArgument.new(message => "{$text.raku} holds a NUL character").throw;
    }
    bytes-of("$text\0")
}

sub text-at(Pointer:D $address --> Str) is export {
    text-of(bytes-at($address, strlen($address)))
}

#| The contents of a list of the core's, which this frees.
sub take-blobs(Pointer:D $list --> List) is export {
    LEAVE ortbind_strings_free($list);
    eager (^ortbind_strings_get_count($list)).map(-> $index {
        bytes-at(ortbind_strings_get_data($list, $index), ortbind_strings_get_length($list, $index))
    }).List
}

sub bytes-at(Pointer $address, Int $length --> Blob) {
    my $bytes := blob8.allocate($length);
    memcpy($bytes, $address, $length) if $length;
    $bytes
}
