from tools.dev import api

JAVAP = """\
Compiled from "Open.java"
public final class a.Open implements java.lang.AutoCloseable {
  public void close();
}
Compiled from "Hidden.java"
interface a.Hidden {
  public abstract void run();
}
Compiled from "Hidden.java"
public interface a.Hidden$Inner {
  public abstract void run();
}
"""


def test_only_what_users_can_reach_is_api():
    assert api.read_javap(JAVAP) == {
        "a.Open: public final class a.Open implements java.lang.AutoCloseable",
        "a.Open: public void close()",
    }


def test_recording_again_does_not_forgive_a_change(tmp_path):
    record = tmp_path / "c.txt"
    api.extend(record, {"f(int)", "g()"})
    assert api.problems(record, {"f(int)", "g()"}) == []
    changed = {"f(long)", "g()"}
    assert api.problems(record, changed) == [
        "removed or changed: f(int)",
        "not yet recorded: f(long)",
    ]
    api.extend(record, changed)
    assert api.problems(record, changed) == ["removed or changed: f(int)"]
