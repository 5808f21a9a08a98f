"""Silero VAD's probability for each chunk. Arguments: the model and a WAV file."""

import json
import sys

import numpy as np
import onnxruntime

from tests.reference import audio

CHUNK = 512
CONTEXT = 64


def main(model, recording):
    session = onnxruntime.InferenceSession(model)
    samples = audio.read(recording)
    samples = np.pad(samples, (CONTEXT, -len(samples) % CHUNK))
    state = np.zeros((2, 1, 128), np.float32)
    probabilities = []
    for start in range(CONTEXT, len(samples), CHUNK):
        feed = {
            "input": samples[None, start - CONTEXT : start + CHUNK],
            "state": state,
            "sr": np.array(audio.RATE, np.int64),
        }
        probability, state = session.run(["output", "stateN"], feed)
        probabilities.append(probability.item())
    return {"probabilities": probabilities}


if __name__ == "__main__":
    json.dump(main(*sys.argv[1:]), sys.stdout)
