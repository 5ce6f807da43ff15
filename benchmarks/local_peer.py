"""The cleanlab pipeline that a user would write instead: python -m benchmarks.local_peer ROWS.jsonl"""

import json
import sys
import time
from pathlib import Path

import numpy as np
from cleanlab.filter import find_label_issues
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict

from faithfulness.judges.encoder import DEFAULT_ENCODER

FOLDS = 5


def cleanlab(vectors: np.ndarray, tags: list[list[str]]) -> list[list[tuple[bool, float]]]:
    """For each tag of each row: whether cleanlab lets it stand, and its cross-validated probability."""
    found = {}
    for name in {name for row in tags for name in row}:
        labels = np.array([name in row for row in tags], int)
        if min(labels.sum(), (1 - labels).sum()) < FOLDS:
            found[name] = np.ones(len(tags), bool), np.full(len(tags), 0.5)
            continue
        model = LogisticRegression(C=10, max_iter=1000)
        probabilities = cross_val_predict(model, vectors, labels, cv=FOLDS, method="predict_proba")
        found[name] = ~find_label_issues(labels, probabilities, n_jobs=1), probabilities[:, 1]
    return [[(found[name][0][i], found[name][1][i]) for name in row] for i, row in enumerate(tags)]


def main() -> None:
    from sentence_transformers import SentenceTransformer

    with Path(sys.argv[1]).open(encoding="utf-8") as file:
        rows = [json.loads(line) for line in file]
    model = SentenceTransformer(DEFAULT_ENCODER, local_files_only=True)
    vectors = model.encode([row["feedback"] for row in rows], normalize_embeddings=True)
    start = time.perf_counter()
    cleanlab(vectors, [row["tags"] for row in rows])
    print(time.perf_counter() - start)


if __name__ == "__main__":
    main()
