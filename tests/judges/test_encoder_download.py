"""The first use, in processes that cannot import PyTorch."""

import os
import subprocess
import sys
import threading
import time

import pytest

from tests.judges.hub import WIDTH, running_hub, tiny_bert

ENCODE = """
import sys
sys.modules.update(torch=None, transformers=None, sentence_transformers=None)
from faithfulness.judges.encoder import Encoder
print(Encoder().encode(["the app crashes", ""]).shape)
"""
ENCODED = f"(2, {WIDTH})\n"


@pytest.fixture
def hub():
    with running_hub() as hub:
        yield hub


@pytest.fixture
def start(hub, tmp_path):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    env = os.environ | hub.environment(tmp_path)
    return lambda: subprocess.Popen([sys.executable, "-c", ENCODE], env=env, **pipes)


def starts_of_weights(hub):
    return [start for method, name, start in hub.asked if (method, name) == ("GET", "model.safetensors")]


def any_part_written(folder):
    return any(part.stat().st_size for part in folder.rglob("*.part"))


def test_processes_that_start_together_download_once_and_later_ones_connect_to_nothing(hub, start, tmp_path):
    printed = sorted(process.communicate() for process in [start(), start(), start()])
    assert printed == [(ENCODED, ""), (ENCODED, ""), (ENCODED, "Downloading the encoder, once: 24 MB.\n")]
    assert starts_of_weights(hub) == [0]
    assert list(tmp_path.rglob("*.safetensors")) == []

    hub.asked.clear()
    assert start().communicate() == (ENCODED, "")
    assert hub.asked == []

    next(tmp_path.rglob("model.bin")).write_bytes(b"cut short")
    assert start().communicate()[0] == ENCODED


def test_a_killed_download_goes_on_where_it_stopped(hub, start, tmp_path):
    whole, killed = hub.send_weights, threading.Event()
    hub.send_weights = lambda stream, content: (stream.write(content[:15_000_000]), killed.wait())
    with start() as process:
        while process.poll() is None and not (starts_of_weights(hub) and any_part_written(tmp_path)):
            time.sleep(0.02)
        process.kill()
    killed.set()
    hub.send_weights = whole
    assert start().communicate()[0] == ENCODED
    assert starts_of_weights(hub)[1] > 1e6


def test_a_damaged_download_is_refused_and_fetched_again(hub, start):
    whole = hub.send_weights
    hub.send_weights = lambda stream, content: stream.write(content[:-1] + b"?")
    assert "model.safetensors arrived damaged" in start().communicate()[1]
    hub.send_weights = whole
    assert start().communicate()[0] == ENCODED


def test_with_the_hub_out_of_reach_it_names_the_mirror_and_the_folder(hub, start):
    hub.shutdown()
    hub.server_close()
    error = start().communicate()[1].splitlines()[-1]
    assert all(word in error for word in ("JudgeError", "HF_ENDPOINT", "FAITHFULNESS_ENCODER"))


def test_another_design_names_the_extra_before_its_weights_are_fetched(hub, start):
    hub.files = tiny_bert(pooling="cls_token")
    assert "pip install -e '.[encoders]'" in start().communicate()[1]
    assert starts_of_weights(hub) == []
