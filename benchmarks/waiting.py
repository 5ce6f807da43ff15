"""Everything else that users wait for, on 100 and on 100,000 rows.

    python -m benchmarks.waiting imports    # beside `sqlite-utils insert`
    python -m benchmarks.waiting commands
    python -m benchmarks.waiting pages
    python -m benchmarks.waiting learning   # a paste, a new review, and 5,000 rows judged again

The first use builds the large database, which takes a few minutes.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from benchmarks import data
from benchmarks.desk_browser import appears
from faithfulness.domain import Review
from faithfulness.judges.settings import JudgeSettings
from faithfulness.project import Project
from faithfulness.review import review_import
from faithfulness.runs import check
from faithfulness.runs.judging import Judging, Order
from tests.browser.harness import FAITHFULNESS, App, chromium
from tests.browser.steps import settle

SIZES = (100, 100_000)
IMPORT = """
import sys
from pathlib import Path
from faithfulness.cli import main
main(["judge", "--help"], standalone_mode=False)  # What every command does first.
from faithfulness.files.rows import read_rows
from faithfulness.project import Project
from faithfulness.judges.settings import JudgeSettings
from faithfulness.runs import importing
file = Path(sys.argv[2])
read = read_rows(file.read_bytes(), file.name)
importing.open_or_create(Project(Path(sys.argv[1])), read.rows, JudgeSettings(), headings=read.headings)
"""
# Each page, and something that shows only once it is drawn.
PAGES = {
    "Check": ("check", "text=Check tags"),
    "Runs": ("runs", "text=Export"),
    "Review": ("review", ".feedback[data-id]"),
    "Counts": ("counts", ".tf-counts"),
    "Quality": ("quality", "text=The commonest mistakes"),
    "The judge": ("judge", "text=Test it now"),
    "Compare": ("compare", "text=two runs"),
    "Examples": ("examples", "text=Retire >> visible=true"),
    "Tags": ("tags", "text=Lacks"),
    "Settings": ("settings", "text=Download a backup"),
}


def timed(work, *args):
    began = time.perf_counter()
    work(*args)
    return time.perf_counter() - began


def process(command, env=None):
    """Seconds and peak megabytes, start-up included."""
    began = time.perf_counter()
    child = subprocess.Popen(
        command, env=os.environ | (env or {}), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    _pid, status, usage = os.wait4(child.pid, 0)
    if status:
        raise SystemExit(f"{command} failed")
    return time.perf_counter() - began, usage.ru_maxrss / 1024


def imports(folder):
    print(f"{'rows':>8}{'ours':>18}{'sqlite-utils insert':>22}")
    for rows in (10_000, 100_000):
        file = data.write_csv(folder / f"{rows}.csv", rows)
        ours = [
            process([sys.executable, "-c", IMPORT, folder / f"ours-{rows}-{n}.db", file]) for n in range(3)
        ]
        insert = [Path(FAITHFULNESS).with_name("sqlite-utils"), "insert"]
        theirs = [
            process([*insert, folder / f"theirs-{rows}-{n}.db", "rows", file, "--csv"]) for n in range(3)
        ]
        print(
            f"{rows:>8,}"
            + "".join("{:>10.2f} s {:>5.0f} MB".format(*sorted(runs)[1]) for runs in (ours, theirs))
        )


def commands(folder):
    (folder / "tags.csv").write_text("tag,kind\nBUG,type\n")
    databases = {rows: data.database(rows) for rows in SIZES}
    print(f"{'':36}" + "".join(f"{rows:>15,} rows" for rows in SIZES))
    for command in (
        "--help",
        "judge {file} --name week --format jsonl",
        "export week --format csv",
        "export week --format xlsx",
        "reviews export",
        "audit week --size 25",
        "report week",
        "backup {folder}/backup-{rows}.db",
        "reviews import {reviews}",
        "tags import {folder}/tags.csv",
    ):
        cells = []
        for rows, database in databases.items():
            env = {"FAITHFULNESS_DB": str(database)}
            file, reviews = folder / f"{rows}.csv", folder / f"reviews-{rows}.csv"
            if not file.exists():
                data.write_csv(file, rows)
                new = (f"new {n},BUG,no\n" for n in range(rows // 10))
                reviews.write_text("feedback,tag,verdict\n" + "".join(new))
            words = command.format(file=file, reviews=reviews, folder=folder, rows=rows).split()
            cells.append(f"{process([FAITHFULNESS, *words], env)[0]:>18.2f} s")
        print(f"{command.split(' {')[0]:36}" + "".join(cells), flush=True)
    for database in databases.values():
        shutil.rmtree(database.parent)


def pages(folder):
    for rows in SIZES:
        database = data.database(rows)
        with chromium() as browser, App(database) as app:
            page = browser.new_page(locale="en-US")
            page.context.add_cookies([{"name": "faithfulness_reviewer", "value": "timer", "url": app.url}])

            def load(path, ready, page=page, app=app):
                page.goto(f"{app.url}/{path}")
                appears(page.locator(ready))

            def click(title, ready, page=page):
                page.get_by_test_id("stSidebarNav").get_by_text(title, exact=True).dispatch_event("click")
                appears(page.locator(ready))

            print(f"{rows:,} rows. First paint after the server is up: {timed(load, *PAGES['Check']):.2f} s")
            settle(page)
            page.get_by_text("Loading the local judge").wait_for(state="detached", timeout=120_000)
            titles = [*list(PAGES)[1:], "Check"]
            rounds = [{title: timed(click, title, PAGES[title][1]) for title in titles} for _ in range(4)]
            print(f"{'':12}{'first':>8}{'later':>8}")
            for title in PAGES:
                print(f"{title:12}{rounds[0][title]:8.2f}{median(times[title] for times in rounds[1:]):8.2f}")
        shutil.rmtree(database.parent)


def learning(folder):
    """In one process, as in the app."""
    local = JudgeSettings()
    for rows in (5_000, 100_000):
        database = data.database(rows)
        project = Project(database)

        def paste(number, project=project):
            check.check(
                project,
                f"The search filter forgets my choice, take {number}",
                "search filter, BUG",
                "",
                local,
            )

        def review_then_paste(number, project=project):
            review_import.import_reviews(
                project, [Review(f"The filter resets, take {number}", "BUG", "yes", reviewer="timer")]
            )
            paste(-number)

        paste(0)
        print(f"{rows:,} rows, {rows // 10:,} reviews")
        print(f"  a pasted row: {median(timed(paste, n) for n in range(1, 10)):.3f} s")
        print(
            f"  a new review, then a pasted row: {median(timed(review_then_paste, n) for n in range(1, 6)):.3f} s"
        )
        if rows == 5_000:
            for label in ("first time in this process", "after one more review"):
                review_then_paste(len(label))
                seconds = timed(lambda project=project: Judging(project, 1, Order(local, "all")).finish())
                print(f"  all judged again, {label}: {seconds:.2f} s")
        shutil.rmtree(database.parent)


def main():
    parts = {part.__name__: part for part in (imports, commands, pages, learning)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("part", choices=parts)
    with tempfile.TemporaryDirectory() as folder:
        parts[parser.parse_args().part](Path(folder))


if __name__ == "__main__":
    main()
