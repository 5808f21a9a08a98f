"""Sentence embeddings. Arguments: the model's folder, and a file with a sentence on each line."""

import json
import sys
from pathlib import Path

import numpy as np
import onnxruntime
from tokenizers import Tokenizer

AWKWARD = ["Ça coûte 5 € à Zürich 🙂", "東京の天気", "a", "word " * 510]


def main(folder, file):
    tokenizer = Tokenizer.from_file(f"{folder}/tokenizer.json")
    tokenizer.no_padding()
    tokenizer.no_truncation()
    session = onnxruntime.InferenceSession(f"{folder}/onnx/model.onnx")

    def embed(text):
        # One text a run, so that no padding is involved.
        ids = np.array([tokenizer.encode(text).ids], np.int64)
        feed = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }
        mean = session.run(["last_hidden_state"], feed)[0][0].mean(axis=0)
        return {"text": text, "vector": (mean / np.linalg.norm(mean)).tolist()}

    sentences = Path(file).read_text(encoding="utf-8").splitlines()
    return {"samples": list(map(embed, sentences)), "awkward": list(map(embed, AWKWARD))}


if __name__ == "__main__":
    json.dump(main(*sys.argv[1:]), sys.stdout)
