import json
import os
import shutil
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from huggingface_hub import try_to_load_from_cache
from sentence_transformers import SentenceTransformer

from faithfulness.errors import JudgeError
from faithfulness.judges.encoder import DEFAULT_ENCODER, Encoder

TEXTS = ["The app crashes.", "关注页只按关注时间排序。", "", " ", "😀 <pad>", "Far too long to read. " * 900]


@pytest.fixture(scope="module")
def encoder():
    return Encoder()


@pytest.fixture(scope="module")
def folder(encoder):
    encoder.load()
    return Path(try_to_load_from_cache(DEFAULT_ENCODER, "config.json")).parent


@pytest.fixture(scope="module")
def stock_vectors(folder):
    return SentenceTransformer(str(folder)).encode(TEXTS, normalize_embeddings=True)


@pytest.fixture
def hub():
    """A loopback port that records connections, standing in for the hub."""
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        yield server


def python(code, port, **environment):
    environment |= {"HF_ENDPOINT": f"http://127.0.0.1:{port}", "NO_PROXY": "127.0.0.1"}
    command = [sys.executable, "-c", f"from faithfulness.judges.encoder import Encoder; import sys; {code}"]
    return subprocess.run(command, env=os.environ | environment, capture_output=True, text=True, timeout=120)


def test_vectors_are_those_of_sentence_transformers(encoder, stock_vectors):
    vectors = encoder.encode(TEXTS)
    assert vectors.dtype == np.float32
    assert (vectors * stock_vectors).sum(1) == pytest.approx(1, abs=0.01)


def test_a_vector_depends_on_neither_its_batch_nor_its_thread(encoder):
    with ThreadPoolExecutor(3) as pool:
        alone = np.concatenate([*pool.map(lambda text: encoder.encode([text]), TEXTS)])
    assert (encoder.encode(TEXTS) * alone).sum(1) == pytest.approx(1, abs=1e-3)


def test_no_texts_give_an_empty_matrix(encoder):
    assert encoder.encode([]).shape == (0, 384)


def test_a_model_of_another_design_is_run_as_its_folder_says(folder, stock_vectors, tmp_path, capfd):
    other = shutil.copytree(folder, tmp_path / "other", copy_function=os.symlink)
    (other / "1_Pooling/config.json").unlink()
    pooling = {
        "word_embedding_dimension": 384,
        "pooling_mode_cls_token": True,
        "pooling_mode_mean_tokens": False,
    }
    (other / "1_Pooling/config.json").write_text(json.dumps(pooling))
    vectors = Encoder(str(other)).encode(TEXTS[:2])
    assert np.linalg.norm(vectors, axis=1) == pytest.approx(1, abs=1e-5)
    assert (vectors * stock_vectors[:2]).sum(1).max() < 0.99
    assert capfd.readouterr().out == ""


@pytest.mark.usefixtures("folder")
def test_a_model_on_disk_needs_no_connection_and_loads_only_when_used(hub):
    done = python(
        "encoder = Encoder(); assert 'ctranslate2' not in sys.modules; encoder.encode(['hello']);"
        "assert 'torch' not in sys.modules",
        hub.getsockname()[1],
    )
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
    with pytest.raises(BlockingIOError):
        hub.accept()


def test_offline_and_without_the_model_it_says_how_to_supply_it(hub, tmp_path):
    port = hub.getsockname()[1]
    hub.close()
    done = python("Encoder().load()", port, HF_HUB_CACHE=str(tmp_path), XDG_CACHE_HOME=str(tmp_path))
    assert "JudgeError" in done.stderr
    assert "set FAITHFULNESS_ENCODER to its folder" in done.stderr
    assert "Retrying" not in done.stderr


@pytest.mark.parametrize("name", ["", "missing"])
def test_a_folder_without_a_model_is_refused(tmp_path, name):
    with pytest.raises(JudgeError, match="FAITHFULNESS_ENCODER"):
        Encoder(str(tmp_path / name)).load()
