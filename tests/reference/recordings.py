"""Writes the test recording in many WAV formats, and prints a classifier's scores for it.

Arguments: the classifier, the recording, and the folder to write to.
"""

import json
import struct
import sys
from pathlib import Path

import numpy as np
import onnxruntime

from tests.reference import audio

PCM, FLOAT, A_LAW, EXTENSIBLE = 1, 3, 6, 0xFFFE


def chunk(tag, body):
    return tag + struct.pack("<I", len(body)) + body + bytes(len(body) % 2)


def wav(data, bits, *, encoding=PCM, channels=1, rate=audio.RATE, extension=b"", extra=b""):
    frame = channels * bits // 8
    header = struct.pack("<HHIIHH", encoding, channels, rate, rate * frame, frame, bits)
    chunks = extra + chunk(b"fmt ", header + extension) + extra + chunk(b"data", data) + extra
    return chunk(b"RIFF", b"WAVE" + chunks)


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
    short = speech[8000:12001]
    plain = wav(pcm(short, 16), 16)
    subformat = struct.pack("<HHIH", 22, 24, 4, PCM) + bytes(14)
    return {
        "plain": wav(pcm(speech, 16), 16),
        "44100": wav(pcm(stereo(upsampled(speech, 44100)), 24), 24, channels=2, rate=44100),
        "short": plain,
        "stereo": wav(pcm(stereo(short), 16), 16, channels=2),
        "8-bit": wav(np.round(short * 128 + 128).astype(np.uint8).tobytes(), 8),
        "24-bit": wav(pcm(short, 24), 24),
        "32-bit": wav(pcm(short, 32), 32),
        "float": wav(short.astype("<f4").tobytes(), 32, encoding=FLOAT),
        "double": wav(short.astype("<f8").tobytes(), 64, encoding=FLOAT),
        "extensible": wav(pcm(short, 24), 24, encoding=EXTENSIBLE, extension=subformat),
        "chunks": wav(pcm(short, 16), 16, extra=chunk(b"LIST", b"odd data!")),
        "piped": plain[:4] + bytes(4) + plain[8:40] + bytes(4) + plain[44:],
        "text": b"This is no recording.",
        "a-law": wav(bytes(100), 8, encoding=A_LAW),
        "header": plain[:36],
        "empty": wav(b"", 16),
        "nan": wav(struct.pack("<ff", 0, float("nan")), 32, encoding=FLOAT),
    }


def main(model, recording, folder):
    speech = audio.read(recording)
    for name, content in files(speech).items():
        Path(folder, f"{name}.wav").write_bytes(content)
    (scores,) = onnxruntime.InferenceSession(model).run(None, {"samples": speech[None]})
    return {"scores": scores[0].tolist()}


if __name__ == "__main__":
    json.dump(main(*sys.argv[1:]), sys.stdout)
