"""Asking until there is an answer: backing off, adapting the request, and counting the cost."""

import asyncio
import random
import time
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from pydantic import BaseModel
from ragas.llms.base import InstructorBaseRagasLLM

from faithfulness.domain import Endpoint
from faithfulness.errors import JudgeError
from faithfulness.i18n import _
from faithfulness.judges.base import Memory, Usage
from faithfulness.judges.llm import loop
from faithfulness.judges.llm.connection import Connection, Reply
from faithfulness.judges.llm.dialect import SKIPS, THINKS, Json, next_refusal, request_body
from faithfulness.judges.llm.failures import (
    Busy,
    Filtered,
    NoAnswer,
    RateLimited,
    Rejected,
    TooLong,
    Unreachable,
)
from faithfulness.judges.llm.replies import Answer, find_json, read_items, reply_schema
from faithfulness.judges.llm.throttle import Throttle
from faithfulness.judges.llm.tokens import estimate_tokens, prompt_was_cut

Model = TypeVar("Model", bound=BaseModel)

REPLY_ATTEMPTS = 3
ANSWER_SECONDS = 300
_CHECK_SECONDS = 60
FIRST_WAIT_SECONDS = 0.5
FAILURES_TO_STOP = 20
"""This many prompts in a row that the server fails or rejects are no longer the prompts' fault."""


@dataclass(slots=True)
class Meter:
    """Adds up the requests made for one case."""

    usage: Usage = field(default_factory=Usage)


@dataclass(frozen=True, slots=True)
class Answers(Generic[Answer]):
    """A reply and its items by id. `error` says why any are missing."""

    reply: str
    items: dict[int, Answer]
    error: str = ""


def room_for(items: int) -> int:
    """Tokens for an answer. No more than needed, since providers count them against rate limits."""
    return max(1024, 256 * items)


class ChatModel(InstructorBaseRagasLLM):
    """`ask` runs on the shared loop. Without `patient`, a busy or slow server fails a request at once."""

    def __init__(self, endpoint: Endpoint, memory: Memory, *, patient: bool = True) -> None:
        if not endpoint.model.strip():
            raise JudgeError(_("No model is named. Enter one in Settings, or set FAITHFULNESS_MODEL."))
        if endpoint.concurrency < 1:
            raise JudgeError(_("The concurrency must be at least 1."))
        self._endpoint = endpoint
        self._memory = memory
        self._patient = patient
        self._connection = Connection(endpoint, ANSWER_SECONDS if patient else _CHECK_SECONDS)
        self._throttle = Throttle(endpoint.concurrency)
        self._refusals = memory.refusals(endpoint.base_url, endpoint.model)
        self._answered_at = 0.0
        self._failures = 0

    def generate(self, prompt: str, response_model: type[Model]) -> Model:
        return loop.submit(self._generate(prompt, response_model)).result()

    async def agenerate(self, prompt: str, response_model: type[Model]) -> Model:
        return await asyncio.wrap_future(loop.submit(self._generate(prompt, response_model)))

    async def ask(self, prompt: str, kind: type[Answer], count: int, meter: Meter) -> Answers[Answer]:
        """The fullest of a few replies to a prompt of `count` numbered items."""
        best: Answers[Answer] = Answers("", {})
        room, skipped = room_for(count), False
        for _attempt in range(REPLY_ATTEMPTS):
            # One schema for all rows keeps a server's cache warm, so items are counted only where needed.
            schema = reply_schema(kind, count if skipped or SKIPS in self._refusals else None)
            try:
                reply = await self._complete(prompt, schema, room, meter)
            except Filtered as failure:
                latest: Answers[Answer] = Answers("", {}, str(failure))
            except NoAnswer as failure:
                return Answers(best.reply, best.items, str(failure))
            else:
                items = read_items(reply.text, kind, count, cut_off=reply.cut_off)
                if len(items) == count:
                    await self._remember(frozenset({SKIPS} if skipped else ()))
                    return Answers(reply.text, items)
                latest = Answers(reply.text, items, _shortfall(reply, some=bool(items)))
                if reply.cut_off:
                    room *= 3
                elif items:
                    skipped = True
            best = latest if len(latest.items) >= len(best.items) else best
        return best

    async def _generate(self, prompt: str, response_model: type[Model]) -> Model:
        reply = await self._complete(prompt, response_model.model_json_schema(), room_for(16), Meter())
        return response_model.model_validate(find_json(reply.text))

    async def _complete(self, prompt: str, schema: Json, room: int, meter: Meter) -> Reply:
        # Guesses count for this prompt alone until one works: the fault may lie with the prompt.
        guesses: frozenset[str] = frozenset()
        setbacks, started = 0, time.monotonic()
        while True:
            try:
                async with self._throttle.slot() as began:
                    refusals = self._refusals | guesses
                    body = request_body(self._endpoint.model, prompt, schema, room, refusals)
                    meter.usage += Usage(requests=1)
                    reply = await self._connection.send(body)
                break
            except Rejected as failure:
                guess = next_refusal(body, failure.complaint, refusals)
                if guess is None:
                    raise self._give_up(failure, started) from None
                guesses |= {guess}
            except Busy as failure:
                setbacks += 1
                never_there = isinstance(failure, Unreachable) and not self._answered_at
                if never_there or not self._patient or setbacks >= failure.attempts:
                    raise self._give_up(failure, started) from None
                self._throttle.overloaded(began, failure.wait)
                await asyncio.sleep(FIRST_WAIT_SECONDS * 2 ** (setbacks - 1) * random.uniform(0.75, 1.25))

        self._answered_at, self._failures = time.monotonic(), 0
        self._throttle.answered()
        meter.usage += Usage(
            input_tokens=reply.input_tokens or estimate_tokens(prompt),
            output_tokens=reply.output_tokens or estimate_tokens(reply.text),
        )
        await self._remember(guesses | {THINKS} if reply.thought else guesses)
        if reply.filtered:
            raise Filtered
        if prompt_was_cut(prompt, reply.input_tokens or 0):
            raise TooLong
        return reply

    def _give_up(self, failure: NoAnswer, started: float) -> NoAnswer | JudgeError:
        """Leave this prompt unanswered, or stop the run if the others would fare no better."""
        self._failures += 1
        shut_out = isinstance(failure, RateLimited) and self._answered_at < started
        stop = shut_out or isinstance(failure, Unreachable) or self._failures >= FAILURES_TO_STOP
        return JudgeError(str(failure)) if stop else failure

    async def _remember(self, refusals: frozenset[str]) -> None:
        if not refusals <= self._refusals:
            self._refusals |= refusals
            where = self._endpoint
            await asyncio.to_thread(self._memory.keep_refusals, where.base_url, where.model, self._refusals)


def _shortfall(reply: Reply, *, some: bool) -> str:
    if reply.cut_off:
        return _("The model's reply was cut off. Retry, or use a model that thinks less.")
    if some:
        return _("The model's reply held no verdict on this tag. Retry, or use a stronger model.")
    return _("The model's reply could not be read. Retry, or use a stronger model.")
