"""The encoder, behind a cache that makes sure each text is encoded once."""

import os
from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from faithfulness.judges.base import Embed
from faithfulness.judges.encoder import DEFAULT_ENCODER, Encoder
from faithfulness.store import Store, caches

_encoder_named = cache(Encoder)


def encoder() -> Encoder:
    return _encoder_named(os.environ.get("FAITHFULNESS_ENCODER") or DEFAULT_ENCODER)


def embedder(store: Store) -> Embed:
    model = encoder()

    def embed(texts: Sequence[str]) -> NDArray[np.float32]:
        if not texts:
            return model.encode(texts)
        distinct = dict.fromkeys(texts)
        with store.reading() as db:
            known = caches.vectors(db, model.name, distinct)
        if missing := [text for text in distinct if text not in known]:
            vectors = model.encode(missing).astype(np.float16)
            new = {text: vector.tobytes() for text, vector in zip(missing, vectors, strict=True)}
            with store.writing() as db:
                caches.keep_vectors(db, model.name, new)
            known |= new
        packed = np.frombuffer(b"".join(known[text] for text in texts), np.float16)
        return packed.reshape(len(texts), -1).astype(np.float32)

    return embed
