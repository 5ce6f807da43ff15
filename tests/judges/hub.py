"""A loopback stand-in for Hugging Face, which serves one tiny BERT with random weights."""

import hashlib
import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
from safetensors.numpy import save
from tokenizers import Tokenizer, models, pre_tokenizers, processors

WORDS = ["[UNK]", "[CLS]", "the", "app", "crashes"]
WIDTH = 32


def tiny_bert(pooling="mean_tokens"):
    """Its files, by name."""
    tokenizer = Tokenizer(models.WordLevel({word: id for id, word in enumerate(WORDS)}, "[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.post_processor = processors.TemplateProcessing("[CLS] $A", special_tokens=[("[CLS]", 1)])
    described = {
        "config.json": {
            "architectures": ["BertModel"],
            "model_type": "bert",
            "hidden_act": "gelu",
            "hidden_size": WIDTH,
            "intermediate_size": WIDTH,
            "layer_norm_eps": 1e-12,
            "max_position_embeddings": 16,
            "num_attention_heads": 2,
            "num_hidden_layers": 1,
            "vocab_size": len(WORDS),
        },
        "modules.json": [{"type": "Transformer"}, {"type": "Pooling"}],
        "sentence_bert_config.json": {"max_seq_length": 16},
        "1_Pooling/config.json": {f"pooling_mode_{pooling}": True},
    }
    files = {name: json.dumps(content).encode() for name, content in described.items()}
    return files | {"tokenizer.json": tokenizer.to_str().encode(), "model.safetensors": save(_weights())}


def _weights():
    rows = {"word": len(WORDS), "position": 16, "token_type": 2}
    shapes = {f"embeddings.{name}_embeddings.weight": (count, WIDTH) for name, count in rows.items()}
    layer = "encoder.layer.0"
    for name in ("embeddings", f"{layer}.attention.output", f"{layer}.output"):
        shapes |= {f"{name}.LayerNorm.weight": (WIDTH,), f"{name}.LayerNorm.bias": (WIDTH,)}
    attention = (f"attention.{name}" for name in ("self.query", "self.key", "self.value", "output.dense"))
    for name in (*attention, "intermediate.dense", "output.dense"):
        shapes |= {f"{layer}.{name}.weight": (WIDTH, WIDTH), f"{layer}.{name}.bias": (WIDTH,)}
    draw = np.random.default_rng(0)
    weights = {name: draw.standard_normal(shape, np.float32) for name, shape in shapes.items()}
    return weights | {"ballast": np.zeros(6_000_000, np.float32)}  # The hub's client writes 10 MB at a time.


class Hub(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.files = tiny_bert()
        self.asked = []  # The method, file and first byte of each request.
        self.send_weights = lambda stream, content: stream.write(content)

    def environment(self, folder):
        """For a process that has never seen the model."""
        return {
            "HF_ENDPOINT": f"http://127.0.0.1:{self.server_port}",
            "NO_PROXY": "127.0.0.1",
            "HF_HOME": str(folder / "hub"),
            "HF_HUB_CACHE": str(folder / "hub"),
            "XDG_CACHE_HOME": str(folder / "cache"),
        }


@contextmanager
def running_hub():
    with Hub() as hub:
        threading.Thread(target=hub.serve_forever, args=[0.01], daemon=True).start()
        yield hub
        hub.shutdown()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        name = self.path.partition("/resolve/")[2].partition("/")[2]
        start = int(self.headers.get("Range", "bytes=0-").removeprefix("bytes=").partition("-")[0])
        self.server.asked.append((self.command, name, start))
        content = self.server.files.get(name, b"")
        self.send_response(404 if not content else 206 if start else 200)
        self.send_header("X-Error-Code", "" if content else "EntryNotFound")
        self.send_header("X-Repo-Commit", "0" * 40)
        self.send_header("ETag", hashlib.sha256(content).hexdigest())
        self.send_header("Content-Length", str(len(content) - start))
        self.end_headers()
        if self.command == "GET" and name == "model.safetensors":
            self.server.send_weights(self.wfile, content[start:])
        elif self.command == "GET":
            self.wfile.write(content[start:])

    do_HEAD = do_GET

    def log_message(self, *_arguments):
        pass
