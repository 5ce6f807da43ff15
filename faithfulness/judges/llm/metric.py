"""The LLM judge as a ragas metric: ragas's Faithfulness, with both of its steps overridden."""

import asyncio
import json
import math
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

from ragas.llms.base import InstructorBaseRagasLLM
from ragas.metrics.collections import Faithfulness
from ragas.metrics.collections.faithfulness.util import NLIStatementOutput, StatementFaithfulnessAnswer
from ragas.metrics.result import MetricResult

from faithfulness.domain import DEFAULT_QUESTION, Case, Endpoint, Example, Judgement, Row, Rule, Tag, Verdict
from faithfulness.errors import JudgeError, UserError
from faithfulness.files.hierarchy import placed, without_tags
from faithfulness.files.tag_cells import parse_answer
from faithfulness.i18n import _
from faithfulness.judges.base import Embed, Memory, Teaching
from faithfulness.judges.llm import loop
from faithfulness.judges.llm.briefs import Briefer
from faithfulness.judges.llm.memory import NoMemory
from faithfulness.judges.llm.model import Meter
from faithfulness.judges.llm.ragas_parts import (
    EndpointLLM,
    RagasModel,
    RagasStatementPrompt,
    RagasVerdictPrompt,
)
from faithfulness.judges.llm.result import RowScore
from faithfulness.judges.llm.statements import Statements
from faithfulness.judges.llm.verdicts import Verdicts
from faithfulness.text import Language, language_of, tag_key


class _Statement(str):
    """ragas hands statements from step to step as texts."""

    tag: Tag


@dataclass(slots=True)
class _Scoring:
    """What ragas's steps have no place for: the feedback's language, and all that was said of each tag."""

    language: Language
    judged: list[tuple[Judgement, Verdict | None]] = field(default_factory=list)


_scoring: ContextVar[_Scoring] = ContextVar("scoring")


class TagFaithfulness(Faithfulness):
    """The share of a row's predicted tags that its feedback supports.

    `llm` is any ragas LLM, or an endpoint. `tags` gives kinds, definitions and aliases. `reviewed` gives
    people's verdicts on a feedback by tag name, which win. `embed` lets examples be chosen by meaning too.
    `no_tag_words`, such as "N/A", are not counted as tags.
    """

    statement_generator_prompt: RagasStatementPrompt  # type: ignore[assignment]
    nli_statement_prompt: RagasVerdictPrompt  # type: ignore[assignment]

    def __init__(
        self,
        llm: InstructorBaseRagasLLM | Endpoint,
        *,
        tags: Sequence[Tag] = (),
        examples: Sequence[Example] = (),
        rules: Sequence[Rule] = (),
        question: str = DEFAULT_QUESTION,
        memory: Memory | None = None,
        embed: Embed | None = None,
        reviewed: Callable[[str], Mapping[str, Verdict]] | None = None,
        no_tag_words: Collection[str] = (),
        name: str = "tag_faithfulness",
    ) -> None:
        memory = memory or NoMemory()
        super().__init__(EndpointLLM(llm, memory) if isinstance(llm, Endpoint) else llm, name)
        self.statement_generator_prompt = RagasStatementPrompt()
        self.nli_statement_prompt = RagasVerdictPrompt()
        self.question = question
        self._reviewed = reviewed
        self._no_tag_keys = set(map(tag_key, no_tag_words))
        self._briefer = Briefer(Teaching(tags, examples, rules=rules), embed)
        self._statements, self._verdicts = Statements(memory, tags), Verdicts(memory, tags)

    def score(self, **row: Any) -> RowScore:
        """On one lasting event loop. ragas makes one for each call, which an async client does not survive."""
        return loop.run(self.ascore(**row))

    def batch_score(self, inputs: list[dict[str, Any]]) -> list[MetricResult]:
        return loop.run(self.abatch_score(inputs))

    async def ascore(  # type: ignore[override]
        self, user_input: str, response: str | Sequence[str], retrieved_contexts: str | Sequence[str]
    ) -> RowScore:
        """Score the tags in `response` on the feedback in `retrieved_contexts`.

        `user_input` is the tagging question. A bad row scores NaN, since ragas drops a row that raises;
        only a `JudgeError`, which every row would meet, is raised.
        """
        self._validate_llm()  # type: ignore[no-untyped-call]
        row = _Scoring("en")
        before = _scoring.set(row)
        try:
            if not (feedback := "\n".join(_texts(retrieved_contexts))).strip():
                raise UserError(_("The row has no feedback."))
            cell = _answer(response)
            if not self._tags_in(cell):
                raise UserError(_("The row has no tags."))
            row.language = language_of(feedback)
            score = await super().ascore("\n".join(_texts(user_input)) or self.question, cell, [feedback])
        except JudgeError:
            raise
        except UserError as refusal:
            return RowScore(math.nan, refusal=str(refusal))
        finally:
            _scoring.reset(before)
        return RowScore(score.value, row.judged)

    async def _create_statements(self, question: str, response: str) -> list[str]:
        tags, model = self._tags_in(response), RagasModel(self.llm)
        language = _scoring.get(_Scoring(language_of(question))).language
        self._statements.prompt = self.statement_generator_prompt
        keys = self._statements.keys(tags, question, language, model.name)
        statements = list(map(_Statement, await loop.arun(self._statements.get(model, keys, Meter()))))
        for statement, tag in zip(statements, tags, strict=True):
            statement.tag = tag
        return [*statements]

    async def _create_verdicts(self, statements: list[str], context: str) -> NLIStatementOutput:
        row = _scoring.get(_Scoring(language_of(context)))
        tags = tuple(each.tag if isinstance(each, _Statement) else Tag(each) for each in statements)
        self._verdicts.prompt = self.nli_statement_prompt
        [brief] = await asyncio.to_thread(self._briefer.brief, [Case(context, tags)])
        texts = list(map(str, statements))
        judged = await loop.arun(self._verdicts.get(RagasModel(self.llm), brief, texts, Meter()))
        reviews = {
            tag_key(name): said for name, said in (self._reviewed(context) if self._reviewed else {}).items()
        }
        row.judged = [(each, reviews.get(tag_key(each.tag.name))) for each in judged.judgements]
        answers = [
            StatementFaithfulnessAnswer(
                statement=each.statement, reason=each.reason, verdict=verdict == "yes"
            )
            for each, review in row.judged
            if (verdict := review or each.verdict)
        ]
        # ragas divides by the verdicts that it gets, so a row that lacks one hands over none.
        return NLIStatementOutput(statements=answers if len(answers) == len(statements) else [])

    def _tags_in(self, response: str) -> tuple[Tag, ...]:
        known = self._verdicts.tags_by_key
        predicted = parse_answer(response, known)
        given = Row("", "", tuple(one.tag for one in predicted), predictions=predicted)
        [row] = without_tags(placed([given], known), self._no_tag_keys)
        return tuple(dict.fromkeys(known.get(tag_key(name)) or Tag(name) for name in row.tags))


def _answer(response: object) -> str:
    """As a file's cell would hold it. A data frame may hold the tagger's JSON already parsed."""
    if isinstance(response, str):
        return _texts(response)[0]
    parts = (
        list(response) if isinstance(response, Iterable) and not isinstance(response, dict) else [response]
    )
    answer = [part for part in parts if isinstance(part, dict | list | tuple)] or _texts(parts)
    return json.dumps(answer, ensure_ascii=False, default=str)


def _texts(value: object) -> list[str]:
    """A data frame's cell may be a text, a list of them, a number, or None or NaN where it is empty."""
    parts = value if isinstance(value, Iterable) and not isinstance(value, str) else [value]
    texts = [str(part) for part in parts if isinstance(part, str | int) or _is_number(part)]
    try:
        "".join(texts).encode()
    except UnicodeEncodeError:
        raise UserError(_("The row holds half a character, such as a cut emoji. Remove it.")) from None
    return texts


def _is_number(value: object) -> bool:
    return isinstance(value, float) and math.isfinite(value)
