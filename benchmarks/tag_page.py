"""How long a tag's page takes to open with 10,000 examples and 200 tags: python -m benchmarks.tag_page"""

import shutil
import statistics
import time

from benchmarks import data
from benchmarks.desk_browser import appears
from faithfulness.domain import Review
from faithfulness.project import Project
from faithfulness.review import review_import
from faithfulness.runs import opinions
from faithfulness.store import examples, tags
from tests.browser.harness import App, chromium
from tests.browser.steps import settle, visit

ROWS = 5_000
# Each view, and something that shows only once it is drawn.
VIEWS = {
    "meaning": "text=Confused with",
    "examples": "[role=gridcell]",
    "prompt": "[data-testid=stCode]",
}


def main():
    database = data.database(ROWS)
    project = Project(database)
    reviews = [
        Review(
            row.feedback, tag, "yes" if tag in right else "no", f"Reason {n % 300}", added=tag not in row.tags
        )
        for n, (row, right) in enumerate(data.labelled_rows(ROWS))
        for tag in {*row.tags, *right}
    ]
    review_import.import_reviews(project, reviews)
    opinions.refresh(project, 1)
    sizes = {id: sum(counts) for id, counts in project.read(examples.coverage).items()}
    by_size = sorted(sizes, key=sizes.get, reverse=True)
    print(
        f"{sum(sizes.values()):,} examples, {len(project.read(tags.by_id))} tags. Seconds, as median and slowest:"
    )
    with chromium() as browser, App(database) as app:
        page = browser.new_page(locale="en-US")
        visit(page, app, "check")
        page.get_by_text("Loading the local judge").wait_for(state="detached", timeout=120_000)
        visit(page, app, "tags")

        def click(target, ready):
            began = time.perf_counter()
            target.dispatch_event("click")
            appears(page.locator(ready))
            settle(page)
            return time.perf_counter() - began

        for ids in (by_size[:4], by_size[50:54]):
            times = {view: [] for view in [*VIEWS, "tree"]}
            for id in ids:
                times["meaning"].append(click(page.locator(f"a[href$='tag={id}']").first, VIEWS["meaning"]))
                for place, view in enumerate(list(VIEWS)[1:], 1):
                    times[view].append(
                        click(page.locator(".stMain").get_by_role("radio").nth(place), VIEWS[view])
                    )
                times["tree"].append(click(page.get_by_role("link", name="All tags"), "text=Lacks"))
            cells = (f"{view} {statistics.median(each):.2f} {max(each):.2f}" for view, each in times.items())
            print(f"Tags with about {sizes[ids[0]]:,} examples: " + ", ".join(cells))
    shutil.rmtree(database.parent)


if __name__ == "__main__":
    main()
