#| Changes the sample rate with a windowed sinc filter, which removes what the new rate cannot hold.
unit module Audio::Resample;

# Zero crossings of the sinc on each side, and the share of the band that passes.
my constant CROSSINGS = 24;
my constant PASSBAND = 0.94e0;

sub resample(@samples, Int $from, Int $to) is export {
    return @samples if $from == $to;
    my num $cutoff = PASSBAND * min(1, $to / $from);
    my int $reach = ceiling CROSSINGS / $cutoff;

    my num32 @padded = 0e0 xx $reach;
    @padded.append(@samples);
    @padded.append(0e0 xx $reach + 1);

    # Output samples fall at only so many places between two input samples.
    my int $step = $from div ($from gcd $to);
    my int $phases = $to div ($from gcd $to);
    my @filters;
    my num32 @result;
    for ^ceiling(@samples * $to / $from) -> int $index {
        my int $phase = $index * $step % $phases;
        my $filter := @filters[$phase] //= filter($phase / $phases, $reach, $cutoff);
        @result.push(dot($filter<>, @padded, $index * $step div $phases));
    }
    @result
}

sub filter(Num() $offset, Int $reach, Num $cutoff) {
    my @weights = (-$reach .. $reach).map: -> $tap {
        my $x = pi * ($tap - $offset) * $cutoff;
        my $angle = min(abs($x) / CROSSINGS, pi);
        my $blackman = 0.42e0 + 0.5e0 * cos($angle) + 0.08e0 * cos(2 * $angle);
        $blackman * ($x ?? sin($x) / $x !! 1e0)
    }
    my $gain = @weights.sum;
    array[num32].new(@weights.map(* / $gain))
}

# Indexing a native array the usual way makes this loop twenty times as slow on Rakudo 2022.12.
sub dot(@weights, @samples, int $start --> num) {
    use nqp;
    my num $sum = 0e0;
    my int $count = @weights.elems;
    loop (my int $tap = 0; $tap < $count; $tap = $tap + 1) {
        $sum = $sum + nqp::atpos_n(@weights, $tap) * nqp::atpos_n(@samples, $start + $tap);
    }
    $sum
}
