"""Writes WAV files into the folder given, with libsndfile, and what it and soxr make of them.

NAME.f32 has the samples that NAME.wav must give. The JSON that is printed lists the files that must
be read exactly, those that are resampled, and for each bad file some words of its refusal.
"""

import io
import json
import struct
import sys
from pathlib import Path

import numpy as np
import soundfile
import soxr

RATE = 16_000
SUBTYPES = ("PCM_U8", "PCM_16", "PCM_24", "PCM_32", "FLOAT", "DOUBLE", "ULAW", "ALAW")
# With 12,347 Hz there are more phases than filters.
RATES = (8_000, 11_025, 12_347, 22_050, 44_100, 48_000, 192_000)
DATA = 36
# An ID3v2.3 tag with 200 bytes of padding. Its length has seven bits to a byte.
ID3 = b"ID3\3\0\0" + bytes([0, 0, 1, 72]) + bytes(200)


def encode(samples: np.ndarray, rate: int = RATE, subtype: str = "PCM_16", **form: str) -> bytes:
    file = io.BytesIO()
    soundfile.write(file, samples, rate, subtype, **{"format": "WAV", **form})
    return file.getvalue()


def decode(content: bytes) -> tuple[np.ndarray, int]:
    samples, rate = soundfile.read(io.BytesIO(content), always_2d=True)
    return samples.mean(axis=1), rate


def noise(frames: int, channels: int = 1) -> np.ndarray:
    return np.random.default_rng(channels).uniform(-1, 1, (frames, channels))


def patched(content: bytes, offset: int, form: str, *values: int) -> bytes:
    return content[:offset] + struct.pack(form, *values) + content[offset + struct.calcsize(form) :]


def chunk(name: bytes, body: bytes) -> bytes:
    return name + struct.pack("<I", len(body)) + body + bytes(len(body) % 2)


def riff(*chunks: bytes) -> bytes:
    return chunk(b"RIFF", b"WAVE" + b"".join(chunks))


def clean_files() -> dict[str, bytes]:
    files = {
        f"{form}-{subtype}-{channels}": encode(noise(301, channels), RATE, subtype, format=form)
        for form, channels in (("WAV", 1), ("WAV", 2), ("WAVEX", 6), ("RF64", 3))
        for subtype in SUBTYPES
    }
    for subtype in ("ULAW", "ALAW"):
        files[f"every-{subtype}"] = encode(np.zeros(256), RATE, subtype)[:-256] + bytes(range(256))
    return files | {"many-blocks": encode(noise(100_001, 2), RATE, "PCM_24")}


def untidy_files(plain: bytes) -> dict[str, bytes]:
    """Other ways to save the samples of a 16-bit mono file."""
    form, data = plain[12:DATA], plain[DATA:]
    note = chunk(b"LIST", b"odd data!")
    wide = encode(decode(plain)[0], format="RF64")
    files = {
        "extra-chunks": riff(note, form, chunk(b"bext", bytes(602)), note, data, note),
        "no-padding": riff(form, note[:-1], data),
        "data-first": riff(data, form),
        "tag-at-the-end": plain + b"TAG" + bytes(125),
        "tag-at-the-start": ID3 + plain,
        "12-bit": patched(plain, 34, "<H", 12),
        "wrong-riff-length": patched(plain, 4, "<I", 7),
        "only-data-length-unset": patched(plain, DATA + 4, "<I", 0),
        "streamed-with-tags": patched(plain, DATA + 4, "<I", 0x7FFF0000) + note + note,
        "zeros-at-the-end": plain + bytes(30),
        "streamed-rf64": patched(wide, 20, "<QQQ", 0, 0, 0),
    }
    for length in (0, 0x7FFF0000, 0x7FFFF000, 0x7FFFFFFF, 0x80000000, 0xFFFFFFFF):
        whole = patched(plain, 4, "<I", min(length + DATA, 0xFFFFFFFF))
        files[f"streamed-{length:x}"] = patched(whole, DATA + 4, "<I", length) + b"\x01"
    return files


def tones(rate: int, seconds: float) -> np.ndarray:
    """Three that every rate holds, and where there is room one that 16 kHz cannot."""
    time = np.arange(int(rate * seconds)) / rate
    hertz = [tone for tone in (200, 1234, 3000, 9000) if tone < rate / 2]
    return np.sin(2 * np.pi * np.outer(time, hertz)).sum(axis=1) / 4


def bad_files(plain: bytes) -> dict[str, tuple[bytes, str]]:
    form, data = plain[12:DATA], plain[DATA:]
    samples = noise(800) / 2
    floats = encode(samples, RATE, "DOUBLE")
    others = {
        "FLAC": ("FLAC", "PCM_16"),
        "Ogg": ("OGG", "VORBIS"),
        "MP3": ("MP3", "MPEG_LAYER_III"),
        "AIFF": ("AIFF", "PCM_16"),
        "Sun AU": ("AU", "ULAW"),
        "CAF": ("CAF", "PCM_16"),
        "Wave64": ("W64", "PCM_16"),
        "NIST SPHERE": ("NIST", "PCM_16"),
        "IMA ADPCM": ("WAV", "IMA_ADPCM"),
        "Microsoft ADPCM": ("WAV", "MS_ADPCM"),
        "GSM 6.10": ("WAV", "GSM610"),
        "G.721 ADPCM": ("WAV", "G721_32"),
    }
    return {
        **{
            f"other-{number}": (encode(samples, 8000, subtype, format=container), name)
            for number, (name, (container, subtype)) in enumerate(others.items())
        },
        "tagged-mp3": (ID3 + encode(samples, 8000, "MPEG_LAYER_III", format="MP3"), "is MP3"),
        "tagged-flac": (ID3 + encode(samples, format="FLAC"), "is FLAC"),
        "cut-in-tag": (ID3[:50], "an ID3 tag"),
        "big-endian": (encode(samples, endian="BIG"), "RIFX"),
        "nothing": (b"", "it is empty"),
        "text": (b"This is no recording.", "not a WAV file"),
        "cut-in-header": (plain[:30], "truncated"),
        "cut-before-data": (plain[:DATA], 'no "data" chunk'),
        "cut-in-data": (plain[:-3], "truncated"),
        "gigabyte-promised": (patched(plain, DATA + 4, "<I", 1 << 30), "truncated"),
        "recorder-killed": (patched(plain, DATA + 4, "<I", 100), "cut off"),
        "24-in-32": (patched(plain, 32, "<HH", 4, 24), "24 bits in 4 bytes"),
        "no-format": (riff(data), 'no "fmt " chunk'),
        "short-format": (riff(chunk(b"fmt ", b""), data), "cut short"),
        "no-frames": (riff(form, chunk(b"data", b""), chunk(b"LIST", b"a note")), "no samples"),
        "endless-chunks": (riff(form, chunk(b"JUNK", b"") * 10_000, data), "10000 chunks"),
        "no-channels": (patched(plain, 22, "<H", 0), "0 channels"),
        "wrong-frame": (patched(plain, 32, "<H", 4), "do not make 4 bytes"),
        "one-hertz": (patched(plain, 24, "<I", 1), "sample rate, 1 Hz"),
        "64-bit": (patched(plain, 32, "<HH", 8, 64), "64 bits"),
        "nan": (floats[:-8] + struct.pack("<d", np.nan), "sample 799 is not a finite number"),
        "beyond-float32": (floats[:-8] + struct.pack("<d", 1e300), "not a finite number"),
    }


def main(folder: Path) -> dict[str, object]:
    def write(name: str, content: bytes, samples: np.ndarray | None = None) -> None:
        (folder / f"{name}.wav").write_bytes(content)
        if samples is not None:
            samples.astype("<f4").tofile(folder / f"{name}.f32")

    plain = encode(noise(301))
    clean, untidy, bad = clean_files(), untidy_files(plain), bad_files(plain)
    for name, content in clean.items():
        write(name, content, decode(content)[0])
    for name, content in untidy.items():
        write(name, content, decode(plain)[0])
    for rate in RATES:
        # Wide frames, so that even a short file is read in more than one block.
        content = encode(np.tile(tones(rate, 0.1)[:, None], 48), rate, "DOUBLE")
        write(f"rate-{rate}", content, soxr.resample(*decode(content), RATE, "VHQ"))
    for name, (content, _) in bad.items():
        write(name, content)
    return {
        "exact": [*clean, *untidy],
        "resampled": [f"rate-{rate}" for rate in RATES],
        "bad": {name: words for name, (_, words) in bad.items()},
    }


if __name__ == "__main__":
    json.dump(main(Path(sys.argv[1])), sys.stdout)
