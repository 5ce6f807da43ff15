"""Near-duplicates between two lists of texts, without comparing every pair in Python."""

from collections.abc import Iterator, Sequence

from faithfulness.text import NEAR_DUPLICATE, shingles

_CHUNK = 200


def near_duplicate_pairs(left: Sequence[str], right: Sequence[str]) -> Iterator[tuple[int, int]]:
    """The positions of each left and right text that `text.near_duplicates` would pair."""
    from scipy.sparse import csr_array

    if not left or not right:
        return
    columns: dict[str, int] = {}
    cells = [
        (row, columns.setdefault(shingle, len(columns)))
        for row, text in enumerate([*left, *right])
        for shingle in shingles(text)
    ]
    matrix = csr_array(([1] * len(cells), tuple(zip(*cells, strict=True))), dtype="int32")
    sizes, others = matrix.sum(axis=1), matrix[len(left) :].T.tocsr()
    for start in range(0, len(left), _CHUNK):
        shared = (matrix[start : min(start + _CHUNK, len(left))] @ others).tocoo()
        union = sizes[start + shared.row] + sizes[len(left) + shared.col] - shared.data
        near = shared.data >= NEAR_DUPLICATE * union
        yield from zip((start + shared.row[near]).tolist(), shared.col[near].tolist(), strict=True)
