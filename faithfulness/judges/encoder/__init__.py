"""The sentence encoder. PyTorch is imported only when a text is first encoded."""

from collections.abc import Callable, Sequence
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING

from faithfulness.errors import JudgeError
from faithfulness.i18n import _
from faithfulness.text import shorten

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

DEFAULT_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

_HUB_TIMEOUT = 5

_Model = Callable[[list[str]], "NDArray[np.float32]"]


class Encoder:
    """A sentence-transformers model, by name or folder. Any thread may call it."""

    def __init__(self, name_or_folder: str = DEFAULT_ENCODER) -> None:
        self.name = name_or_folder
        self._model: _Model | None = None
        self._lock = Lock()

    def load(self) -> None:
        """Get ready to encode, downloading the model unless it is on disk. Raises `JudgeError`."""
        with self._lock:
            self._loaded()

    def encode(self, texts: Sequence[str]) -> "NDArray[np.float32]":
        """One unit vector for each text."""
        # One call already fills every core. A blank stands in for no texts, to give the result its width.
        with self._lock:
            return self._loaded()(list(texts) or [""])[: len(texts)]

    def _loaded(self) -> _Model:
        if self._model is None:
            try:
                self._model = _open(self.name)
            except Exception as error:  # The hub, the network and each file format have errors of their own.
                raise JudgeError(
                    _(
                        "The encoder {name} could not be loaded ({cause}). Connect to the internet once to "
                        "download it, or copy a sentence-transformers model to this machine and set "
                        "FAITHFULNESS_ENCODER to its folder.",
                        name=self.name,
                        cause=shorten(str(error), 160),
                    )
                ) from error
        return self._model


def _open(name: str) -> _Model:
    folder = Path(name).expanduser()
    if folder.is_dir():
        return _from_folder(folder)

    from huggingface_hub import get_hf_file_metadata, hf_hub_url, try_to_load_from_cache

    repository = name if "/" in name else f"sentence-transformers/{name}"
    if isinstance(config := try_to_load_from_cache(repository, "config.json"), str):
        try:
            return _from_folder(Path(config).parent)
        except (OSError, ValueError, TypeError):
            pass  # A download was cut short, and the one below completes it.
    # Offline, this fails at once, where the download would retry each file for half a minute.
    get_hf_file_metadata(hf_hub_url(repository, "config.json"), timeout=_HUB_TIMEOUT)
    return _stock(repository, download=True)


def _from_folder(folder: Path) -> _Model:
    from faithfulness.judges.encoder.bert import MeanPooledBert, is_mean_pooled_bert

    return MeanPooledBert(folder) if is_mean_pooled_bert(folder) else _stock(str(folder), download=False)


def _stock(name: str, *, download: bool) -> _Model:
    from sentence_transformers import SentenceTransformer
    from transformers.utils import logging

    logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    model = SentenceTransformer(name, local_files_only=not download)
    return lambda texts: model.encode(texts, normalize_embeddings=True, show_progress_bar=False).astype("f4")
