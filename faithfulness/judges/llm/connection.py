"""One request to an endpoint, and its reply or failure with the key taken out."""

import asyncio
import json
import math
import weakref
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

import httpx2
from pydantic import BaseModel, Field, ValidationError

from faithfulness.domain import Endpoint
from faithfulness.errors import JudgeError
from faithfulness.i18n import _
from faithfulness.judges.llm import loop
from faithfulness.judges.llm.clients import open_clients, parse_address
from faithfulness.judges.llm.dialect import Json
from faithfulness.judges.llm.failures import Busy, TimedOut, Unreachable, diagnose, not_a_model_server
from faithfulness.judges.llm.tokens import estimate_tokens

Body = TypeVar("Body", bound=BaseModel)

# A client scans all its connections for each request, so several small ones beat a large one.
_REQUESTS_A_CLIENT = 16
_SHORTEST_SECRET = 6  # Shorter keys are placeholders for local servers, and occur in ordinary words.


@dataclass(frozen=True, slots=True)
class Reply:
    text: str
    cut_off: bool
    filtered: bool
    thought: bool
    input_tokens: int | None
    output_tokens: int | None


class Connection:
    """Raises `NoAnswer` or `JudgeError`, never chained to the client's error, which may quote the key."""

    def __init__(self, endpoint: Endpoint, timeout: float) -> None:
        self._endpoint = endpoint
        self._timeout = timeout
        self._url = parse_address(endpoint.base_url)
        self._key = endpoint.api_key.strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise JudgeError(_("The API key holds characters that no key has. Copy it again."))

    async def complete(self, body: Json) -> Reply:
        completion = await self._request("POST", "chat/completions", _Completion, body)
        choice, usage = completion.choices[0], completion.usage or _Usage()
        content = (choice.message.content or "").strip()
        reasoning = (choice.message.reasoning_content or choice.message.reasoning or "").strip()
        # Some servers hide the thinking, and only bill for it.
        unseen = (usage.completion_tokens or 0) > 3 * estimate_tokens(content) + 100
        return Reply(
            text=self._redact(content or choice.message.refusal or reasoning),
            cut_off=choice.finish_reason == "length",
            filtered=choice.finish_reason == "content_filter" or bool(choice.message.refusal),
            thought=bool(reasoning) or unseen or "think>" in content,
            input_tokens=usage.prompt_tokens,
            output_tokens=usage.completion_tokens,
        )

    async def models(self) -> list[str]:
        return [
            self._redact(model.id) for model in (await self._request("GET", "models", _Models)).data or ()
        ]

    @cached_property
    def _free(self) -> list[httpx2.AsyncClient]:
        """Opened by the first request, since an estimate or a preview needs none."""
        count = math.ceil(self._endpoint.concurrency / _REQUESTS_A_CLIENT)
        clients = open_clients(self._url, self._key, count)
        for client in clients:
            weakref.finalize(self, _close, client).atexit = False
        return clients * _REQUESTS_A_CLIENT

    async def _request(self, method: str, path: str, kind: type[Body], body: Json | None = None) -> Body:
        url = self._url.copy_with(path=f"{self._url.path.rstrip('/')}/{path}")
        client = self._free.pop()  # The throttle keeps requests within the concurrency, so there is one.
        failure: Exception
        try:
            async with asyncio.timeout(self._timeout):
                response = await client.request(method, url, json=body)
            if not (trouble := _trouble(response)):
                return kind.model_validate_json(response.content)
            status, complaint = trouble
            failure = diagnose(self._endpoint, status, response.headers, self._redact(complaint))
        except (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.ProxyError) as error:
            failure = Unreachable(self._endpoint, self._redact(str(error)) or type(error).__name__)
        except httpx2.RequestError:
            failure = Busy(_("The server closed the connection without an answer. Try again."))
        except TimeoutError:
            failure = TimedOut(self._timeout)
        except ValidationError:
            failure = Busy(not_a_model_server(self._endpoint), attempts=3)
        finally:
            self._free.append(client)
        raise failure

    def _redact(self, text: str) -> str:
        return text.replace(self._key, "[key]") if len(self._key) >= _SHORTEST_SECRET else text


class _Message(BaseModel):
    content: str | None = None
    refusal: str | None = None
    reasoning: str | None = None
    reasoning_content: str | None = None


class _Choice(BaseModel):
    message: _Message = _Message()
    finish_reason: str | None = None


class _Usage(BaseModel):
    prompt_tokens: int | None = Field(default=None, ge=0, lt=2**31)
    completion_tokens: int | None = Field(default=None, ge=0, lt=2**31)


class _Completion(BaseModel):
    choices: list[_Choice] = Field(min_length=1)
    usage: _Usage | None = None


class _Named(BaseModel):
    id: str


class _Models(BaseModel):
    data: list[_Named] | None


def _trouble(response: httpx2.Response) -> tuple[int, str] | None:
    """The status of a failure, and the server's own account of it. A gateway may put both inside a 200."""
    try:
        body = json.loads(response.content)
    except (ValueError, RecursionError):
        body = response.text
    match body:
        case {"error": error} | {"choices": [{"error": error}, *_]} if error:
            body = error
        case _ if response.is_success:
            return None
    status = response.status_code
    if response.is_success:
        code = str(body.get("code")) if isinstance(body, dict) else ""
        status = int(code) if code in map(str, range(400, 600)) else 502
    if isinstance(body, dict) and body.get("message"):
        labels = dict.fromkeys(str(body[name]) for name in ("code", "type", "param") if body.get(name))
        body = f"{body['message']} ({', '.join(labels)})" if labels else body["message"]
    # JSON can spell half a character, which cannot be stored.
    return status, str(body or response.reason_phrase).encode(errors="replace").decode()


def _close(client: httpx2.AsyncClient) -> None:
    loop.submit(client.aclose())
