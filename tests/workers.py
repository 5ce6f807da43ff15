"""Work for tests to run in processes of their own, and to kill or starve."""

import multiprocessing
import os
import resource
import signal
from itertools import count

from faithfulness.domain import Review
from faithfulness.errors import UserError
from faithfulness.judges.settings import JudgeSettings
from faithfulness.project import Project
from faithfulness.review import review_import, reviewing
from faithfulness.store.reviews import NewReview
from tests.support import imported, judged, rows_of

# Forked from a server that has made the slow imports once.
processes = multiprocessing.get_context("forkserver")
processes.set_forkserver_preload(["tests.workers", "faithfulness.judges.llm", "numpy"])

NOBODY = 65534


def review_forever(path, name, said):
    project = Project(path)
    said.send(None)
    for number in count():
        said.send(reviewing.save(project, [NewReview(1, 1, name, "yes", str(number))]))


def import_forever(path, name, said):
    project = Project(path)
    for number in count():
        rows = rows_of(*((f"{name} {number} {row}", "BUG,Editor") for row in range(200)))
        imported(project, rows, f"{name} {number}")
        review_import.import_reviews(
            project, [Review(row.feedback, "BUG", "no", reviewer=f"{name} {number}") for row in rows]
        )
        said.send(f"{name} {number}")


def judge_forever(path, base_url, said):
    rows = rows_of(*((f"row {number}", "BUG,Editor") for number in range(5_000)))
    chosen = JudgeSettings("llm", base_url, "scripted", 4)
    judged(Project(path), rows, chosen, "killed", on_progress=lambda share, left: said.send(None))


def die_halfway_through_an_upgrade(path, said):
    Project(path, on_upgrade=lambda share: share > 0.5 and os.kill(os.getpid(), signal.SIGKILL))


def import_on_a_full_disk(path, said):
    project = Project(path)
    resource.setrlimit(resource.RLIMIT_FSIZE, (400_000, 400_000))
    _say_refusal(
        said, lambda: imported(project, rows_of(*((f"row {n} " * 20, "BUG") for n in range(9_000))), "big")
    )


def review_without_permission(path, said):
    if os.geteuid() == 0:  # Whom no permission stops.
        os.setuid(NOBODY)
    _say_refusal(said, lambda: review_import.import_reviews(Project(path), [Review("new", "BUG", "no")]))


def _say_refusal(said, work):
    try:
        work()
        said.send("It worked.")
    except UserError as error:
        said.send(str(error))


def start(work, *args):
    """The process, and the end of the pipe on which it speaks."""
    heard, said = processes.Pipe(duplex=False)
    process = processes.Process(target=work, args=(*args, said))
    process.start()
    said.close()
    return process, heard
