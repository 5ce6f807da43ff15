"""Fetches a model's files from Hugging Face, or from the mirror that HF_ENDPOINT names.

The hub's own client starts a file again after an interruption, so this keeps the part that came.
"""

import hashlib
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from huggingface_hub import HfFileMetadata, get_hf_file_metadata, hf_hub_url
from huggingface_hub.errors import EntryNotFoundError
from huggingface_hub.file_download import http_get
from huggingface_hub.utils import build_hf_headers  # type: ignore[attr-defined]

from faithfulness.i18n import _
from faithfulness.text import digest

_TIMEOUT_SECONDS = 10
_SHA256_DIGITS = 64  # The hub names a large file by its SHA-256, and a small one otherwise.


class Download:
    """Those of the named files that the repository has."""

    def __init__(self, repository: str, names: Iterable[str], folder: Path) -> None:
        self._repository = repository
        self._folder = folder
        self._files: dict[str, HfFileMetadata] = {}
        for name in names:
            with suppress(EntryNotFoundError):
                self._files[name] = get_hf_file_metadata(
                    hf_hub_url(repository, name), timeout=_TIMEOUT_SECONDS
                )
        self.size = sum(file.size or 0 for file in self._files.values())

    def received(self) -> int:
        """In bytes, like `size`. Any thread may ask."""
        return sum(_size(self._part(name)) or _size(self._folder / name) for name in self._files)

    def fetch(self) -> None:
        for name, file in self._files.items():
            path, part = self._folder / name, self._part(name)
            if path.exists():
                continue
            path.parent.mkdir(parents=True, exist_ok=True)
            with part.open("ab") as output:
                http_get(
                    hf_hub_url(self._repository, name, revision=file.commit_hash),
                    output,
                    resume_size=output.tell(),
                    headers=build_hf_headers(),
                    expected_size=file.size,
                    displayed_filename=name,
                )
            if len(file.etag or "") == _SHA256_DIGITS and _sha256(part) != file.etag:
                part.unlink()
                raise OSError(_("{name} arrived damaged", name=name))
            part.rename(path)

    def _part(self, name: str) -> Path:
        """Named for its content, so that a file that changed on the hub is not joined to the old one."""
        return self._folder / f"{digest(f'{name} {self._files[name].etag}').hex()}.part"


def _size(path: Path) -> int:
    with suppress(FileNotFoundError):
        return path.stat().st_size
    return 0


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
