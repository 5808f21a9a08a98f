"""For each guarantee, edits that take a mechanism out of the core, and the test that must fail."""

from dataclasses import dataclass

from tools.dev.process import DevError


@dataclass(frozen=True)
class Mutant:
    """Replaces `old`, which stands once in a file of src/, with `new`."""

    guarantee: int
    without: str
    file: str
    old: str
    new: str
    test: str
    target: str = "cpu"
    program: str = "core_tests"

    def apply(self, source: str) -> str:
        if (count := source.count(self.old)) != 1:
            raise DevError(f"src/{self.file} has {self.old!r} {count} times; update its mutant")
        return source.replace(self.old, self.new)


MUTANTS = (
    Mutant(
        guarantee=1,
        without="staging an input again at each run",
        file="binding/ort_binding_cache.cpp",
        old="copy_tensor(tensor, *input.staging, context);",
        new="if (input.stamp != feed.stamp) copy_tensor(tensor, *input.staging, context);",
        test="FreshInputs.ARunSeesAWriteMadeAfterBinding",
        target="cuda-sim",
    ),
    Mutant(
        guarantee=2,
        without="binding an output again for each run",
        file="binding/ort_binding_cache.cpp",
        old="bind_to_memory(*fetch.port);",
        new="",
        test="StableResults.LaterRunsLeaveHeldResultsAlone",
    ),
    Mutant(
        guarantee=3,
        without="reshaping a staging tensor",
        file="binding/ort_binding_cache.cpp",
        old="!input.staging || input.staging->shape() != tensor.shape()",
        new="!input.staging",
        test="ChangingShapes.OutputsFollowTheInputWithNoRebinding",
        target="cuda-sim",
    ),
    Mutant(
        guarantee=4,
        without="checking an input when it is bound",
        file="binding/bound_ports.cpp",
        old="port.check_value(*value);",
        new="",
        test="Mistakes.AWrongTypeIsRefusedWhenItIsBound",
    ),
    Mutant(
        guarantee=5,
        without="the generation of a handle",
        file="capi/handles.cpp",
        old="slot.state.load(std::memory_order_relaxed) + kGeneration",
        new="kGeneration",
        test="Closing.AStaleHandleNeverNamesANewObject",
    ),
    Mutant(
        guarantee=5,
        without="keeping an object alive for the calls that use it",
        file="capi/handles.cpp",
        old="(state & HandleSlot::kPins) == 1",
        new="true",
        test="SlowRun.ClosingEverythingUnderItFreesAllWhenItEnds",
        program="concurrency_tests",
    ),
    Mutant(
        guarantee=6,
        without="counting a copy for its binding",
        file="device/copy.cpp",
        old="context.tally->add(counter, bytes);",
        new="",
        test="CountedCopiesOnDevice.ARunCountsWhatItStagesForTheBindingAndTheProcess",
        target="cuda-sim",
    ),
    Mutant(
        guarantee=6,
        without="a strict binding's refusal of a staged input",
        file="binding/bound_ports.cpp",
        old="refuse_copy(Feed{&port, content});",
        new="",
        test="StrictOnDevice.WhatNeedsACopyIsRefusedWhenItIsBound",
        target="cuda-sim",
    ),
    Mutant(
        guarantee=7,
        without="the check for overlap",
        file="binding/bound_ports.cpp",
        old="check_overlap(*port);",
        new="",
        test="NoOverrun.AnOutputThatOverlapsAnInputIsRefused",
    ),
    Mutant(
        guarantee=7,
        without="the check of a copy's type and shape",
        file="tensor/copying.cpp",
        old="  check_copy(source, target);",
        new="",
        test="NoOverrun.CopiesCheckTypeAndShape",
    ),
    Mutant(
        guarantee=8,
        without="the second buffer of state",
        file="state/cell.cpp",
        old="spare_ = Tensor::reuse(spare_, memory(), type(), std::move(shape), bytes);",
        new="spare_ = Tensor::reuse(now_.tensor, memory(), type(), std::move(shape), bytes);",
        test="FailedRuns.StateDoesNotAdvance",
    ),
    Mutant(
        guarantee=9,
        without="refusing calls on a busy binding",
        file="tensor/gate.cpp",
        old="(word & kCall) != 0",
        new="false",
        test="SlowRun.AStartedOneIsBusyUntilItIsWaitedFor",
        program="concurrency_tests",
    ),
    Mutant(
        guarantee=9,
        without="ordering a run after the one that writes its input",
        file="tensor/storage_users.cpp",
        old="writing_runs_ > 0 || (next.writes",
        new="(next.writes",
        test="SlowRun.AnotherRunThatReadsItsOutputIsOrderedAfterIt",
        program="concurrency_tests",
    ),
    Mutant(
        guarantee=9,
        without="failing the runs that wait for a failed writer",
        file="tensor/storage_users.cpp",
        old="fail_readers(is_waiting ? Line::after(ticket) : waiting_.begin(), wakeups);",
        new="",
        test="WaitingRuns.AConsumerFailsWithItsProducerHoweverOftenThatIsRetried",
        program="concurrency_tests",
    ),
    Mutant(
        guarantee=10,
        without="counting live objects",
        file="runtime/counters.cpp",
        old=", amount);",
        new=", counter == Counter::kLiveObjects ? 0 : amount);",
        test="LiveCounts.BytesAreFreedWithTheirLastUser",
    ),
    Mutant(
        guarantee=11,
        without="holding a first batch against its rows alone",
        file="serving/isolation_check.cpp",
        old="return Extent::kWhole;",
        new="return Extent::kNone;",
        test="IsolationWithKernels.AFirstBatchShowsWhatTheGraphHides",
        program="serving_tests",
    ),
    Mutant(
        guarantee=11,
        without="running the requests of a failed batch apart",
        file="serving/batcher_workers.cpp",
        old="if (run_apart(*worker.runner, worker.members) && failure) {",
        new="for (const auto& one : worker.members) { one->fail_with(*failure);",
        test="Isolation.OnlyTheGuiltyRequestOfAFailedBatchFails",
        program="serving_tests",
    ),
    Mutant(
        guarantee=12,
        without="the queue's bound on requests",
        file="serving/request_queue.hpp",
        old="requests_ < limits_.requests && ",
        new="",
        test="BoundedQueue.ARequestPastTheBoundOnRequestsIsRefused",
        program="serving_tests",
    ),
)
