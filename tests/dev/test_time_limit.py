import os
import shutil
import signal
import subprocess
import sys
import threading
import time

import pytest

from tools.dev import jdk, process, stacks, testing, time_limit
from tools.dev.suites import Counts, Suite

DEADLOCK = """
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <unistd.h>

void lock_twice(void) {
  static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
  pthread_mutex_lock(&mutex);
  printf("%d\\n", getpid());
  fflush(stdout);
  pthread_mutex_lock(&mutex);
}

int main(void) {
  prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
  signal(SIGTERM, SIG_IGN);
  lock_twice();
}
"""
STUCK_JAVA = """
class Stuck {
  static void waitForEver() throws Exception {
    System.out.println("1");
    Thread.currentThread().join();
  }
  public static void main(String[] arguments) throws Exception { waitForEver(); }
}
"""
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")


@pytest.fixture(autouse=True)
def short_grace(monkeypatch):
    monkeypatch.delenv("ORTBIND_TIME_LIMIT", raising=False)
    monkeypatch.setattr(time_limit, "GRACE_SECONDS", 0.5)


@pytest.fixture(scope="module")
def deadlock(tmp_path_factory):
    source = tmp_path_factory.mktemp("native") / "deadlock.c"
    source.write_text(DEADLOCK)
    process.run(["cc", "-pthread", source, "-o", source.with_suffix("")])
    return source.with_suffix("")


def hang_in(command, capsys):
    """Has the limit pass once a program has printed a line, however slow the machine is."""
    statuses = []

    def run(_):
        with subprocess.Popen(command, stdout=subprocess.PIPE) as child:
            child.stdout.readline()
            signal.setitimer(signal.ITIMER_REAL, 0.1)
            # This ends only when every process that has the pipe is gone.
            child.stdout.read()
        statuses.append(child.returncode)
        return Counts(passed=1)

    assert testing.run({"hangs": Suite("", run)}, [], None, []) == 1
    assert statuses == [-signal.SIGKILL]
    return capsys.readouterr().out


@linux_only
@pytest.mark.skipif(not shutil.which("gdb"), reason="needs gdb")
def test_a_native_deadlock_in_a_grandchild_is_ended_with_its_stack(deadlock, capsys):
    output = hang_in(["sh", "-c", f"'{deadlock}'; true"], capsys)
    assert "in lock_twice" in output


@linux_only
def test_without_gdb_the_threads_are_listed(deadlock, capsys, monkeypatch):
    monkeypatch.setenv("PATH", os.devnull)
    output = hang_in([deadlock], capsys)
    assert "install gdb" in output
    assert "(deadlock): state S" in output


def test_a_jvm_shows_its_java_stacks(tmp_path, capsys, monkeypatch):
    (tmp_path / "Stuck.java").write_text(STUCK_JAVA)
    java = jdk.home() / "bin/java"
    monkeypatch.setenv("PATH", os.devnull)
    assert "at Stuck.waitForEver" in hang_in([java, tmp_path / "Stuck.java"], capsys)


def test_a_suite_that_hangs_by_itself_fails_and_the_next_one_runs(capsys):
    known = {
        "hangs": Suite("", lambda _: threading.Event().wait(), minutes=0.001),
        "next": Suite("", lambda _: time.sleep(1) or Counts(passed=3)),
    }
    assert testing.run(known, [], None, []) == 1
    output = capsys.readouterr().out
    assert "stopped after 0.06 s" in output
    assert output.endswith("\n3 passed, 1 failed\n")
    assert stacks.descendants() == []


def test_the_user_can_change_the_limit(monkeypatch):
    assert time_limit.seconds(2) == 120
    monkeypatch.setenv("ORTBIND_TIME_LIMIT", "0")
    assert time_limit.seconds(2) == 0
    monkeypatch.setenv("ORTBIND_TIME_LIMIT", "soon")
    with pytest.raises(process.DevError, match="number of seconds, not 'soon'"):
        time_limit.seconds(2)
