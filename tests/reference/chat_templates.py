"""Published chat templates as transformers renders them. Argument: TRL's wheel, which has them."""

import json
import sys
import zipfile
from datetime import datetime
from pathlib import PurePosixPath
from typing import Any

from jinja2 import TemplateError
from transformers.utils.chat_template_utils import render_jinja_template

NOW = datetime(2026, 2, 3, 4, 5, 6)
TOKENS = {"bos_token": "<s>", "eos_token": "</s>"}
AWKWARD = " \u00a0{{ 6 * 7 }} {% raw %} {# x #} \"a\" 'b' \\n <&> é 🙂\r\n\u2003"
CONVERSATIONS = [
    [("user", "Hello")],
    [("system", "Be brief."), ("user", "Hello"), ("assistant", "Hi."), ("user", "And now?")],
    [("system", AWKWARD), ("user", AWKWARD), ("assistant", AWKWARD), ("user", AWKWARD)],
    [("user", "Why?"), ("assistant", "<think>\nHm.\n</think>\n\nBecause."), ("user", "Oh.")],
    [("system", ""), ("user", ""), ("assistant", ""), ("user", "")],
    [("user", "1"), ("assistant", "false"), ("user", "0"), ("assistant", "[]"), ("user", "None")],
    [("user", "One."), ("user", "Two.")],
]
# Where Java's expression language would answer otherwise.
EXPRESSIONS = [
    "not absent is defined",
    "not 1 == 2",
    "not 'a' in 'abc'",
    "'' == false",
    "'1' == 1",
    "0 == false",
    "none == absent",
    "'a' and 'b'",
    "'' or 'b'",
    "'a' ~ true ~ none ~ absent ~ 1",
    "'a' + absent",
    "'a' + 1",
    "namespace(last=messages | length - 1).last",
    "1 + 2 * 3 % 4",
    "7 // 2",
    "messages[-1].content[1:]",
    "messages[0].content | length > 1",
    "'x' if messages[1:] else 'y'",
    "'x' if false",
    "(0 - 1) % 2",
    "messages[0].content[0] ~ messages[0].content[-1]",
    "messages[0].content | first ~ messages[0].content | last",
    "'🙂a'[1:] ~ 'abc'[:-1] ~ 'abc'[-9:9]",
    "'x' if 'false' and not not 'False' else 'y'",
    "messages[-1].content | upper",
    "messages[0].role in ['user', 'assistant']",
]
STATEMENTS = [
    "{% for c in messages[0].content %}{{ c }},{% endfor %}",
    "{% for key in messages[0] %}{{ key }}{% endfor %}",
    "{% for key, value in messages[0].items() %}{{ key }}={{ value }}{% endfor %}",
    "{% for m in messages %}{% if loop.first %}{% set a = 1 %}{% endif %}[{{ a }}]{% endfor %}",
    "{% for m in messages %}{% if m.content %}y{% elif 'false' %}n{% endif %}{% endfor %}",
    "{% for m in messages %}{% if loop.index0 %}{% break %}{% endif %}{{ m.role }}{% endfor %}",
    "{% for m in messages %}{% if loop.first %}{% continue %}{% endif %}{{ m.role }}{% endfor %}",
    "{% for m in messages %}{{ loop.revindex }}{{ loop.revindex0 }}{{ loop.length }}{% endfor %}",
]


def render(template: str, messages: list[dict[str, str]]) -> str | None:
    """The prompt, or nothing if the template refuses the conversation."""
    try:
        prompts, _ = render_jinja_template(
            [messages],
            chat_template=template,
            add_generation_prompt=True,
            strftime_now=NOW.strftime,
            **TOKENS,
        )
    except (TemplateError, TypeError):
        return None
    return str(prompts[0])


def main(wheel: str) -> dict[str, Any]:
    with zipfile.ZipFile(wheel) as archive:
        names = [name for name in archive.namelist() if name.endswith(".jinja")]
        sources = {PurePosixPath(name).stem: archive.read(name).decode() for name in names}
    sources |= {text: "{{ " + text + " }}" for text in EXPRESSIONS}
    sources |= {text: text for text in STATEMENTS}
    conversations = [
        [{"role": role, "content": content} for role, content in turns] for turns in CONVERSATIONS
    ]
    templates = [
        {"name": name, "source": source, "prompts": [render(source, c) for c in conversations]}
        for name, source in sorted(sources.items())
        # Not TRL's own variants, nor those that take no text: a chat refuses them when it opens.
        if not name.endswith("_training") and name not in ("idefics2", "idefics3", "smolvlm")
    ]
    return {"tokens": TOKENS, "conversations": conversations, "templates": templates}


if __name__ == "__main__":
    json.dump(main(*sys.argv[1:]), sys.stdout)
