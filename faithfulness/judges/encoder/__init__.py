"""The sentence encoder. Its libraries are imported only when it is loaded."""

from collections.abc import Callable, Sequence
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING

from platformdirs import user_cache_path

from faithfulness.errors import JudgeError
from faithfulness.i18n import _
from faithfulness.text import digest, shorten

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
            except JudgeError:
                raise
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
    from faithfulness.judges.encoder.quantized import QuantizedBert

    converted = _converted_folder(name)
    return QuantizedBert(converted) if converted.exists() or _convert(name, converted) else _stock(name)


def _converted_folder(name: str) -> Path:
    weights = Path(name).expanduser() / "model.safetensors"
    identity = f"{weights.resolve()} {weights.stat().st_mtime_ns}" if weights.exists() else name
    return user_cache_path("tag-faithfulness") / "encoders" / digest(identity).hex()


def _convert(name: str, converted: Path) -> bool:
    """False for a model of another design."""
    from filelock import FileLock

    from faithfulness.judges.encoder.convert import convert, is_convertible

    converted.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(converted.with_suffix(".lock")):
        if not converted.exists() and is_convertible(source := _source(name)):
            convert(source, converted)
    return converted.exists()


def _source(name: str) -> Path:
    from huggingface_hub import get_hf_file_metadata, hf_hub_url, snapshot_download, try_to_load_from_cache

    from faithfulness.judges.encoder.convert import CONTENT, DESCRIPTION

    if (folder := Path(name).expanduser()).is_dir():
        (folder / "config.json").stat()
        return folder
    repository = name if "/" in name else f"sentence-transformers/{name}"
    if isinstance(weights := try_to_load_from_cache(repository, "model.safetensors"), str):
        return Path(weights).parent
    # Offline, this fails at once, where the download would retry each file for half a minute.
    get_hf_file_metadata(hf_hub_url(repository, "config.json"), timeout=_HUB_TIMEOUT)
    return Path(snapshot_download(repository, allow_patterns=[*DESCRIPTION, *CONTENT]))


def _stock(name: str) -> _Model:
    try:
        from sentence_transformers import SentenceTransformer
        from transformers.utils import logging
    except ImportError as error:
        raise JudgeError(
            _(
                "The encoder {name} needs PyTorch. Install the extra named encoders, with "
                "pip install 'tag-faithfulness[encoders]', or unset FAITHFULNESS_ENCODER to use the default.",
                name=name,
            )
        ) from error

    logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    model = SentenceTransformer(str(Path(name).expanduser()))
    return lambda texts: model.encode(texts, normalize_embeddings=True, show_progress_bar=False).astype("f4")
