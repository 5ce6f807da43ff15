import json
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from huggingface_hub import snapshot_download
from sentence_transformers import SentenceTransformer

from faithfulness.errors import JudgeError
from faithfulness.judges.encoder import DEFAULT_ENCODER, Encoder
from faithfulness.judges.encoder.convert import CONTENT, DESCRIPTION

TEXTS = ["The app crashes.", "关注页只按关注时间排序。", "", " ", "😀 <pad>", "Far too long to read. " * 900]


@pytest.fixture(scope="module")
def encoder():
    return Encoder()


@pytest.fixture(scope="module")
def folder():
    return Path(snapshot_download(DEFAULT_ENCODER, allow_patterns=[*DESCRIPTION, *CONTENT, "*token*.json"]))


@pytest.fixture(scope="module")
def stock_vectors(folder):
    return SentenceTransformer(str(folder)).encode(TEXTS, normalize_embeddings=True)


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


def test_the_real_model_converts_and_runs_without_pytorch(folder, stock_vectors, tmp_path):
    code = f"""
import sys
sys.modules.update(torch=None, transformers=None, sentence_transformers=None)
from faithfulness.judges.encoder import Encoder
encoder = Encoder({str(folder)!r})
assert "ctranslate2" not in sys.modules
print(encoder.encode({TEXTS[:2]!r}).tolist())
"""
    printed = subprocess.check_output(
        [sys.executable, "-c", code], env=os.environ | {"XDG_CACHE_HOME": str(tmp_path)}
    )
    assert (np.array(json.loads(printed)) * stock_vectors[:2]).sum(1) == pytest.approx(1, abs=0.002)


@pytest.mark.parametrize("name", ["", "missing"])
def test_a_folder_without_a_model_is_refused(tmp_path, name):
    with pytest.raises(JudgeError, match="FAITHFULNESS_ENCODER"):
        Encoder(str(tmp_path / name)).load()
