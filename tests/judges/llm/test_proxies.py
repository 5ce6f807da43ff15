"""Proxies from the environment."""

import os
import socket
import socketserver
import threading
from contextlib import suppress
from urllib.parse import urlsplit

import pytest

from faithfulness.errors import JudgeError
from tests.judges.llm.support import PAIR, judge_one, llm_judge, verdicts


@pytest.fixture
def far(server, monkeypatch):
    """The scripted server, as if it were on another machine, with no proxy set."""
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    monkeypatch.setattr("faithfulness.judges.llm.clients.THIS_MACHINE", ())
    return server.endpoint()


def pump(source, sink):
    with suppress(OSError):
        while data := source.recv(65536):
            sink.sendall(data)


@pytest.fixture
def proxy(server):
    """A SOCKS5 proxy that leads to the scripted server, whatever it is asked for."""

    class Relay(socketserver.BaseRequestHandler):
        def handle(self):
            self.server.used = True
            for reply in (b"\5\0", b"\5\0\0\1" + bytes(6)):
                self.request.recv(512)
                self.request.sendall(reply)
            with socket.create_connection(("127.0.0.1", urlsplit(server.base_url).port)) as model:
                threading.Thread(target=pump, args=(self.request, model), daemon=True).start()
                pump(model, self.request)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Relay) as proxy:
        proxy.daemon_threads, proxy.used = True, False
        threading.Thread(target=proxy.serve_forever, args=(0.01,), daemon=True).start()
        yield proxy
        proxy.shutdown()


def test_a_socks_proxy_is_used(far, proxy, monkeypatch):
    monkeypatch.setenv("all_proxy", f"socks5://127.0.0.1:{proxy.server_address[1]}")

    assert verdicts(judge_one(llm_judge(far))) == ["yes", "no"]
    assert proxy.used


def test_a_proxy_that_cannot_be_read_is_named_and_spoils_no_estimate(far, proxy, monkeypatch):
    monkeypatch.setenv("all_proxy", f"socks4://127.0.0.1:{proxy.server_address[1]}")
    judge = llm_judge(far)

    assert judge.estimate([PAIR], 5).requests == 5
    with pytest.raises(JudgeError, match="socks5://host:port"):
        judge_one(judge)
