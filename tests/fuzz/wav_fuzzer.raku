# Any bytes are either refused as InvalidAudio, or read as finite samples within the limit.
# libFuzzer cannot see into Raku, so this mutates the files of a corpus with no guidance. It takes
# libFuzzer's flags -seed, -runs, -max_len, -max_total_time and -artifact_prefix.
use ONNXRuntime::Audio;
use X::ONNXRuntime;

constant SECONDS = 0.05;
constant @EDGES = 0, 1, 2, 3, 7, 8, 16, 40, 255, 1000, 0xFFFE, 0xFFFF, 767_999, 0x7FFF_FFFF,
    0x7F7F_FFFF, 0x8000_0000, 0xFFFF_FFFF;

sub mutate(Buf $bytes, @corpus --> Buf) {
    # Most of what is parsed is at the start.
    my $at = (^(($bytes.elems min (96, Inf).pick) + 1)).pick;
    given (^6).pick {
        when 0 { $bytes[$at] = (^256).pick }
        when 1 { $bytes.write-uint16($at +& -2, @EDGES.pick +& 0xFFFF, LittleEndian) }
        when 2 { $bytes.write-uint32($at +& -2, @EDGES.pick, LittleEndian) }
        when 3 { $bytes.reallocate($at) }
        when 4 { $bytes.splice($at, (1..8).pick min $bytes.elems - $at) }
        when 5 { with @corpus.pick { $bytes.splice($at, 0, Buf.new(.subbuf(12 min .elems, 36))) } }
    }
    $bytes
}

#| Whether the file was read. Dies if that or its refusal went wrong.
sub is-read(IO::Path $file --> Bool) {
    CONTROL { when CX::Warn { die .message } }
    # Not a CATCH that returns: Rakudo 2022.12 loses that value when it unwinds past a LEAVE.
    my $samples := try load-audio-file($file, :max-seconds(SECONDS));
    return False if $! ~~ X::ONNXRuntime::InvalidAudio;
    .rethrow with $!;
    my @samples := $samples;
    die "{+@samples} samples" unless 0 < @samples <= SECONDS * 16_000;
    die 'a sample is not finite' unless abs(@samples.sum) < Inf;
    True
}

my %flags = @*ARGS.grep(*.starts-with('-')).map({ slip .substr(1).split('=', 2) });
my $folder = @*ARGS.tail.IO;
my @corpus = $folder.dir.sort.map({ .slurp(:bin) })
    .map({ .subbuf(0, +%flags<max_len> min .elems) });
my $file = $folder.add('input');
my $end = now + (+(%flags<max_total_time> // 0) || 1e9.Int);
srand +%flags<seed> if +%flags<seed>;

my ($runs, $read) = 0, 0;
while $runs != %flags<runs> && now < $end {
    my $bytes = Buf.new(@corpus.pick);
    mutate($bytes, @corpus) for ^(1..3).pick;
    $file.spurt($bytes);
    ++$runs;
    $read += is-read($file);
    CATCH { $file.copy("%flags<artifact_prefix>crash-wav") }
}
die 'no input was a WAV file, so the samples were never reached' if $runs >= 100 && !$read;
say "Done $runs runs, of which $read were read";
