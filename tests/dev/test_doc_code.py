import pytest

from tools.dev.doc_code import blocks
from tools.dev.process import DevError

PAGE = """\
<!-- test on=cuda-sim model.onnx=identity
before();
...
after();
-->
```java
shown();
```
```output
7
```
<!-- a comment that is not ours -->
1. In a list:
   ```raku
   say 1;
   ```
```sh
not tested
```
<!-- test compile-only -->
```cpp
only_compiled();
```
"""


def test_a_comment_prepares_only_the_block_after_it():
    java, raku, cpp = blocks.parse("page.md", PAGE)
    assert java.code.split() == ["before();", "shown();", "after();"]
    assert (java.line, java.target, java.output) == (6, "cuda-sim", "7\n")
    assert java.files == {"model.onnx": "identity"}
    assert (raku.code, raku.target, raku.output, raku.runs) == ("say 1;\n", "cpu", None, True)
    assert (cpp.code, cpp.runs) == ("only_compiled();\n", False)


@pytest.mark.parametrize("page", ["```c++\nf();\n```", "<!-- test skip -->\n```java\nf();\n```"])
def test_no_block_escapes_by_a_slip(page):
    with pytest.raises(DevError, match=r"page\.md:\d"):
        blocks.parse("page.md", page)
