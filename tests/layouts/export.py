"""Exports one tiny model with random weights: `python export.py NAME FOLDER`.

Run it with the Python of that model's exporter. The weights are larger than a new model's, so that
every token and position changes the logits.
"""

import runpy
import sys
import tempfile
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import tokenizers
import torch
import transformers

DECODER = {
    # The builder takes any layer of this width for the one that gives the logits.
    "vocab_size": 48,
    "hidden_size": 64,
    "intermediate_size": 64,
    "num_hidden_layers": 2,
    "num_attention_heads": 4,
    "num_key_value_heads": 2,
    "max_position_embeddings": 64,
    "initializer_range": 0.2,
    "pad_token_id": 0,
    "bos_token_id": 1,
    "eos_token_id": 2,
}


def llama() -> Any:
    return transformers.LlamaForCausalLM(transformers.LlamaConfig(**DECODER))


def gemma3() -> Any:
    """Five layers with a window of four tokens, then one that sees everything."""
    settings = {**DECODER, "num_hidden_layers": 6, "head_dim": 16, "sliding_window": 4}
    config = transformers.Gemma3TextConfig(**settings)
    return transformers.Gemma3ForCausalLM(config)


def lfm2() -> Any:
    config = transformers.Lfm2Config(**DECODER, layer_types=["conv", "full_attention"])
    return transformers.Lfm2ForCausalLM(config)


def qwen2_5_vl() -> Any:
    rope = {"rope_type": "default", "rope_theta": 10000.0, "mrope_section": [2, 3, 3]}
    vision = {"depth": 1, "hidden_size": 8, "intermediate_size": 16, "num_heads": 2}
    config = transformers.Qwen2_5_VLConfig(
        text_config={**DECODER, "rope_parameters": rope},
        vision_config={**vision, "out_hidden_size": 64},
    )
    return transformers.Qwen2_5_VLForConditionalGeneration(config)


def gpt2() -> Any:
    sizes = {"n_embd": 16, "n_layer": 2, "n_head": 2, "n_positions": 64, "vocab_size": 64}
    config = transformers.GPT2Config(**sizes, initializer_range=0.2, bos_token_id=1, eos_token_id=2)
    return transformers.GPT2LMHeadModel(config)


def t5() -> Any:
    sizes = {"d_model": 16, "d_kv": 8, "d_ff": 16, "num_layers": 2, "num_heads": 2}
    config = transformers.T5Config(**sizes, vocab_size=64, decoder_start_token_id=0)
    return transformers.T5ForConditionalGeneration(config)


def whisper() -> Any:
    sizes = {"layers": 2, "attention_heads": 2, "ffn_dim": 16}
    halves = {f"{half}_{key}": sizes[key] for half in ("encoder", "decoder") for key in sizes}
    tokens = {"pad_token_id": 0, "bos_token_id": 1, "eos_token_id": 2, "decoder_start_token_id": 1}
    config = transformers.WhisperConfig(
        **halves, **tokens, d_model=16, vocab_size=64, init_std=0.2, begin_suppress_tokens=None
    )
    return transformers.WhisperForConditionalGeneration(config)


def flatten_gemma3_config() -> None:
    """The builder reads Gemma 3's rotary settings where transformers 4 kept them."""
    from builders import Gemma3Model  # It is on the path only by now.

    construct = Gemma3Model.__init__

    def construct_flat(self: Any, config: Any, *others: Any) -> None:
        layers = config.rope_parameters
        config.rope_local_base_freq = layers["sliding_attention"]["rope_theta"]
        config.rope_parameters = layers["full_attention"]
        construct(self, config, *others)

    Gemma3Model.__init__ = construct_flat


def with_builder(source: str, folder: str, *options: str) -> None:
    # The builder fails without a tokenizer to copy.
    words = tokenizers.Tokenizer(tokenizers.models.WordLevel({"?": 0}, unk_token="?"))
    transformers.PreTrainedTokenizerFast(tokenizer_object=words).save_pretrained(source)
    # As a script, because importing its package would load the generation library too.
    package = find_spec("onnxruntime_genai")
    assert package is not None and package.origin is not None
    scripts = Path(package.origin).parent / "models"
    files = ["--input", source, "--output", folder, "--cache_dir", f"{source}/cache"]
    target = ["--precision", "fp32", "--execution_provider", "cpu"]
    sys.path.insert(0, str(scripts))
    flatten_gemma3_config()
    sys.argv = ["builder", *files, *target, "--extra_options", "hf_token=false", *options]
    runpy.run_path(str(scripts / "builder.py"), run_name="__main__")


def with_optimum(source: str, folder: str, task: str) -> None:
    from optimum.exporters.onnx import main_export  # Only one Python has it.

    main_export(source, folder, task=f"{task}-with-past", do_validation=False)


MODELS: dict[str, tuple[Callable[[], Any], Callable[..., None], list[str]]] = {
    "builder-llama": (llama, with_builder, []),
    "builder-gemma3": (gemma3, with_builder, []),
    "builder-lfm2": (lfm2, with_builder, []),
    "builder-qwen2.5-vl": (qwen2_5_vl, with_builder, ["exclude_embeds=true"]),
    "optimum-llama": (llama, with_optimum, ["text-generation"]),
    "optimum-gpt2": (gpt2, with_optimum, ["text-generation"]),
    "optimum-t5": (t5, with_optimum, ["text2text-generation"]),
    "optimum-whisper": (whisper, with_optimum, ["automatic-speech-recognition"]),
}


def main(name: str, folder: str) -> None:
    make, export, arguments = MODELS[name]
    torch.manual_seed(0)
    with tempfile.TemporaryDirectory() as source:
        make().save_pretrained(source)
        export(source, folder, *arguments)


if __name__ == "__main__":
    main(*sys.argv[1:])
