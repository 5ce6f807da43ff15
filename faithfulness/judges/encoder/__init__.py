"""The sentence encoder. Its libraries are imported only when it is loaded."""

from collections.abc import Sequence
from threading import Lock
from typing import TYPE_CHECKING

from faithfulness.errors import JudgeError
from faithfulness.i18n import _
from faithfulness.text import shorten

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from faithfulness.judges.encoder.download import Download
    from faithfulness.judges.encoder.loading import Model

DEFAULT_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


class Encoder:
    """A sentence-transformers model, by name or folder. Any thread may call it."""

    def __init__(self, name_or_folder: str = DEFAULT_ENCODER) -> None:
        self.name = name_or_folder
        self.download: Download | None = None  # While there is one, for a page to show.
        self._model: Model | None = None
        self._lock = Lock()

    @property
    def is_loaded(self) -> bool:
        return self._model is not None

    def load(self) -> None:
        """Get ready to encode, downloading the model unless it is on disk. Raises `JudgeError`."""
        with self._lock:
            self._loaded()

    def encode(self, texts: Sequence[str]) -> "NDArray[np.float32]":
        """One unit vector for each text."""
        # One call already fills every core. A blank stands in for no texts, to give the result its width.
        with self._lock:
            return self._loaded()(list(texts) or [""])[: len(texts)]

    def _loaded(self) -> "Model":
        from faithfulness.judges.encoder import loading

        try:
            self._model = self._model or loading.load(self.name, self._watch)
        except JudgeError:
            raise
        except Exception as error:  # The hub, the network and each file format have errors of their own.
            raise JudgeError(
                _(
                    "The encoder {name} could not be loaded ({cause}). Try again: a download goes on where it "
                    "stopped. If huggingface.co is out of reach, set HF_ENDPOINT to a mirror's address, or copy "
                    "the model to this machine and set FAITHFULNESS_ENCODER to its folder.",
                    name=self.name,
                    cause=shorten(str(error), 160),
                )
            ) from error
        finally:
            self.download = None
        return self._model

    def _watch(self, download: "Download") -> None:
        self.download = download
