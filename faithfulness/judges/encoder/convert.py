"""Rewrites a sentence-transformers BERT for CTranslate2, in 8-bit integers, without PyTorch."""

import json
import shutil
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import load_file
from tokenizers import Tokenizer

DESCRIPTION = (
    "config.json",
    "config_sentence_transformers.json",
    "modules.json",
    "sentence_bert_config.json",
    "1_Pooling/config.json",
)
CONTENT = ("tokenizer.json", "model.safetensors")


def is_convertible(folder: Path) -> bool:
    return describes_plain_bert(folder) and all((folder / name).exists() for name in CONTENT)


def describes_plain_bert(folder: Path) -> bool:
    """A BERT with mean pooling, and nothing else that changes its vectors."""
    config, usage, modules, limits, pooling = (_read(folder / name) for name in DESCRIPTION)
    return (
        config.get("architectures") == ["BertModel"]
        and config.get("hidden_act") == "gelu"
        and config.get("position_embedding_type", "absolute") == "absolute"
        and {module["type"].rpartition(".")[2] for module in modules} - {"Normalize"}
        == {"Transformer", "Pooling"}
        and [mode for mode, on in pooling.items() if on is True and mode != "include_prompt"]
        == ["pooling_mode_mean_tokens"]
        and "max_seq_length" in limits
        and not limits.get("do_lower_case")
        and not usage.get("default_prompt_name")
    )


def convert(source: Path, target: Path) -> None:
    """Makes the folder `target`, which appears whole or not at all. One process at a time may call this."""
    unfinished = target.with_name(f"{target.name}.unfinished")
    shutil.rmtree(unfinished, ignore_errors=True)
    unfinished.mkdir()

    tokenizer = Tokenizer.from_file(str(source / "tokenizer.json"))
    tokenizer.enable_truncation(_read(source / "sentence_bert_config.json")["max_seq_length"])
    tokenizer.no_padding()
    tokenizer.save(str(unfinished / "tokenizer.json"), pretty=False)

    model = _model(_read(source / "config.json"), load_file(source / "model.safetensors"))
    model.validate()
    model.optimize("int8")
    model.save(str(unfinished))
    shutil.rmtree(target, ignore_errors=True)
    unfinished.rename(target)


def _model(config: dict[str, Any], weights: dict[str, Any]) -> Any:
    from ctranslate2 import specs  # It imports PyTorch wherever that is installed.

    def linear(layer: Any, *names: str) -> None:
        layer.weight = np.concatenate([weights[f"{name}.weight"] for name in names])
        layer.bias = np.concatenate([weights[f"{name}.bias"] for name in names])

    def norm(layer: Any, name: str) -> None:
        layer.gamma, layer.beta = weights[f"{name}.LayerNorm.weight"], weights[f"{name}.LayerNorm.bias"]

    encoder = specs.TransformerEncoderSpec(
        config["num_hidden_layers"],
        config["num_attention_heads"],
        pre_norm=False,
        activation=specs.Activation.GELU,
        layernorm_embedding=True,
    )
    encoder.scale_embeddings = False
    encoder.embeddings[0].weight = weights["embeddings.word_embeddings.weight"]
    # Every token is of the first type, so that type's vector can ride on the positions.
    encoder.position_encodings.encodings = (
        weights["embeddings.position_embeddings.weight"]
        + weights["embeddings.token_type_embeddings.weight"][0]
    )
    norm(encoder.layernorm_embedding, "embeddings")
    for number, layer in enumerate(encoder.layer):
        name, attention = f"encoder.layer.{number}", layer.self_attention
        linear(attention.linear[0], *(f"{name}.attention.self.{part}" for part in ("query", "key", "value")))
        linear(attention.linear[1], f"{name}.attention.output.dense")
        norm(attention.layer_norm, f"{name}.attention.output")
        linear(layer.ffn.linear_0, f"{name}.intermediate.dense")
        linear(layer.ffn.linear_1, f"{name}.output.dense")
        norm(layer.ffn.layer_norm, f"{name}.output")

    model = specs.TransformerEncoderModelSpec(encoder)
    model.config.layer_norm_epsilon = config["layer_norm_eps"]
    # CTranslate2 is given numbers, never words, but wants a name for each.
    model.register_vocabulary([str(number) for number in range(config["vocab_size"])])
    model.config.unk_token = "0"
    return model


def _read(path: Path) -> Any:
    return json.loads(path.read_bytes()) if path.exists() else {}
