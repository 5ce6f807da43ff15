"""How many more wrong tags the first fifth of the review queue holds than a random fifth.

    python -m benchmarks.desk_queue SETS

The people's labels stand in for a reviewer, who is dealt each hand as in the app. The queue adapts between hands.
Exits 1 if the mean over the sets is under the target.
"""

import argparse
import sys
import tempfile
from pathlib import Path
from statistics import fmean

from benchmarks.sets import LabelledSet
from faithfulness.domain import Row
from faithfulness.library import tag_list
from faithfulness.project import Project
from faithfulness.review import cards, desk, reviewing
from faithfulness.runs import opinions
from faithfulness.store.queue import Filter
from faithfulness.text import fold
from tests.support import judged

TARGET = 2.3


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("sets", type=Path)
    lifts = []
    print(f"{'set':22} {'unadapted':>9} {'queue':>6} {'at best':>8}")
    for rows_file in sorted(parser.parse_args().sets.glob("*/rows.jsonl")):
        labelled = LabelledSet.read(rows_file.parent)
        with tempfile.TemporaryDirectory() as folder:
            lifts.append(measure(Project(Path(folder, "queue.db")), labelled))
        print("{:22} {:9.2f} {:6.2f} {:8.2f}".format(labelled.name, *lifts[-1]), flush=True)
    unadapted, queue, best = map(fmean, zip(*lifts, strict=True))
    print(f"{'mean':22} {unadapted:9.2f} {queue:6.2f} {best:8.2f}   target: {TARGET}")
    sys.exit(queue < TARGET)


def measure(project: Project, labelled: LabelledSet) -> tuple[float, float, float]:
    """The lift of the order before any review, of the queue as it is dealt, and of a perfect order."""
    tag_list.import_tags(project, list(labelled.tags.values()))
    rows = [Row(row["id"], row["feedback"], tuple(row["tags"])) for row in labelled.rows]
    run = judged(project, rows, "local", name="set")
    gold = {fold(row["feedback"]): row["gold"] for row in labelled.rows}
    view = desk.View(Filter(run.id))

    wrong: dict[int, int] = {}
    for case, result, _predicted in project.read(cards.page_of, view.filter, len(rows), 1):
        wrong[case.id] = wrong.get(case.id, 0) + (result.tag.name not in gold[fold(case.feedback)])
    fifth = len(wrong) // 5

    reviewed: list[int] = []
    while len(reviewed) < fifth:
        for card in desk.deal(project, view, desk.Sitting("labels", reviewed)).cards:
            case, right = card.case, gold[fold(card.case.feedback)]
            new = [
                reviewing.review_of(result, case.id, "labels", "yes" if result.tag.name in right else "no")
                for result in case.tags
            ]
            reviewing.save(project, new, run.id)
            reviewed.append(case.id)
        opinions.adapt_queue(project, run.id)

    def lift(order: list[int]) -> float:
        return fmean(wrong[id] for id in order[:fifth]) / fmean(wrong.values())

    return lift(list(wrong)), lift(reviewed), lift(sorted(wrong, key=wrong.__getitem__, reverse=True))


if __name__ == "__main__":
    main()
