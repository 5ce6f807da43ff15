"""What a team gets on an LLM's tags: python -m benchmarks.local_outcomes LLM_SETS [--fit-on SETS]

Each set is judged, audited with people's labels, and judged again, and the rows outside the audit are scored.
The cascade's model is replayed: it says yes where a second LLM gave the row the same tag.
With --fit-on, each set is judged with weights that were fitted without it.
"""

import argparse
import random
import shutil
import tempfile
from contextlib import nullcontext
from pathlib import Path
from statistics import fmean
from unittest.mock import patch

from sklearn.metrics import cohen_kappa_score

from benchmarks import local_weights
from benchmarks.sets import REVIEWED_ROWS, LabelledSet
from faithfulness.domain import Case, RightTags, Row, Tag
from faithfulness.judges.local import LocalJudge, encoded_texts, weights
from faithfulness.judges.settings import JudgeSettings
from faithfulness.library import tag_list
from faithfulness.project import Project
from faithfulness.quality import audit
from faithfulness.review import review_import
from faithfulness.runs import corrections, results, teaching
from faithfulness.store import judgements
from tests.model_server import ModelServer
from tests.support import judged

FIRST_RUNS, FIRST_ROWS = 15, 10


def encoded(data: LabelledSet, folder: Path) -> Project:
    project = Project(folder / data.name / "faithfulness.db")
    tag_list.import_tags(project, list(data.tags.values()))
    project.embed([text for row in data.rows for text in encoded_texts(row["feedback"])])
    return project


def first_runs(data: LabelledSet, project: Project, foreign: list[str], seed: int) -> dict[str, float]:
    """Ten rows in a new project. Every third also gets a tag from another set."""
    draw, real, planted = random.Random(seed), [], []
    for _ in range(FIRST_RUNS):
        rows = draw.sample(data.rows, FIRST_ROWS)
        cases = [
            Case(
                row["feedback"],
                (*map(data.tags.get, row["tags"]), *[Tag(draw.choice(foreign))][: n % 3 == 0]),
            )
            for n, row in enumerate(rows)
        ]
        tags = list({*data.tags.values(), *(tag for case in cases for tag in case.tags)})
        for row, found in zip(rows, LocalJudge(project.embed, tags, cases).probabilities(cases), strict=True):
            real += [(name in row["gold"], p >= 0.5) for name, p in zip(row["tags"], found, strict=False)]
            planted += [p < 0.5 for p in found[len(row["tags"]) :]]
    return {
        "ten rows: always yes agrees": fmean(right for right, _ in real),
        "ten rows: agrees": fmean(right == yes for right, yes in real),
        "ten rows: right tags rejected": fmean(not yes for right, yes in real if right),
        "ten rows: foreign tags rejected": fmean(planted),
    }


def week(data: LabelledSet, project: Project, seed: int) -> dict[str, float]:
    by_text = {row["feedback"]: row for row in data.rows}
    rows = [Row(str(n), row["feedback"], tuple(row["tags"])) for n, row in enumerate(data.rows)]
    run = judged(project, rows, "local")
    drawn = {row.feedback for row in audit.draw(project, run.id, REVIEWED_ROWS, seed)}

    def scored(label: str, run_id: int) -> dict[str, float]:
        cases = [case for _row, case in results.of_rows(project, run_id) if case.feedback not in drawn]
        pairs = [
            (r.tag.name in by_text[c.feedback]["gold"], r.verdict == "yes") for c in cases for r in c.tags
        ]
        corrected = corrections.of_run(project, run_id)
        handed = [(set(corrected.tags(case)), by_text[case.feedback]["gold"]) for case in cases]
        hits = sum(len(tags.intersection(gold)) for tags, gold in handed)
        return {
            f"{label}: kappa": cohen_kappa_score(*zip(*pairs, strict=True)),
            f"{label}: no is true": fmean(not right for right, yes in pairs if not yes),
            f"{label}: F1 of corrected tags": 2 * hits / sum(len(tags) + len(gold) for tags, gold in handed),
        } | suggested(label, run_id, [case.id for case in cases])

    def suggested(label: str, run_id: int, ids: list[int]) -> dict[str, float]:
        judge, taught = teaching.local(project, run_id)
        cases = project.read(judgements.cases, run_id, ids, taught.by_id)
        found = [
            name in {tag.name for tag, _probability in best}
            for case, best in zip(cases, judge.suggest(cases, 3), strict=True)
            for name in set(by_text[case.feedback]["gold"]).difference(by_text[case.feedback]["tags"])
        ]
        return {f"{label}: missed tag among three": fmean(found)}

    figures = scored("no reviews", run.id)
    review_import.import_reviews(
        project, [RightTags(text, tuple(by_text[text]["gold"]), "audit") for text in drawn]
    )
    figures |= scored("audited", judged(project, rows, "local", again="all").id)
    with ModelServer() as server:
        server.verdict = lambda feedback, tag: "yes" if tag in by_text[feedback]["second"] else "no"
        figures |= scored(
            "cascade", judged(project, rows, JudgeSettings("cascade", server.base_url, "replay")).id
        )
    rest = [(name, row) for row in data.rows if row["feedback"] not in drawn for name in row["tags"]]
    second = [(name in row["gold"], name in row["second"]) for name, row in rest]
    return figures | {
        "cascade: requests a row": len(server.requests) / len(rows),
        "model on every row: kappa": cohen_kappa_score(*zip(*second, strict=True)),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", type=Path)
    parser.add_argument("--fit-on", type=Path, metavar="SETS")
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    sets, table = LabelledSet.all_in(options.sets), {}
    fitting = local_weights.samples([options.sets, options.fit_on]) if options.fit_on else []
    with tempfile.TemporaryDirectory() as scratch:
        for data in sets:
            template, repeats = encoded(data, Path(scratch)), []
            foreign = sorted({name for names in local_weights.foreign_tags(data, sets) for name in names})
            others = [sample for other, sample in fitting if other.tags.keys() != data.tags.keys()]
            with patch.multiple(weights, **local_weights.both_fitted(others)) if others else nullcontext():
                for seed in range(options.repeats):
                    copy = shutil.copytree(template.store.path.parent, Path(scratch, f"{data.name} {seed}"))
                    project = Project(copy / "faithfulness.db")
                    repeats.append(first_runs(data, template, foreign, seed) | week(data, project, seed))
            table[data.name] = {name: fmean(one[name] for one in repeats) for name in repeats[0]}
    print(" " * 36, *(f"{name[:17]:>17}" for name in (*table, "mean")))
    for name in table[sets[0].name]:
        line = [figures[name] for figures in table.values()]
        print(f"{name:36}", *(f"{value:17.3f}" for value in (*line, fmean(line))))


if __name__ == "__main__":
    main()
