"""Converts the small chat models that are published as safetensors only."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gguf
import numpy as np

from chatmemory.errors import ModelError
from chatmemory.llama.store import Fetch
from chatmemory.llama.weights import Weights, add_weights, read_weights, write

# For each repository: llama.cpp's names for its architecture and its pre-tokenizer.
CONVERTIBLE = {
    "ibm-granite/granite-4.0-350m": (gguf.MODEL_ARCH.GRANITE, "dbrx"),
    "HuggingFaceTB/SmolLM2-135M-Instruct": (gguf.MODEL_ARCH.LLAMA, "smollm"),
}


def convert_chat_model(repo: str, fetch: Fetch, target: Path) -> None:
    if repo not in CONVERTIBLE:
        raise ModelError(f"LLM_MODEL must name a GGUF file, as in {repo}/FILE.gguf.")
    architecture, pre_tokenizer = CONVERTIBLE[repo]
    config = json.loads(fetch("config.json").read_bytes())
    writer = gguf.GGUFWriter(target, gguf.MODEL_ARCH_NAMES[architecture])
    _add_shape(writer, config)
    if architecture == gguf.MODEL_ARCH.GRANITE:
        writer.add_attention_scale(config["attention_multiplier"])
        writer.add_embedding_scale(config["embedding_multiplier"])
        writer.add_residual_scale(config["residual_multiplier"])
        writer.add_logit_scale(config["logits_scaling"])
    _add_tokenizer(writer, fetch, pre_tokenizer)
    names = gguf.get_tensor_name_map(architecture, config["num_hidden_layers"])
    for name, weights in _as_llama(read_weights(fetch("model.safetensors")), config):
        add_weights(writer, f"{names[name.removesuffix('.weight')]}.weight", weights)
    write(writer)


def _add_shape(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])


def _add_tokenizer(writer: gguf.GGUFWriter, fetch: Fetch, pre_tokenizer: str) -> None:
    if "chat_template" not in json.loads(fetch("tokenizer_config.json").read_bytes()):
        fetch("chat_template.jinja")
    path = fetch("tokenizer.json")
    tokenizer = json.loads(path.read_bytes())
    tokens = {index: (text, gguf.TokenType.NORMAL) for text, index in tokenizer["model"]["vocab"].items()}
    for token in tokenizer["added_tokens"]:
        kind = gguf.TokenType.CONTROL if token["special"] else gguf.TokenType.USER_DEFINED
        tokens[token["id"]] = token["content"], kind
    texts, kinds = zip(*(tokens[index] for index in range(len(tokens))), strict=True)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(pre_tokenizer)
    writer.add_token_list(texts)
    writer.add_token_types(kinds)
    gguf.SpecialVocab(path.parent, load_merges=True).add_to_gguf(writer, quiet=True)


def _as_llama(tensors: Iterator[tuple[str, Weights]], config: dict[str, Any]) -> Iterator[tuple[str, Weights]]:
    for name, weights in tensors:
        if "q_proj" in name:
            yield name, _interleaved(weights, config["num_attention_heads"])
        elif "k_proj" in name:
            yield name, _interleaved(weights, config["num_key_value_heads"])
        elif "shared_mlp.input_linear" in name:
            for part, half in zip(("mlp.gate_proj", "mlp.up_proj"), np.split(weights, 2), strict=True):
                yield name.replace("shared_mlp.input_linear", part), half
        else:
            yield name.replace("shared_mlp.output_linear", "mlp.down_proj"), weights


def _interleaved(weights: Weights, heads: int) -> Weights:
    """Transformers rotates the two halves of a head against each other; llama.cpp rotates neighbouring rows."""
    return weights.reshape(heads, 2, -1, weights.shape[1]).swapaxes(1, 2).reshape(weights.shape)
