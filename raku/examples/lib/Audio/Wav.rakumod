#| Reads WAV files: 8 to 32-bit PCM or floats, any number of channels, with any extra chunks.
unit module Audio::Wav;

class X::Audio::Wav is Exception is export {
    has Str $.message;
}

my constant PCM = 1;
my constant FLOAT = 3;
my constant EXTENSIBLE = 0xFFFE;
my constant RATES = 4_000 .. 384_000;

# Each reads the sample at an offset, scaled to -1 .. 1.
my %DECODERS =
    "{PCM} 8" => -> $bytes, int $at { ($bytes.read-uint8($at) - 128) / 128e0 },
    "{PCM} 16" => -> $bytes, int $at { $bytes.read-int16($at, LittleEndian) / 32768e0 },
    "{PCM} 24" => -> $bytes, int $at {
        ($bytes.read-int8($at + 2) * 65536 + $bytes.read-uint16($at, LittleEndian)) / 8388608e0
    },
    "{PCM} 32" => -> $bytes, int $at { $bytes.read-int32($at, LittleEndian) / 2147483648e0 },
    "{FLOAT} 32" => -> $bytes, int $at { $bytes.read-num32($at, LittleEndian) },
    "{FLOAT} 64" => -> $bytes, int $at { $bytes.read-num64($at, LittleEndian) };

#| The sample rate, and the mean of the channels as a native array.
sub read-wav(IO() $file --> List) is export {
    CATCH { when X::Audio::Wav { refuse("$file: {.message}") } }
    refuse('there is no such file') unless $file.f;
    my %chunks = chunks($file.slurp(:bin));
    my $format = %chunks{'fmt '} // refuse('it has no "fmt " chunk');
    my $data = %chunks<data> // refuse('it has no "data" chunk');
    refuse('its "fmt " chunk is cut short') if $format.elems < 16;

    my ($encoding, $channels, $frame, $bits) =
        (0, 2, 12, 14).map({ $format.read-uint16($_, LittleEndian) });
    if $encoding == EXTENSIBLE && $format.elems >= 26 {
        $encoding = $format.read-uint16(24, LittleEndian);
    }
    my $rate = $format.read-uint32(4, LittleEndian);
    my &decode = %DECODERS{"$encoding $bits"}
        // refuse("it has {$bits}-bit samples in encoding $encoding; convert it to PCM or floats");
    refuse("its sample rate, $rate Hz, is outside {RATES.gist}") unless $rate ~~ RATES;
    unless $channels && $frame == $channels * $bits div 8 {
        refuse("$channels channels of $bits bits do not make a frame of $frame bytes");
    }
    refuse('it holds no samples') if $data.elems < $frame;
    $rate, mix($data, &decode, $channels, $bits div 8)
}

sub chunks(Blob $bytes --> Hash) {
    my sub tag(Int $at) { $bytes.subbuf($at, 4).decode('latin-1') }
    refuse('it is not a WAV file') unless $bytes.elems >= 12 && tag(0) ~ tag(8) eq 'RIFFWAVE';
    my %chunks;
    my $at = 12;
    while $at + 8 <= $bytes.elems {
        my $size = $bytes.read-uint32($at + 4, LittleEndian);
        # A recorder that wrote to a pipe, or was cut off, leaves the size at 0 or too large.
        $size = $bytes.elems if tag($at) eq 'data' && $size == 0 && is-unfinished($bytes);
        %chunks{tag($at)} //= $bytes.subbuf($at + 8, $size min $bytes.elems - $at - 8);
        $at += 8 + $size + $size % 2;
    }
    %chunks
}

sub is-unfinished(Blob $bytes --> Bool) {
    $bytes.read-uint32(4, LittleEndian) + 8 != $bytes.elems
}

sub mix(Blob $data, &decode, int $channels, int $width) {
    my num32 @samples;
    my int $at = 0;
    for ^($data.elems div ($channels * $width)) {
        my num $sum = 0e0;
        loop (my int $channel = 0; $channel < $channels; ++$channel) {
            $sum += decode($data, $at);
            $at += $width;
        }
        refuse("sample {+@samples} is not a finite number") unless -Inf < $sum < Inf;
        @samples.push($sum / $channels);
    }
    @samples
}

sub refuse(Str $message) {
    X::Audio::Wav.new(:$message).throw;
}
