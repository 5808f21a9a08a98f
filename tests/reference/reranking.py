"""The scores of sentence-transformers' CrossEncoder. Argument: the model's folder."""

import json
import sys
from typing import Any

from sentence_transformers import CrossEncoder

LONG = " ".join(f"Berlin had {number} museums once." for number in range(120))
QUERY = "How many people live in Berlin?"
PAIRS = [
    (QUERY, "Berlin has about 3.7 million inhabitants."),
    (QUERY, "Bread needs flour, water and salt."),
    (QUERY, "ベルリンの人口 🙂"),
    (QUERY, " "),
    ("", "No query at all."),
    # Too long: the document, the query, and both in either order.
    (QUERY, LONG),
    (LONG, QUERY),
    (LONG, LONG + " More."),
    (LONG + " More.", LONG),
    (LONG, LONG),
]


def main(folder: str) -> list[dict[str, Any]]:
    model = CrossEncoder(folder, device="cpu")
    scores = model.predict(PAIRS, batch_size=1).tolist()
    return [
        {"query": query, "document": document, "score": score}
        for (query, document), score in zip(PAIRS, scores, strict=True)
    ]


if __name__ == "__main__":
    json.dump(main(*sys.argv[1:]), sys.stdout)
