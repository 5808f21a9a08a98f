#| Changes the sample rate with a windowed sinc filter, which removes what the new rate cannot hold.
unit module ONNXRuntime::Internal::Resample;

# Indexing a native array the usual way makes these loops twenty times as slow on Rakudo 2022.12.
use nqp;

# Zero crossings of the sinc on each side, and the share of the band that passes.
my constant CROSSINGS = 24;
my constant PASSBAND = 0.94e0;

# Enough for every pair of the usual rates. Other pairs interpolate between two filters.
my constant MOST-FILTERS = 640;

#| Takes native arrays that have C<$count> samples between them, and holds only one at a time.
sub resample(Seq $blocks, Int $count, Int $from, Int $to) is export {
    my num32 @result;
    nqp::setelems(@result, ceiling $count * $to / $from);
    nqp::setelems(@result, 0);
    if $from == $to {
        extend(@result, $_<>) for $blocks<>;
        return @result;
    }
    my num $cutoff = PASSBAND * min(1, $to / $from);
    my int $reach = ceiling CROSSINGS / $cutoff;

    # An output sample falls at one of only so many places between two input samples.
    my int $step = $from div ($from gcd $to);
    my int $phases = $to div ($from gcd $to);
    my int $places = min($phases, MOST-FILTERS);
    my $filters := nqp::list;
    my sub filter-at(int $place) {
        nqp::ifnull(nqp::atpos($filters, $place),
            nqp::bindpos($filters, $place, filter($place / $places, $reach, $cutoff)))
    }

    # The next output sample is centred `$phase / $phases` after the input at `$start + $reach`.
    my num32 @window;
    my int $phase = 0;
    my sub consume(\block) {
        extend(@window, block);
        my int $last = nqp::elems(@window) - 2 * $reach - 1;
        my int $start = 0;
        my int $place;
        my int $beyond;
        my num $sample;
        while $start <= $last {
            $place = nqp::div_i($phase * $places, $phases);
            $beyond = $phase * $places - $place * $phases;
            $sample = dot(filter-at($place), @window, $start);
            if $beyond {
                $sample = $sample + nqp::div_n($beyond, $phases)
                    * (dot(filter-at($place + 1), @window, $start) - $sample);
            }
            nqp::push_n(@result, $sample);
            $start = $start + nqp::div_i($phase + $step, $phases);
            $phase = nqp::mod_i($phase + $step, $phases);
        }
        nqp::splice(@window, silence(0), 0, $start);
    }
    consume(silence($reach));
    consume($_<>) for $blocks<>;
    consume(silence($reach));
    @result
}

sub silence(int $count) {
    my num32 @zeros;
    nqp::setelems(@zeros, $count)
}

sub extend(\samples, \more --> Nil) {
    nqp::splice(samples, more, nqp::elems(samples), 0);
}

sub filter(Num() $offset, int $reach, num $cutoff) {
    my num32 @weights;
    my num $gain = 0e0;
    my num $shift = $offset;
    my num $scale = pi * $cutoff;
    loop (my int $tap = -$reach; $tap <= $reach; $tap = $tap + 1) {
        my num $x = nqp::sub_n($tap, $shift) * $scale;
        my num $angle = abs($x) / CROSSINGS.Num;
        my num $blackman =
            $angle < pi ?? 0.42e0 + 0.5e0 * cos($angle) + 0.08e0 * cos(2e0 * $angle) !! 0e0;
        my num $weight = $blackman * ($x == 0e0 ?? 1e0 !! sin($x) / $x);
        nqp::push_n(@weights, $weight);
        $gain = $gain + $weight;
    }
    loop (my int $index = 0; $index <= 2 * $reach; $index = $index + 1) {
        nqp::bindpos_n(@weights, $index, nqp::atpos_n(@weights, $index) / $gain);
    }
    @weights
}

sub dot(\weights, \samples, int $start --> num) {
    my num $sum = 0e0;
    my int $count = nqp::elems(weights);
    loop (my int $tap = 0; $tap < $count; $tap = $tap + 1) {
        $sum = $sum + nqp::atpos_n(weights, $tap) * nqp::atpos_n(samples, $start + $tap);
    }
    $sum
}
