"""What sentence-transformers makes of some texts, on PyTorch. Argument: the model's folder."""

import json
import sys
from typing import Any

from sentence_transformers import SentenceTransformer

TEXTS = [
    "Copying tensors to the graphics card takes longer than the model itself.",
    "How do I bake bread?",
    "a",
    "",
    " \t\n",
    "  Spaces around it, and a no-break one.\u00a0",
    "Ça coûte 5 € à Zürich 🙂",
    "東京の天気は晴れです",
    "Погода в Москве",
    "الطقس في القاهرة",
    "मौसम अच्छा है",
    "👩‍👩‍👧 🇨🇭",
    "a NUL \x00 and a replacement character \ufffd",
    "typed tokens: [SEP] [CLS] </s> <s>",
    " ".join(f"Sentence number {number} goes on." for number in range(150)),
]
PROMPT = "query: "


def main(folder: str) -> dict[str, Any]:
    model = SentenceTransformer(folder, device="cpu")
    return {
        "max_tokens": model.max_seq_length,
        "texts": TEXTS,
        "vectors": model.encode(TEXTS, batch_size=1).tolist(),
        "prompt": PROMPT,
        "prompted": model.encode(TEXTS, batch_size=1, prompt=PROMPT).tolist(),
    }


if __name__ == "__main__":
    json.dump(main(*sys.argv[1:]), sys.stdout)
