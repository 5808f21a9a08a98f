"""Greedy decoding with the cache passed by hand. Argument: the model's folder."""

import json
import sys

import numpy as np
import onnxruntime
from transformers import AutoTokenizer

STORY = "Tell a long story about a lighthouse keeper."
QUESTIONS = ["Name a fruit.", "Explain in detail why the sky looks blue at noon.", "What is 2 + 2?"]


def generate(session, prompt, limit, end):
    inputs = {port.name: port.shape for port in session.get_inputs()}
    outputs = [port.name for port in session.get_outputs()]
    cache = {
        name: np.zeros((1, shape[1], 0, shape[3]), np.float32)
        for name, shape in inputs.items()
        if name.startswith("past_key_values")
    }
    tokens = []
    new = prompt
    while len(tokens) < limit:
        total = len(prompt) + len(tokens)
        feed = {
            "input_ids": np.array([new], np.int64),
            "attention_mask": np.ones((1, total), np.int64),
        }
        if "position_ids" in inputs:
            feed["position_ids"] = np.arange(total - len(new), total, dtype=np.int64)[None]
        results = dict(zip(outputs, session.run(outputs, feed | cache), strict=True))
        cache = {name: results[name.replace("past_key_values", "present")] for name in cache}
        new = [int(results["logits"][0, -1].argmax())]
        if new == [end]:
            break
        tokens += new
    return tokens


def main(folder):
    tokenizer = AutoTokenizer.from_pretrained(folder)
    session = onnxruntime.InferenceSession(f"{folder}/model.onnx")

    def answer(question, limit):
        chat = [{"role": "user", "content": question}]
        prompt = tokenizer.apply_chat_template(chat, add_generation_prompt=True)
        tokens = generate(session, prompt, limit, tokenizer.eos_token_id)
        text = tokenizer.decode(tokens)
        return {"question": question, "prompt": prompt, "tokens": tokens, "text": text}

    return {"story": answer(STORY, 64), "batch": [answer(text, 16) for text in QUESTIONS]}


if __name__ == "__main__":
    json.dump(main(*sys.argv[1:]), sys.stdout)
