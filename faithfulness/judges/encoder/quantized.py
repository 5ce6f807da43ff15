"""Runs a model that `convert.py` wrote."""

import ctypes
import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import cast

import ctranslate2
import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

_BATCH_TOKENS = 512  # Few enough for a layer's activations to stay in the processor's cache.
_CHARACTERS_A_TOKEN = 32  # More than any token holds: text past this many would be tokenized only to be cut.
_WORKERS = min(os.cpu_count() or 1, 8)


class QuantizedBert:
    def __init__(self, folder: Path) -> None:
        # The model loads without the GIL, while the tokenizer holds it.
        with ThreadPoolExecutor(1) as beside:
            # A batch to each core: threads that share a batch spend much of it waiting for each other.
            model = beside.submit(ctranslate2.Encoder, str(folder), inter_threads=_WORKERS, intra_threads=1)
            self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._model = model.result()
        self._max_characters = (
            cast(dict[str, int], self._tokenizer.truncation)["max_length"] * _CHARACTERS_A_TOKEN
        )
        # Kept for good: freeing its vocabulary, word by word, would add a quarter of a second to every exit.
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(self._tokenizer))

    def __call__(self, texts: list[str]) -> NDArray[np.float32]:
        encodings = self._tokenizer.encode_batch_fast([text[: self._max_characters] for text in texts])
        tokens = [encoding.ids for encoding in encodings]
        order = sorted(range(len(tokens)), key=lambda i: -len(tokens[i]))
        with ThreadPoolExecutor(_WORKERS) as pool:
            sums = np.concatenate([*pool.map(self._summed, _batches([tokens[i] for i in order]))])
        vectors: NDArray[np.float32] = sums / np.linalg.norm(sums, axis=1, keepdims=True)
        return vectors[np.argsort(order)]

    def _summed(self, batch: list[list[int]]) -> NDArray[np.float32]:
        output = self._model.forward_batch(batch)
        states = np.asarray(output.last_hidden_state)
        return np.array([text[: len(ids)].sum(0) for text, ids in zip(states, batch, strict=True)])


def _batches(longest_first: list[list[int]]) -> Iterator[list[list[int]]]:
    """Texts of about one length, so that little work goes into padding."""
    start = 0
    while start < len(longest_first):
        end = start + max(1, _BATCH_TOKENS // len(longest_first[start]))
        yield longest_first[start:end]
        start = end
