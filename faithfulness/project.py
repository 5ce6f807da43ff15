"""One product's store, jobs and cache."""

import os
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Concatenate, ParamSpec, TypeVar

from faithfulness.cache import Cache
from faithfulness.jobs import Jobs
from faithfulness.judges.encoder import DEFAULT_ENCODER, Encoder
from faithfulness.store import Database, Store, caches, settings
from faithfulness.store.database import OnUpgrade

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

P = ParamSpec("P")
T = TypeVar("T")

_encoder_named = cache(Encoder)  # A loaded model never changes, so all projects share it.


class Project:
    def __init__(self, path: Path, key: str = "", on_upgrade: OnUpgrade | None = None) -> None:
        self.key = key
        """Names it in a link, and outlasts a renaming. Empty for the first project."""
        self.store = Store(path, on_upgrade=on_upgrade)
        self.jobs = Jobs()
        self.cache = Cache()
        self.reading, self.writing = self.store.reading, self.store.writing

    def read(self, query: Callable[Concatenate[Database, P], T], *args: P.args, **kwargs: P.kwargs) -> T:
        with self.reading() as db:
            return query(db, *args, **kwargs)

    def write(self, change: Callable[Concatenate[Database, P], T], *args: P.args, **kwargs: P.kwargs) -> T:
        with self.writing() as db:
            return change(db, *args, **kwargs)

    @property
    def name(self) -> str:
        return str(self.read(settings.get, "name") or self.key or "Main")

    def revision(self) -> settings.Revision:
        return self.read(settings.revision)

    def embed(self, texts: Sequence[str]) -> "NDArray[np.float32]":
        """Each text is encoded once."""
        import numpy as np

        model = encoder()
        if not texts:
            return model.encode(texts)
        distinct = dict.fromkeys(texts)
        known = self.read(caches.vectors, model.name, distinct)
        if missing := [text for text in distinct if text not in known]:
            vectors = model.encode(missing).astype(np.float16)
            new = {text: vector.tobytes() for text, vector in zip(missing, vectors, strict=True)}
            self.write(caches.keep_vectors, model.name, new)
            known |= new
        packed = np.frombuffer(b"".join(known[text] for text in texts), np.float16)
        return packed.reshape(len(texts), -1).astype(np.float32)


def encoder_name() -> str:
    return os.environ.get("FAITHFULNESS_ENCODER") or DEFAULT_ENCODER


def encoder() -> Encoder:
    return _encoder_named(encoder_name())
