"""Writes the test recording at two rates, and prints a classifier's scores for it.

Arguments: the classifier, the recording, and the folder to write to.
"""

import io
import json
import sys
import wave
from pathlib import Path

import numpy as np
import onnxruntime

from tests.reference import audio


def wav(data, bits, *, channels=1, rate=audio.RATE):
    file = io.BytesIO()
    with wave.open(file, "wb") as recording:
        recording.setparams((channels, bits // 8, rate, 0, "NONE", ""))
        recording.writeframes(data)
    return file.getvalue()


def pcm(samples, bits):
    whole = np.round(samples.astype(np.float64) * 2 ** (bits - 1)).astype("<i4")
    return whole.reshape(-1, 1).view(np.uint8)[:, : bits // 8].tobytes()


def stereo(samples):
    """Two different channels whose mean is the samples."""
    return np.stack([samples + 1 / 64, samples - 1 / 64], axis=1)


def upsampled(samples, rate):
    count = len(samples) * rate // audio.RATE
    return np.fft.irfft(np.fft.rfft(samples), count) * count / len(samples)


def files(speech):
    return {
        "plain": wav(pcm(speech, 16), 16),
        "44100": wav(pcm(stereo(upsampled(speech, 44100)), 24), 24, channels=2, rate=44100),
    }


def main(model, recording, folder):
    speech = audio.read(recording)
    for name, content in files(speech).items():
        Path(folder, f"{name}.wav").write_bytes(content)
    (scores,) = onnxruntime.InferenceSession(model).run(None, {"samples": speech[None]})
    return {"scores": scores[0].tolist()}


if __name__ == "__main__":
    json.dump(main(*sys.argv[1:]), sys.stdout)
