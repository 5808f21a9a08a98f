"""The prompts of transformers' apply_chat_template, and greedy answers. Argument: the model."""

import json
import sys
from typing import Any

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

ANSWER_TOKENS = 24
ANSWERED = 2
CONVERSATIONS = [
    [("user", "Count from one to ten.")],
    [("system", "Be brief."), ("user", "Hi"), ("assistant", "Hello!"), ("user", "Name a colour.")],
    [("user", "")],
    [("user", "\n\n  leading and trailing \t\r\n")],
    [("user", "{{ 6 * 7 }} {% if true %}x{% endif %} {# y #} ${1 + 1}")],
    [("user", "Ça coûte 5 € à Zürich 🙂 東京 a < b <|not a token|> \x00")],
]


def main(folder: str) -> list[dict[str, Any]]:
    tokenizer = AutoTokenizer.from_pretrained(folder)
    model = AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32)
    cases = []
    for index, turns in enumerate(CONVERSATIONS):
        messages = [{"role": role, "content": content} for role, content in turns]
        prompt = tokenizer.apply_chat_template(messages, add_generation_prompt=True)
        case = {"messages": messages, "prompt": prompt}
        if index < ANSWERED:
            ids = torch.tensor([prompt])
            mask = torch.ones_like(ids)
            made = model.generate(ids, attention_mask=mask, max_new_tokens=ANSWER_TOKENS)
            case["answer"] = tokenizer.decode(made[0, len(prompt) :], skip_special_tokens=True)
        cases.append(case)
    return cases


if __name__ == "__main__":
    json.dump(main(*sys.argv[1:]), sys.stdout)
