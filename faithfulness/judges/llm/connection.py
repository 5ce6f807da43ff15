"""One request to an endpoint, and its reply or failure with the key taken out."""

import asyncio
import math
import weakref
from dataclasses import dataclass

import httpx2
import openai
from pydantic import BaseModel, Field, ValidationError

from faithfulness.domain import Endpoint
from faithfulness.errors import JudgeError
from faithfulness.i18n import _
from faithfulness.judges.llm import loop
from faithfulness.judges.llm.clients import open_clients
from faithfulness.judges.llm.dialect import Json
from faithfulness.judges.llm.failures import Busy, NoAnswer, Unreachable, diagnose, not_a_model_server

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
    def __init__(self, endpoint: Endpoint, timeout: float) -> None:
        self._endpoint = endpoint
        self._timeout = timeout
        self._key = endpoint.api_key.strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise JudgeError(_("The API key holds characters that no key has. Copy it again."))
        clients = open_clients(
            endpoint.base_url, self._key, math.ceil(endpoint.concurrency / _REQUESTS_A_CLIENT)
        )
        self._free = clients * _REQUESTS_A_CLIENT
        for client in clients:
            weakref.finalize(self, _close, client).atexit = False

    async def send(self, body: Json) -> Reply:
        """Raises `NoAnswer` or `JudgeError`, not chained to the client's error, which may quote the key."""
        client = self._free.pop()  # The throttle keeps requests within the concurrency, so there is one.
        try:
            async with asyncio.timeout(self._timeout):
                # Not `chat.completions.create`, which is slow to import and to check a body's types.
                response = await client.post("/chat/completions", body=body, cast_to=httpx2.Response)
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
        finally:
            self._free.append(client)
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


def _complaint(error: openai.APIStatusError) -> str:
    if isinstance(error.body, dict) and error.body.get("message"):
        labels = dict.fromkeys(
            str(error.body[name]) for name in ("code", "type", "param") if error.body.get(name)
        )
        text = f"{error.body['message']} ({', '.join(labels)})" if labels else str(error.body["message"])
    else:
        text = str(error.body or error.response.reason_phrase)
    return text.encode(errors="replace").decode()  # JSON can spell half a character, which cannot be stored.


def _close(client: openai.AsyncOpenAI) -> None:
    loop.submit(client.close())
