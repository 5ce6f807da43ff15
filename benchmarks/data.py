"""Generated rows for timing. They are of a realistic size, and say nothing about agreement."""

import csv
import random
import shutil
import tempfile
from concurrent.futures import ProcessPoolExecutor
from itertools import product
from multiprocessing import get_context
from pathlib import Path

from faithfulness import paths
from faithfulness.domain import Review, Row
from faithfulness.project import Project
from faithfulness.quality import audit
from faithfulness.review import review_import
from faithfulness.runs import opinions
from faithfulness.text import digest
from tests.support import judged

THINGS = {
    "editor": "编辑器", "search": "搜索", "feed": "信息流", "drafts": "草稿", "comments": "评论",
    "billing": "账单", "profile": "个人主页", "login": "登录", "sharing": "分享", "bookmarks": "收藏",
    "export": "导出", "messages": "私信", "reader": "阅读器", "settings": "设置",
}  # fmt: skip
PARTS = {
    "list": "列表", "button": "按钮", "preview": "预览", "sync": "同步", "filter": "筛选", "history": "历史",
    "layout": "排版", "menu": "菜单", "alerts": "提醒", "widget": "小组件", "shortcuts": "快捷键",
    "pictures": "图片", "sorting": "排序", "backup": "备份",
}  # fmt: skip
TYPES = {
    "BUG": ("The {} crashes since build {}", "{}从第{}版起总是闪退"),
    "Improvement": ("Please make the {} simpler, ticket {}", "希望{}能更好用一些，工单{}"),
    "Question": ("Where is the {} in build {}?", "请问{}在第{}版里放哪儿了？"),
    "Praise": ("I love the new {}, day {} with it", "新的{}很好用，用了{}天"),
}
MODULES = list(product(THINGS, PARTS))  # With the types, 200 tags.


def labelled_rows(count: int, seed: int = 0) -> list[tuple[Row, set[str]]]:
    """Distinct rows of two or three tags, about a fifth of them wrong, each with its right tags."""
    draw = random.Random(seed)
    made = []
    for number in range(count):
        (thing, part), kind, chinese = draw.choice(MODULES), draw.choice(list(TYPES)), number % 2
        subject = THINGS[thing] + PARTS[part] if chinese else f"{thing} {part}"
        right = [f"{thing} {part}", kind]
        tags = [" ".join(draw.choice(MODULES)) if draw.random() < 0.1 else right[0], kind]
        tags += [draw.choice(list(TYPES))] if draw.random() < 0.5 else []
        columns = {
            "date": f"2026-{draw.randint(10, 12)}-{draw.randint(1, 28):02}",
            "version": f"4.{draw.randint(0, 9)}",
            "channel": draw.choice(["In-app", "App store", "E-mail"]),
        }
        text = TYPES[kind][chinese].format(subject, seed * count + number)
        made.append((Row(str(number + 1), text, tuple(dict.fromkeys(tags)), columns), set(right)))
    return made


def write_csv(path: Path, count: int, seed: int = 0) -> Path:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["id", "feedback", "tags", "date", "version", "channel"])
        for row, _right in labelled_rows(count, seed):
            writer.writerow([row.id, row.feedback, "; ".join(row.tags), *row.columns.values()])
    return path


def database(rows: int) -> Path:
    """A fresh copy of a database with one judged run named "week", an audit, and a review for every ten rows."""
    schema = digest("".join(script.read_text() for script in sorted((paths.APP / "db").glob("*.sql"))))
    cached = Path(tempfile.gettempdir(), "faithfulness-benchmarks", f"{rows}-{schema.hex()[:8]}.db")
    folder = Path(tempfile.mkdtemp(prefix="faithfulness-"))
    if not cached.exists():
        cached.parent.mkdir(exist_ok=True)
        # Elsewhere, so that the encoder's memory is not counted in what is measured next.
        with ProcessPoolExecutor(1, get_context("spawn")) as pool:
            pool.submit(_build, folder / "building.db", rows).result()
        Project(folder / "building.db").store.copy_to(cached)
    return Path(shutil.copy(cached, folder / "faithfulness.db"))


def large_database() -> Path:
    return database(100_000)


def _build(path: Path, count: int) -> None:
    project = Project(path)
    labelled = labelled_rows(count)
    run = judged(project, [row for row, _right in labelled], "local", name="week")
    right = {row.feedback: tags for row, tags in labelled}
    audited = audit.draw(project, run.id, min(200, count // 4), seed=0)
    reviews = [
        Review(row.feedback, tag, "yes" if tag in right[row.feedback] else "no", reviewer="generated")
        for row in [*audited, *(row for row, _right in labelled)]
        for tag in row.tags
    ]
    review_import.import_reviews(project, reviews[: max(count // 10, sum(len(row.tags) for row in audited))])
    opinions.refresh(project, run.id)
