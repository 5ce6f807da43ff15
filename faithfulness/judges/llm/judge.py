"""The LLM judge: both steps for each case, many cases at once."""

import asyncio
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future
from itertools import islice

from faithfulness.domain import Case, Endpoint, Judgement
from faithfulness.i18n import _
from faithfulness.judges.base import Embed, Judged, Memory, StatementKey, Teaching, Usage
from faithfulness.judges.llm import loop
from faithfulness.judges.llm.briefs import Brief, Briefer
from faithfulness.judges.llm.budget import fit
from faithfulness.judges.llm.memory import NoMemory
from faithfulness.judges.llm.model import ChatModel, Meter, expected_usage
from faithfulness.judges.llm.replies import StatementItem, VerdictItem
from faithfulness.judges.llm.statements import Statements
from faithfulness.judges.llm.verdicts import Verdicts
from faithfulness.judges.spending import Spending
from faithfulness.text import language_of

# Cases are briefed a batch ahead. Encoding is quicker in batches, but the first requests wait for theirs.
_SMALLEST_BATCH, _LARGEST_BATCH = 4, 32

_Job = tuple[Case, Future[list[Brief]], int]
"""A case, the briefs of its batch, and its place among them."""


class LlmJudge:
    """`embed` lets examples and rivals be chosen by meaning as well as by wording."""

    def __init__(
        self,
        endpoint: Endpoint,
        teaching: Teaching,
        *,
        memory: Memory | None = None,
        embed: Embed | None = None,
        spending: Spending | None = None,
    ) -> None:
        memory = memory or NoMemory()
        self._model = ChatModel(endpoint, memory, spending)
        self._concurrency = endpoint.concurrency
        self._question = teaching.question
        self._briefer = Briefer(teaching, embed)
        self._statements = Statements(memory, teaching.tags)
        self._verdicts = Verdicts(memory, teaching.tags)

    def judge(self, cases: Iterable[Case]) -> Iterator[list[Judged]]:
        """See `Judge`."""
        return loop.as_finished(self._batches(iter(cases)), self._judge, self._concurrency)

    def preview(self, case: Case) -> str:
        """The step-2 prompt that the case would get now. Plain statements stand in for unwritten ones."""
        return self._preview(self._briefer.brief([case])[0])

    def answered(self, cases: Sequence[Case]) -> list[Case]:
        """Those whose prompt, as it would be now, has a stored reply."""
        briefs = self._briefer.brief(cases)
        return [brief.case for brief in briefs if self._verdicts.stored(self._model, self._preview(brief))]

    def estimate(self, sample: Sequence[Case], cases: int) -> Usage:
        """What `cases` cases like the sample should cost, if no reply is reused, retried or thought over."""
        sample = [case for case in sample if _judgeable(case)]
        if not (sample and cases):
            return Usage()
        verdicts = statements = Usage()
        seen: set[StatementKey] = set()
        for brief in self._briefer.brief(sample, by_meaning=False):
            keys = self._keys(brief.case)
            verdicts += expected_usage(self._preview(brief), VerdictItem, len(keys))
            if missing := [key for key in keys if key not in seen and not self._statements.stored(key)]:
                statements += expected_usage(self._statements.request(missing), StatementItem, len(missing))
            seen.update(keys)
        scale = cases / len(sample)
        return statements + Usage(
            cases, round(verdicts.input_tokens * scale), round(verdicts.output_tokens * scale)
        )

    def _batches(self, cases: Iterator[Case]) -> Iterator[list[_Job]]:
        size = min(max(self._concurrency, _SMALLEST_BATCH), _LARGEST_BATCH)
        while batch := list(islice(cases, size)):
            briefs = loop.submit(asyncio.to_thread(self._briefer.brief, batch))
            yield [(case, briefs, place) for place, case in enumerate(batch)]

    async def _judge(self, job: _Job) -> Judged:
        (case, briefs, place), meter = job, Meter()
        if not _judgeable(case):
            error = _("The row has no feedback.")
            return Judged(
                case, tuple(Judgement(tag, "", error=error, model=self._model.name) for tag in case.tags)
            )
        statements = await self._statements.get(self._model, self._keys(case), meter)
        brief = (await asyncio.wrap_future(briefs))[place]
        return await self._verdicts.get(self._model, brief, statements, meter)

    def _keys(self, case: Case) -> list[StatementKey]:
        return self._statements.keys(case.tags, self._question, language_of(case.feedback), self._model.name)

    def _preview(self, brief: Brief) -> str:
        return fit(self._verdicts.prompt, brief, self._statements.as_they_stand(self._keys(brief.case))).text


def _judgeable(case: Case) -> bool:
    return bool(case.tags and case.feedback.strip())
