# The scheduler's timers count milliseconds, and one this far off will never be missed.
my constant SHORTEST_TIMER = 0.001;
my constant LONGEST_TIMER = 10 ** 9;

#| A semaphore that serves its callers in order, and on which they wait without holding a thread.
class ONNXRuntime::Internal::Permits {
    has Int $!free is built;
    has Bool $!is-closed = False;
    has Lock $!lock .= new;
    # Promises, oldest first. One that has timed out stays until it reaches the front.
    has @!waiters;

    #| False if the time ran out first. Once closed, it is True at once, also for those who wait.
    method acquire(Real $seconds --> Bool) {
        my Promise $turn;
        my $is-free = $!lock.protect: {
            if $!is-closed || $!free > 0 {
                --$!free;
                True
            }
            else {
                @!waiters.push($turn = Promise.new) unless $seconds.defined && $seconds == 0;
                False
            }
        }
        return $is-free without $turn;
        my $timer = self!time-out($turn, $seconds) if $seconds.defined && $seconds < LONGEST_TIMER;
        my $is-granted = await $turn;
        .cancel with $timer;
        $is-granted
    }

    method release(--> Nil) {
        $!lock.protect: {
            self!drop-expired;
            @!waiters ?? @!waiters.shift.keep(True) !! ++$!free;
        }
    }

    method close(--> Nil) {
        $!lock.protect: {
            $!is-closed = True;
            .keep(True) for @!waiters.splice.grep(*.status == Planned);
        }
    }

    method !time-out(Promise $turn, Real $seconds --> Cancellation) {
        $*SCHEDULER.cue: :in($seconds max SHORTEST_TIMER), {
            $!lock.protect: {
                $turn.keep(False) if $turn.status == Planned;
                self!drop-expired;
            }
        }
    }

    method !drop-expired(--> Nil) {
        @!waiters.shift while @!waiters && @!waiters.head.status != Planned;
    }
}
