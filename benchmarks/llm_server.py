"""The scripted server of the LLM judge's benchmark."""

import json
import time

from faithfulness.domain import Tag
from tests.model_server import ModelServer, asked, completion, prompt_of

REASON = "The user describes exactly this, and nothing else in the feedback suggests otherwise."


class TimedServer(ModelServer):
    """Answers stock ragas and our judge with the same statements and reasons, and keeps only totals.

    A request takes 50 ms, 0.05 ms for each token read and 2 ms for each written, at four characters a token.
    """

    def __init__(self, tags: dict[str, Tag]) -> None:
        super().__init__(delay=self._seconds)
        self._tags = tags
        self.misbehave = lambda request: completion(self.answer(request))
        self.reset()

    def reset(self) -> None:
        self.sizes: list[int] = []
        self.busy_seconds = self.first_at = self.last_at = 0.0
        self.most_in_flight = self.written = 0

    def record(self, request, headers) -> None:
        self.sizes.append(len(json.dumps(request, ensure_ascii=False)))
        self.written += len(json.dumps(self.answer(request), ensure_ascii=False))
        self.last_at = time.monotonic()
        self.first_at = self.first_at or self.last_at

    def answer(self, request):
        prompt = prompt_of(request)
        if prompt.endswith("Output: "):
            return self._stock_answer(json.loads(prompt.rpartition("\ninput: ")[2].removesuffix("Output: ")))
        items = asked(request)["items"]
        if "feedback" in asked(request):
            answer = {"reason": REASON, "verdict": "yes", "better": ""}
            return {"verdicts": [{"id": item["id"], **answer} for item in items]}
        return {
            "statements": [{"id": item["id"], "statement": self._statement(item["tag"])} for item in items]
        }

    def _stock_answer(self, given):
        if "answer" in given:
            return {"statements": [self._statement(name) for name in json.loads(given["answer"])]}
        return {
            "statements": [
                {"statement": each, "reason": REASON, "verdict": 1} for each in given["statements"]
            ]
        }

    def _statement(self, name: str) -> str:
        return f"The feedback is about {name}. {self._tags[name].definition}".strip()

    def _seconds(self, request) -> float:
        written = json.dumps(self.answer(request), ensure_ascii=False)
        seconds = 0.05 + 0.00005 * len(prompt_of(request)) / 4 + 0.002 * len(written) / 4
        self.busy_seconds += seconds
        return seconds
