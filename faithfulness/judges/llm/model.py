"""Asking until there is an answer: backing off, adapting the request, and counting the cost."""

import asyncio
import json
import random
import time
from dataclasses import dataclass, field
from typing import Protocol

from faithfulness.domain import Endpoint
from faithfulness.errors import JudgeError
from faithfulness.i18n import _
from faithfulness.judges.base import Memory, Usage
from faithfulness.judges.llm import loop
from faithfulness.judges.llm.connection import Connection, Reply
from faithfulness.judges.llm.dialect import (
    SKIPS,
    SMALL_CONTEXT,
    THINKS,
    Json,
    allowance,
    next_refusal,
    request_body,
)
from faithfulness.judges.llm.failures import (
    Busy,
    Denied,
    Filtered,
    NoAnswer,
    RateLimited,
    Rejected,
    TimedOut,
    TooLong,
    Unreachable,
)
from faithfulness.judges.llm.memory import NoMemory
from faithfulness.judges.llm.prompts import VerdictPrompt
from faithfulness.judges.llm.replies import (
    Answer,
    Answers,
    Item,
    VerdictItem,
    read_items,
    reply_schema,
    shortfall,
)
from faithfulness.judges.llm.throttle import Throttle
from faithfulness.judges.llm.tokens import estimate_tokens, prompt_was_cut
from faithfulness.judges.spending import Spending

REPLY_ATTEMPTS = 3
ANSWER_SECONDS = 300
_CHECK_SECONDS = 60
_LIST_SECONDS = 10
FIRST_WAIT_SECONDS = 0.5
FAILURES_TO_DOUBT = 20
"""After this many prompts in a row without an answer, a made-up row shows whether they are to blame."""


@dataclass(slots=True)
class Meter:
    """Adds up the requests made for one case."""

    usage: Usage = field(default_factory=Usage)


class Model(Protocol):
    """What the two steps ask. It is called on the shared loop."""

    name: str
    address: str

    async def ask(self, prompt: str, kind: type[Answer], count: int, meter: Meter) -> Answers[Answer]:
        """Answers to a prompt of `count` numbered items. Raises `JudgeError` if no prompt would get any."""


class ChatModel:
    """The `Model` at an endpoint. Without `patient`, a busy or slow server fails a request at once."""

    def __init__(
        self, endpoint: Endpoint, memory: Memory, spending: Spending | None = None, *, patient: bool = True
    ) -> None:
        if not endpoint.model.strip():
            raise JudgeError(_("No model is named. Enter one in Settings, or set FAITHFULNESS_MODEL."))
        if endpoint.concurrency < 1:
            raise JudgeError(_("The concurrency must be at least 1."))
        self.name, self.address = endpoint.model, endpoint.base_url.rstrip("/")
        self._memory = memory
        self._spending = spending or Spending()
        self._patient = patient
        self._connection = Connection(endpoint, ANSWER_SECONDS if patient else _CHECK_SECONDS)
        self._throttle = Throttle(endpoint.concurrency)
        self._refusals = memory.refusals(self.address, self.name)
        self._answered_at = 0.0
        self._failures = 0
        self._probe: asyncio.Task[str] | None = None

    async def ask(self, prompt: str, kind: type[Answer], count: int, meter: Meter) -> Answers[Answer]:
        answers, failure = await self._fullest(prompt, kind, count, meter)
        self._failures = 0 if answers.items else self._failures + 1
        if isinstance(failure, Denied) or self._failures >= FAILURES_TO_DOUBT:
            if not self._probe or self._probe.done():
                self._probe = asyncio.create_task(self.try_a_row(meter))
            if await asyncio.shield(self._probe):
                raise JudgeError(answers.error)
            self._failures = 0
        return answers

    async def try_a_row(self, meter: Meter) -> str:
        """What went wrong with a made-up row, if anything."""
        prompt = VerdictPrompt()
        given = prompt.examples[0][0]
        answers, _failure = await self._fullest(prompt.to_string(given), VerdictItem, len(given.items), meter)
        return answers.error

    async def complete(
        self, prompt: str, schema: Json, room: int, meter: Meter, guesses: frozenset[str] = frozenset()
    ) -> Reply:
        """Raises `NoAnswer`. Guesses count for this prompt alone until one works: the fault may lie with it."""
        setbacks, started = 0, time.monotonic()
        while True:
            try:
                async with self._throttle.slot() as began:
                    refusals = self._refusals | guesses
                    body = request_body(self.name, prompt, schema, room, refusals)
                    reply = await self._send(body, estimate_tokens(prompt), allowance(room, refusals), meter)
                break
            except TooLong:
                if SMALL_CONTEXT in refusals:
                    raise
                guesses |= {SMALL_CONTEXT}
            except Rejected as failure:
                if not (guess := next_refusal(body, failure.complaint, refusals)):
                    raise
                guesses |= {guess}
            except Busy as failure:
                setbacks += 1
                never_there = isinstance(failure, Unreachable) and not self._answered_at
                if never_there or not self._patient or setbacks >= failure.attempts:
                    shut_out = isinstance(failure, RateLimited) and self._answered_at < started
                    if shut_out or isinstance(failure, Unreachable):
                        raise JudgeError(str(failure)) from None
                    raise
                self._throttle.overloaded(began, failure.wait)
                await asyncio.sleep(FIRST_WAIT_SECONDS * 2 ** (setbacks - 1) * random.uniform(0.75, 1.25))

        self._answered_at = time.monotonic()
        self._throttle.answered()
        await self._remember(guesses | {THINKS} if reply.thought else guesses)
        if reply.filtered:
            raise Filtered
        if prompt_was_cut(prompt, reply.input_tokens or 0):
            raise TooLong
        return reply

    async def _fullest(
        self, prompt: str, kind: type[Answer], count: int, meter: Meter
    ) -> tuple[Answers[Answer], NoAnswer | None]:
        """The fullest of a few replies, and the failure that ended the attempts."""
        best: Answers[Answer] = Answers("", {})
        room, skipped, guesses = room_for(count), False, frozenset[str]()
        for _attempt in range(REPLY_ATTEMPTS):
            # One schema for all rows keeps a server's cache warm, so items are counted only where needed.
            schema = reply_schema(kind, count if skipped or SKIPS in self._refusals else None)
            try:
                reply = await self.complete(prompt, schema, room, meter, guesses)
            except Filtered as failure:
                latest: Answers[Answer] = Answers("", {}, str(failure), filtered=True)
            except NoAnswer as failure:
                return Answers(best.reply, best.items, str(failure)), failure
            else:
                items = read_items(reply.text, kind, count, prompt, cut_off=reply.cut_off)
                if len(items) == count:
                    await self._remember(frozenset({SKIPS} if skipped else ()))
                    return Answers(reply.text, items), None
                latest = Answers(reply.text, items, shortfall(some=bool(items), cut_off=reply.cut_off))
                if reply.cut_off:
                    # An answer needs far less than its room, so the rest went on thinking.
                    room *= 3 if guesses else 1
                    guesses = frozenset({THINKS})
                elif items:
                    skipped = True
            best = latest if len(latest.items) >= len(best.items) else best
        return best, None

    async def _send(self, body: Json, input_tokens: int, most_output: int, meter: Meter) -> Reply:
        # Twice the input, since that is only an estimate.
        async with self._spending.permit(Usage(1, 2 * input_tokens, most_output)):
            used = expected = Usage(1, input_tokens)
            self._spending.sent(expected)
            try:
                reply = await self._connection.complete(body)
                written = reply.output_tokens or estimate_tokens(reply.text)
                used = Usage(1, reply.input_tokens or input_tokens, written)
                return reply
            except (NoAnswer, JudgeError) as failure:
                used = expected if isinstance(failure, TimedOut) else Usage(1)
                raise
            finally:
                self._spending.billed(expected, used)
                meter.usage += used

    async def _remember(self, refusals: frozenset[str]) -> None:
        if not refusals <= self._refusals:
            self._refusals |= refusals
            await asyncio.to_thread(self._memory.keep_refusals, self.address, self.name, self._refusals)


def room_for(items: int) -> int:
    """Tokens for an answer. No more than needed, since providers count them against rate limits."""
    return max(1024, 256 * items)


def expected_usage(prompt: str, kind: type[Item], count: int) -> Usage:
    """Of one request that is neither retried nor thought over."""
    schema = json.dumps(reply_schema(kind), separators=(",", ":"))
    return Usage(1, estimate_tokens(prompt + schema), kind.usual_tokens * count)


def check_connection(endpoint: Endpoint) -> None:
    """Judge one made-up row. Raises a `JudgeError` that names the cause if that fails."""
    if error := loop.run(ChatModel(endpoint, NoMemory(), patient=False).try_a_row(Meter())):
        raise JudgeError(error)


def list_models(endpoint: Endpoint) -> list[str]:
    """The names that the server offers. The endpoint's own model plays no part."""
    try:
        return sorted(set(loop.run(Connection(endpoint, _LIST_SECONDS).models())))
    except NoAnswer as failure:
        raise JudgeError(str(failure)) from None
