"""The LLM judge, as a ragas metric and as a `Judge`."""

import asyncio
import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import islice

from ragas.metrics.collections import Faithfulness

from faithfulness.domain import DEFAULT_QUESTION, Case, Endpoint, Example, Judgement, Tag, Verdict
from faithfulness.errors import JudgeError, UserError
from faithfulness.files.tag_cells import parse_tags
from faithfulness.i18n import _
from faithfulness.judges.base import Embed, Judged, Memory, StatementKey, Usage
from faithfulness.judges.llm import loop
from faithfulness.judges.llm.budget import fit
from faithfulness.judges.llm.examples import Chosen, ExamplePicker
from faithfulness.judges.llm.memory import NoMemory
from faithfulness.judges.llm.model import ChatModel, Meter
from faithfulness.judges.llm.prompts import StatementPrompt, VerdictPrompt
from faithfulness.judges.llm.replies import Item, StatementItem, VerdictItem, reply_schema
from faithfulness.judges.llm.result import TagResult
from faithfulness.judges.llm.statements import Statements
from faithfulness.judges.llm.tokens import estimate_tokens
from faithfulness.judges.llm.verdicts import Verdicts
from faithfulness.text import tag_key

# Cases are embedded a batch ahead. A large batch would delay a pause, and leave finished requests waiting.
_SMALLEST_BATCH, _LARGEST_BATCH = 4, 32
_TOKENS_AN_ANSWER = 45


class TagFaithfulness(Faithfulness):
    """The share of a row's predicted tags that its feedback supports.

    `tags` gives kinds, definitions and aliases. `reviewed` gives people's verdicts on a feedback by tag
    name, which win in `ascore`. `embed` lets examples be chosen by meaning as well as by wording.
    """

    statement_generator_prompt: StatementPrompt  # type: ignore[assignment]
    nli_statement_prompt: VerdictPrompt  # type: ignore[assignment]

    def __init__(
        self,
        endpoint: Endpoint,
        *,
        tags: Sequence[Tag] = (),
        examples: Sequence[Example] = (),
        question: str = DEFAULT_QUESTION,
        memory: Memory | None = None,
        embed: Embed | None = None,
        reviewed: Callable[[str], Mapping[str, Verdict]] | None = None,
    ) -> None:
        memory = NoMemory() if memory is None else memory
        model = ChatModel(endpoint, memory)
        super().__init__(llm=model, name="tag_faithfulness")
        self.statement_generator_prompt = StatementPrompt()
        self.nli_statement_prompt = VerdictPrompt()
        self.endpoint = endpoint
        self.question = question
        self._reviewed = reviewed
        self._tags = {tag_key(alias): tag for tag in tags for alias in tag.aliases}
        self._tags |= {tag_key(tag.name): tag for tag in tags}
        self._picker = ExamplePicker(examples, embed)
        self._statements = Statements(model, endpoint.model, memory, tags)
        self._verdicts = Verdicts(model, endpoint, memory)

    async def ascore(  # type: ignore[override]
        self, user_input: str, response: str | Sequence[str], retrieved_contexts: str | Sequence[str]
    ) -> TagResult:
        """Score the tags in `response` on the feedback in `retrieved_contexts`.

        `user_input` is the tagging question. A bad row scores NaN, since ragas drops a row that raises;
        only a `JudgeError`, which every row would meet, is raised.
        """
        feedback = (
            retrieved_contexts if isinstance(retrieved_contexts, str) else "\n".join(retrieved_contexts)
        )
        try:
            case = Case(feedback, self._resolve(response))
        except UserError as refusal:
            return TagResult((), {}, str(refusal))
        if not case.tags:
            return TagResult((), {}, _("The row has no tags."))
        [chosen] = await asyncio.to_thread(self._picker.choose, [case])
        judged = await asyncio.wrap_future(loop.submit(self._judge(chosen, user_input or self.question)))
        return TagResult(judged.judgements, self._reviewed(feedback) if self._reviewed else {})

    def judge(self, cases: Iterable[Case]) -> Iterator[list[Judged]]:
        """See `Judge`."""
        remaining = iter(cases)
        size = min(max(self.endpoint.concurrency, _SMALLEST_BATCH), _LARGEST_BATCH)
        batches = map(self._picker.choose, iter(lambda: list(islice(remaining, size)), []))
        return loop.as_finished(
            batches, lambda chosen: self._judge(chosen, self.question), self.endpoint.concurrency
        )

    def preview(self, case: Case) -> str:
        """The step-2 prompt that the case would get now. Plain statements stand in for unwritten ones."""
        return self._draft(self._picker.choose([case])[0])

    def estimate(self, sample: Sequence[Case], cases: int) -> Usage:
        """What `cases` cases like the sample should cost, if no reply is reused, retried or thought over."""
        sample = [case for case in sample if _judgeable(case)]
        if not (sample and cases):
            return Usage()
        verdicts = statements = Usage()
        seen: set[StatementKey] = set()
        for chosen in self._picker.choose(sample, by_meaning=False):
            keys = self._statements.keys(chosen.case, self.question)
            verdicts += _expected(self._draft(chosen), VerdictItem, len(keys))
            if missing := [key for key in keys if key not in seen and not self._statements.stored(key)]:
                prompt = self._statements.request(self.statement_generator_prompt, missing)
                statements += _expected(prompt, StatementItem, len(missing))
            seen.update(keys)
        scale = cases / len(sample)
        return statements + Usage(
            cases, round(verdicts.input_tokens * scale), round(verdicts.output_tokens * scale)
        )

    async def _judge(self, chosen: Chosen, question: str) -> Judged:
        case, meter = chosen.case, Meter()
        if not _judgeable(case):
            error = _("The row has no feedback.")
            return Judged(case, tuple(Judgement(tag, "", error=error) for tag in case.tags))
        keys = self._statements.keys(case, question)
        statements = await self._statements.get(self.statement_generator_prompt, keys, meter)
        prompt, examples = fit(self.nli_statement_prompt, chosen, statements)
        answers, exchange = await self._verdicts.get(prompt, len(keys), meter)
        judgements = tuple(
            Judgement(tag, statement, item.reason, item.verdict, examples=examples)
            if (item := answers.items.get(id))
            else Judgement(tag, statement, error=answers.error, examples=examples)
            for id, (tag, statement) in enumerate(zip(case.tags, statements, strict=True), 1)
        )
        return Judged(case, judgements, exchange, meter.usage)

    def _draft(self, chosen: Chosen) -> str:
        statements = self._statements.as_they_stand(self._statements.keys(chosen.case, self.question))
        return fit(self.nli_statement_prompt, chosen, statements)[0]

    def _resolve(self, response: str | Sequence[str]) -> tuple[Tag, ...]:
        text = response if isinstance(response, str) else json.dumps(list(response), ensure_ascii=False)
        tags = (self._tags.get(tag_key(name)) or Tag(name) for name in parse_tags(text, self._tags))
        return tuple(dict.fromkeys(tags))


def check_connection(endpoint: Endpoint) -> None:
    """Judge one made-up row. Raises a `JudgeError` that names the cause if that fails."""
    prompt = VerdictPrompt()
    given = prompt.examples[0][0]
    model = ChatModel(endpoint, NoMemory(), patient=False)
    answers = loop.submit(model.ask(prompt.to_string(given), VerdictItem, len(given.items), Meter())).result()
    if answers.error:
        raise JudgeError(answers.error)


def _judgeable(case: Case) -> bool:
    return bool(case.tags and case.feedback.strip())


def _expected(prompt: str, kind: type[Item], count: int) -> Usage:
    schema = json.dumps(reply_schema(kind), separators=(",", ":"))
    return Usage(1, estimate_tokens(prompt + schema), _TOKENS_AN_ANSWER * count)
