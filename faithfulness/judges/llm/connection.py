"""One request to an endpoint. The only place that handles the key."""

import asyncio
import weakref
from collections.abc import AsyncIterator
from dataclasses import dataclass
from functools import partial

import httpx2
import openai
from pydantic import BaseModel, Field, ValidationError

from faithfulness import limits
from faithfulness.domain import Endpoint
from faithfulness.errors import JudgeError
from faithfulness.i18n import _
from faithfulness.judges.llm import loop
from faithfulness.judges.llm.dialect import Json
from faithfulness.judges.llm.failures import Busy, NoAnswer, Unreachable, diagnose, not_a_model_server

_CONNECT_SECONDS = 5
_SHORTEST_SECRET = 6  # Shorter keys are placeholders for local servers, and occur in ordinary words.
_OWN_HEADERS = ("host", "accept", "content-type", "content-length", "user-agent")


@dataclass(frozen=True, slots=True)
class Reply:
    text: str
    cut_off: bool
    filtered: bool
    thought: bool
    input_tokens: int | None
    output_tokens: int | None


class Connection:
    def __init__(self, endpoint: Endpoint, timeout: float) -> None:
        self._endpoint = endpoint
        self._timeout = timeout
        self._key = endpoint.api_key.strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise JudgeError(_("The API key holds characters that no key has. Copy it again."))
        url = _parse_address(endpoint.base_url)
        http = httpx2.AsyncClient(
            follow_redirects=False,
            trust_env=url.host
            not in ("localhost", "127.0.0.1", "::1"),  # A proxy has no business with these.
            limits=httpx2.Limits(max_connections=None, max_keepalive_connections=None),
            event_hooks={"request": [partial(_set_headers, self._key)], "response": [_limit_size]},
        )
        self._client = openai.AsyncOpenAI(
            base_url=url,
            api_key="set by the request hook",
            http_client=http,
            max_retries=0,
            timeout=httpx2.Timeout(None, connect=_CONNECT_SECONDS),
        )
        weakref.finalize(self, lambda: loop.submit(http.aclose())).atexit = False

    async def send(self, body: Json) -> Reply:
        """Raises `NoAnswer` or `JudgeError`, not chained to the client's error, which may quote the key."""
        try:
            async with asyncio.timeout(self._timeout):
                # `post` rather than `chat.completions.create`, which spends most of a request's
                # processor time on checking the body's types.
                response = await self._client.post("/chat/completions", body=body, cast_to=httpx2.Response)
            return self._read(response)
        except openai.APIStatusError as error:
            failure = diagnose(self._endpoint, error.response, self._redact(_complaint(error)))
        except openai.APIConnectionError as error:
            failure = self._lost(error.__cause__)
        except TimeoutError:
            message = _(
                "No answer came within {seconds} seconds. Lower the concurrency, or use a faster model.",
                seconds=self._timeout,
            )
            failure = Busy(message, attempts=2)
        except ValidationError:
            failure = Busy(not_a_model_server(self._endpoint), attempts=3)
        raise failure

    def _lost(self, cause: BaseException | None) -> NoAnswer:
        if isinstance(cause, NoAnswer):
            return cause
        if isinstance(cause, httpx2.ConnectError | httpx2.ConnectTimeout | httpx2.ProxyError):
            return Unreachable(self._endpoint, self._redact(str(cause)) or type(cause).__name__)
        return Busy(_("The server closed the connection without an answer. Try again."))

    def _read(self, response: httpx2.Response) -> Reply:
        completion = _Completion.model_validate_json(response.content)
        choice, usage = completion.choices[0], completion.usage or _Usage()
        content = (choice.message.content or "").strip()
        reasoning = (choice.message.reasoning_content or choice.message.reasoning or "").strip()
        return Reply(
            text=self._redact(content or choice.message.refusal or reasoning),
            cut_off=choice.finish_reason == "length",
            filtered=choice.finish_reason == "content_filter" or bool(choice.message.refusal),
            thought=bool(reasoning) or content.startswith("<think>"),
            input_tokens=usage.prompt_tokens,
            output_tokens=usage.completion_tokens,
        )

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
    """The client's own type is not validated, and lacks the reasoning fields."""

    choices: list[_Choice] = Field(min_length=1)
    usage: _Usage | None = None


def _parse_address(base_url: str) -> httpx2.URL:
    try:
        url = httpx2.URL(base_url)
    except httpx2.InvalidURL:
        url = httpx2.URL()
    if url.scheme not in ("http", "https") or not url.host or (url.port or 0) > 65_535:
        raise JudgeError(_("The endpoint's address must be a URL, such as https://api.openai.com/v1."))
    return url


def _complaint(error: openai.APIStatusError) -> str:
    if isinstance(error.body, dict) and error.body.get("message"):
        labels = dict.fromkeys(
            str(error.body[name]) for name in ("code", "type", "param") if error.body.get(name)
        )
        text = f"{error.body['message']} ({', '.join(labels)})" if labels else str(error.body["message"])
    else:
        text = str(error.body or error.response.reason_phrase)
    return text.encode(errors="replace").decode()  # JSON can spell half a character, which cannot be stored.


async def _set_headers(key: str, request: httpx2.Request) -> None:
    """The client adds headers from OPENAI_* variables, which were not meant for every endpoint."""
    own = {name: request.headers[name] for name in _OWN_HEADERS if name in request.headers}
    request.headers = httpx2.Headers(own | {"accept-encoding": "identity"})
    if key:
        request.headers["authorization"] = f"Bearer {key}"


async def _limit_size(response: httpx2.Response) -> None:
    # None was asked for, and a compressed body could unpack to far more than the limit.
    response.headers.pop("content-encoding", None)
    assert isinstance(response.stream, httpx2.AsyncByteStream)
    response.stream = _Limited(response.stream)


class _Limited(httpx2.AsyncByteStream):
    def __init__(self, stream: httpx2.AsyncByteStream) -> None:
        self._stream = stream

    async def __aiter__(self) -> AsyncIterator[bytes]:
        size = 0
        async for chunk in self._stream:
            size += len(chunk)
            if size > limits.REPLY_BYTES:
                raise NoAnswer(
                    _(
                        "The reply was larger than {size} MB. Try another model.",
                        size=limits.REPLY_BYTES >> 20,
                    )
                )
            yield chunk

    async def aclose(self) -> None:
        await self._stream.aclose()
