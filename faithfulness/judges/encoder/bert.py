"""The default encoder's architecture, run on PyTorch alone.

It gives the vectors of sentence-transformers without its seconds of imports, reads only the rows of the
vocabulary that are used, and computes in bfloat16 on processors that have it.
"""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors.torch import load_file
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

_BATCH_TOKENS = 1024  # Few enough for a layer's activations to stay in the processor's cache.
_CHARACTERS_A_TOKEN = 32  # More than any token holds: text past this many would be tokenized only to be cut.
_VOCABULARY = "embeddings.word_embeddings.weight"


def is_mean_pooled_bert(folder: Path) -> bool:
    """Whether `MeanPooledBert` computes just what this folder describes."""
    config = _read(folder / "config.json")
    limits = _read(folder / "sentence_bert_config.json")
    pooling = _read(folder / "1_Pooling/config.json")
    modules = {module["type"].rpartition(".")[2] for module in _read(folder / "modules.json")}
    return (
        config.get("architectures") == ["BertModel"]
        and config.get("hidden_act") == "gelu"
        and config.get("position_embedding_type", "absolute") == "absolute"
        and modules - {"Normalize"} == {"Transformer", "Pooling"}
        and [mode for mode, on in pooling.items() if on is True and mode != "include_prompt"]
        == ["pooling_mode_mean_tokens"]
        and "max_seq_length" in limits
        and not limits.get("do_lower_case")
        and not _read(folder / "config_sentence_transformers.json").get("default_prompt_name")
        and all((folder / name).exists() for name in ("model.safetensors", "tokenizer.json"))
    )


class MeanPooledBert:
    def __init__(self, folder: Path) -> None:
        self._config = _read(folder / "config.json")
        self._max_tokens = _read(folder / "sentence_bert_config.json")["max_seq_length"]
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.enable_truncation(self._max_tokens)
        self._tokenizer.no_padding()

        self._device = torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
        # Without these instructions bfloat16 is emulated, and slower than float32.
        native = self._device.type == "cpu" and torch.cpu.get_capabilities().get("avx512_bf16")
        self._dtype = torch.bfloat16 if native else torch.float32
        weights = load_file(folder / "model.safetensors")
        self._vocabulary = weights.pop(_VOCABULARY)  # Most of the file. It stays mapped, not copied.
        self._weights = {name: weight.to(self._device, self._dtype) for name, weight in weights.items()}

    @torch.inference_mode()
    def __call__(self, texts: list[str]) -> NDArray[np.float32]:
        cut = [text[: self._max_tokens * _CHARACTERS_A_TOKEN] for text in texts]
        tokens = [encoding.ids for encoding in self._tokenizer.encode_batch_fast(cut)]
        vectors = torch.empty(len(texts), self._config["hidden_size"])
        for batch in _batches([len(ids) for ids in tokens]):
            padded = pad_sequence(
                [torch.tensor(tokens[i]) for i in batch], batch_first=True, padding_value=-1
            )
            vectors[batch] = self._pooled(padded).cpu()
        return functional.normalize(vectors).numpy()

    def _pooled(self, ids: Tensor) -> Tensor:
        real = (ids >= 0).to(self._device)
        states = self._norm(
            "embeddings",
            self._vocabulary[ids].to(self._device, self._dtype)
            + self._weights["embeddings.position_embeddings.weight"][: ids.shape[1]]
            + self._weights["embeddings.token_type_embeddings.weight"][0],
        )
        for number in range(self._config["num_hidden_layers"]):
            states = self._layer(f"encoder.layer.{number}", states, real)
        return (states.float() * real[..., None]).sum(1)

    def _layer(self, name: str, states: Tensor, real: Tensor) -> Tensor:
        query, key, value = (
            self._linear(f"{name}.attention.self.{part}", states)
            .view(*real.shape, self._config["num_attention_heads"], -1)
            .transpose(1, 2)
            .float()  # Attention over a few dozen tokens is quicker in float32.
            for part in ("query", "key", "value")
        )
        heads = functional.scaled_dot_product_attention(query, key, value, real[:, None, None])
        attended = self._linear(f"{name}.attention.output.dense", heads.transpose(1, 2).flatten(2).to(states))
        states = self._norm(f"{name}.attention.output", states + attended)
        wide = functional.gelu(self._linear(f"{name}.intermediate.dense", states))
        return self._norm(f"{name}.output", states + self._linear(f"{name}.output.dense", wide))

    def _linear(self, name: str, states: Tensor) -> Tensor:
        return functional.linear(states, self._weights[f"{name}.weight"], self._weights[f"{name}.bias"])

    def _norm(self, name: str, states: Tensor) -> Tensor:
        weight, bias = (self._weights[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
        return functional.layer_norm(states, weight.shape, weight, bias, self._config["layer_norm_eps"])


def _batches(lengths: list[int]) -> Iterator[list[int]]:
    """Positions of texts of about one length, so that little work goes into padding."""
    order = sorted(range(len(lengths)), key=lambda i: -lengths[i])
    start = 0
    while start < len(order):
        end = start + max(1, _BATCH_TOKENS // lengths[order[start]])
        yield order[start:end]
        start = end


def _read(path: Path) -> Any:
    return json.loads(path.read_bytes()) if path.exists() else {}
