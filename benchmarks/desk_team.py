"""Ten reviewers in browsers on one run, while the app judges another.

    python -m benchmarks.desk_team [--seconds 300] [--rows 100000]

Each reviewer confirms a row every one to three seconds, and first flips a tag on one row in five. What was on screen
at each press is then looked for in the database. Exits 1 if a review is lost or done twice, or on an error.
"""

import argparse
import shutil
import sys
from collections import Counter

from benchmarks.data import database, labelled_rows
from benchmarks.desk_browser import median_and_p95, reviewers_tab
from faithfulness.project import Project
from faithfulness.review import reviewing
from faithfulness.runs import status
from faithfulness.store import runs
from tests.browser.harness import App, chromium
from tests.support import imported

REVIEWERS = 10

_REVIEW = """async (seconds) => {
  const record = { confirmed: [], waits: [], errors: [] };
  let unsaved = [];
  const press = (key) => document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
  const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
  const status = find(".status");
  new MutationObserver(() => {
    if (status.textContent === "Saved") record.waits.push(...unsaved.splice(0).map((at) => performance.now() - at));
  }).observe(status, { childList: true });

  for (const end = Date.now() + seconds * 1000; Date.now() < end; ) {
    await painted(rowOnScreen);
    await pause(1000 + 2000 * Math.random());
    if (Math.random() < 0.2) press("1");
    const tags = [...find(".card").querySelectorAll("li")].map((tag) => [
      tag.querySelector("strong").textContent,
      tag.querySelector(".verdict.yes") ? "yes" : "no",
    ]);
    record.confirmed.push([find(".feedback").textContent, tags]);
    unsaved.push(performance.now());
    press("Enter");
    record.errors.push(find("[role=alert]").textContent);
  }
  while (unsaved.length) await pause(100);
  window.record = record;
}"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--seconds", type=int, default=300)
    parser.add_argument("--rows", type=int, default=100_000)
    options = parser.parse_args()

    project = Project(database(options.rows))
    other = interrupted_run(project, options.rows)
    names = [f"reviewer-{number}" for number in range(REVIEWERS)]
    with App(project.store.path) as app, chromium() as browser:
        pages = [reviewers_tab(browser, app.url, name) for name in names]
        for page in pages:
            page.goto(f"{app.url}/review?run=1")
            page.locator(".feedback[data-id]").wait_for()
        began_at = status.of_run(project, other).run.progress
        for page in pages:
            page.evaluate(f"void ({_REVIEW})({options.seconds})")
        patience = (options.seconds + 120) * 1000
        records = [
            p.wait_for_function("window.record", polling=500, timeout=patience).json_value() for p in pages
        ]
        judging, log = status.of_run(project, other), app.log

    confirmed = [
        (name, *row) for name, record in zip(names, records, strict=True) for row in record["confirmed"]
    ]
    pressed = {(name, text, tag, verdict) for name, text, tags in confirmed for tag, verdict in tags}
    stored = {
        (r.reviewer, r.feedback, r.tag, r.verdict) for r in reviewing.exported(project) if r.reviewer in names
    }
    shown = Counter(error for record in records for error in record["errors"] if error)
    faults = {
        "reviews lost": len(pressed - stored),
        "reviews that nobody made": len(stored - pressed),
        "rows done twice": len(confirmed) - len({text for _name, text, _tags in confirmed}),
        '"database is locked"': log.count("database is locked")
        + sum("is holding" in error for error in shown),
        "tracebacks": log.count("Traceback"),
    }
    shutil.rmtree(project.store.path.parent)

    middle, p95 = median_and_p95([wait for record in records for wait in record["waits"]])
    print(f"{len(confirmed)} rows and {len(pressed)} reviews by {REVIEWERS} reviewers in {options.seconds} s")
    print(f"the other run went from {began_at:.0%} to {judging.run.progress:.0%}, and is {judging.state}")
    print(f"press to saved: median {middle:.0f} ms, p95 {p95:.0f} ms")
    for name, count in (faults | shown).items():
        print(f"{name}: {count}")
    sys.exit(any(faults.values()))


def interrupted_run(project: Project, count: int) -> int:
    """The app resumes it as it starts, in its own process, as it would judge an upload."""
    rows = [row for row, _right in labelled_rows(count, seed=1)]
    run = imported(project, rows, "next week")
    project.write(runs.set_goal, run.id, "all")
    return run.id


if __name__ == "__main__":
    main()
