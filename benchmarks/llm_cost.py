"""Cost and speed of the LLM judge beside stock ragas, on one scripted loopback server.

    python -m benchmarks.llm_cost SETS           # requests, size, speed and the choice of examples
    python -m benchmarks.llm_cost SETS --scale   # concurrency and memory over 100,000 rows

Replies are scripted, so this says nothing about any model's accuracy.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import mean

import numpy as np
import psutil

from benchmarks.desk_browser import appears
from benchmarks.llm_server import TimedServer
from benchmarks.sets import REVIEWED_ROWS, LabelledSet
from faithfulness.domain import Case, Endpoint, Review
from faithfulness.judges.base import Teaching
from faithfulness.judges.encoder import Encoder
from faithfulness.judges.llm import LlmJudge
from faithfulness.judges.settings import JudgeSettings
from faithfulness.library import tag_list
from faithfulness.project import Project
from faithfulness.review import review_import
from faithfulness.runs import choosing
from faithfulness.workspace import Workspace
from tests.browser.harness import FAITHFULNESS, App, chromium
from tests.browser.steps import settle


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("sets", type=Path, help="a folder of labelled sets")
    parser.add_argument("--set", help="the one that is timed; by default the first")
    parser.add_argument("--scale", action="store_true")
    parser.add_argument("--race", action="store_true", help="only the race against stock ragas")
    parser.add_argument("--rows", type=int)
    parser.add_argument("--concurrency", type=int)
    options = parser.parse_args()
    folders = sorted(path.parent for path in options.sets.glob("*/rows.jsonl"))
    timed = options.sets / options.set if options.set else folders[0]
    if options.scale:
        scale(timed, options.rows or 100_000, options.concurrency or 160)
        return
    for rows in [options.rows] if options.rows else [100, 1000]:
        race(timed, rows, options.concurrency or 16)
    if not options.race:
        sets = [LabelledSet.read(folder) for folder in folders]
        cascade_cost(folders)
        sizes(sets)
        example_choice(sets)
        rival_choice(sets)


def race(folder: Path, rows: int, concurrency: int) -> None:
    data = LabelledSet.read(folder)
    print(
        f"{rows:,} three-tag rows of {data.name}, {concurrency} at once, examples from {REVIEWED_ROWS} rows"
    )
    print(
        f"{'':44}{'requests/row':>14}{'characters/row':>16}{'server ms/row':>15}{'rows/s':>8}{'x stock':>9}"
    )
    with TimedServer(data.tags) as server, tempfile.TemporaryDirectory() as scratch:

        def report(label: str, seconds: float, baseline: float) -> None:
            cost = f"{len(server.sizes) / rows:14.3f}{sum(server.sizes) / rows:16,.0f}"
            cost += f"{1000 * server.busy_seconds / rows:15.0f}"
            print(f"{label:44}{cost}{rows / seconds:8.1f}{baseline / seconds:9.2f}", flush=True)

        stock = contend("stock", folder, server, rows, concurrency)
        report("stock ragas, in Python", stock["seconds"], stock["seconds"])
        report("stock ragas, with start-up", stock["whole"], stock["whole"])
        report(
            "ours, in Python", contend("ours", folder, server, rows, concurrency)["seconds"], stock["seconds"]
        )
        for interface, label in ((through_command, "the command, with start-up"), (through_page, "the page")):
            environment = prepare(data, server, Path(scratch, interface.__name__))
            for name, which in (("first", label), ("second", "  the same rows again")):
                file = rows_file(data, Path(scratch), name, rows)
                server.reset()
                seconds = interface(environment, file, concurrency)
                report(
                    f"ours, {which}", seconds, stock["whole" if interface is through_command else "seconds"]
                )


def contend(who: str, folder: Path, server: TimedServer, rows: int, concurrency: int) -> dict:
    server.reset()
    arguments = map(str, (who, folder, server.base_url, rows, concurrency))
    began = time.monotonic()
    printed = subprocess.check_output([sys.executable, "-m", "benchmarks.llm_contenders", *arguments])
    return json.loads(printed) | {"whole": time.monotonic() - began}


def prepare(data: LabelledSet, server: TimedServer, home: Path) -> dict:
    """The environment of a new database that holds the set's tags and reviews."""
    project = Project(home / "benchmark.db")
    tag_list.import_tags(project, list(data.tags.values()))
    review_import.import_reviews(
        project,
        [
            Review(each.feedback, each.tag.name, each.verdict, each.reason, "people")
            for each in data.examples()
        ],
    )
    return {
        "FAITHFULNESS_DB": str(project.store.path),
        "FAITHFULNESS_MODEL": "scripted",
        "OPENAI_BASE_URL": server.base_url,
    }


def rows_file(data: LabelledSet, folder: Path, name: str, rows: int) -> Path:
    """Each name gives new ids, and so a new run of the same feedback."""
    records = (
        {"id": f"{name} {case.id}", "feedback": case.feedback, "tags": [tag.name for tag in case.tags]}
        for case in data.three_tag_cases(rows)
    )
    path = folder / f"{name}.jsonl"
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def start_command(environment: dict, file: Path, concurrency: int, judge: str = "llm") -> psutil.Popen:
    command = [
        FAITHFULNESS,
        "judge",
        file,
        "--judge",
        judge,
        f"--concurrency={concurrency}",
        "--format=jsonl",
    ]
    return psutil.Popen(
        command, env=os.environ | environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )


def through_command(environment: dict, file: Path, concurrency: int) -> float:
    began = time.monotonic()
    assert start_command(environment, file, concurrency).wait() == 0
    return time.monotonic() - began


def through_page(environment: dict, file: Path, concurrency: int) -> float:
    """From the click that starts the run until the Runs page shows it judged."""
    database = Path(environment["FAITHFULNESS_DB"])
    choosing.save(
        Workspace(database), JudgeSettings("llm", environment["OPENAI_BASE_URL"], "scripted", concurrency)
    )
    with chromium() as browser, App(database) as app:
        page = browser.new_page(locale="en-US")
        page.set_default_timeout(600_000)
        page.goto(f"{app.url}/runs?view=import")
        page.locator("input[type=file]").set_input_files(file)
        page.get_by_text("Every row", exact=True).click()
        page.get_by_role("radio", name="Every row", checked=True).wait_for(state="attached")
        settle(page)
        start = page.get_by_role("button", name="Judge all rows")
        began = time.monotonic()
        start.click()
        appears(page.locator("[class*=st-key-run-]", has_text=file.stem).get_by_text("Judged", exact=True))
        return time.monotonic() - began


def cascade_cost(folders: list[Path], rows: int = 1000) -> None:
    print(f"\nThe cascade's share of stock ragas's bill, {rows:,} three-tag rows, examples from 200 rows")
    print(f"{'':24}{'requests':>12}{'read':>12}{'written':>12}")
    for folder in folders:
        data = LabelledSet.read(folder)
        with TimedServer(data.tags) as server, tempfile.TemporaryDirectory() as scratch:
            server.delay = 0
            contend("stock", folder, server, rows, 16)
            stock = len(server.sizes), sum(server.sizes), server.written
            environment, file = (
                prepare(data, server, Path(scratch)),
                rows_file(data, Path(scratch), "a", rows),
            )
            server.reset()
            assert start_command(environment, file, 16, "cascade").wait() == 0
            ours = len(server.sizes), sum(server.sizes), server.written
        print(
            f"{data.name:24}" + "".join(f"{a / b:12.1%}" for a, b in zip(ours, stock, strict=True)),
            flush=True,
        )


def sizes(sets: list[LabelledSet], rows: int = 200) -> None:
    print(f"\nCharacters sent, {rows} three-tag rows: a row / largest request / requests over 3,500")
    print(f"{'':24}{'200 reviewed rows':>26}{'10,000 examples':>26}")
    for data in sets:
        cells = []
        for examples in (data.examples(), data.examples(10_000)):
            with TimedServer(data.tags) as server:
                server.delay = 0
                judge = LlmJudge(server.endpoint(), Teaching(list(data.tags.values()), examples))
                for _batch in judge.judge(data.three_tag_cases(rows)):
                    pass
            over = mean(size > 3500 for size in server.sizes)
            cells.append(f"{sum(server.sizes) / rows:,.0f} / {max(server.sizes):,} / {over:.1%}")
        print(f"{data.name:24}{cells[0]:>26}{cells[1]:>26}", flush=True)


def example_choice(sets: list[LabelledSet], rows: int = 300) -> None:
    print(f"\nTags shown an example on that tag (and both verdicts, where both exist), {rows} rows")
    print(f"{'':24}{'random five':>16}{'nearest five':>16}{'ours':>16}")
    encoder, draw = Encoder(), random.Random(0)
    for data in sets:
        examples, cases = data.examples(), data.unreviewed()[:rows]
        reviewed = list(dict.fromkeys(example.feedback for example in examples))
        texts = [*reviewed, *(case.feedback for case in cases)]
        vectors = dict(zip(texts, encoder.encode(texts), strict=True))
        matrix = np.stack([vectors[text] for text in reviewed])

        # The rivals take five reviewed rows, with all the reviews of each.
        by_text = {text: [each for each in examples if each.feedback == text] for text in reviewed}
        at_random = [draw.sample(reviewed, 5) for _case in cases]
        nearest = [[reviewed[i] for i in np.argsort(-matrix @ vectors[case.feedback])[:5]] for case in cases]
        shown = [
            [[each for text in five for each in by_text[text]] for five in way]
            for way in (at_random, nearest)
        ]
        shown.append(shown_by_ours(data, examples, cases, vectors))
        print(
            f"{data.name:24}" + "".join(f"{presence(cases, way, examples):>16}" for way in shown), flush=True
        )


def shown_by_ours(data: LabelledSet, examples, cases, vectors) -> list[list]:
    with TimedServer(data.tags) as server:
        server.delay = 0
        judge = LlmJudge(
            server.endpoint(),
            Teaching(examples=examples),
            embed=lambda texts: np.stack([vectors[text] for text in texts]),
        )
        ids = {each.case: each.judgements[0].examples for batch in judge.judge(cases) for each in batch}
    return [[examples[id] for id in ids[case]] for case in cases]


def presence(cases, shown, examples) -> str:
    def verdicts(among, tag):
        return {each.verdict for each in among if each.tag == tag}

    held = [(verdicts(some, tag), tag) for case, some in zip(cases, shown, strict=True) for tag in case.tags]
    both = mean(len(found) == 2 for found, tag in held if len(verdicts(examples, tag)) == 2)
    return f"{mean(bool(found) for found, _tag in held):.0%} ({both:.0%})"


def rival_choice(sets: list[LabelledSet], rows: int = 200) -> None:
    print("\nRows with a wrong tag and a missed one: those whose prompt names a missed tag")
    encoder = Encoder()
    for data in sets:
        swapped = [
            row for row in data.rows if {*row["tags"]} - {*row["gold"]} and {*row["gold"]} - {*row["tags"]}
        ]
        teaching = Teaching(list(data.tags.values()))
        judge = LlmJudge(Endpoint("http://127.0.0.1/v1", "never asked"), teaching, embed=encoder.encode)
        named = []
        for row in swapped[:rows]:
            prompt = judge.preview(Case(row["feedback"], tuple(data.tags[name] for name in row["tags"])))
            named.append(
                not json.loads(prompt.rpartition("\n")[2])["other_tags"].keys().isdisjoint(row["gold"])
            )
        print(f"{data.name:24}{mean(named):>16.0%} of {len(named)}, with {len(data.tags)} tags", flush=True)


def scale(folder: Path, rows: int, concurrency: int) -> None:
    """Through the command, with examples, the encoder and the store."""
    data, megabytes = LabelledSet.read(folder), {}
    with TimedServer(data.tags) as server, tempfile.TemporaryDirectory() as scratch:
        environment = prepare(data, server, Path(scratch))
        process = start_command(environment, rows_file(data, Path(scratch), "large", rows), concurrency)
        while process.poll() is None:
            if 0 < len(server.sizes) < rows:
                megabytes[5 * len(server.sizes) // rows] = round(process.memory_info().rss / 2**20)
            time.sleep(1)
    seconds = server.last_at - server.first_at
    print(
        f"{rows:,} rows: {len(server.sizes):,} requests, {rows / seconds:.0f} rows/s, exit {process.returncode}"
    )
    print(f"At the server: {server.busy_seconds / seconds:.1f} requests on average, of {concurrency} allowed")
    print("Memory in MB after each fifth:", *megabytes.values())


if __name__ == "__main__":
    main()
