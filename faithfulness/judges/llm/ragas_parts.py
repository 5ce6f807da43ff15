"""Our endpoint and prompts in ragas's types, and any ragas LLM as the model of the two steps."""

import asyncio
from typing import Any, Self, TypeVar, cast

import openai
from pydantic import BaseModel
from ragas.llms.base import InstructorBaseRagasLLM
from ragas.prompt.metrics.base_prompt import BasePrompt

from faithfulness.domain import Endpoint
from faithfulness.errors import JudgeError
from faithfulness.i18n import _
from faithfulness.judges.base import Memory
from faithfulness.judges.llm import loop
from faithfulness.judges.llm.failures import NoAnswer
from faithfulness.judges.llm.model import ChatModel, Meter, room_for
from faithfulness.judges.llm.prompts import (
    StatementPrompt,
    StatementsInput,
    StatementsOutput,
    VerdictPrompt,
    VerdictsInput,
    VerdictsOutput,
    items_in,
)
from faithfulness.judges.llm.replies import (
    Answer,
    Answers,
    Item,
    StatementItem,
    VerdictItem,
    find_json,
    read_items,
    shortfall,
)
from faithfulness.text import shorten

Output = TypeVar("Output", bound=BaseModel)

_OUTPUTS: dict[type[Item], type[BaseModel]] = {StatementItem: StatementsOutput, VerdictItem: VerdictsOutput}
_HOPELESS = (openai.AuthenticationError, openai.NotFoundError, openai.APIConnectionError)


class EndpointLLM(InstructorBaseRagasLLM):
    """A ragas LLM that learns what its server accepts, where `llm_factory` guesses from the model's name."""

    def __init__(self, endpoint: Endpoint, memory: Memory) -> None:
        self._chat = ChatModel(endpoint, memory)
        self.model, self.base_url = self._chat.name, self._chat.address

    def generate(self, prompt: str, response_model: type[Output]) -> Output:
        return loop.run(self._generate(prompt, response_model))

    async def agenerate(self, prompt: str, response_model: type[Output]) -> Output:
        return await loop.arun(self._generate(prompt, response_model))

    async def _generate(self, prompt: str, response_model: type[Output]) -> Output:
        kind = next((kind for kind, output in _OUTPUTS.items() if output is response_model), None)
        if kind is None:
            reply = await self._chat.complete(
                prompt, response_model.model_json_schema(), room_for(16), Meter()
            )
            return response_model.model_validate(find_json(reply.text))
        answers = await self._chat.ask(prompt, kind, items_in(prompt), Meter())
        if not answers.items:
            raise NoAnswer(answers.error)
        return response_model(**{kind.list_name: list(answers.items.values())})


class RagasModel:
    """The `Model` behind a ragas LLM. It is called on the loop that made this, where its client may live."""

    def __init__(self, llm: InstructorBaseRagasLLM) -> None:
        self._llm, self._home = llm, asyncio.get_running_loop()
        self.name = str(getattr(llm, "model", type(llm).__name__))
        self.address = str(getattr(getattr(llm, "client", llm), "base_url", id(llm)))

    async def ask(self, prompt: str, kind: type[Answer], count: int, meter: Meter) -> Answers[Answer]:
        call = asyncio.run_coroutine_threadsafe(self._generate(prompt, _OUTPUTS[kind]), self._home)
        try:
            reply = (await asyncio.wrap_future(call)).model_dump_json()
        except JudgeError:
            raise
        except NoAnswer as failure:
            return Answers("", {}, str(failure))
        except Exception as error:  # Each ragas LLM has its own.
            message = _("The model failed: {reason}", reason=shorten(str(error.__cause__ or error), 300))
            if _hopeless(error):
                raise JudgeError(message) from error
            return Answers("", {}, message)
        items = read_items(reply, kind, count, prompt)
        return Answers(reply, items, "" if len(items) == count else shortfall(some=bool(items)))

    async def _generate(self, prompt: str, output: type[BaseModel]) -> BaseModel:
        if not getattr(self._llm, "is_async", True):
            return cast(BaseModel, await asyncio.to_thread(self._llm.generate, prompt, output))
        try:
            return await self._llm.agenerate(prompt, output)
        except Exception as error:
            if not isinstance(error.__cause__, RuntimeError):
                raise
        # The client had kept a connection from another event loop, as after `asyncio.run(prompt.adapt(…))`.
        return await self._llm.agenerate(prompt, output)


class RagasStatementPrompt(StatementPrompt, BasePrompt[StatementsInput, StatementsOutput]):
    async def adapt(self, target_language: str, *args: Any, **options: Any) -> Self:
        adapted = cast(Self, await super().adapt(target_language, *args, **options))
        for given, _reply in adapted.examples:
            given.language = target_language
        return adapted


class RagasVerdictPrompt(VerdictPrompt, BasePrompt[VerdictsInput, VerdictsOutput]):
    async def adapt(self, target_language: str, *args: Any, **options: Any) -> Self:
        """ragas translates every string of the examples, but yes and no are part of the reply's format."""
        adapted = cast(Self, await super().adapt(target_language, *args, **options))
        for (_given, reply), (_also, translated) in zip(self.examples, adapted.examples, strict=True):
            for item, its in zip(reply.verdicts, translated.verdicts, strict=True):
                its.verdict, its.better = item.verdict, item.better
        return adapted


def _hopeless(error: BaseException | None) -> bool:
    if error is None or isinstance(error, openai.APITimeoutError):
        return False
    no_quota = getattr(error, "code", None) == "insufficient_quota"
    return no_quota or isinstance(error, _HOPELESS) or _hopeless(error.__cause__)
