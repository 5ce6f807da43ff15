"""The local judge's speed, beside cleanlab: python -m benchmarks.local_speed SETS [--scale]

Both start as new processes, with the encoder on disk and no text yet encoded.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

from huggingface_hub import snapshot_download

from benchmarks.data import labelled_rows
from benchmarks.sets import LabelledSet
from faithfulness.domain import Case, Example
from faithfulness.judges.base import Teaching
from faithfulness.judges.local import LocalJudge
from faithfulness.project import Project, encoder

ROWS = 5_000
COMMAND = Path(sys.executable).with_name("faithfulness")


class Finished(NamedTuple):
    seconds: float
    processor_seconds: float
    megabytes: int
    output: str

    def line(self, name: str, rows: int) -> str:
        return (
            f"{name:28}{self.seconds:7.1f} s{rows / self.seconds:7.0f} rows/s"
            f"{self.processor_seconds:7.1f} s of processor{self.megabytes:7} MB at most"
        )


def run(database: Path, *command: object) -> Finished:
    environment = os.environ | {"FAITHFULNESS_DB": str(database)}
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        start = time.perf_counter()
        process = subprocess.Popen([*map(str, command)], env=environment, stdout=output, stderr=errors)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        output.seek(0)
        errors.seek(0)
        if status:
            sys.exit(errors.read())
        return Finished(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss // 1024, output.readline())


def judge_file(database: Path, rows: Path) -> Finished:
    return run(database, COMMAND, "judge", rows, "--judge", "local", "--format", "jsonl")


def saved(path: Path, records: Iterable[dict]) -> Path:
    path.write_text("".join(json.dumps(record) + "\n" for record in records), encoding="utf-8")
    return path


def race(sets: list[LabelledSet], folder: Path) -> None:
    distinct = list({row["feedback"]: row for data in sets for row in data.rows}.values())
    random.Random(0).shuffle(distinct)
    rows, spare = distinct[1:][:ROWS], distinct[0]
    file = saved(folder / "rows.jsonl", ({"feedback": row["feedback"], "tags": row["tags"]} for row in rows))
    database = folder / "race.db"
    encoder().load()
    snapshot_download(encoder().name, allow_patterns=["*.json", "model.safetensors"])  # The peer's copy.

    print(f"{len(rows):,} rows, {len({name for row in rows for name in row['tags']})} tags, from cold")
    ours = judge_file(database, file)
    print(ours.line("faithfulness judge", len(rows)), flush=True)
    peer = run(database, sys.executable, "-m", "benchmarks.local_peer", file)
    print(peer.line("cleanlab", len(rows)))
    encoding = peer.seconds - float(peer.output)
    print(f"{peer.seconds / ours.seconds:.1f} times cleanlab's rows a second", end=", ")
    print(f"and {encoding / ours.seconds:.1f} times those of its imports and encoder alone")
    warm({name: tag for data in sets for name, tag in data.tags.items()}, rows, spare, Project(database))


def warm(tags: dict, rows: list[dict], pasted: dict, project: Project) -> None:
    """The judge's own part in what the app does once a run is judged."""
    *cases, paste = (Case(row["feedback"], tuple(map(tags.get, row["tags"]))) for row in [*rows, pasted])
    reviews = [
        Example(i, row["feedback"], tags[name], "yes" if name in row["gold"] else "no")
        for i, row in enumerate(rows)
        for name in row["tags"]
    ]
    judge = LocalJudge(project.embed, list(tags.values()), cases)
    judge.probabilities(cases)
    taught = judge.learn(Teaching(examples=reviews[:200]))
    steps: dict[str, Callable[[], object]] = {
        "learn 200 reviews": lambda: judge.learn(Teaching(examples=reviews[:200])),
        f"learn {len(reviews):,} reviews": lambda: judge.learn(Teaching(examples=reviews)),
        f"judge {len(cases):,} rows again": lambda: list(taught.judge(cases)),
        "judge a pasted row": lambda: list(taught.judge([paste])),
        "suggest tags for 20 rows": lambda: taught.suggest(cases[:20]),
    }
    for name, step in steps.items():
        start = time.perf_counter()
        step()
        print(f"{name:28}{(time.perf_counter() - start) * 1000:7.0f} ms")


def scale(folder: Path) -> None:
    print("Generated rows with 200 tags, and a review for every ten rows, from cold")
    for count in (10_000, 100_000):
        rows, database = labelled_rows(count), folder / f"{count}.db"
        reviews = [
            {"feedback": row.feedback, "tag": name, "verdict": "yes" if name in right else "no"}
            for row, right in rows[: count // 10]
            for name in row.tags
        ]
        run(database, COMMAND, "reviews", "import", saved(folder / "reviews.jsonl", reviews[: count // 10]))
        file = saved(folder / "rows.jsonl", ({"feedback": row.feedback, "tags": row.tags} for row, _ in rows))
        print(judge_file(database, file).line(f"{count:,} rows", count), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", type=Path)
    parser.add_argument("--scale", action="store_true", help="time and memory at 100,000 rows instead")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if options.scale:
            scale(Path(folder))
        else:
            race(
                [LabelledSet.read(rows.parent) for rows in sorted(options.sets.glob("*/rows.jsonl"))],
                Path(folder),
            )


if __name__ == "__main__":
    main()
