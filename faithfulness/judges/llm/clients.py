"""`openai` clients that send the key to one address, send nothing else of the user's, and limit replies."""

from collections.abc import AsyncIterator
from functools import partial

import httpx2
import openai

from faithfulness import limits
from faithfulness.errors import JudgeError
from faithfulness.i18n import _
from faithfulness.judges.llm.failures import NoAnswer

_CONNECT_SECONDS = 5
_OWN_HEADERS = ("host", "accept", "content-type", "content-length", "user-agent")


def open_clients(base_url: str, key: str, count: int) -> list[openai.AsyncOpenAI]:
    url = _parse_address(base_url)
    certificates = httpx2.create_ssl_context()
    return [
        openai.AsyncOpenAI(
            base_url=url,
            api_key="set by the request hook",
            max_retries=0,
            timeout=httpx2.Timeout(None, connect=_CONNECT_SECONDS),
            http_client=httpx2.AsyncClient(
                verify=certificates,
                follow_redirects=False,
                trust_env=url.host not in ("localhost", "127.0.0.1", "::1"),  # No proxy for this machine.
                event_hooks={"request": [partial(_set_headers, key)], "response": [_limit_size]},
            ),
        )
        for _client in range(count)
    ]


def _parse_address(base_url: str) -> httpx2.URL:
    try:
        url = httpx2.URL(base_url)
    except httpx2.InvalidURL:
        url = httpx2.URL()
    if url.scheme not in ("http", "https") or not url.host or (url.port or 0) > 65_535:
        raise JudgeError(_("The endpoint's address must be a URL, such as https://api.openai.com/v1."))
    return url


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
