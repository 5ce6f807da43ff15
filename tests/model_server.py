"""A scripted OpenAI-compatible server on loopback, for tests and benchmarks.

    with ModelServer() as server:
        server.verdict = lambda feedback, tag: "no" if tag == "BUG" else "yes"
        server.script += [error(429, "Slow down"), completion("not JSON")]  # The next two responses.
        server.misbehave = lambda request: FILTERED if "spam" in feedback_of(request) else None

A request is its parsed body.
"""

import json
import socket
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from faithfulness.domain import Endpoint


@dataclass(frozen=True)
class Response:
    status: int
    body: dict | bytes
    headers: dict = field(default_factory=dict)


def completion(content, *, finish_reason="stop", prompt_tokens=None, extra=None):
    """A reply. `extra` holds more fields of the message, such as `reasoning_content`."""
    if isinstance(content, dict | list):
        content = json.dumps(content, ensure_ascii=False)
    message = {"role": "assistant", "content": content, **(extra or {})}
    choice = {"index": 0, "message": message, "finish_reason": finish_reason}
    body = {"id": "1", "object": "chat.completion", "created": 0, "model": "scripted", "choices": [choice]}
    return Response(200, body if prompt_tokens is None else body | _usage(prompt_tokens, content))


def error(status, message, *, code=None, param=None, headers=None):
    return Response(status, {"error": {"message": message, "code": code, "param": param}}, headers or {})


HANG_UP = Response(0, b"")
FILTERED = error(400, "The response was filtered due to the prompt.", code="content_filter")
NO_QUOTA = error(429, "You exceeded your current quota.", code="insufficient_quota")


def prompt_of(request):
    return "\n\n".join(message["content"] for message in request["messages"])


def asked(request):
    """The JSON that ends the last message: the numbered `items`, and in step 2 the `feedback`."""
    return json.loads(request["messages"][-1]["content"].rpartition("\n")[2])


def feedback_of(request):
    """Empty in step 1."""
    return asked(request).get("feedback", "")


class ModelServer:
    def __init__(self, *, key=None, delay=0.0):
        self.key = key
        """When set, a request with any other key gets a 401."""
        self.delay = delay
        """Seconds, or a function of the request."""
        self.verdict = lambda feedback, tag: "yes"
        self.better = lambda feedback, tag: ""
        self.script = []
        """Responses for the next requests, in order. None stands for the usual answer."""
        self.misbehave = lambda request: None
        """May return a `Response` in place of the usual answer."""
        self.requests = []
        self.headers = []
        self.paths = []
        self.in_flight = 0
        self.most_in_flight = 0
        self._lock = threading.Lock()
        self._closed = threading.Event()
        self._http = _Server(self)
        self.base_url = f"http://127.0.0.1:{self._http.server_port}/v1"

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        self._closed.set()
        self._http.shutdown()
        self._http.server_close()
        for connection in list(self._http.connections):
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)

    def endpoint(self, concurrency=8):
        return Endpoint(self.base_url, "scripted", self.key or "", concurrency)

    @property
    def statement_requests(self):
        return [
            request for request in self.requests if asked(request).keys().isdisjoint({"feedback", "wanted"})
        ]

    @property
    def verdict_requests(self):
        return [request for request in self.requests if feedback_of(request)]

    def answer(self, request):
        """What a well-behaved model would reply."""
        question = asked(request)
        if "feedback" in question:
            return {"verdicts": [self._verdict(question["feedback"], item) for item in question["items"]]}
        if "wanted" in question:
            [item] = question["items"]
            return {"drafts": [{"id": 1, "texts": [f"Scripted {question['wanted']} for {item['tag']}."]}]}
        return {"statements": [_statement(item, question["language"]) for item in question["items"]]}

    def record(self, request, headers):
        self.requests.append(request)
        self.headers.append(headers)

    def respond(self, request, headers):
        with self._lock:
            self.record(request, headers)
            scripted = self.script.pop(0) if self.script else None
            self.in_flight += 1
            self.most_in_flight = max(self.most_in_flight, self.in_flight)
        try:
            if refusal := self._check_key(headers):
                return refusal
            response = scripted or self.misbehave(request)
            self._closed.wait(self.delay(request) if callable(self.delay) else self.delay)
            return response or completion(self.answer(request), prompt_tokens=len(prompt_of(request)) // 4)
        finally:
            with self._lock:
                self.in_flight -= 1

    def list_models(self, headers):
        return self._check_key(headers) or Response(200, {"data": [{"id": "scripted"}, {"id": "another"}]})

    def _check_key(self, headers):
        given = headers.get("authorization", "")
        if self.key and given != f"Bearer {self.key}":
            return error(401, f"Incorrect API key provided: {given}", code="invalid_api_key")
        return None

    def _verdict(self, feedback, item):
        verdict = self.verdict(feedback, item["tag"])
        reason = f"The scripted server says {verdict} to {item['tag']}."
        return {
            "id": item["id"],
            "reason": reason,
            "verdict": verdict,
            "better": self.better(feedback, item["tag"]),
        }


def _statement(item, language):
    kind = item.get("kind") or "topic"
    wording = "这条反馈的{}是{}。" if language == "Chinese" else "The feedback's {} is {}."
    statement = f"{wording.format(kind, item['tag'])} {item.get('definition', '')}".strip()
    return {"id": item["id"], "kind": kind, "statement": statement}


def _usage(prompt_tokens, content):
    written = len(content or "") // 4
    tokens = {"prompt_tokens": prompt_tokens, "completion_tokens": written}
    return {"usage": tokens | {"total_tokens": prompt_tokens + written}}


class _Server(ThreadingHTTPServer):
    request_queue_size = 1024

    def __init__(self, model):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.model = model
        self.connections = set()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        self.server.connections.add(self.connection)
        with suppress(ConnectionError):  # Clients that are cancelled or killed hang up.
            super().handle()
        self.server.connections.discard(self.connection)

    def do_POST(self):
        length = int(self.headers["Content-Length"])
        content = self.rfile.read(length)
        if len(content) < length:
            raise ConnectionAbortedError
        self._serve(
            "/v1/chat/completions", lambda headers: self.server.model.respond(json.loads(content), headers)
        )

    def do_GET(self):
        self._serve("/v1/models", self.server.model.list_models)

    def _serve(self, path, respond):
        self.server.model.paths.append(self.path)
        if self.path.partition("?")[0] == path:
            response = respond({name.lower(): value for name, value in self.headers.items()})
        else:
            response = Response(404, b"404 page not found")
        if response is HANG_UP:
            raise ConnectionAbortedError
        body = response.body if isinstance(response.body, bytes) else json.dumps(response.body).encode()
        self.send_response(response.status)
        usual = {"Content-Type": "application/json", "Content-Length": len(body)}
        for name, value in (usual | response.headers).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format, *args):
        pass
