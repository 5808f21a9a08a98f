use ONNXRuntime::Internal::Resample;
use ONNXRuntime::Internal::Samples;
use ONNXRuntime::Internal::Wav;
use X::ONNXRuntime;

=begin pod

=head1 NAME

ONNXRuntime::Audio - read a WAV file as the samples that speech models take

=head1 SYNOPSIS

=begin code :lang<raku>
use ONNXRuntime;

my @samples := load-audio-file('speech.wav');
my @scores = $onnx.run(@samples, (1, @samples.elems));
=end code

=head1 DESCRIPTION

C<use ONNXRuntime> exports C<load-audio-file> too. This module alone needs no ONNX Runtime.

=end pod

unit module ONNXRuntime::Audio;

#| The mean of a WAV file's channels at C<$rate> samples a second, as an C<array[num32]> in which
#| full scale is -1 to 1. Throws C<X::ONNXRuntime::InvalidAudio> for a file that it cannot read, or
#| that is longer than C<$max-seconds>.
sub load-audio-file(IO() $file, Int:D :$rate = 16_000, Real:D :$max-seconds = 3600) is export {
    unless $rate ~~ RATES {
        X::ONNXRuntime::InvalidArgument.new(
            message => "the rate, $rate Hz, is outside {RATES.gist}").throw;
    }
    CATCH {
        when X::ONNXRuntime::InvalidAudio { refuse-audio("cannot read $file: {.message}") }
    }
    refuse-audio($file.e ?? 'it is not a regular file' !! 'there is no such file') unless $file.f;
    my $handle = $file.open(:bin) // refuse-audio('it cannot be opened for reading');
    LEAVE .close with $handle;

    my $wav = read-wav-header($handle, $file.s);
    unless $wav.frames / $wav.rate <= $max-seconds {
        refuse-audio("it is {($wav.frames / $wav.rate).round(0.01)} seconds long, and the limit is "
            ~ "$max-seconds; raise it with :max-seconds");
    }
    resample(mono-blocks($handle, $wav), $wav.frames, $wav.rate, $rate)
}
