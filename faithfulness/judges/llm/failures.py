"""What a failed request means: for this row, for the request's shape, or for the whole run."""

import math
import re
import time
from email.utils import parsedate_to_datetime

import httpx2

from faithfulness.domain import Endpoint
from faithfulness.errors import JudgeError
from faithfulness.i18n import _
from faithfulness.text import shorten

LONGEST_WAIT_SECONDS = 120

_NO_QUOTA = re.compile(
    r"insufficient_\w*(quota|balance)|arrearage|billing_|balance is too low", re.IGNORECASE
)
_WRONG_KEY = re.compile(r"(invalid|incorrect)[_ ]?api[_ ]?key|api key not valid", re.IGNORECASE)
_NO_MODEL = re.compile(
    r"(model|deployment)[_ ]?not[_ ]?(found|exist)|(invalid|unknown) model|not a valid model"
    r"|model \S+ (does not exist|not found)",
    re.IGNORECASE,
)
_FILTERED = re.compile(
    r"content_(filter|policy)|data_?inspection_?failed|exists risk|was flagged|requires moderation",
    re.IGNORECASE,
)
_TOO_LONG = re.compile(r"context[_ ](length|size|window)|range of input length", re.IGNORECASE)


class NoAnswer(Exception):
    """This prompt got no usable answer, though others may. The message becomes its tags' error."""


class Filtered(NoAnswer):
    def __init__(self) -> None:
        super().__init__(_("The provider's content filter blocked this feedback. Review it by hand."))


class TooLong(NoAnswer):
    def __init__(self) -> None:
        super().__init__(
            _(
                "The prompt does not fit the model's context. Shorten the feedback, or give the server a "
                "longer context (for Ollama, OLLAMA_CONTEXT_LENGTH)."
            )
        )


class Rejected(NoAnswer):
    """The server would not take the request, perhaps because of one of its parameters."""

    def __init__(self, complaint: str) -> None:
        super().__init__(_("The server rejected the request: {reason}", reason=shorten(complaint, 300)))
        self.complaint = complaint


class Denied(NoAnswer):
    """A 403: the key may not do this at all, or a firewall disliked this one text."""

    def __init__(self, endpoint: Endpoint, complaint: str) -> None:
        super().__init__(
            _(
                "{address} denied access: {reason} Check what the API key is allowed to use.",
                address=address(endpoint),
                reason=shorten(complaint, 300),
            )
        )


class Busy(NoAnswer):
    """The same request may succeed later. `wait` is the pause that the server asked for, in seconds."""

    def __init__(self, message: str, *, attempts: int = 5, wait: float = 0.0) -> None:
        super().__init__(message)
        self.attempts = attempts
        self.wait = wait


class RateLimited(Busy):
    def __init__(self, complaint: str, wait: float) -> None:
        message = _(
            "The server kept limiting the request rate. Lower the concurrency, or try again later. "
            "It said: {reason}",
            reason=shorten(complaint, 300),
        )
        # Limits are counted by the minute, and eight attempts span about one.
        super().__init__(message, attempts=8, wait=wait)


class TimedOut(Busy):
    def __init__(self, seconds: float) -> None:
        message = _(
            "No answer came within {seconds} seconds. Lower the concurrency, or use a faster model.",
            seconds=seconds,
        )
        super().__init__(message, attempts=2)


class Unreachable(Busy):
    def __init__(self, endpoint: Endpoint, cause: str) -> None:
        super().__init__(
            _(
                "Could not connect to {address} ({cause}). Check the address, and that the server is up.",
                address=address(endpoint),
                cause=cause,
            )
        )


def address(endpoint: Endpoint) -> str:
    """Without the parts of a URL that may hold a secret."""
    return str(httpx2.URL(endpoint.base_url).copy_with(userinfo=b"", query=None))


def not_a_model_server(endpoint: Endpoint) -> str:
    return _(
        "{address} does not answer as an OpenAI-compatible server. Check the address: most end in /v1.",
        address=address(endpoint),
    )


def diagnose(
    endpoint: Endpoint, status: int, headers: httpx2.Headers, complaint: str
) -> JudgeError | NoAnswer:
    """`complaint` is the server's own account, already without the key."""
    wait = _retry_after(headers)
    if remedy := _hopeless(endpoint, status, complaint, wait):
        return JudgeError(remedy)
    if _FILTERED.search(complaint):
        return Filtered()
    if status == 429:
        # A single request above the account's tokens a minute will never pass.
        return (
            Rejected(complaint) if "request too large" in complaint.lower() else RateLimited(complaint, wait)
        )
    if status >= 500 or status in (408, 409):
        reason = shorten(complaint, 300)
        message = _("The server failed with error {status}: {reason}", status=status, reason=reason)
        return Busy(message, wait=wait)
    if status == 403:
        return Denied(endpoint, complaint)
    if status == 413 or _TOO_LONG.search(complaint):
        return TooLong()
    return Rejected(complaint)


def _hopeless(endpoint: Endpoint, status: int, complaint: str, wait: float) -> str | None:
    """The message for a failure that every other request would meet too."""
    where = address(endpoint)
    if status < 400:
        return _("{address} redirects elsewhere. Enter the final address instead.", address=where)
    # Qwen reports its limit of tokens a minute as an empty quota too, with a link to "token-limit".
    if status == 402 or (_NO_QUOTA.search(complaint) and "token-limit" not in complaint):
        return _("The account at {address} has no quota left. Add credit, then resume.", address=where)
    if status == 401 or _WRONG_KEY.search(complaint):
        if not endpoint.api_key:
            return _(
                "{address} needs an API key. Enter one in Settings, or set OPENAI_API_KEY, with this address "
                "in OPENAI_BASE_URL.",
                address=where,
            )
        return _("{address} refused the API key. Check the key in Settings or OPENAI_API_KEY.", address=where)
    if _NO_MODEL.search(complaint) or (status == 404 and "model" in complaint.lower()):
        return _(
            "{address} has no model named {model}. Check the name, and that it is deployed or pulled.",
            address=where,
            model=endpoint.model,
        )
    if status in (404, 405):
        return not_a_model_server(endpoint)
    if wait > LONGEST_WAIT_SECONDS:
        return _(
            "{address} asks for a wait of {minutes} minutes. Resume then, or raise the account's rate limit. "
            "It said: {reason}",
            address=where,
            reason=shorten(complaint, 300),
            minutes=math.ceil(wait / 60),
        )
    return None


def _retry_after(headers: httpx2.Headers) -> float:
    value = headers.get("retry-after", "")
    if re.fullmatch(r"[0-9]{1,12}(\.[0-9]+)?", value):
        return float(value)
    try:
        return max(0.0, parsedate_to_datetime(value).timestamp() - time.time())
    except (ValueError, OverflowError):
        return 0.0
