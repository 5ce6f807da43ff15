"""Each file is read by a process capped in memory and processor time, which must end in a refusal."""

import subprocess
import sys
import zipfile
from io import BytesIO

import pytest

from faithfulness import limits
from tests.files.workbook import workbook

CAPPED = """
import resource, sys
resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
if sys.platform == "linux":
    resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))
from faithfulness.errors import UserError
from faithfulness.files.rows import read_rows
try:
    read_rows(sys.stdin.buffer.read(), "week")
except UserError as error:
    print(ascii(error))
"""
HEADER = b"feedback,tags\n"


def stray_cell(address):
    return workbook({"Data": [["feedback", "tags"]]}, lambda sheet: sheet.write(address, "x"))


def zip_bomb():
    stream = BytesIO(stray_cell("A2"))
    with (
        zipfile.ZipFile(stream, "a", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("xl/sharedStrings2.xml", "w") as member,
    ):
        for _ in range(limits.UNPACKED_BYTES // 2**20):
            member.write(bytes(2**20))
    return stream.getvalue()


def one_text_many_times():
    return workbook({"Data": [["feedback", "tags"], *[["x" * 32_000] * 2] * 30_000]})


FILES = {
    "bytes": (lambda: bytes(limits.FILE_BYTES + 1), "larger than 200 MB"),
    "rows": (lambda: HEADER + b"a,b\n" * (limits.ROWS + 1), "500,000 rows"),
    "empty lines": (lambda: b"\n" * 50_000_000, "2,000,000 lines"),
    "columns": (lambda: HEADER + b"a," * 501, "500 columns"),
    "endless row": (lambda: HEADER + b"a," * 25_000_000, "500 columns"),
    "cells": (lambda: b"feedback,tags" + b",c" * 498 + b"\na" * 50_000, "20,000,000 cells"),
    "filled cells": (
        lambda: b"feedback,tags" + b",c" * 48 + (b"\nab" + b",ab" * 49) * 401_000,
        "20,000,000 cells",
    ),
    "json rows": (lambda: b"[" + b'{"feedback": "ab", "tags": "cd"},' * 4_000_000 + b"{}]", "500,000 rows"),
    "cell": (lambda: HEADER + b"a" * 32_768, "32,767 characters"),
    "endless quotation": (lambda: HEADER + b'"' + b"a\n" * 1_000_000, "quotation mark"),
    "distinct tags": (lambda: HEADER + b"".join(b"a,%d\n" % n for n in range(5001)), "5,000 different tags"),
    "merged tags": (lambda: b"id,text,tag\n" + b"".join(b"1,a,%d\n" % n for n in range(51)), "50 tags"),
    "nesting": (lambda: b'{"text": "a", "tags": "b", "c": ' + b"[" * 21 + b"]" * 21 + b"}", "nested"),
    "endless nesting": (lambda: b'{"a":' * 1_000_000, "nested"),
    "json keys": (lambda: b"".join(b'{"%d": 1}\n' % n for n in range(50_000)), "500 columns"),
    "json values": (lambda: b'{"a": [' + b"[]," * 15_000_000, "20,000,000 cells"),
    "last cell": (lambda: stray_cell("XFD1048576"), "stray cells"),
    "far cell": (lambda: stray_cell("CA1048576"), "stray cells"),
    "wide sheet": (lambda: stray_cell("XFD2"), "column 16,384"),
    "zip bomb": (zip_bomb, "unpacks to more"),
    "shared text": (one_text_many_times, "too large"),
}


@pytest.mark.parametrize("kind", FILES)
def test_a_file_past_a_limit_is_refused_within_the_caps(kind):
    make, cause = FILES[kind]
    finished = subprocess.run([sys.executable, "-c", CAPPED], input=make(), capture_output=True, check=True)
    assert cause in finished.stdout.decode()
