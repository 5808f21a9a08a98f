import json

import pytest

from tools.dev import api, api_of_command

HELP = """\
POSITIONALS:
  MODEL REQUIRED              A file

OPTIONS:
  -h,     --help              Print this
          --input NAME=FILE ...\x20
                              An input, unlike
                              --runs
          --runs N            How many
"""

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


@pytest.fixture
def private_folders():
    """Turns that fixture off: these tests use the real libclang and Rakudo."""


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


def lost(tmp_path, before, after):
    """The recorded lines that the check misses in a later version."""
    record = tmp_path / "record.txt"
    api.extend(record, before)
    api.extend(record, after)
    return [line.removeprefix("removed or changed: ") for line in api.problems(record, after)]


def test_a_change_to_the_cpp_api_is_caught_and_a_change_behind_it_is_not(tmp_path):
    def read(text):
        (tmp_path / "api.hpp").write_text(f"namespace ortbind {{ {text} }}")
        return api.of_cpp(tmp_path / "api.hpp")

    before = read("""
        enum class Mode { kFast, kSafe };
        struct Point { int x; int y; };
        namespace detail { void helper(); }
        class Box {
         public:
          Box(int size) : size_(size) {}
          int size() const { return size_; }
          void fill(int value = 0);
          template <class T> T get(int index) const;
          void hide();
         private:
          int size_;
        };""")
    after = read("""
        enum class Mode { kFast, kNew, kSafe };
        struct Point { int y; int x; };
        class Box {
         public:
          Box(int /* renamed */ count);
          [[nodiscard]] int size() const;
          void fill(int value = 1);
          template <class T> T get(int index);
          void added();
         private:
          void hide();
        };
        inline int Box::size() const { return 0; }""")
    assert lost(tmp_path, before, after) == [
        "ortbind::Box: template <class T> T get(int) const",
        "ortbind::Box: void fill(int = 0)",
        "ortbind::Box: void hide()",
        "ortbind::Mode: kSafe = 1",
        "ortbind::Point: field 0: int x",
        "ortbind::Point: field 1: int y",
    ]


def test_a_change_to_the_raku_api_is_caught_and_a_new_option_is_not(tmp_path):
    def read(folder, text):
        (tmp_path / folder).mkdir()
        meta = {"name": "Box", "version": "1", "provides": {"Box": "Box.rakumod"}}
        (tmp_path / folder / "META6.json").write_text(json.dumps(meta))
        (tmp_path / folder / "Box.rakumod").write_text(text)
        return api.of_raku(tmp_path / folder)

    before = read(
        "before",
        """class X::Box is Exception { }
        class X::Box::Full is X::Box { }
        class Box::Internal::Base { method close() { } }
        class Box is Box::Internal::Base {
            method fill(Int $value, :$fast, :$depth = 1) { }
            method get(Int $index) { }
            method !helper() { }
        }""",
    )
    after = read(
        "after",
        """class X::Box is Exception { }
        class X::Box::Full is Exception { }
        class Box {
            method fill(Int $renamed, :$added, :$depth = 2) { }
            method get(Str $index) { }
        }""",
    )
    assert lost(tmp_path, before, after) == [
        "Box: method close()",
        "Box: method fill(Int) takes Any :depth = 1",
        "Box: method fill(Int) takes Any :fast",
        "Box: method get(Int)",
        "X::Box::Full: is X::Box",
    ]


def test_a_changed_flag_is_caught_and_a_changed_description_is_not(tmp_path):
    before = api_of_command.read_help(HELP)
    assert before == {"MODEL REQUIRED", "-h", "--help", "--input NAME=FILE ...", "--runs N"}
    changed = HELP.replace("--runs N         ", "--runs N REQUIRED").replace("An input", "Data")
    assert lost(tmp_path, before, api_of_command.read_help(changed)) == ["--runs N"]


def test_a_json_key_that_is_renamed_or_moved_is_caught(tmp_path):
    before = api_of_command.key_paths({"ports": [{"name": "x"}, {"type": None}], "runs": 1})
    after = api_of_command.key_paths({"ports": [{"name": "y", "runs": 2}]})
    assert lost(tmp_path, set(before), set(after)) == [".ports[].type", ".runs"]
