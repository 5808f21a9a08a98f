#| Reads the header of a WAV file: what its samples are, and where.
unit module ONNXRuntime::Internal::Wav;

use X::ONNXRuntime;

my constant RATES is export = 1_000 .. 768_000;

my class Wav is export {
    has Str $.encoding;     # integer, float, A-law or mu-law
    has Int $.width;        # the bytes of one sample
    has Int $.channels;
    has Int $.rate;
    has Int $.start;        # the offset of the first frame
    has Int $.frames;
}

my constant EXTENSIBLE = 0xFFFE;
my constant MOST-CHUNKS = 10_000;
my constant LONGEST-TAGS = 4096;
my constant TRAILERS = 'LIST', 'id3 ', 'cue ';
my constant %ENCODINGS = 1 => 'integer', 3 => 'float', 6 => 'A-law', 7 => 'mu-law';
my constant %WIDTHS = integer => (1, 2, 3, 4), float => (4, 8), A-law => (1,), mu-law => (1,);

# An extensible format names its encoding by a GUID: two bytes as above, and then these.
my constant GUID-TAIL = "\0\0\0\0\x10\0\x80\0\0\xAA\0\x38\x9B\x71";

my constant %COMPRESSED =
    0x02 => 'Microsoft ADPCM', 0x10 => 'OKI ADPCM', 0x11 => 'IMA ADPCM', 0x22 => 'TrueSpeech',
    0x31 => 'GSM 6.10', 0x38 => 'NMS ADPCM', 0x40 => 'G.721 ADPCM', 0x42 => 'G.723.1',
    0x45 => 'G.726 ADPCM', 0x50 => 'MPEG audio', 0x55 => 'MP3', 0x64 => 'G.726 ADPCM',
    0x83 => 'G.729', 0xFF => 'AAC', 0x161 => 'WMA', 0x28F => 'G.722', 0x2000 => 'AC-3';

# The name of a format, an offset, and what its files have there.
my constant @OTHER-FORMATS =
    ('FLAC', 0, 'fLaC'), ('Ogg', 0, 'OggS'), ('MP4 or M4A', 4, 'ftyp'),
    ('WebM or Matroska', 0, "\x1A\x45\xDF\xA3"), ('AIFF', 8, 'AIF'), ('CAF', 0, 'caff'),
    ('Sun AU', 0, '.snd'), ('AMR', 0, '#!AMR'), ('NIST SPHERE', 0, 'NIST_1A'), ('AVI', 8, 'AVI '),
    ('WMA', 0, "\x30\x26\xB2\x75"), ('WavPack', 0, 'wvpk'), ('Wave64', 0, 'riff'),
    ('big-endian RIFX', 0, 'RIFX'), ('AAC', 0, "\xFF\xF1"), ('AAC', 0, "\xFF\xF9"),
    |(0xE2, 0xE3, 0xF2, 0xF3, 0xFA, 0xFB).map({ ('MP3', 0, "\xFF" ~ .chr) }).eager;

sub refuse-audio(Str $message) is export {
    X::ONNXRuntime::InvalidAudio.new(:$message).throw;
}

sub read-wav-header(IO::Handle $handle, Int $size --> Wav) is export {
    my $tag = tag-length(read-at($handle, 0, 10));
    my $riff = read-at($handle, $tag, 12);
    check-signature($riff, $tag > 0);
    my $is-finished = $tag + 8 + $riff.read-uint32(4, LittleEndian) == $size;
    my %chunks = find-chunks($handle, $tag + 12, $size, $is-finished);
    my %format = read-format(read-at($handle, %chunks{'fmt '}.key, %chunks{'fmt '}.value min 40));
    my ($start, $length) = %chunks<data>.kv;
    my $frames = $length div (%format<width> * %format<channels>);
    refuse-audio('it holds no samples') unless $frames;
    Wav.new(|%format, :$start, :$frames)
}

sub read-at(IO::Handle $handle, Int $offset, Int $count --> Blob) {
    $handle.seek($offset, SeekFromBeginning);
    $count ?? $handle.read($count) !! Blob.new
}

sub has-text(Blob $bytes, Int $offset, Str $text --> Bool) {
    $offset + $text.codes <= $bytes.elems
        && $bytes.subbuf($offset, $text.codes).decode('latin-1') eq $text
}

#| The length of the ID3v2 tag that a tagging program can put before any format, or else 0.
sub tag-length(Blob $header --> Int) {
    return 0 unless $header.elems == 10 && has-text($header, 0, 'ID3');
    my $footer = $header[5] +& 0x10 ?? 10 !! 0;
    10 + :128[$header.subbuf(6, 4).list.map(* +& 0x7F)] + $footer
}

sub check-signature(Blob $start, Bool $is-tagged --> Nil) {
    return if has-text($start, 8, 'WAVE') && <RIFF RF64 BW64>.first({ has-text($start, 0, $_) });
    refuse-audio('it is empty') unless $start.elems || $is-tagged;
    with @OTHER-FORMATS.first({ has-text($start, .[1], .[2]) }) {
        refuse-audio("its format is {.head}; convert it to WAV");
    }
    refuse-audio('it has an ID3 tag, as an MP3 does, and is not a WAV file') if $is-tagged;
    refuse-audio('it is not a WAV file');
}

#| The name and the length of the chunk at an offset, or nothing if no chunk can start there.
sub chunk-at(IO::Handle $handle, Int $offset --> List) {
    my $header = read-at($handle, $offset, 8);
    return () unless $header.elems == 8 && $header.subbuf(0, 4).list.grep(0x20 .. 0x7E) == 4;
    $header.subbuf(0, 4).decode('ascii'), $header.read-uint32(4, LittleEndian)
}

#| The chunks "fmt " and "data", each as a Pair of the offset and the length of its contents.
sub find-chunks(IO::Handle $handle, Int $start, Int $size, Bool $is-finished --> Hash) {
    my %chunks;
    my $offset = $start;
    my $wide-length;
    for ^MOST-CHUNKS {
        my ($name, $length) = chunk-at($handle, $offset);
        without $name {
            my $missing = %chunks{'fmt '} ?? 'data' !! 'fmt ';
            refuse-audio("it is damaged or truncated: it has no \"$missing\" chunk");
        }
        $offset += 8;
        if $name eq 'data' {
            $length = $wide-length if $wide-length.defined && $length == 0xFFFF_FFFF;
            if is-unset($handle, $offset, $length, $size, $is-finished) {
                $length = end-of-stream($handle, $offset, $size) - $offset;
            }
            else {
                check-what-follows($handle, $offset + $length, $size);
            }
        }
        if $offset + $length > $size {
            refuse-audio("it is truncated: its \"$name\" chunk should have $length bytes, "
                ~ "and has {$size - $offset}");
        }
        # RF64 has the length of the data here, since that may need more than 32 bits.
        if $name eq 'ds64' && $length >= 16 {
            my $wide = read-at($handle, $offset + 8, 8).read-int64(0, LittleEndian);
            $wide-length = $wide if $wide >= 0;
        }
        %chunks{$name} //= $offset + 0 => $length if $name eq 'fmt ' | 'data';
        return %chunks if %chunks == 2;
        $offset += $length;
        # A byte of padding follows an odd length, but some programs leave it out.
        ++$offset if $length % 2 && (chunk-at($handle, $offset).head // '') eq none('fmt ', 'data');
    }
    refuse-audio("it is damaged: it has no samples in its first {MOST-CHUNKS} chunks");
}

#| A program that writes to a pipe cannot go back to fill in the length of the data. It leaves 0,
#| or a number at about the limit of 31 or 32 bits.
sub is-unset(IO::Handle $handle, Int $offset, Int $length, Int $size, Bool $is-finished --> Bool) {
    if $length == 0 {
        my ($next, $next-length) = chunk-at($handle, $offset);
        return !($is-finished && $next.defined && $offset + 8 + $next-length <= $size);
    }
    my $is-limit = 0x7FF0_0000 <= $length <= 0x8000_0000 || 0xFFF0_0000 <= $length <= 0xFFFF_FFFF;
    $is-limit && (!$is-finished || $offset + $length > $size)
}

#| Where samples of unknown length end. Some programs write their tags after them.
sub end-of-stream(IO::Handle $handle, Int $start, Int $size --> Int) {
    my $from = max($start, $size - LONGEST-TAGS);
    my $tail = read-at($handle, $from, $size - $from);
    my $end = $tail.elems;
    loop (my int $at = $end - 8; $at >= 0; --$at) {
        next unless $tail[$at] == 0x4C || $tail[$at] == 0x69 || $tail[$at] == 0x63;
        next unless TRAILERS.first({ has-text($tail, $at, $_) });
        my $last = $at + 8 + $tail.read-uint32($at + 4, LittleEndian);
        $end = $at if $last == $end || $last + 1 == $end;
    }
    $from + $end
}

#| A recorder that was killed leaves a length that counts only some of its samples.
sub check-what-follows(IO::Handle $handle, Int $end, Int $size --> Nil) {
    return if $size - $end <= 1;
    my $rest = read-at($handle, $end, LONGEST-TAGS);
    return if <TAG ID3>.first({ has-text($rest, 0, $_) });
    return if $rest.elems < LONGEST-TAGS && !$rest.list.first(* != 0);
    for $end, $end + 1 -> $offset {
        my ($name, $length) = chunk-at($handle, $offset);
        return if $name.defined && $offset + 8 + $length <= $size;
    }
    refuse-audio("it is damaged: {$size - $end} bytes follow its samples and are no chunk, as when "
        ~ 'a recording is cut off; convert it with a program that ignores the length');
}

sub read-format(Blob $format --> Hash) {
    refuse-audio('it is damaged: its "fmt " chunk is cut short') if $format.elems < 16;
    my ($code, $channels, $frame, $bits) =
        (0, 2, 12, 14).map({ $format.read-uint16($_, LittleEndian) });
    my $rate = $format.read-uint32(4, LittleEndian);
    if $code == EXTENSIBLE {
        refuse-audio('its extensible format is unknown') unless has-text($format, 26, GUID-TAIL);
        $code = $format.read-uint16(24, LittleEndian);
    }
    my $encoding = %ENCODINGS{$code} // refuse-audio(
        "its samples are compressed with {%COMPRESSED{$code} // "encoding 0x{$code.base(16)}"}; "
        ~ 'convert it to PCM');
    # A sample of 12 or 20 bits fills the high bits of its bytes.
    my $width = ($bits + 7) div 8;
    unless $width == %WIDTHS{$encoding}.any {
        refuse-audio("it has $encoding samples of $bits bits; convert it to 16 or 24-bit PCM");
    }
    if $channels && $width == 3 && $frame == 4 * $channels {
        refuse-audio('it has 24 bits in 4 bytes, and does not say which; convert it to 24-bit PCM');
    }
    unless $channels && $frame == $channels * $width {
        refuse-audio("it is damaged: $channels channels of $bits bits do not make $frame bytes");
    }
    refuse-audio("its sample rate, $rate Hz, is outside {RATES.gist}") unless $rate ~~ RATES;
    %( :$encoding, :$width, :$channels, :$rate )
}
