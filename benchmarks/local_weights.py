"""Fits the local judge's weights to people's labels: python -m benchmarks.local_weights SETS [SETS ...]

Each set is sampled at every size from a lone row to the whole. The smaller samples also get a few tags
that are plainly wrong, since a real tagger's are too rare to be seen there.
"""

import argparse
import csv
import random
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from benchmarks.sets import LabelledSet, cached_encoder
from faithfulness.domain import Case, Tag
from faithfulness.files.tag_list import read_tags
from faithfulness.judges.base import Embed
from faithfulness.judges.local import encoded_texts
from faithfulness.judges.local import weights as in_use
from faithfulness.judges.local.weigher import Weigher
from faithfulness.paths import DEMO_DATA

# Rows in a sample, how many samples, their weight in the fit, and that of a planted tag against a real one.
# 0 rows is a lone row with only its own tags on the list.
WHOLE = 10**6
SIZES = (
    (0, 80, 0.3, 2),
    (1, 60, 0.3, 0.4),
    (10, 50, 0.6, 0.3),
    (30, 12, 0.3, 0.6),
    (100, 4, 0.3, 0),
    (300, 2, 0.3, 0),
    (WHOLE, 1, 2, 0),
)
PLANTED = 0.3
KAPPA_WEIGHT = 2
LENIENCE = 2  # In a run of a few rows, rejecting a right tag costs more than passing a wrong one.


class Sampled(NamedTuple):
    """An entry for each candidate tag of each sampled row."""

    terms: dict[str, np.ndarray]
    predicted: np.ndarray
    right: np.ndarray
    planted: np.ndarray
    size: np.ndarray
    weight: np.ndarray


def sampled(data: LabelledSet, embed: Embed, foreign: Sequence[Sequence[str]]) -> Sampled:
    parts = [part for size in SIZES for part in _samples(data, embed, foreign, *size)]
    terms = {name: np.concatenate([part.terms[name] for part in parts]) for name in parts[0].terms}
    return Sampled(terms, *(np.concatenate(column) for column in list(zip(*parts, strict=True))[1:]))


def _samples(data, embed, foreign, size, repeats, weight, planted_weight) -> Iterator[Sampled]:
    draw = random.Random(size)
    for _ in range(repeats):
        rows = draw.sample(data.rows, min(max(size, 1), len(data.rows)))
        extra = [
            draw.choice(draw.choice([*foreign, list(data.tags)]))
            if planted_weight and draw.random() < PLANTED
            else ""
            for _ in rows
        ]
        extra = [
            "" if name in (*row["tags"], *row["gold"]) else name
            for name, row in zip(extra, rows, strict=True)
        ]
        cases = [
            Case(
                row["feedback"],
                tuple(data.tags.get(name, Tag(name)) for name in (*row["tags"], more) if name),
            )
            for row, more in zip(rows, extra, strict=True)
        ]
        tags = list({*(data.tags.values() if size else ()), *(tag for case in cases for tag in case.tags)})
        tags.sort(key=lambda tag: tag.name)
        survey = Weigher(embed, tags, cases if size > 1 else []).survey(cases)
        pairs = [(row, tags[column].name) for row, column in zip(survey.rows, survey.columns, strict=True)]
        planted = np.array([name == extra[row] for row, name in pairs])
        right = np.array([name in rows[row]["gold"] for row, name in pairs])
        weights = np.where(
            planted, planted_weight, np.where(right & survey.predicted & (1 < size <= 30), LENIENCE, 1)
        )
        weights = weights * weight / repeats / (survey.predicted & ~planted).sum()
        yield Sampled(survey.terms, survey.predicted, right, planted, np.full(len(pairs), size), weights)


def fitted(samples: Sequence[Sampled], names: Sequence[str], *, predicted: bool) -> dict[str, float]:
    """By likelihood, and for predicted tags also by kappa on whole sets.

    Likelihood alone would take every tagger to be as good as these are, and let most wrong tags pass.
    """
    parts = []
    for one in samples:
        at = one.predicted == predicted
        terms = np.column_stack([one.terms[name][at] for name in names]).astype(float)
        parts.append((terms, one.right[at], one.weight[at], one.size[at] == WHOLE))

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        total, slope = 1e-3 * weights @ weights, 2e-3 * weights
        for terms, right, weight, whole in parts:
            log_odds = terms @ weights
            total += weight @ (np.logaddexp(0, log_odds) - right * log_odds)
            slope += terms.T @ (weight * (expit(log_odds) - right))
            if predicted:
                kappa, by_tag = _smooth_kappa(right[whole], log_odds[whole])
                total, slope = total - KAPPA_WEIGHT * kappa, slope - KAPPA_WEIGHT * terms[whole].T @ by_tag
        return total, slope

    found = minimize(loss, np.zeros(len(names)), jac=True, method="L-BFGS-B").x
    return dict(zip(names, found.round(2).tolist(), strict=True))


def _smooth_kappa(right: np.ndarray, log_odds: np.ndarray) -> tuple[float, np.ndarray]:
    """With each verdict softened, so that it has a slope in each log-odds."""
    yes, rate = expit(4 * log_odds), right.mean()
    missed, by_chance = np.abs(right - yes).mean(), rate + yes.mean() * (1 - 2 * rate)
    slope = ((2 * right - 1) * by_chance + (1 - 2 * rate) * missed) / by_chance**2 / len(right)
    return 1 - missed / by_chance, slope * 4 * yes * (1 - yes)


def both_fitted(samples: Sequence[Sampled]) -> dict[str, Mapping[str, float]]:
    """By the name of the constant in `weights`."""
    return {
        "PREDICTED": fitted(samples, list(in_use.PREDICTED), predicted=True),
        "UNPREDICTED": fitted(samples, list(in_use.UNPREDICTED), predicted=False),
    }


def foreign_tags(data: LabelledSet, sets: Sequence[LabelledSet]) -> list[list[str]]:
    """Each other set's tags, but for those that share a word with this one's."""
    own = {word for name in data.tags for word in name.split()}
    lists = {tuple(name for name in other.tags if own.isdisjoint(name.split())) for other in sets}
    return [list(names) for names in sorted(lists) if names]


def demo() -> LabelledSet:
    """Model-labelled, but the only set with modules and types."""
    tags = {tag.name: tag for tag in read_tags((DEMO_DATA / "tags.csv").read_bytes(), "tags.csv")}
    with (DEMO_DATA / "feedback.csv").open(encoding="utf-8") as file:
        rows = {
            row["feedback"]: {
                "feedback": row["feedback"],
                "tags": row["tags"].split("; "),
                "gold": row["right_tags"].split("; "),
            }
            for row in csv.DictReader(file)
            if row["tags"]
        }
    return LabelledSet("demo", tags, list(rows.values()))


def samples(folders: Sequence[Path]) -> list[tuple[LabelledSet, Sampled]]:
    """Of the sets in these folders, and of the demo. The same rows with the same tags count once."""
    sets = [data for folder in folders for data in LabelledSet.all_in(folder)]
    sets = list({repr([(row["feedback"], row["tags"]) for row in data.rows]): data for data in sets}.values())
    found = []
    for data in (*sets, demo()):
        embed = cached_encoder([text for row in data.rows for text in encoded_texts(row["feedback"])])
        found.append((data, sampled(data, embed, foreign_tags(data, sets))))
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", type=Path, nargs="+")
    for name, weights in both_fitted([sample for _data, sample in samples(parser.parse_args().sets)]).items():
        print(f"{name} = {weights}")


if __name__ == "__main__":
    main()
