"""The manual's examples run, and it names every command."""

import os
import re
import subprocess
import sys
from pathlib import Path

import click
import pytest

from faithfulness import paths
from faithfulness.cli import main
from tests.browser.harness import FAITHFULNESS

DOCS = paths.APP / "docs"


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (DOCS / page).read_text(encoding="utf-8"), re.DOTALL)


def output_of(command, folder):
    path = f"{Path(FAITHFULNESS).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(
        command, cwd=folder, env=os.environ | {"PATH": path}, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_the_weeks_job_runs_and_its_backup_restores(tmp_path):
    script = "".join(blocks("command-line.md", "sh") + blocks("data.md", "sh"))
    printed = output_of(["bash", "-ec", script], tmp_path)
    assert '"precision": {"estimate": 0.75, "low": 0.75, "high": 0.75}' in printed
    assert printed.count('"reviewer": "reviews.csv"') == 4
    assert "75% of the tags are right" in (tmp_path / "week-1.html").read_text(encoding="utf-8")


def test_the_weekly_script_says_what_rose_and_can_be_run_twice(tmp_path):
    [script] = blocks("command-line.md", "bash")
    for week, crashes in (("first", 2), ("second", 30), ("second", 30)):
        rows = (f"{week} {n},{'BUG' if n < crashes else 'Wish'}\n" for n in range(60))
        (tmp_path / "export.csv").write_text("".join(["feedback,tags\n", *rows]))
        digest = output_of(["sh", "-c", script, "weekly.sh", "export.csv", week], tmp_path)
    assert "▲ BUG: from 3.3% to 50% of rows" in digest
    assert (tmp_path / "second.html").exists()


def test_the_python_examples_run(tmp_path, model):
    first, second, third = (
        output_of([sys.executable, "-c", example], tmp_path) for example in blocks("python.md", "python")
    )
    assert first.startswith("0.5 ")
    assert "'score': 0.5" in second
    assert third.startswith("BUG: no.")


def commands(group, prefix="faithfulness"):
    for name, command in group.commands.items():
        if isinstance(command, click.Group):
            yield from commands(command, f"{prefix} {name}")
        else:
            yield f"{prefix} {name}", command


def described(name):
    """A command's rows in the table of commands, and the first column of its own table of options."""
    page = (DOCS / "command-line.md").read_text(encoding="utf-8")
    table = "".join(re.findall(r"^\| `faithfulness .*? \| ", page, re.MULTILINE))
    rows = re.findall(rf"`{name}((?: [^`]*)?)`", table)
    heading = f"## Options of `{name.removeprefix('faithfulness ')}`"
    section = page.partition(heading)[2].partition("\n## ")[0]
    return rows + re.findall(r"^\| (`-.*?) \| ", section, re.MULTILINE)


@pytest.mark.parametrize("name", dict(commands(main)))
def test_a_commands_own_entry_names_its_options_and_no_others(name):
    options = [option for option in dict(commands(main))[name].params if isinstance(option, click.Option)]
    assert described(name)
    assert set(re.findall(r"--[\w-]+", " ".join(described(name)))) == {
        (option.secondary_opts or option.opts)[0] for option in options
    }


@pytest.mark.parametrize("page", [*paths.APP.glob("*.md"), *DOCS.glob("*.md")], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
