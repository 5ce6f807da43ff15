"""HTTP clients that send the key to one address, and limit what comes back."""

from collections.abc import AsyncIterator

import httpx2

from faithfulness import limits
from faithfulness.errors import JudgeError
from faithfulness.i18n import _
from faithfulness.judges.llm.failures import NoAnswer

THIS_MACHINE = ("localhost", "127.0.0.1", "::1")
"""Never reached through a proxy."""
_CONNECT_SECONDS = 5


def parse_address(base_url: str) -> httpx2.URL:
    try:
        url = httpx2.URL(base_url)
    except httpx2.InvalidURL:
        url = httpx2.URL()
    if url.scheme not in ("http", "https") or not url.host or (url.port or 0) > 65_535:
        raise JudgeError(_("The endpoint's address must be a URL, such as https://api.openai.com/v1."))
    return url


def open_clients(url: httpx2.URL, key: str, count: int) -> list[httpx2.AsyncClient]:
    certificates = httpx2.create_ssl_context()
    headers = {"accept-encoding": "identity"} | ({"authorization": f"Bearer {key}"} if key else {})
    try:
        return [
            httpx2.AsyncClient(
                headers=headers,
                verify=certificates,
                timeout=httpx2.Timeout(None, connect=_CONNECT_SECONDS),
                follow_redirects=False,
                trust_env=url.host not in THIS_MACHINE,
                event_hooks={"response": [_limit_size]},
            )
            for _client in range(count)
        ]
    except (ValueError, httpx2.InvalidURL):
        # Not chained, since a proxy's address may hold its password.
        raise JudgeError(
            _(
                "The proxy settings cannot be read. Write ALL_PROXY, HTTPS_PROXY and HTTP_PROXY like "
                "http://host:port or socks5://host:port, and NO_PROXY as a list of hosts."
            )
        ) from None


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
