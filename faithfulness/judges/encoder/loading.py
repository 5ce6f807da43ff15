"""From an encoder's name or folder to a model that runs: download once, convert once, then only open."""

import shutil
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray
from platformdirs import user_cache_path

from faithfulness.errors import JudgeError
from faithfulness.i18n import _
from faithfulness.judges.encoder import convert
from faithfulness.judges.encoder.quantized import QuantizedBert
from faithfulness.text import digest

if TYPE_CHECKING:
    from faithfulness.judges.encoder.download import Download

Model = Callable[[list[str]], NDArray[np.float32]]


def load(name: str, on_download: Callable[["Download"], None]) -> Model:
    converted = _converted_folder(name)
    if model := _opened(converted):
        return model

    from filelock import FileLock

    converted.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(converted.with_suffix(".lock")):
        if model := _opened(converted):  # Another process has made it meanwhile.
            return model
        downloads = converted.with_suffix(".download")
        source = _on_disk(name) or _downloaded(name, downloads, on_download)
        (source / "config.json").stat()  # Where there is no model at all, PyTorch would not help.
        if convertible := convert.is_convertible(source):
            convert.convert(source, converted)
        shutil.rmtree(downloads, ignore_errors=True)
    return QuantizedBert(converted) if convertible else _with_pytorch(name)


def _converted_folder(name: str) -> Path:
    weights = Path(name).expanduser() / "model.safetensors"
    identity = f"{weights.resolve()} {weights.stat().st_mtime_ns}" if weights.exists() else name
    return user_cache_path("tag-faithfulness") / "encoders" / digest(identity).hex()


def _opened(converted: Path) -> Model | None:
    """None if it is yet to be made, or something has cleaned part of the cache away."""
    with suppress(Exception):  # `tokenizers` raises nothing narrower.
        return QuantizedBert(converted)
    return None


def _on_disk(name: str) -> Path | None:
    """The user's own folder, or a whole copy in the hub's cache."""
    from huggingface_hub import try_to_load_from_cache

    if (folder := Path(name).expanduser()).is_dir():
        return folder
    # sentence-transformers fetches the pooling after the weights and the tokenizer.
    pooling = try_to_load_from_cache(_repository(name), "1_Pooling/config.json")
    if not isinstance(pooling, str):
        return None
    folder = Path(pooling).parent.parent
    return folder if any(folder.glob("*model*.*")) else None


def _downloaded(name: str, folder: Path, on_download: Callable[["Download"], None]) -> Path:
    """A model of another design gets no further than its description."""
    from huggingface_hub.utils.tqdm import disable_progress_bars

    from faithfulness.judges.encoder.download import Download

    with disable_progress_bars():
        Download(_repository(name), convert.DESCRIPTION, folder).fetch()
    if convert.describes_plain_bert(folder):
        download = Download(_repository(name), convert.CONTENT, folder)
        on_download(download)
        print(_("Downloading the encoder, once: {size:.0f} MB.", size=download.size / 1e6), file=sys.stderr)
        download.fetch()
    return folder


def _repository(name: str) -> str:
    return name if "/" in name else f"sentence-transformers/{name}"


def _with_pytorch(name: str) -> Model:
    try:
        from sentence_transformers import SentenceTransformer
        from transformers.utils import logging
    except ImportError as error:
        raise JudgeError(
            _(
                "The encoder {name} needs PyTorch. Run pip install -e '.[encoders]' in the app's source "
                "folder, or unset FAITHFULNESS_ENCODER to use the default.",
                name=name,
            )
        ) from error

    logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    model = SentenceTransformer(str(_on_disk(name) or _repository(name)))
    return lambda texts: model.encode(texts, normalize_embeddings=True, show_progress_bar=False).astype("f4")
