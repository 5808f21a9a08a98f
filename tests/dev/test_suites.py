import pytest

from tools.dev import planning, targets, testing
from tools.dev.process import DevError
from tools.dev.suites import Counts, Suite, junit_counts

pytestmark = pytest.mark.usefixtures("without_webgpu")


def suite(outcome, **options):
    def run(_):
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    return Suite("", run, **options)


KNOWN = {
    "devices": suite(Counts(passed=2), targets=targets.ALL),
    "host": suite(Counts(passed=1), targets=["cpu"]),
    "style": suite(Counts(passed=1)),
    "slow": suite(Counts(passed=1), default=False),
}


def planned(names=(), on=None):
    return [str(step) for step in planning.plan("suite", KNOWN, names, on)]


def last_line(capsys):
    return capsys.readouterr().out.splitlines()[-1]


def test_the_default_run_leaves_out_real_gpus_and_optional_suites():
    devices = ["devices on cpu", "devices on webgpu", "devices on cuda-sim"]
    assert planned() == [*devices, "host on cpu", "style"]
    assert planned(["slow"]) == ["slow"]


def test_a_target_selects_the_suites_that_run_on_it():
    assert planned(on="cuda") == ["devices on cuda"]
    with pytest.raises(DevError, match="host does not run on cuda, only on cpu"):
        planned(["host"], on="cuda")


def test_an_unknown_suite_lists_the_known_ones():
    with pytest.raises(DevError, match="there are: devices, host, style, slow"):
        planned(["hots"])


def test_a_missing_device_is_skipped_with_its_reason(capsys):
    assert testing.run(KNOWN, ["devices"], None, []) == 0
    output = capsys.readouterr().out
    assert "webgpu cannot be set up: no Vulkan driver" in output
    assert output.endswith("\n4 passed, 0 failed, 1 skipped\n")


def test_a_missing_device_fails_in_ci(capsys, monkeypatch):
    monkeypatch.setenv("CI", "true")
    assert testing.run(KNOWN, ["devices"], None, []) == 1
    assert last_line(capsys) == "4 passed, 1 failed"


def test_a_missing_device_fails_when_it_was_asked_for(capsys):
    assert testing.run(KNOWN, [], "webgpu", []) == 1
    assert last_line(capsys) == "0 passed, 1 failed"


@pytest.mark.parametrize(
    "outcome", [Counts(failed=1), Counts(), DevError("no compiler"), KeyError("a bug")]
)
def test_a_suite_that_fails_or_runs_nothing_fails_the_run_without_ending_it(capsys, outcome):
    known = {"first": suite(outcome), "second": suite(Counts(passed=3))}
    assert testing.run(known, [], None, []) == 1
    assert last_line(capsys) == "3 passed, 1 failed"


def test_reports_are_counted_by_outcome(tmp_path):
    report = tmp_path / "report.xml"
    report.write_text("""<testsuites><testsuite>
        <testcase/> <testcase><system-out/></testcase>
        <testcase><failure/><failure/></testcase> <testcase><error/></testcase>
        <testcase><skipped/></testcase> <testcase status="notrun"/>
        </testsuite></testsuites>""")
    assert junit_counts([report], 1) == Counts(passed=2, failed=2, skipped=2)


def test_a_crash_after_the_last_test_is_a_failure(tmp_path):
    report = tmp_path / "report.xml"
    report.write_text("<testsuite><testcase/></testsuite>")
    assert junit_counts([report], 0) == Counts(passed=1)
    assert junit_counts([report], -11) == Counts(passed=1, failed=1)
