"""Whisper's features and greedy tokens. Arguments: the model's folder and a WAV file."""

import json
import sys

import numpy as np
import onnxruntime
from transformers import AutoFeatureExtractor, AutoTokenizer

from tests.reference import audio

PROMPT = ["<|startoftranscript|>", "<|en|>", "<|transcribe|>", "<|notimestamps|>"]
MAX_TOKENS = 448


def decode(decoder, encoded, prompt, end):
    outputs = [port.name for port in decoder.get_outputs()]
    cache = {
        port.name: np.zeros((1, port.shape[1], 0, port.shape[3]), np.float32)
        for port in decoder.get_inputs()
        if port.name.startswith("past_key_values")
    }
    tokens = []
    new = prompt
    while len(prompt) + len(tokens) < MAX_TOKENS:
        feed = {
            "input_ids": np.array([new], np.int64),
            "encoder_hidden_states": encoded,
            "use_cache_branch": np.array([bool(tokens)]),
        }
        results = dict(zip(outputs, decoder.run(outputs, feed | cache), strict=True))
        for name in cache:
            # Only the first run computes the cross-attention half.
            if ".decoder." in name or not tokens:
                cache[name] = results[name.replace("past_key_values", "present")]
        new = [int(results["logits"][0, -1].argmax())]
        if new == [end]:
            break
        tokens += new
    return tokens


def main(folder, recording):
    extractor = AutoFeatureExtractor.from_pretrained(folder)
    tokenizer = AutoTokenizer.from_pretrained(folder)
    encoder = onnxruntime.InferenceSession(f"{folder}/encoder_model.onnx")
    decoder = onnxruntime.InferenceSession(f"{folder}/decoder_model_merged.onnx")
    prompt = tokenizer.convert_tokens_to_ids(PROMPT)

    def transcribe(samples):
        features = extractor(samples, sampling_rate=audio.RATE, return_tensors="np").input_features
        encoded = encoder.run(None, {"input_features": features})[0]
        tokens = decode(decoder, encoded, prompt, tokenizer.eos_token_id)
        return {
            "samples": len(samples),
            "features": features.ravel().tolist(),
            "tokens": tokens,
            "text": tokenizer.decode(tokens, clean_up_tokenization_spaces=False),
        }

    samples = audio.read(recording)
    return {"whole": transcribe(samples), "ending": transcribe(samples[-5 * audio.RATE :])}


if __name__ == "__main__":
    json.dump(main(*sys.argv[1:]), sys.stdout)
