"""The sides that generate text through onnxruntime-genai, or as clients of llama.cpp's server.

tools/dev/benchmarks/_generation.py describes the requests.
"""

import http.client
import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import numpy as np
import onnxruntime_genai as genai

from bench.python_peer import Array, Settings, main


class Request(NamedTuple):
    prompt: list[int]
    new_tokens: int


class Generating:
    def __init__(self, settings: Settings) -> None:
        prompts, answers = (map(int, settings[key].split(",")) for key in ("prompts", "answers"))
        self.kinds = list(zip(prompts, answers, strict=True))
        self.requests = [self.request(number) for number in range(int(settings["requests"]))]
        self.answers: list[list[int]] = []

    def request(self, number: int) -> Request:
        length, new_tokens = self.kinds[number % len(self.kinds)]
        return Request(
            [100 + (7919 * number + 1543 * i) % 40000 for i in range(length)], new_tokens
        )

    def result(self) -> Array:
        if list(map(len, self.answers)) != [request.new_tokens for request in self.requests]:
            raise ValueError("an answer does not have the length that was asked for")
        return np.array([answer[:4] for answer in self.answers[: len(self.kinds)]])


class GenAi(Generating):
    """Static batches of `batch` requests, each with just the room that it needs."""

    # An end token that the model never chooses, so that each answer has its full length.
    UNUSED_TOKEN = 16

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.batch = int(settings["batch"])
        config = genai.Config(str(Path(settings["model"]).parent))
        decoder = {"session_options": {"intra_op_num_threads": 1}}
        ends = {"eos_token_id": [self.UNUSED_TOKEN], "pad_token_id": self.UNUSED_TOKEN}
        config.overlay(json.dumps({"model": {"decoder": decoder, **ends}}))
        self.model = genai.Model(config)

    def step(self) -> None:
        self.answers = []
        for first in range(0, len(self.requests), self.batch):
            self.answers += self.answer(self.requests[first : first + self.batch])

    def answer(self, batch: list[Request]) -> list[list[int]]:
        width = max(len(request.prompt) for request in batch)
        steps = max(request.new_tokens for request in batch)
        options = genai.GeneratorParams(self.model)
        options.set_search_options(batch_size=len(batch), max_length=width + steps, do_sample=False)
        generator = genai.Generator(self.model, options)
        rows = [prompt + [self.UNUSED_TOKEN] * (width - len(prompt)) for prompt, _ in batch]
        generator.append_tokens(np.array(rows, np.int32))
        for _ in range(steps):
            generator.generate_next_token()
        return [
            generator.get_sequence(row)[width : width + request.new_tokens].tolist()
            for row, request in enumerate(batch)
        ]


class LlamaClients(Generating):
    """Each of 16 callers takes the next request once it has its answer."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.port = int(settings["port"])
        self.callers = ThreadPoolExecutor(16)

    def step(self) -> None:
        self.answers = list(self.callers.map(self.answer, self.requests))

    def answer(self, request: Request) -> list[int]:
        body = {
            "prompt": request.prompt,
            "n_predict": request.new_tokens,
            "samplers": ["top_k"],
            "top_k": 1,
            "ignore_eos": True,
            "cache_prompt": False,
            "return_tokens": True,
        }
        connection = http.client.HTTPConnection("127.0.0.1", self.port)
        connection.request("POST", "/completion", json.dumps(body))
        reply = json.load(connection.getresponse())
        connection.close()
        if "error" in reply:
            raise ValueError(reply["error"])
        return list(reply["tokens"])


if __name__ == "__main__":
    main({"genai": GenAi, "llama": LlamaClients})
