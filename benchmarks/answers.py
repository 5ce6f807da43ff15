"""What reading a tagger's JSON answers costs, beside plain tags.

python -m benchmarks.answers speed          # 100,000 rows, read and stored
python -m benchmarks.answers verdicts SETS  # each set judged from both kinds of file
python -m benchmarks.answers limits         # files past a limit, under a 1.5 GB cap on memory
"""

import argparse
import csv
import json
import os
import random
import resource
import subprocess
import tempfile
import time
from collections.abc import Iterable
from pathlib import Path

from faithfulness.files.rows import read_rows
from faithfulness.judges.settings import JudgeSettings
from faithfulness.project import Project
from faithfulness.runs import importing
from tests.browser.harness import FAITHFULNESS

ROWS = 100_000
MODULES = [f"Module {number}" for number in range(20)]
TYPES = ["BUG", "Feature request", "Praise", "Question"]
WORDS = "the app export sync note photo slow fails again after update cannot open my please add why so"
CAP = 1500 * 1024 * 1024


def written(path: Path, rows: Iterable[tuple[str, object]]) -> Path:
    with path.open("w", encoding="utf-8", newline="") as file:
        if path.suffix == ".jsonl":
            file.writelines(json.dumps({"feedback": text, "tags": tags}) + "\n" for text, tags in rows)
        else:
            cells = (
                (text, "; ".join(tags) if isinstance(tags, list) else json.dumps(tags)) for text, tags in rows
            )
            csv.writer(file).writerows([("feedback", "tags"), *cells])
    return path


def speed(folder: Path) -> None:
    chance = random.Random(0)

    def words(count: int) -> str:
        return " ".join(chance.choices(WORDS.split(), k=count))

    plain = [(f"{words(18)} {n}", [chance.choice(MODULES), chance.choice(TYPES)]) for n in range(ROWS)]
    answers = [
        (
            text,
            {"module": module, "type": type, "confidence": round(chance.random(), 2), "reasoning": words(14)},
        )
        for text, (module, type) in plain
    ]
    for suffix in ("csv", "jsonl"):
        files = [
            written(folder / f"{name}.{suffix}", rows) for name, rows in (("plain", plain), ("json", answers))
        ]
        times = [
            [_import(file, folder / f"{file.name}{attempt}.db") for file in files] for attempt in range(2)
        ]
        as_plain, as_json = map(min, zip(*times, strict=True))
        print(
            f"{suffix}: plain {as_plain:.1f} s, JSON answers {as_json:.1f} s, {as_json / as_plain:.2f} times"
        )


def _import(file: Path, database: Path) -> float:
    """Processor seconds."""
    project, start = Project(database), time.process_time()
    read = read_rows(file.read_bytes(), file.name)
    importing.open_or_create(project, read.rows, JudgeSettings(), name="run", headings=read.headings)
    return time.process_time() - start


def verdicts(folder: Path, sets: Path) -> None:
    """Every tag gets the same confidence, so that it cannot tell right ones from wrong ones."""
    for each in sorted(path for path in sets.iterdir() if path.is_dir()):
        with (each / "rows.jsonl").open(encoding="utf-8") as file:
            plain = [(row["feedback"], row["tags"]) for row in map(json.loads, file)]
        answers = [
            (text, {"tags": tags, "confidence": 0.8, "reason": f"It says: {text}"}) for text, tags in plain
        ]
        judged = []
        for name, rows in (("plain", plain), ("json", answers)):
            env = os.environ | {"FAITHFULNESS_DB": str(folder / f"{each.name}-{name}.db")}
            rows_file = written(folder / f"{name}.csv", rows)
            for command in (["tags", "import", each / "tags.csv"], ["judge", rows_file, "--format", "jsonl"]):
                printed = subprocess.run(
                    [FAITHFULNESS, *command], env=env, capture_output=True, check=True
                ).stdout
            records = map(json.loads, printed.splitlines())
            judged.append(
                [[(one["tag"], one["verdict"]) for one in record["verdicts"]] for record in records]
            )
        same = sum(first == second for first, second in zip(*judged, strict=True))
        print(f"{each.name}: {same:,} of {len(plain):,} rows have the same tags and verdicts")


def limits(folder: Path) -> None:
    record = '{"feedback": "导出很慢 🙂 and it fails again after the update", "tags": ["BUG"]},'
    short = '{"feedback": "ab", "tags": "cd"},'
    files = {
        "cells.csv": lambda: "feedback,tags" + ",c" * 48 + "\n" + ("ab," * 49 + "ab\n") * 401_000,
        "rows.csv": lambda: "feedback,tags\n" + ("导出很慢 🙂 " + "x" * 80 + ",BUG\n") * 1_900_000,
        "rows.json": lambda: "[" + record * 1_900_000 + "{}]",
        "short.json": lambda: '{"data": [' + short * 4_900_000 + "{}]}",
    }
    for name, contents in files.items():
        (folder / name).write_text(contents(), encoding="utf-8")
        start = resource.getrusage(resource.RUSAGE_CHILDREN)
        done = subprocess.run(
            [FAITHFULNESS, "judge", folder / name],
            env=os.environ | {"FAITHFULNESS_DB": str(folder / "limits.db")},
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (CAP, CAP)),
            capture_output=True,
            text=True,
        )
        end = resource.getrusage(resource.RUSAGE_CHILDREN)
        seconds = end.ru_utime + end.ru_stime - start.ru_utime - start.ru_stime
        size, said = (folder / name).stat().st_size / 1e6, done.stderr.splitlines()[-1]
        print(f"{name}, {size:.0f} MB: exit {done.returncode} in {seconds:.1f} s. {said}")
        (folder / name).unlink()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("what", choices=["speed", "verdicts", "limits"])
    parser.add_argument("sets", type=Path, nargs="?", help="A folder of labelled sets, for verdicts.")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if given.what == "verdicts":
            verdicts(Path(folder), given.sets)
        else:
            {"speed": speed, "limits": limits}[given.what](Path(folder))


if __name__ == "__main__":
    main()
