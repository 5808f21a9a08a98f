#| Decodes the samples of a WAV file.
unit module ONNXRuntime::Internal::Samples;

# With the usual methods and indexing, the loop over samples is many times as slow.
use nqp;
use ONNXRuntime::Internal::Wav;

my constant BLOCK-BYTES = 1 +< 18;
my constant LARGEST-FLOAT = 3.4028234e38;

# By the bytes of a sample, what is read at once. Three bytes are read as one and then two.
my constant %SIZES =
    1 => nqp::const::BINARY_SIZE_8_BIT, 2 => nqp::const::BINARY_SIZE_16_BIT,
    3 => nqp::const::BINARY_SIZE_16_BIT, 4 => nqp::const::BINARY_SIZE_32_BIT,
    8 => nqp::const::BINARY_SIZE_64_BIT;

# The two codes of G.711 have a sign, an exponent of three bits and a mantissa of four.
sub mu-law(Int $byte --> Int) {
    my $code = $byte +^ 0xFF;
    my $size = ((($code +& 15) * 8 + 132) +< (($code +> 4) +& 7)) - 132;
    $code >= 128 ?? -$size !! $size
}

sub a-law(Int $byte --> Int) {
    my $code = $byte +^ 0x55;
    my $exponent = ($code +> 4) +& 7;
    my $step = ($code +& 15) * 16 + 8;
    my $size = $exponent ?? ($step + 256) +< ($exponent - 1) !! $step;
    $code >= 128 ?? $size !! -$size
}

sub offset-binary(Int $byte --> Int) { ($byte - 128) * 256 }

#| The value of each byte, for samples of one byte.
sub byte-values(Str $encoding) {
    my &decode = %( mu-law => &mu-law, A-law => &a-law, integer => &offset-binary ){$encoding};
    array[num32].new((^256).map({ decode($_) / 32768e0 }))
}

#| The mean of the channels, as native arrays that are read one at a time.
sub mono-blocks(IO::Handle $handle, Wav $wav --> Seq) is export {
    my $frame = $wav.width * $wav.channels;
    my $per-block = BLOCK-BYTES div $frame;
    my $values = $wav.width == 1 ?? byte-values($wav.encoding) !! array[num32].new;
    $handle.seek($wav.start, SeekFromBeginning);
    (^ceiling($wav.frames / $per-block)).map: -> $block {
        my $first = $block * $per-block;
        my $count = min($per-block, $wav.frames - $first) * $frame;
        my $bytes = $handle.read($count);
        refuse-audio('it became shorter while it was read') if $bytes.elems < $count;
        mix($bytes<>, $wav, $values<>, $first)
    }
}

sub mix(\bytes, Wav $wav, \values, Int $first) {
    my int $width = $wav.width;
    my int $channels = $wav.channels;
    my int $is-float = $wav.encoding eq 'float' ?? 1 !! 0;
    my int $frames = bytes.elems div ($width * $channels);
    my int $size = %SIZES{$width} +| nqp::const::BINARY_ENDIAN_LITTLE;
    my uint $form = $size;
    my uint $byte = nqp::const::BINARY_SIZE_8_BIT;
    my num $full-scale = $is-float || $width == 1 ?? 1e0 !! 2e0 ** (8 * $width - 1);
    my num $divisor = $full-scale * $channels.Num;
    my num $largest = LARGEST-FLOAT;
    my num32 @mono;
    nqp::setelems(@mono, $frames);

    my uint $at = 0;
    my uint $next;
    my int $channel;
    my num $sum;
    loop (my int $frame = 0; $frame < $frames; $frame = $frame + 1) {
        $sum = 0e0;
        loop ($channel = 0; $channel < $channels; $channel = $channel + 1) {
            if $is-float {
                $sum = $sum + nqp::readnum(bytes, $at, $form);
            }
            elsif $width == 1 {
                $sum = $sum + nqp::atpos_n(values, nqp::readuint(bytes, $at, $byte));
            }
            elsif $width == 3 {
                $next = nqp::add_i($at, 1);
                $sum = nqp::add_n($sum, nqp::add_i(nqp::readuint(bytes, $at, $byte),
                    nqp::mul_i(nqp::readint(bytes, $next, $form), 256)));
            }
            else {
                $sum = nqp::add_n($sum, nqp::readint(bytes, $at, $form));
            }
            $at = nqp::add_i($at, $width);
        }
        $sum = nqp::div_n($sum, $divisor);
        last unless nqp::isle_n(nqp::abs_n($sum), $largest);
        nqp::bindpos_n(@mono, $frame, $sum);
    }
    refuse-audio("it is damaged: sample {$first + $frame} is not a finite number")
        if $frame < $frames;
    @mono
}
