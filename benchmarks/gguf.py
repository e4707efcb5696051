"""Fetches a SmolLM2 model from the Hugging Face hub and rewrites it as the GGUF file that llama.cpp reads.

llama.cpp's own converter needs PyTorch. For this one family the weights only have to be renamed and put
in another order, which takes no library.
"""

import json
import os
import re
import struct
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any, BinaryIO

import requests
from platformdirs import user_cache_path

from backlog_squad.core.errors import UsageError

_FAMILY = re.compile(r"HuggingFaceTB/(SmolLM2-[\w.]+-Instruct)")
_FILES = ("config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors")
_ALIGNMENT = 32
_FLOAT32, _BFLOAT16 = 0, 30
_ORDINARY_TOKEN, _CONTROL_TOKEN = 1, 3
_VALUE_TYPES = {int: (5, "<i"), float: (6, "<f"), bool: (7, "<?")}
_COUNT, _STRING, _ARRAY = 4, 8, 9
_TENSORS = {
    "embed_tokens": "token_embd",
    "norm": "output_norm",
    "input_layernorm": "attn_norm",
    "q_proj": "attn_q",
    "k_proj": "attn_k",
    "v_proj": "attn_v",
    "o_proj": "attn_output",
    "post_attention_layernorm": "ffn_norm",
    "gate_proj": "ffn_gate",
    "up_proj": "ffn_up",
    "down_proj": "ffn_down",
}


def from_hub(name: str, quantizer: Path, environment: dict[str, str]) -> Path:
    """The model at 8 bits, kept in the user's cache folder."""
    if not (known := _FAMILY.fullmatch(name)):
        raise UsageError(
            "Only HuggingFaceTB/SmolLM2-SIZE-Instruct is converted. Give others as a .gguf file."
        )
    model = user_cache_path("backlog-squad", False, ensure_exists=True) / f"{known[1]}-Q8_0.gguf"
    if not model.exists():
        print(f"Fetching {name} into {model}", file=sys.stderr)
        with tempfile.TemporaryDirectory(dir=model.parent) as temporary:
            folder = Path(temporary)
            for file in _FILES:
                _download(name, folder / file)
            convert(folder, folder / "whole.gguf")
            command = [str(quantizer), str(folder / "whole.gguf"), str(folder / "small.gguf"), "Q8_0"]
            ended = subprocess.run(command, capture_output=True, env=environment, check=False)
            if ended.returncode:
                raise UsageError(f"{quantizer} failed:\n{ended.stderr[-800:].decode(errors='replace')}")
            (folder / "small.gguf").replace(model)
    return model


def _download(name: str, target: Path) -> None:
    url = f"{os.environ.get('HF_ENDPOINT') or 'https://huggingface.co'}/{name}/resolve/main/{target.name}"
    with requests.get(url, stream=True, timeout=300) as response, target.open("wb") as file:
        response.raise_for_status()
        file.writelines(response.iter_content(2**20))


def convert(folder: Path, target: Path) -> None:
    config, tokenizer, chat = (json.loads((folder / name).read_bytes()) for name in _FILES[:3])
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    with (folder / "model.safetensors").open("rb") as source, target.open("wb") as output:
        tensors = json.loads(source.read(int.from_bytes(source.read(8), "little")))
        tensors.pop("__metadata__", None)
        start = source.tell()
        _write_header(output, _metadata(config, tokenizer, chat["chat_template"]), tensors)
        for name, tensor in tensors.items():
            first, last = tensor["data_offsets"]
            source.seek(start + first)
            weights = source.read(last - first)
            if len(tensor["shape"]) == 1:
                weights = _widened(weights)
            elif count := heads.get(name.split(".")[-2]):
                weights = _paired(weights, tensor["shape"][0], count)
            output.write(bytes(-output.tell() % _ALIGNMENT) + weights)


def _metadata(config: dict[str, Any], tokenizer: dict[str, Any], template: str) -> dict[str, Any]:
    tokens = {number: text for text, number in tokenizer["model"]["vocab"].items()}
    control = {token["id"] for token in tokenizer["added_tokens"]}
    numbers = range(len(tokens))
    return {
        "general.architecture": "llama",
        "llama.context_length": config["max_position_embeddings"],
        "llama.embedding_length": config["hidden_size"],
        "llama.block_count": config["num_hidden_layers"],
        "llama.feed_forward_length": config["intermediate_size"],
        "llama.attention.head_count": config["num_attention_heads"],
        "llama.attention.head_count_kv": config["num_key_value_heads"],
        "llama.attention.layer_norm_rms_epsilon": config["rms_norm_eps"],
        "llama.rope.freq_base": float(config["rope_theta"]),
        "tokenizer.chat_template": template,
        "tokenizer.ggml.model": "gpt2",
        "tokenizer.ggml.pre": "smollm",
        "tokenizer.ggml.tokens": [tokens[number] for number in numbers],
        "tokenizer.ggml.token_type": [_CONTROL_TOKEN if n in control else _ORDINARY_TOKEN for n in numbers],
        "tokenizer.ggml.merges": tokenizer["model"]["merges"],
        "tokenizer.ggml.bos_token_id": config["bos_token_id"],
        "tokenizer.ggml.eos_token_id": config["eos_token_id"],
        "tokenizer.ggml.add_bos_token": False,
    }


def _write_header(output: BinaryIO, metadata: dict[str, Any], tensors: dict[str, Any]) -> None:
    output.write(b"GGUF" + struct.pack("<IQQ", 3, len(tensors), len(metadata)))
    for key, value in metadata.items():
        kind, content = (_COUNT, struct.pack("<I", value)) if type(value) is int else _typed(value)
        output.write(_text(key) + struct.pack("<I", kind) + content)
    offset = 0
    for name, tensor in tensors.items():
        if tensor["dtype"] != "BF16":
            raise UsageError(f"{name} is {tensor['dtype']}, and only BF16 weights are converted.")
        shape, (first, last) = tensor["shape"], tensor["data_offsets"]
        kind, size = (_FLOAT32, 2 * (last - first)) if len(shape) == 1 else (_BFLOAT16, last - first)
        parts = name.split(".")
        layer = f"blk.{parts[2]}." if parts[1] == "layers" else ""
        output.write(_text(f"{layer}{_TENSORS[parts[-2]]}.weight"))
        output.write(struct.pack(f"<I{len(shape)}QIQ", len(shape), *reversed(shape), kind, offset))
        offset += size + -size % _ALIGNMENT


def _typed(value: Any) -> tuple[int, bytes]:
    if isinstance(value, str):
        return _STRING, _text(value)
    if isinstance(value, list):
        kinds, contents = zip(*map(_typed, value), strict=True)
        return _ARRAY, struct.pack("<IQ", kinds[0], len(value)) + b"".join(contents)
    kind, layout = _VALUE_TYPES[type(value)]
    return kind, struct.pack(layout, value)


def _text(text: str) -> bytes:
    return struct.pack("<Q", len(text.encode())) + text.encode()


def _widened(weights: bytes) -> bytes:
    """A bfloat16 is the upper half of a float32, which llama.cpp needs for the norms."""
    return b"".join(b"\0\0" + weights[at : at + 2] for at in range(0, len(weights), 2))


def _paired(weights: bytes, rows: int, heads: int) -> bytes:
    """Transformers rotates row i of a head with row i + half. llama.cpp rotates neighbours."""
    width, half = len(weights) // rows, rows // heads // 2
    order = (top + i + side for top in range(0, rows, 2 * half) for i in range(half) for side in (0, half))
    return b"".join(weights[row * width : (row + 1) * width] for row in order)
