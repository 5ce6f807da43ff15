"""How well the local judge agrees with people, beside cleanlab: python -m benchmarks.local_agreement SETS

People's labels on a set's first rows stand in for reviews. All rows are reference rows, and those after
the first 800 are scored, so every column is scored on the same tags.
"""

import argparse
import random
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import numpy as np
from sklearn.metrics import cohen_kappa_score, roc_auc_score
from threadpoolctl import threadpool_limits

from benchmarks import local_weights
from benchmarks.local_peer import cleanlab
from benchmarks.sets import LabelledSet, cached_encoder
from faithfulness.domain import Case, Example
from faithfulness.judges.base import Teaching
from faithfulness.judges.local import LocalJudge, encoded_texts
from faithfulness.judges.local import weights as in_use

POOL = 800
REVIEWED = (0, 50, 200, POOL)

Answers = list[list[tuple[bool, float]]]


class Trial:
    """One set, and the ways of judging it."""

    def __init__(self, data: LabelledSet, *, definitions: bool = True) -> None:
        self.data = data
        self.embed = cached_encoder([text for row in data.rows for text in encoded_texts(row["feedback"])])
        tags = {name: tag if definitions else replace(tag, definition="") for name, tag in data.tags.items()}
        self.tags = list(tags.values())
        self.cases = [Case(row["feedback"], tuple(tags[name] for name in row["tags"])) for row in data.rows]
        self.right = [[name in row["gold"] for name in row["tags"]] for row in data.rows]

    def reviews(self, rows: list[int] | range, slips: float = 0) -> list[Example]:
        draw = random.Random(0)
        return [
            Example(i, self.cases[i].feedback, tag, "yes" if right != (draw.random() < slips) else "no")
            for i in rows
            for tag, right in zip(self.cases[i].tags, self.right[i], strict=True)
        ]

    def answers(self, judge: LocalJudge) -> Answers:
        return [
            [(one.verdict == "yes", one.probability) for one in judged.judgements]
            for batch in judge.judge(self.cases[POOL:])
            for judged in batch
        ]

    def local(self, reviewed: int, slips: float = 0) -> Answers:
        judge = LocalJudge(self.embed, self.tags, self.cases)
        return self.answers(judge.learn(Teaching(examples=self.reviews(range(reviewed), slips))))

    def picked(self, reviewed: int) -> Iterator[tuple[str, Answers]]:
        """Reviews made within the run, on rows that were not drawn at random."""
        judge = LocalJudge(self.embed, self.tags, self.cases)
        done: list[int] = []
        while len(done) < reviewed:
            doubts = judge.learn(Teaching(examples=self.reviews(done))).probabilities(self.cases[:POOL])
            done += sorted(set(range(POOL)) - set(done), key=lambda i: min(doubts[i]))[:50]
        yield "most doubted rows first", self.answers(judge.learn(Teaching(examples=self.reviews(done))))
        wrong = [review for review in self.reviews(range(POOL)) if review.verdict == "no"]
        yield "only wrong tags reviewed", self.answers(judge.learn(Teaching(examples=wrong[:reviewed])))

    def peer(self, reviewed: int) -> Answers:
        """cleanlab, on tags from which reviews have struck the wrong ones."""
        tags = [
            [name for name in row["tags"] if i >= reviewed or name in row["gold"]]
            for i, row in enumerate(self.data.rows)
        ]
        return cleanlab(self.embed([case.feedback for case in self.cases]), tags)[POOL:]

    def figures(self, answers: Answers) -> tuple[float, float, float]:
        """Kappa, AUROC, and the expected calibration error over ten bins."""
        right = np.concatenate(self.right[POOL:])
        says_yes, probability = np.concatenate(answers).T
        gaps = np.bincount(np.minimum(probability * 10, 9).astype(int), right - probability)
        return (
            cohen_kappa_score(right, says_yes > 0),
            roc_auc_score(right, probability),
            np.abs(gaps).sum() / len(right),
        )


def contests(trial: Trial, weights_from_others: dict) -> Iterator[tuple[str, Answers]]:
    """Each way of judging, with more and more reviews."""
    bare = Trial(trial.data, definitions=False)
    for reviewed in REVIEWED:
        yield "local judge", trial.local(reviewed)
        yield "cleanlab", trial.peer(reviewed)
        with patch.multiple(in_use, **weights_from_others):
            yield "weights fitted on the other sets", trial.local(reviewed)
        yield "no definitions", bare.local(reviewed)
        yield "one review in ten wrong", trial.local(reviewed, slips=0.1)
    for reviewed in REVIEWED[:-1]:
        yield from trial.picked(reviewed)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", type=Path)
    folders = sorted(path.parent for path in parser.parse_args().sets.glob("*/rows.jsonl"))
    trials = [Trial(LabelledSet.read(folder)) for folder in folders]
    sets = [trial.data for trial in trials]
    samples = {
        t: local_weights.sampled(t.data, t.embed, local_weights.foreign_tags(t.data, sets)) for t in trials
    }

    results = defaultdict(lambda: defaultdict(list))
    with threadpool_limits(1):  # Threads only slow fits this small.
        for trial in trials:
            others = [samples[other] for other in trials if other is not trial]
            for name, answers in contests(trial, local_weights.both_fitted(others or [samples[trial]])):
                results[name][trial.data.name].append(trial.figures(answers))

    print(f"\nkappa / AUROC / calibration error\n{'reviewed':24}" + "".join(f"{n:>24}" for n in REVIEWED))
    for name, by_set in results.items():
        print(name)
        for label, line in {**by_set, "mean": np.mean(list(by_set.values()), axis=0)}.items():
            print(f"  {label:22}" + "".join(f"{' / '.join(f'{x:.3f}' for x in cell):>24}" for cell in line))


if __name__ == "__main__":
    main()
