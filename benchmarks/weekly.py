"""A week's commands, in projects that are small, old, large or have many tags: python -m benchmarks.weekly

Past runs are `audit_weeks`'s, with generated vectors. Only the 300 rows that `judge` is given are encoded.
"""

import argparse
import csv
import shutil
import tempfile
from dataclasses import replace
from pathlib import Path

from benchmarks.audit_weeks import add_run, rows_of_week
from benchmarks.waiting import process, timed
from faithfulness.judges.settings import JudgeSettings
from faithfulness.library import erasure
from faithfulness.runs import importing, opinions, teaching
from faithfulness.workspace import Workspace
from tests.browser.harness import FAITHFULNESS

# Weeks, rows a week, and tags.
PROJECTS = {
    "100": (1, 100, 50),
    "week-1": (1, 300, 50),
    "week-52": (52, 300, 50),
    "20000": (1, 20_000, 50),
    "20000-2000": (1, 20_000, 2_000),
    "100000-2000": (1, 100_000, 2_000),
}
COMMANDS = {
    "first report after reviews": ("report", "{week}"),
    "report again": ("report", "{week}"),
    "counts": ("counts", "{week}"),
    "compare": ("compare", "{week}", "rival"),
    "prompt": ("prompt",),
    "trial": ("trial",),
    "export": ("export", "{week}"),
    "judge 300 new rows": ("judge", "{file}"),
}


def build(database: Path, weeks: int, size: int, tags: int) -> Workspace:
    workspace = Workspace(database)
    for week in range(1, weeks + 1):
        run_id, rows = add_run(workspace.first, week, size, tags, audited=50 if size <= 300 else 200)
        if week < weeks:
            opinions.refresh(workspace.first, run_id)
    teaching.local(workspace.first)  # Encodes the tag list, as judging would have.
    retagged = [replace(row, tags=("t0",)) if n % 5 == 0 else row for n, row in enumerate(rows)]
    importing.open_or_create(workspace.first, retagged, JudgeSettings(), name="rival")
    return workspace


def measure(folder: Path, weeks: int, size: int, tags: int) -> dict[str, float]:
    workspace, file = build(folder / "faithfulness.db", weeks, size, tags), folder / "next.csv"
    with file.open("w", newline="") as stream:
        rows = ((row.feedback, "; ".join(row.tags)) for row in rows_of_week(weeks + 1, 300, tags))
        csv.writer(stream).writerows([("feedback", "tags"), *rows])
    env, seconds = {"FAITHFULNESS_DB": str(workspace.first.store.path)}, {}
    for name, words in COMMANDS.items():
        command = [word.format(week=f"week {weeks}", file=file) for word in words]
        seconds[name] = process([FAITHFULNESS, *command], env)[0]
    seconds["find a text to erase, in Python"] = timed(erasure.find, workspace, f" {weeks}.17")
    found, _total = erasure.find(workspace, f" {weeks}.17")
    seconds["erase it, in Python"] = timed(erasure.carry_out, workspace, found[:1])
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("projects", nargs="*", help=f"some of {', '.join(PROJECTS)}")
    table = {}
    for name in parser.parse_args().projects or PROJECTS:
        folder = Path(tempfile.mkdtemp(prefix="faithfulness-"))
        table[name] = measure(folder, *PROJECTS[name])
        shutil.rmtree(folder)
    print(f"{'seconds':32}" + "".join(f"{name:>13}" for name in table))
    for job in next(iter(table.values())):
        print(f"{job:32}" + "".join(f"{seconds[job]:13.2f}" for seconds in table.values()))


if __name__ == "__main__":
    main()
